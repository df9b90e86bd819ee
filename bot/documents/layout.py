"""Puts a page's characters into reading order. A PDF records only where each was drawn."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import regex
from bidi import get_display

from bot.documents.notation import joined, raised
from bot.documents.tables import table

# In ems: the least gap between words and between columns, and the most between a table's rows.
SPACE, GUTTER, ROW_GAP = 0.17, 1.0, 3.5
PROSE = 22  # Characters. Columns whose lines are all longer are text, and no table.

_MARKER = re.compile(r"[^\w\s]|\(?\w{1,3}[.)]|\d+(?:\.\d+)+\.?")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


class Glyph(NamedTuple):
    text: str
    left: float
    right: float
    foot: float  # From the top of the page.
    size: float
    upright: bool = True

    def is_in(self, box: tuple[float, float, float, float]) -> bool:
        return (
            box[0] <= (self.left + self.right) / 2 < box[2] and box[1] <= self.foot - self.size / 3 < box[3]
        )


@dataclass(frozen=True)
class Line:
    text: str
    depth: float  # From the top of the page.
    is_block: bool = False  # It is a paragraph or a table by itself.


Row = list[Glyph]  # Here each stands for a whole run of text, from left to right.
Span = tuple[float, float]


def lines_of(glyphs: list[Glyph], *, has_columns: bool = True) -> list[Line]:
    rows = _rows([_run(each) for each in _touching([each for each in glyphs if each.upright])])
    lines: list[Line] = []
    start = 0
    while start < len(rows):
        end, columns = _block(rows, start) if has_columns else (start + 1, [])
        lines += _in_columns(rows[start:end], columns) if end > start + 1 else [_line(rows[start])]
        start = end
    turned = "".join(each.text for each in glyphs if not each.upright).strip()
    return [*lines, *([Line(turned, 0, is_block=True)] if turned else [])]


def _touching(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    """The characters that were drawn one after another, side by side."""
    run: list[Glyph] = []
    last = None
    for glyph in glyphs:
        if glyph.text.isspace():
            run += [glyph] if run else []
            continue
        if last:
            size = max(glyph.size, last.size)
            if (
                glyph.text == last.text
                and abs(glyph.left - last.left) + abs(glyph.foot - last.foot) < size / 12
            ):
                continue  # Drawn twice, to look bold.
            if abs(glyph.foot - last.foot) > size * 0.7 or (
                max(glyph.left - last.right, last.left - glyph.right) > GUTTER * size
            ):
                yield run
                run = []
        run.append(last := glyph)
    yield from [run] if run else []


def _run(glyphs: list[Glyph]) -> Glyph:
    inked = [each for each in glyphs if not each.text.isspace()]
    main, text = max(inked, key=lambda each: each.size), "".join(each.text for each in inked)
    backwards = len(_RIGHT_TO_LEFT.findall(text))
    if backwards:
        glyphs = sorted(glyphs, key=lambda each: each.left + each.right)
    pieces, lifted, edge = list[str](), "", glyphs[0].left
    for each in glyphs:
        if each.size < 0.85 * main.size and each.foot < main.foot - 0.25 * main.size and pieces:
            lifted += each.text
        else:
            pieces += [raised(lifted)] if lifted else []
            # The letters of a ligature are turned round with the rest below.
            own = each.text[::-1] if backwards and _RIGHT_TO_LEFT.match(each.text) else each.text
            pieces += [" " * (each.left - edge > SPACE * main.size), own]
            lifted = ""
        edge = each.right
    text = " ".join(joined("".join(pieces) + raised(lifted)).split())
    if backwards:
        text = str(get_display(text, base_dir="R" if 2 * backwards > sum(map(str.isalpha, text)) else "L"))
    return Glyph(text, min(e.left for e in inked), max(e.right for e in inked), main.foot, main.size)


def _rows(runs: list[Glyph]) -> list[Row]:
    rows: list[Row] = []
    for run in sorted((each for each in runs if each.text), key=lambda each: each.foot):
        if rows and run.foot - rows[-1][0].foot < 0.6 * min(run.size, rows[-1][0].size):
            rows[-1].append(run)
        else:
            rows.append([run])
    return [_with_markers(sorted(row, key=lambda each: each.left)) for row in rows]


def _with_markers(row: Row) -> Row:
    """A list's bullet or number belongs to its item, and a field's label to its value."""
    merged: Row = []
    for run in row:
        before = merged[-1] if merged else None
        is_near = before and run.left - before.right < ROW_GAP * run.size and run.text[0].isalpha()
        if before and ((is_near and _MARKER.fullmatch(before.text)) or before.text.endswith(":")):
            is_heading = before.text.endswith(":") and run.text.endswith(":")
            merged[-1:] = [before, run] if is_heading else [_both(before, run)]
        else:
            merged.append(run)
    return merged


def _both(first: Glyph, second: Glyph) -> Glyph:
    return first._replace(text=f"{first.text} {second.text}", right=second.right)


def _block(rows: list[Row], start: int) -> tuple[int, list[Span]]:
    """Where the rows end that keep the gutters of the first clear, and their columns."""
    columns, end = _spans([], rows[start]), start + 1
    while len(columns) > 1 and end < len(rows):
        wider, row = _spans(columns, rows[end]), rows[end]
        if len(wider) < len(columns) or row[0].foot - rows[end - 1][0].foot > ROW_GAP * row[0].size:
            break
        columns, end = wider, end + 1
    return end, columns


def _spans(known: list[Span], row: Row) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted([*known, *((run.left, run.right) for run in row)]):
        if merged and left < merged[-1][1] + row[0].size / 2:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _in_columns(rows: list[Row], columns: list[Span]) -> list[Line]:
    lefts = [left for left, _ in columns]
    grid = [
        [[run for run in row if bisect(lefts, run.left) == at + 1] for at in range(len(lefts))]
        for row in rows
    ]
    if _RIGHT_TO_LEFT.match(rows[0][-1].text):
        grid = [row[::-1] for row in grid]
    texts = [[_line(cell) for cell in column if cell] for column in zip(*grid, strict=True)]
    if all(median(len(line.text) for line in column) > PROSE for column in texts):
        return [line for column in texts for line in column]
    cells = [[_line(cell).text if cell else "" for cell in row] for row in grid]
    return [Line(table(cells), rows[0][0].foot, is_block=True)]


def _line(row: Row) -> Line:
    ordered = row[::-1] if _RIGHT_TO_LEFT.match(row[-1].text) else row
    return Line(" ".join(run.text for run in ordered), row[0].foot)
