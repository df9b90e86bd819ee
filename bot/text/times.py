"""Reads a weekly time or a deadline, as a person types it. Every word must be understood."""

import functools
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo, available_timezones

from babel import Locale, localedata
from dateutil import parser

from bot.errors import Refusal
from bot.locale import language, say

_FILLER = """every each week weekly on at in the o'clock time cada semana todos los el a la las de por hora
horas h hrs"""
_FORTNIGHTLY = re.compile(
    r"\b(?:every (?:other|(?:2|two) weeks)|fortnightly|alternate|cada (?:2|dos) semanas)\b"
)
_NOON = re.compile(r"\b(?:12(?::00)? )?(?:noon|midday|mediod[ií]a)\b")
# The hours that each may mean. Late at night, it is not clear which day is meant.
_PARTS_OF_THE_DAY = {
    **dict.fromkeys(("morning", "mañana"), range(1, 12)),
    **dict.fromkeys(("afternoon", "evening", "tarde"), range(12, 24)),
    **dict.fromkeys(("night", "noche"), range(18, 24)),
}
# Whoever writes EST in July means the clocks of New York. Names such as CST and IST mean several places.
_ZONES = {
    **dict.fromkeys(("est", "edt", "et", "eastern"), "America/New_York"),
    **dict.fromkeys(("cdt", "ct"), "America/Chicago"),
    **dict.fromkeys(("mdt", "mt"), "America/Denver"),
    **dict.fromkeys(("pst", "pdt", "pt", "pacific"), "America/Los_Angeles"),
    **dict.fromkeys(("cet", "cest"), "Europe/Berlin"),
    **dict.fromkeys(("utc", "gmt"), "UTC"),
}
_CLOCK = re.compile(r"(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d))? ?(?:h|(?P<half>[ap])\.? ?m\.?)?")
_SPAN = re.compile(
    r"(?P<count>\d{1,4}|an?|one|two|una?) ?"
    r"(?P<unit>h(?:ours?|oras?)?|d(?:ays?|[ií]as?)?|w(?:eeks?)?|semanas?|months?|mes(?:es)?)"
)
_UNITS = {
    "h": timedelta(hours=1),
    "d": timedelta(1),
    "w": timedelta(7),
    "s": timedelta(7),
    "m": timedelta(30),
}
_OF_A_CLOCK = re.compile(r"\d.*|[ap]\.?m\.?")


@dataclass(frozen=True)
class WeeklyTime:
    weekday: int
    at: time
    zone: str | None  # Unset: the room's.
    weeks: int  # From one to the next.


def weekly_time(text: str, home: ZoneInfo) -> WeeklyTime:
    """Raises Refusal, with what was not understood."""
    text, fortnightly = _FORTNIGHTLY.subn(" ", " ".join(text.casefold().replace("’", "'").split()))
    text = _NOON.sub("12:00 pm", text)
    days, zones, hours, clock = set(), set(), range(24), []
    for word in re.findall(r"[^\s,;()@]+", text.strip(" .!\"'`")):
        if word in _FILLER.split():
            continue
        if _OF_A_CLOCK.fullmatch(word):
            clock.append(word)
        elif (part := _PARTS_OF_THE_DAY.get(word.removesuffix("s"))) and len(hours) == 24:
            hours = part
        elif zone := _zone(word, home):
            zones.add(zone)
        elif named := _weekdays(word):
            days |= named
        else:
            raise Refusal(
                say(
                    "I do not understand `{word}`. Write it like Thursday 19:00, or every other Thursday "
                    "7pm America/New_York.",
                    word=word.replace("`", "")[:40],
                )
            )
    if len(days) != 1 or len(zones) > 1 or not (found := _CLOCK.fullmatch(" ".join(clock))):
        raise Refusal(say("Give one day and a time, such as Thursday 19:00, or off."))
    return WeeklyTime(days.pop(), _time(found, hours), next(iter(zones), None), 2 if fortnightly else 1)


