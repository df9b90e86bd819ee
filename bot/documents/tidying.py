"""Brings the text of every kind of file to one form."""

import re
from dataclasses import replace

from bot.documents.results import MAX_CHARACTERS, Document, Unreadable
from storage.text.characters import printable


def tidy(document: Document) -> Document:
    text = "\f".join(map(_plain, document.text.split("\f"))).strip("\n").rstrip()
    if not text:
        raise Unreadable("no text")
    if len(text) > MAX_CHARACTERS:
        raise Unreadable("too long")
    return replace(document, text=text, gaps=sorted(set(document.gaps)))


def _plain(page: str) -> str:
    lines = printable(page.replace("\u2029", "\n\n")).split("\n")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines))
