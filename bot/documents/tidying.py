"""Brings the text of every kind of file to one form."""

import re
import unicodedata

from bot.documents.results import MAX_CHARACTERS, Document, Unreadable

MAX_TITLE_CHARACTERS = 200
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
# Controls, surrogates, soft hyphens, zero-width spaces, overrides of direction and byte-order marks.
_UNSEEN = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\xad\u200b\u202a-\u202e\ufeff]")
_SPACING = str.maketrans({"\f": "\n\n", "\u2029": "\n\n", "\xa0": " "})


def tidy(document: Document) -> Document:
    text = _plain(document.text)
    if not text:
        raise Unreadable("no text")
    if len(text) > MAX_CHARACTERS:
        raise Unreadable("too long")
    title = " ".join(_plain(document.title or "").split())
    if len(title) > MAX_TITLE_CHARACTERS:
        title = title[: MAX_TITLE_CHARACTERS - 1] + "…"
    return Document(text, title or None)


def _plain(text: str) -> str:
    text = _UNSEEN.sub("", _COLOURS.sub("", text)).translate(_SPACING)
    text = "\n".join(line.rstrip() for line in text.splitlines())
    return unicodedata.normalize("NFC", re.sub(r"\n{3,}", "\n\n", text).strip("\n"))
