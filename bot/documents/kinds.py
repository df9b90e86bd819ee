"""Tells a file's kind from its content, and loads the one parser that it needs."""

import re
from dataclasses import replace

from bot.documents.results import Document, Picture, Unreadable
from bot.documents.tables import csv_table
from bot.documents.tidying import tidy
from storage.text.markup import unfenced
from storage.text.signatures import picture_format

_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-")
_ZIP, _RTF = b"PK\x03\x04", b"{\\rtf"
# Office keeps its old formats in this container, and new ones too if they have a password.
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")

_PROLOGUE = r"(?:\s|<\?.*?>|<!--.*?-->)*+"
_PAGE = re.compile(_PROLOGUE + r"<(?:!doctype\s+html|html|head|body|meta|title|link)[\s>]", re.I | re.S)
_FRAGMENT = re.compile(
    _PROLOGUE + r"<(?:p|div|h[1-6]|article|main|section|table|[ou]l|script|style)[\s>].*>\s*\Z", re.I | re.S
)
_MARKDOWN = re.compile(r"^(?:#{1,6} |```)", re.MULTILINE)
# Made of characters, but not for reading: PostScript and SVG.
_DRAWN = re.compile(_PROLOGUE + r"(?:%!PS|<(?:!doctype\s+)?svg[\s>])", re.I | re.S)


def parse(content: bytes, charset: str | None) -> Document | Picture:
    if picture_format(content):
        from bot.documents.pictures import read_picture

        return read_picture(content)
    return tidy(_document(content, charset))


def _document(content: bytes, charset: str | None) -> Document:
    if _PDF.match(content):
        from bot.documents.pdf import read_pdf

        return read_pdf(content)
    if content.startswith((_OLD_OFFICE, _RTF)):  # Their hidden and raised text would pass for ordinary text.
        raise Unreadable("locked" if _ENCRYPTED in content else "old kind")
    if content.startswith(_ZIP):
        from bot.documents.office import read_office

        return read_office(content)

    from bot.documents.decoding import decode

    decoded = decode(content, charset)
    if _DRAWN.match(text := decoded.text):
        raise Unreadable("unknown kind")
    # Markdown often opens with a few tags, so tags alone do not make a page.
    if _PAGE.match(text) or (_FRAGMENT.match(text) and not _MARKDOWN.search(text)):
        from bot.documents.html import read_html

        page = read_html(text)
        return replace(decoded, text=page.text, gaps=[*decoded.gaps, *page.gaps])
    return replace(decoded, text=csv_table(unfenced(text)) or text)
