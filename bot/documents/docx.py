"""The body of a Word document, as it would read with its tracked changes accepted.

python-docx's own paragraphs leave out insertions, content controls and text boxes, so its XML is walked.
"""

from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import docx
from docx.oxml.ns import qn

from bot.documents.results import Document, Unreadable

MAX_UNZIPPED_BYTES = 100_000_000
_PARAGRAPH, _RUN, _TABLE, _ROW, _CELL = map(qn, ("w:p", "w:r", "w:tbl", "w:tr", "w:tc"))
# Word writes a text box twice, the second time as a fallback for old versions.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_LEFT_OUT = (qn("w:del"), qn("w:moveFrom"), _FALLBACK)


def read_docx(content: bytes) -> Document:
    with ZipFile(BytesIO(content)) as archive:
        sizes = [(entry.filename, entry.file_size) for entry in archive.infolist()]
    names = [name for name, _ in sizes]
    if not any(name.startswith("word/document") for name in names):
        raise Unreadable("unknown kind")
    if sum(size for _, size in sizes) > MAX_UNZIPPED_BYTES:
        raise Unreadable("too large")
    try:
        document = docx.Document(BytesIO(content))
    except ValueError as error:  # A template, or a document with macros.
        raise Unreadable("unknown kind") from error
    # python-docx makes up a title for a file without properties.
    title = document.core_properties.title if "docProps/core.xml" in names else None
    return Document("\n\n".join(_blocks(document.element.body)), title)


def _blocks(parent: Any) -> Iterator[str]:
    for block in _nearest(parent, _PARAGRAPH, _TABLE):
        if block.tag == _TABLE:
            yield "\n".join(_row(row) for row in _nearest(block, _ROW))
        else:
            yield "".join(run.text for run in _nearest(block, _RUN))
            yield from _blocks(block)  # Its text boxes.


def _row(row: Any) -> str:
    cells = [" ".join(" ".join(_blocks(cell)).split()) for cell in _nearest(row, _CELL)]
    return " | ".join(cells) if any(cells) else ""


def _nearest(parent: Any, *tags: str) -> Iterator[Any]:
    """The outermost elements with these tags, however they are wrapped."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _LEFT_OUT:
            yield from _nearest(child, *tags)
