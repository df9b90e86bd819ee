"""Brings the text of every kind of file to one form."""

import re

from bot.documents.results import MAX_CHARACTERS, Document, Unreadable
from storage.text.characters import printable

MAX_TITLE_CHARACTERS = 200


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
    text = printable(re.sub("[\f\u2029]", "\n\n", text))
    text = "\n".join(line.rstrip() for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n")
