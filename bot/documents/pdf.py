"""The text of a PDF, with its tables and what was filled into its forms."""

import re
import unicodedata
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.utils import decode_text
from pdfplumber.page import Page
from pdfplumber.utils.exceptions import PdfminerException

from bot.documents.layout import Glyph, Line, lines_of
from bot.documents.notation import in_font
from bot.documents.paragraphs import paragraphs
from bot.documents.results import MAX_CHARACTERS, MAX_PAGES, Document, Gap, Unreadable
from bot.documents.tables import table

SCAN, PICTURE = 0.5, 0.05  # The share of a page that an image must cover to be one.
STAMP = 200  # A scan may have this many characters printed over it.
_UNMAPPED = re.compile(r"\(cid:\d+\)")

Box = dict[str, Any]  # As pdfplumber gives what is drawn.


def read_pdf(content: bytes) -> Document:
    try:
        with pdfplumber.open(BytesIO(content)) as pdf:
            return _read(pdf.pages)
    except PdfminerException as error:
        cause = error.args[0]
        if isinstance(cause, MemoryError):
            raise cause from None
        raise Unreadable("locked" if isinstance(cause, PDFEncryptionError) else "damaged") from error


def _read(pages: list[Page]) -> Document:
    if len(pages) > MAX_PAGES:
        raise Unreadable("too many pages")
    read, scans, gaps, characters = [], [], set[Gap](), 0
    for page in pages:
        if (characters := characters + len(page.chars)) > MAX_CHARACTERS:
            raise Unreadable("too long")  # Now, or a book would be called "too slow".
        glyphs = list(_glyphs(page, gaps))
        covered = sum(each["width"] * each["height"] for each in page.images) / (
            page.width * page.height or 1
        )
        is_drawn = (covered > SCAN and len(glyphs) < STAMP) or (not glyphs and (covered or page.curves))
        if sum(each.text == "\ufffd" for each in glyphs) > len(glyphs) / 2:  # Its font has no key.
            glyphs, is_drawn = [], True
        if is_drawn:
            scans.append(page.page_number)
            gaps.add("scans")
        elif PICTURE < covered < 0.9:  # More is a background, or a scan whose text has been recognised.
            gaps.add("pictures")
        read.append(_with_tables(page, glyphs))
        page.close()
    if not any(map(str.isalnum, text := paragraphs(read))):
        raise Unreadable("no text")
    return Document(text, list(gaps), scans)


def _glyphs(page: Page, gaps: set[Gap]) -> Iterator[Glyph]:
    notes = page.annots
    rules = [each for each in (*page.lines, *page.rects) if each["height"] < 2 < each["width"]]
    strokes: dict[int, list[Box]] = {}
    for each in (*rules, *(note for note in notes if _entry(note, "Subtype") == "StrikeOut")):
        strokes.setdefault(round((each["top"] + each["bottom"]) / 2), []).append(each)
    for char in page.chars:
        foot = char["bottom"] + char["y0"] - char["matrix"][5]  # Its baseline.
        text = char["text"]
        if strokes and text.strip() and _is_struck(char, foot, strokes):
            gaps.add("struck")
            text = ""  # It keeps its place, or the gap would pass for a gutter.
        elif not (text.isascii() and len(text) == 1):
            text = _UNMAPPED.sub("\ufffd", text)
            text = in_font(text, str(char["fontname"])) if "\uf000" <= text <= "\uf0ff" else text
            text = unicodedata.normalize("NFKC", text) if "\ufb00" <= text <= "\ufeff" else text
        yield Glyph(text, char["x0"], char["x1"], foot, char["size"], char["upright"])
    for note in notes:
        if filled := _filled_in(note):
            size = min(note["height"], 11)
            yield Glyph(
                filled, note["x0"], note["x1"], note["top"] + min(note["height"] + size / 2, 26) / 2, size
            )
        elif note["contents"] and _entry(note, "Subtype") not in ("Link", "Widget"):
            gaps.add("comments")


def _is_struck(char: Box, foot: float, strokes: dict[int, list[Box]]) -> bool:
    """Whether a line runs through its middle."""
    middle = (char["x0"] + char["x1"]) / 2
    heights = range(round(foot - 0.45 * char["size"]), round(foot - 0.18 * char["size"]) + 1)
    return any(each["x0"] < middle < each["x1"] for height in heights for each in strokes.get(height, ()))


def _filled_in(note: Box) -> str:
    """A form field's value, or what was typed onto the page."""
    if _entry(note, "Subtype") == "FreeText":
        return str(note["contents"] or "")
    if _entry(note, "FT") == "Btn":
        return (
            "" if not (state := _entry(note, "AS")) else "☐ (not ticked)" if state == "Off" else "☑ (ticked)"
        )
    return " ".join(_entry(note, "V").split()) if _entry(note, "FT") in ("Tx", "Ch") else ""


def _entry(note: Box, key: str) -> str:
    """A field's box may inherit it from the field."""
    parent = note["data"].get("Parent")
    value = note["data"].get(key, parent.get(key) if isinstance(parent, dict) else None)
    values = value if isinstance(value, list) else [value]
    return ", ".join(decode_text(v) if isinstance(v, bytes) else str(getattr(v, "name", "")) for v in values)


def _with_tables(page: Page, glyphs: list[Glyph]) -> list[Line]:
    tables = []
    for found in page.find_tables():
        if len(found.rows) > 1 and len(found.columns) > 1:
            own = [each for each in glyphs if each.is_in(found.bbox)]
            glyphs = [each for each in glyphs if not each.is_in(found.bbox)]
            rows = []
            for row in found.rows:
                in_row = [each for each in own if each.is_in(row.bbox)]
                cells = ([each for each in in_row if cell and each.is_in(cell)] for cell in row.cells)
                rows.append([paragraphs([lines_of(cell, has_columns=False)]) for cell in cells])
            tables.append(Line(table(rows), found.bbox[1], is_block=True))
    lines = lines_of(glyphs)
    for each in tables:
        lines.insert(next((at for at, line in enumerate(lines) if line.depth > each.depth), len(lines)), each)
    return lines
