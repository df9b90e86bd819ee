"""Turns bytes into text, and refuses those that are not text."""

import re

import webencodings  # type: ignore[import-untyped]

from bot.documents.results import Document, Gap, Unreadable
from storage.text.decoding import COMMON, UNICODE, encoding_of

# Escape is left out, since logs are coloured with it.
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_STRAY_SHARE = 0.02
_STRAYS = 3


def decode(content: bytes, charset: str | None) -> Document:
    """`charset` is what a server said. It is read as browsers read it: "ISO-8859-1" means Windows-1252."""
    declared = webencodings.lookup(charset or "")
    among = (*UNICODE, declared.codec_info.name) if declared else COMMON
    encoding = encoding_of(content, among)
    gaps: list[Gap] = []
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        text, gaps = content.decode(encoding, "replace"), ["damaged"]
    if len(_BINARY.findall(text)) > max(_STRAYS, len(text) * _STRAY_SHARE):
        raise Unreadable("unknown kind")
    is_sure = declared or encoding in (*UNICODE, "cp1252") or text.isascii()
    text = text.lstrip("\ufeff").replace("\f", "\n\n")
    return Document(text, gaps, guessed_encoding=None if is_sure else encoding)
