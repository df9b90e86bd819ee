"""The encoding of a file that a person saved."""

import re

import chardet

WESTERN = "cp1252"
_KNOWN = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
    WESTERN,
]
_OTHER_ALPHABET = re.compile(rb"[\xc0-\xff]{5}")


def encoding_of(data: bytes) -> str:
    """Unicode or Windows-1252. For anything else it is UTF-8, which then fails at the first bad byte."""
    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_KNOWN, compat_names=False)
    # Any bytes pass for Windows-1252, and reading damaged UTF-8 or Cyrillic so would garble it for good.
    garbles = found["encoding"] == WESTERN and (
        _OTHER_ALPHABET.search(data) or not data.decode("utf-8", "ignore").isascii()
    )
    return "utf-8" if garbles else found["encoding"] or "utf-8"
