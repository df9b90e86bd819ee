"""Turns bytes into text, and refuses those that are not text."""

import codecs
import re
from contextlib import suppress

import webencodings  # type: ignore[import-untyped]

from bot.documents.results import Unreadable
from storage.text.decoding import encoding_of

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_DECLARATION = re.compile(rb"""<(?:meta|\?xml)\s[^<>]*?(?:charset|encoding)\s*=["'\s]*([\w:.-]+)""", re.I)
_DECLARATION_BYTES = 16_384
# Escape is left out, since logs are coloured with it.
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_STRAY_SHARE = 0.02
_STRAYS = 3


def decode(content: bytes, charset: str | None, *, is_page: bool) -> str:
    """The text, with plain line ends. `charset` is what a server said."""
    declared = None if content.startswith(_MARKS) else _declared(content, charset, is_page)
    try:
        text, garbled = _strictly(content, declared), False
    except UnicodeDecodeError:
        # Browsers forgive a page its bad bytes. With no charset to go by, the whole text is in doubt.
        text, garbled = content.decode(declared or "utf-8", "replace"), declared is None
    if len(_BINARY.findall(text)) > max(_STRAYS, len(text) * _STRAY_SHARE):
        raise Unreadable("unknown kind")
    if garbled:
        raise Unreadable("damaged")
    return re.sub(r"\r\r\n|\r\n?", "\n", text.lstrip("\ufeff"))


def _declared(content: bytes, charset: str | None, is_page: bool) -> str | None:
    # Labels are read as browsers read them: "ISO-8859-1" means Windows-1252.
    encoding = webencodings.lookup(charset or "")
    if not encoding and is_page and (found := _DECLARATION.search(content, 0, _DECLARATION_BYTES)):
        # A declaration that can be read as ASCII is wrong about being UTF-16.
        encoding = webencodings.lookup(found[1].decode().lower().replace("utf-16", "utf-8"))
    if not encoding or encoding.name in ("replacement", "x-user-defined"):
        return None
    return str(encoding.codec_info.name)


def _strictly(content: bytes, declared: str | None) -> str:
    if declared:
        # Labels go stale, and other encodings hardly ever pass for UTF-8 by chance.
        for encoding in [declared] if content.isascii() else ["utf-8", declared]:
            with suppress(UnicodeDecodeError):
                return content.decode(encoding)
        if declared != "utf-8":
            return content.decode(declared, "replace")
    return content.decode(encoding_of(content))
