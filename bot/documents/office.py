"""The text of word-processor files, spreadsheets, slides and EPUB books, as anydoc converts them."""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from zipfile import is_zipfile

import anydoc

from bot.documents.formatting import Formatting
from bot.documents.notation import joined
from bot.documents.results import Document, Gap, Reason, Unreadable
from bot.documents.tables import table

_REASONS: dict[type[Exception], Reason] = {
    anydoc.EncryptedError: "locked",
    anydoc.ResourceLimitError: "too large unpacked",
    anydoc.UnsupportedError: "unknown kind",
}
_ROMAN = ((100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"))


def read_office(content: bytes) -> Document:
    kind = anydoc.format_from_bytes(content)
    if not kind:
        raise Unreadable("unknown kind" if is_zipfile(BytesIO(content)) else "damaged")
    formatting = Formatting()
    try:
        converted = anydoc.to_document(formatting.spelt_out(content), kind)
    except anydoc.ConvertError as error:
        raise Unreadable(_REASONS.get(type(error), "damaged")) from error
    writer = _Writer(converted.notes)
    text = "\n\n".join([*formatting.margins, *writer.blocks(converted.blocks)])
    return Document(joined(text), [*formatting.gaps, *writer.gaps])


class _Writer:
    """Writes anydoc's blocks without the escapes of its Markdown, which would turn up in quotations."""

    def __init__(self, notes: Iterable[anydoc.Note]) -> None:
        self._notes = {note.id: note.blocks for note in notes}
        self.gaps: set[Gap] = set()

    def blocks(self, blocks: Iterable[anydoc.Block] | None) -> Iterator[str]:
        for block in blocks or ():
            if block.table:
                yield from self._table(block.table)
            elif block.list:
                yield from self._list(block.list)
            elif block.blocks:
                yield from self.blocks(block.blocks)
            elif text := block.text or re.sub(" {2,}", " ", self._inlines(block.content)).strip():
                yield f"{'#' * block.level} {' '.join(text.split())}" if block.level else text

    def _inlines(self, inlines: Iterable[anydoc.Inline] | None) -> str:
        return "".join(map(self._inline, inlines or ()))

    def _inline(self, inline: anydoc.Inline) -> str:
        if inline.style and inline.style.strike:
            self.gaps.add("struck")
            return ""
        match inline.kind:
            case "line_break":
                return "\n"
            case "checkbox":
                return "☑ " if inline.checked else "☐ "
            case "note_ref":  # It stands where it is cited, so that no passage lacks its small print.
                note = " ".join(self.blocks(self._notes.pop(inline.note_id or "", None)))
                return f" [Note: {note}]" if note else ""
        return inline.text or self._inlines(inline.content)

    def _list(self, listed: anydoc.List) -> Iterator[str]:
        for number, item in enumerate(listed.items, listed.start):
            first, *rest = [*self.blocks(item.blocks)] or [""]
            yield from (
                [f"{item.marker_label or _marker(listed.marker, number)} {first}", *rest] if first else ()
            )

    def _table(self, found: anydoc.Table) -> Iterator[str]:
        """A merged cell fills each row that it spans, and each column if it is a header."""
        texts: dict[tuple[int | None, int | None], list[str]] = {}
        rows: list[list[str]] = []
        for row, slots in enumerate(found.grid):
            rows.append([])
            for column, slot in enumerate(slots):
                if slot.cell:
                    own = texts[row, column] = [*self.blocks(slot.cell.blocks)]
                else:
                    repeats = slot.origin_col == column or slot.origin_row == 0
                    own = texts.get((slot.origin_row, slot.origin_col), []) if repeats else []
                rows[-1].append(" ".join(own))
        if found.kind == "layout":
            yield from (text for own in texts.values() for text in own)
        else:
            yield table(rows)


def _marker(family: str, number: int) -> str:
    label = ""
    if family.endswith("alpha"):
        label = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif family.endswith("roman"):
        for value, letters in _ROMAN:
            times, number = divmod(number, value)
            label += letters * times
    return "-" if family == "bullet" else f"{(label.upper() if 'upper' in family else label) or number}."
