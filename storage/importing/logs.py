"""Our chat log and our full log. In both, every line of a text after an entry's first is indented."""

import re
from collections.abc import Iterator
from typing import cast

from storage.importing.lines import Broken, Line, labelled, storable
from storage.records import Kind

CHAT_ENTRY = re.compile(
    r"\[(?P<time>\d{4}-\d\d-\d\d [\d:]+ UTC), (?P<room>.+?)\] "
    r"(?P<speaker>.+?):(?: |$)(?P<text>.*)"
)
FULL_ENTRY = re.compile(
    r"=== (?P<time>\S+) (?P<room>.+?), dialogue (?P<dialogue>\w+)(?:, turn \d+)?: "
    r"(?P<speaker>.+) \((?P<kind>persona|human|injection|notice)(?: for .+)?\)"
)
_INDENT = "    "


def read_chat_log(text: str) -> Iterator[Line]:
    for number, head, rest in _entries(text, CHAT_ENTRY):
        for offset, row in enumerate(rest, 1):
            if row.strip() and not row.startswith(_INDENT):
                raise Broken(
                    number + offset, "this is neither an entry of the chat log nor an indented part of one"
                )
        said = "\n".join([head["text"], *(row.removeprefix(_INDENT) for row in rest)]).rstrip()
        speaker, kind = labelled(head["speaker"])
        yield Line(number, speaker, storable(said), kind, head["time"], head["room"])


def read_full_log(text: str) -> Iterator[Line]:
    for number, head, rest in _entries(text, FULL_ENTRY):
        start = next(
            (at for at, row in enumerate(rest) if row.rstrip() in ("--- text", "--- cleaned reply")), None
        )
        if start is None:
            raise Broken(number, "this entry of the full log has no text")
        for offset, row in enumerate(rest[start + 1 :], start + 2):
            if row.strip() and not row.startswith(_INDENT):
                raise Broken(
                    number + offset, "this is neither an entry of the full log nor an indented part of one"
                )
        said = "\n".join(row.removeprefix(_INDENT) for row in rest[start + 1 :]).rstrip()
        kind = cast(Kind, head["kind"])
        yield Line(
            number,
            head["speaker"],
            storable(said),
            kind,
            head["time"],
            head["room"],
            dialogue=head["dialogue"],
        )


def _entries(text: str, pattern: re.Pattern[str]) -> list[tuple[int, re.Match[str], list[str]]]:
    """Each entry's line number, its first line, and the lines under it."""
    entries: list[tuple[int, re.Match[str], list[str]]] = []
    for number, row in enumerate(text.split("\n"), 1):
        if head := pattern.match(row if entries else row.lstrip()):
            entries.append((number, head, []))
        elif entries:
            entries[-1][2].append(row)
    return entries
