"""CSV, also as a spreadsheet saves it: other separators, a title on top, columns moved or removed."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from storage.importing.discord_csv import discord_turns
from storage.importing.lines import Broken, Line, as_kind, labelled, number, optional, storable

_COLUMNS = {
    "speaker": ("agent", "speaker", "agentname", "author", "name"),
    "text": ("utterance", "text", "content", "message"),
    "time": ("timestamp", "time"),
    "date": ("date",),
    "turn": ("turn",),
    "kind": ("kind",),
    "room": ("room",),
    "dialogue": ("dialogue",),
    "topic_interest": ("topicinterest",),
    "tone": ("tone",),
    "author_id": ("authorid",),
    "attachments": ("attachments",),
}
_HEADER_WITHIN = 30
_CLOCK = re.compile(r"\d\d?:\d\d")
_RULE = re.compile(r"[\s:]*+-[-\s:]*+")  # Under the header of a Markdown table.
# The export puts an apostrophe before what a spreadsheet would run as a formula.
_GUARD = re.compile(
    r"\A'(?=[\s\x00-\x1f\u200b-\u200f\u2060\ufeff]*[=+\-@'\t\r\n＝＋－＠])"
    r"|(?<=[;\t\r\n])'(?=(?:(?![\t\r\n])[\s\x00-\x1f\u200b-\u200f\u2060\ufeff\"'])*+[=+\-@＝＋－＠])"
)


def read_sheet(text: str) -> Iterator[Line]:
    rows = text.replace("\0", "").split("\n")
    skipped, separator, header = _find_header(rows)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    read = _rows(rows, skipped, separator, header)
    yield from discord_turns(read) if _is_discords(header) else (line for line, _ in read)


def _rows(
    rows: list[str], skipped: int, separator: str, header: list[str]
) -> Iterator[tuple[Line, dict[str, str]]]:
    columns = _columns(header)
    from_discord = _is_discords(header)
    # Set to skip spaces, a reader takes `a, "b, c"` for two cells, as it was meant.
    spaced = f"{separator} " in rows[skipped - 1]
    body = io.StringIO("\n".join(rows[skipped:]))
    reader = csv.reader(body, delimiter=separator, strict=True, skipinitialspace=spaced)
    titles = {*map(_plain, header), *(name for names in _COLUMNS.values() for name in names), ""}
    dialogue, turn = 0, None
    while True:
        line = skipped + reader.line_num + 1
        try:
            row = next(reader, None)
        except csv.Error as error:
            raise Broken(line, f"a quotation mark in this row is stray or never closed ({error})") from None
        if row is None:
            return
        if not "".join(row).strip() or (line == skipped + 1 and _RULE.fullmatch("".join(row))):
            continue
        if all(_plain(cell) in titles for cell in row) and _is_header(row):  # Joined files repeat it.
            header, columns = row, _columns(row)
            continue
        if "".join(row[len(header) :]).strip():
            raise Broken(
                line, f"this row has more cells than the header; put quotes round text with {separator!r}"
            )
        cells = {name: row[at] for name, at in columns.items() if at < len(row)}
        if not from_discord:
            cells = {name: _GUARD.sub("", cell) for name, cell in cells.items()}
        speaker, text = optional(cells.get("speaker")), cells.get("text", "")
        if not speaker or not (text.strip() or from_discord):
            wanted = " or ".join(header[columns[name]].strip() for name in ("speaker", "text"))
            raise Broken(line, f"this row lacks its {wanted}")
        before, turn = turn, number(cells.get("turn"), "Turn", line)
        dialogue += turn in (0, 1) and before != 0  # Some count from 0.
        interest = number(cells.get("topic_interest"), "TopicInterest", line)
        speaker, label = labelled(speaker)
        said = Line(
            line,
            speaker,
            storable(text),
            kind=label or as_kind(cells.get("kind")) or (None if interest is None else "persona"),
            time=_time(cells),
            room=optional(cells.get("room")),
            dialogue=optional(cells.get("dialogue")) or (str(dialogue) if "turn" in columns else None),
            topic_interest=interest,
            # Without our other column, Tone is more likely someone's own label.
            tone=number(cells.get("tone"), "Tone", line) if "topic_interest" in columns else None,
        )
        yield said, cells


def _is_discords(header: list[str]) -> bool:
    titles = {re.sub("[^a-z]", "", cell.lower()) for cell in header}
    return {"author", "content"} <= titles and not titles.isdisjoint({"authorid", "attachments"})


def _time(cells: dict[str, str]) -> str | None:
    """The day may have a column of its own."""
    time, date = optional(cells.get("time")), optional(cells.get("date"))
    return f"{date} {time}" if date and time and _CLOCK.match(time) else time or date


def _find_header(rows: list[str]) -> tuple[int, str, list[str]]:
    for count, row in enumerate(islice(rows, _HEADER_WITHIN), 1):
        for separator in ",;\t|":
            cells = next(csv.reader([row[:10_000]], delimiter=separator), [])
            if _is_header(cells):
                return count, separator, cells
    raise Broken(1, "this is no transcript that Circle knows")


def _is_header(cells: list[str]) -> bool:
    return {"speaker", "text"} <= _columns(cells).keys()


def _columns(cells: list[str]) -> dict[str, int]:
    """`Message #` or `Time (UTC)` serves only if no title fits as it stands."""
    plain = [_plain(cell) for cell in cells]
    letters = [re.sub(r"(?<=.)\(.*\)|[^a-z]", "", name) for name in plain]
    found = {
        column: [names.index(n) for names in (plain, letters) for n in known if n in names]
        for column, known in _COLUMNS.items()
    }
    return {column: places[0] for column, places in found.items() if places}


def _plain(cell: str) -> str:
    return re.sub(r'[\s_"\ufeff-]', "", cell[:40].lower())