def deadline(text: str, now: datetime) -> datetime:
    """The end of a span from now, or of the next day that fits, unless an hour is given. Raises Refusal."""
    said, midnight = " ".join(text.casefold().split()), datetime.combine(now.date(), time(), now.tzinfo)
    if span := _SPAN.fullmatch(said):
        count = int(span["count"]) if span["count"].isdigit() else 2 if span["count"] == "two" else 1
        return now + count * next(length for unit, length in _UNITS.items() if span["unit"].startswith(unit))
    said = " ".join(_in_english(word) for word in said.replace(",", " ").split() if word not in ("the", "de"))
    days = {"today": 0, "tonight": 0, "hoy": 0, "tomorrow": 1, "mañana": 1}.get(said)
    if days is not None:
        return midnight + timedelta(days + 1)
    # 03/04 and a bare month or number may each mean two things.
    if not re.fullmatch(r"\d+(?:[./]\d+){0,2}|(?!\w*day$)[a-z]+", said):
        for start in (midnight, midnight + timedelta(1), midnight + timedelta(365)):
            with suppress(ValueError, OverflowError):
                found: datetime = parser.parse(said, default=start.replace(tzinfo=None))
                found = found if found.tzinfo else found.replace(tzinfo=now.tzinfo)
                found += timedelta(days=found.time() == time())
                if found > now or start.year > now.year:
                    return found
    raise Refusal(
        say(
            "I cannot tell when `{text}` is. Write it like Friday, 21 January, {date} or 2 weeks.",
            text=text.replace("`", "")[:60],
            date=now.date(),
        )
    )


def _in_english(word: str) -> str:
    """A weekday's or a month's name in Spanish or the room's language. Any other word stays."""
    english = Locale.parse("en")
    for locale in map(Locale.parse, filter(localedata.exists, {"es", language()})):
        for own, names in ((locale.days, english.days), (locale.months, english.months)):
            for number, name in own["format"]["wide"].items():
                if name.casefold() == word:
                    return str(names["format"]["wide"][number]).casefold()
    return word


def _time(clock: re.Match[str], hours: range) -> time:
    """The one time among `hours` that a clock's reading may mean."""
    hour, minute = clock["hour"], clock["minute"] or "00"
    is_24_hour = hour[0] == "0" or int(hour) > 12 or (len(hour) == 2 and clock["minute"] and len(hours) == 24)
    halves = [f"{clock['half']}m"] if clock["half"] else [""] if is_24_hour else ["am", "pm"]
    try:
        times: list[time] = [parser.parse(f"{hour}:{minute} {half}").time() for half in halves]
    except ValueError:
        times = []
    match [each for each in times if each.hour in hours]:
        case [only]:
            return only
        case [early, late]:
            raise Refusal(say("Is that {early:%H:%M} or {late:%H:%M}? Write it so.", early=early, late=late))
    raise Refusal(say("Give one day and a time, such as Thursday 19:00, or off."))


def _zone(word: str, home: ZoneInfo) -> str | None:
    if word in (datetime(2000, month, 1, tzinfo=home).strftime("%Z").casefold() for month in (1, 7)):
        return home.key
    return _ZONES.get(word) or (_places().get(word) if "/" in word else None)


@functools.cache
def _places() -> dict[str, str]:
    """Not Etc/GMT+2, which is two hours behind Greenwich."""
    return {name.casefold(): name for name in available_timezones() if not name.startswith("Etc/")}


def _weekdays(word: str) -> set[int]:
    """Those whose name, in English, Spanish or the room's language, begins with the word."""
    unaccented = str.maketrans("áé", "ae")
    stems = {
        each.translate(unaccented) for each in (word.rstrip("."), word.removesuffix("s")) if len(each) > 2
    }
    return {
        day
        for code in filter(localedata.exists, {"en", "es", language()})
        for day, name in Locale.parse(code).days["format"]["wide"].items()
        if name.casefold().translate(unaccented).startswith(tuple(stems))
    }
