"""Writes a table as lines of text, and finds the one in a CSV file."""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
from io import StringIO

_SAMPLE = 20_000  # Characters.
_FEWEST_ROWS = 3
_REGULAR = 0.75  # The share of rows that must be equally wide.


def table(rows: Iterable[Sequence[str]]) -> str:
    """A row a line, the header first. A title above the header becomes a paragraph."""
    cells = [[" ".join(cell.replace("|", "¦").split()) for cell in row] for row in rows]
    cells = [row for row in cells if any(row)]
    filled = [len(set(row) - {""}) for row in cells]
    header = next((at for at, count in enumerate(filled) if count > 1), len(cells))
    used = sorted({column for row in cells[header:] for column, cell in enumerate(row) if cell})
    lines = (" | ".join(row[at] if at < len(row) else "" for at in used) for row in cells[header:])
    return "\n\n".join([*(max(row) for row in cells[:header]), "\n".join(f"| {line} |" for line in lines)])


def csv_table(text: str) -> str | None:
    """None if the text is not rows of values between tabs, semicolons or commas."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for delimiter in "\t;,":
        if _is_regular(_rows(text[:_SAMPLE], delimiter)):
            return table(row for row in _rows(text, delimiter) if row[:1] != ["sep="])
    return None


def _rows(text: str, delimiter: str) -> list[list[str]]:
    return [
        row for row in csv.reader(StringIO(text, newline=None), delimiter=delimiter) if "".join(row).strip()
    ]


def _is_regular(rows: list[list[str]]) -> bool:
    """In prose a space follows each comma, and a stop ends a line. Indented lines have no first column."""
    body = rows[next((at for at, row in enumerate(rows[:6]) if len(row) > 1), 0) :]
    [(width, count)] = Counter(map(len, body)).most_common(1) or [(0, 0)]
    if width < 2 or count < max(_FEWEST_ROWS, _REGULAR * len(body)):
        return False
    spaced = sum(len(row) > 1 and row[1].startswith(" ") for row in body) > len(body) / 2
    is_prose = spaced and (width == 2 or any(row[-1].endswith((".", "?", "!")) for row in body))
    return (
        not (is_prose or body[0][0].startswith("|")) and sum(any(row) for row in zip(*body, strict=False)) > 1
    )
