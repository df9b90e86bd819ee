"""Times as programs and spreadsheets write them. A date that could be read two ways is never guessed."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal

from dateutil import parser

from storage.importing.lines import MISSING, Broken, Line

DateOrder = Literal["day-first", "month-first"]

_SHORT_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([/.-])(\d\d?)\2\d{2,4}")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_RUN_TOGETHER = re.compile(r"20\d{10}(?:\d\d)?")  # 202603130930. As milliseconds it would be 1976.
# People and JavaScript mean east by GMT+1, and dateutil, like POSIX, west. JavaScript adds the zone's name.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-][\d:]+)(?: \(.*\))?$", re.IGNORECASE)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# A date that is written in full comes out the same whichever of these fills the gaps.
_FILLERS = [
    datetime(year, month, month, tzinfo=UTC).replace(tzinfo=None) for year, month in ((2000, 1), (2004, 3))
]


def read_times(lines: Sequence[Line], zone: tzinfo, order: DateOrder | None) -> list[datetime | None]:
    """`zone` is for times that name none."""
    day_first = order == "day-first" if order else _day_comes_first(lines)
    return [
        _read(line.time, line.number, zone, day_first)
        if line.time and line.time.lower() not in MISSING
        else None
        for line in lines
    ]


def _day_comes_first(lines: Sequence[Line]) -> bool:
    doubtful = None
    for line in lines:
        if match := _SHORT_DATE.search(line.time or ""):
            first, second = int(match[1]), int(match[3])
            if max(first, second) > 12 or match[2] == ".":
                return second <= 12
            if first != second:
                doubtful = doubtful or line
    if doubtful:
        fault = f"in {doubtful.time!r} either number could be the month"
        raise Broken(doubtful.number, f"{fault}. Add --dates day-first or --dates month-first")
    return False


def _read(written: str, line: int, zone: tzinfo, day_first: bool) -> datetime:
    try:
        moment = _parse(written.lstrip("'"), day_first)
        if not 1970 < moment.year < 3000:
            raise ValueError
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        raise Broken(
            line, f"{written[:40]!r} is not a date and time. Write it like 2026-03-01T14:30:00Z"
        ) from None


def _parse(text: str, day_first: bool) -> datetime:
    if _RUN_TOGETHER.fullmatch(text):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:]}")
    text = _NAMED_OFFSET.sub(r"\1", text)
    if _NUMBER.fullmatch(text) and len(text.partition(".")[0]) != 8:  # Eight digits are a date.
        value = float(text.replace(",", "."))
        if value < 100_000:
            return (_SPREADSHEET_EPOCH + timedelta(seconds=round(value * 86_400))).replace(tzinfo=None)
        return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        short = _SHORT_DATE.search(text)
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first and bool(short), tzinfos=_offset)
        for default in _FILLERS
    )
    # dateutil swaps day and month by itself when the order that it is given does not fit.
    if one != other or (short and one.day != int(short[1 if day_first else 3])):
        raise ValueError
    moment: datetime = one
    return moment


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:  # CST is three different zones.
        raise ValueError
    return seconds
