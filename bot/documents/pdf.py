"""The text of a PDF."""

import unicodedata
from io import BytesIO
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import LimitReachedError

from bot.documents.paragraphs import Line, paragraphs
from bot.documents.results import MAX_CHARACTERS, Document, Unreadable

MAX_PAGES = 1000
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


def read_pdf(content: bytes) -> Document:
    try:
        reader = PdfReader(BytesIO(content))
        # A file that only forbids printing or editing opens with the empty password.
        if reader.is_encrypted and not reader.decrypt(""):
            raise Unreadable("locked")
        text = paragraphs(_pages(reader))
    except LimitReachedError as error:
        raise Unreadable("too large") from error
    except NotImplementedError as error:  # Among others, a lock that takes a certificate.
        raise Unreadable("locked" if b"/Encrypt" in content else "damaged") from error
    if not any(map(str.isalnum, text)):
        raise Unreadable("no text")
    title = reader.metadata.title if reader.metadata else None
    return Document(text, title if isinstance(title, str) else None)


def _pages(reader: PdfReader) -> list[list[Line]]:
    if len(reader.pages) > MAX_PAGES:
        raise Unreadable("too long")
    pages, characters = [], 0
    for page in reader.pages:
        pages.append(lines := _lines(page))
        characters += sum(len(line.text) for line in lines)
        if characters > MAX_CHARACTERS:  # Now, or a book would be called "too slow".
            raise Unreadable("too long")
    return pages


def _lines(page: PageObject) -> list[Line]:
    texts = [""]
    heights: dict[int, float] = {}

    def visit(text: str, outer: list[float], inner: list[float], *_: Any) -> None:
        for index, piece in enumerate(text.split("\n")):
            if index:
                texts.append("")
            texts[-1] += piece
            if piece.strip():
                heights.setdefault(len(texts) - 1, inner[4] * outer[1] + inner[5] * outer[3] + outer[5])

    page.extract_text(visitor_text=visit)
    return [Line(" ".join(texts[row].translate(_LIGATURES).split()), y) for row, y in heights.items()]
