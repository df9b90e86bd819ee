"""Tells a picture's format from its first bytes."""

import re

PNG = b"\x89PNG\r\n\x1a\n"
PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")  # As Pillow names them.

_PICTURE = re.compile(
    rb"(?P<PNG>\x89PNG\r\n\x1a\n)|(?P<JPEG>\xff\xd8\xff)|(?P<GIF>GIF8[79]a)|(?P<WEBP>RIFF....WEBP)", re.DOTALL
)


def picture_format(data: bytes) -> str | None:
    found = _PICTURE.match(data)
    return found.lastgroup if found else None
