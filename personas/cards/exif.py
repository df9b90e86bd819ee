"""TavernAI keeps the card of a WebP picture in its EXIF field UserComment."""

import re
import warnings

from PIL import ExifTags, Image

_CHARSET = re.compile(rb"\A(?:ASCII\0\0\0|UNICODE\0|\0{8})")
_BYTE_VALUES = re.compile(rb"\d{1,3}(?:, ?\d{1,3})++")  # How it writes a card that is not ASCII.


def user_comment(webp: bytes, most_chunks: int) -> bytes:
    """Empty if there is none, or it is damaged. The picture itself is not decoded."""
    try:
        with warnings.catch_warnings(action="ignore"):
            (exif := Image.Exif()).load(_exif_chunk(webp, most_chunks))
            tag = ExifTags.Base.UserComment
            value = exif.get_ifd(ExifTags.IFD.Exif).get(tag) or exif.get(tag) or b""
        written = value.encode("latin-1") if isinstance(value, str) else bytes(memoryview(value))
        text = _CHARSET.sub(b"", written)
        if written.startswith(b"UNICODE") and b"\0" in text[:4]:
            text = (
                text.decode("utf-16-be" if text[:1] in b"\0\xfe" else "utf-16-le").lstrip("\ufeff").encode()
            )
        text = text.rstrip(b"\0")
        return bytes(map(int, text.split(b","))) if _BYTE_VALUES.fullmatch(text) else text
    except Exception:  # Pillow's reader raises every sort.
        return b""


def _exif_chunk(webp: bytes, most_chunks: int) -> bytes:
    at = 12
    for _ in range(most_chunks):
        size = int.from_bytes(webp[at + 4 : at + 8], "little")
        if webp[at : at + 4] == b"EXIF":
            return webp[at + 8 : at + 8 + size]
        at += 8 + size + size % 2
    return b""
