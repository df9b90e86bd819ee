"""What every format is read into."""

import math
import re
from dataclasses import dataclass
from typing import Any, get_args

from storage.records import Kind

MISSING = ("na", "n/a", "#n/a", "nan", "null", "none")  # As R, pandas and spreadsheets write it.


class TranscriptError(Exception):
    """A file cannot be read. The message names the file, the line and the fault."""


_LABEL = re.compile(
    r"(?P<name>.+?) \((?:(?P<injection>injection)(?: for .+)?|"
    r"shared (?:file|link|picture|forward|preview|poll))\)"
)


class Broken(Exception):
    """A fault at a line. Whoever knows the file's name turns it into a TranscriptError."""

    def __init__(self, number: int, fault: str) -> None:
        super().__init__(f"line {number}: {fault}")


@dataclass(frozen=True, slots=True)
class Line:
    number: int  # Where it starts in its file.
    speaker: str
    text: str
    kind: Kind | None = None  # None: a turn, and the file does not say whether by a persona or a person.
    time: str | None = None  # As written. Only importing needs it, so only importing can fail on it.
    room: str | None = None
    room_name: str | None = None
    dialogue: str | None = None
    post: str | None = None  # Its id on the platform.
    author: str | None = None
    link: str | None = None
    topic_interest: float | None = None
    tone: float | None = None
    account: str | None = None  # Who spoke, where the file can tell apart those who share a name.
    handle: str | None = None  # What to add to the name then.

    @property
    def is_turn(self) -> bool:
        return self.kind not in ("injection", "notice")


def storable(text: str) -> str:
    """JSON can hold half an emoji or a NUL, and neither SQLite nor a tokenizer can."""
    return (
        text.encode("utf-16", "surrogatepass")
        .decode("utf-16", "replace")
        .replace("\0", "")
        .replace("\r\n", "\n")
    )


def optional(value: Any) -> str | None:
    return None if value is None else storable(str(value)).strip() or None


def field(value: Any, *keys: str) -> str | None:
    """The text at a path into JSON, if there is one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return optional(value)


def labelled(speaker: str) -> tuple[str, Kind | None]:
    """A speaker's name without the label that our exports give what is no turn, and its kind."""
    if not (label := _LABEL.fullmatch(speaker)):
        return speaker, None
    return label["name"], "injection" if label["injection"] else "notice"


def as_kind(written: str | None) -> Kind | None:
    return next((each for each in get_args(Kind) if written and each == written.strip().lower()), None)


def number(value: Any, name: str, line: int) -> float | None:
    if not (written := optional(value)) or written.lower() in MISSING:
        return None
    # These lie near -1 to 1, so a comma can only be the decimal sign.
    text = written.lstrip("'").replace(",", ".").replace("−", "-").replace("(", "-").rstrip(")")
    try:
        found = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        found = math.nan
    if not math.isfinite(found):
        raise Broken(line, f"{name} should be a number or empty, not {written[:40]!r}")
    return found
