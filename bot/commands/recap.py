"""`recap`: what a member missed."""

import re
from datetime import datetime, time, timedelta

from dateutil import parser

from bot.commands.base import Call, Reply
from bot.errors import Refusal
from bot.locale import say

USUAL, LONGEST = timedelta(days=1), timedelta(days=31)
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


async def recap(call: Call, since: str | None) -> Reply:
    room, now = call.coordinator, call.circle.clock().astimezone(call.coordinator.settings.zone)
    about = await call.store.messages.by_post(room.room.id, call.target) if call.target else None
    opening = await call.store.messages.opening(about.dialogue) if about and about.dialogue else None
    if since:
        start = _parsed(since, now)
    elif opening:
        start = opening.time
    else:
        last = await call.store.messages.last_time_of(room.room.id, call.person.id)
        start = max(min(last or now, now - USUAL), now - LONGEST)
    if note := await room.studio.reports.recap(room.record, start, now, room.settings.zone):
        return Reply.of(note)
    start = start.astimezone(now.tzinfo)
    return Reply(say("The circle has heard nothing here since {time}.", time=f"{start:%Y-%m-%d %H:%M %Z}"))


def _parsed(since: str, now: datetime) -> datetime:
    text = re.sub(r"^(?:since|last|the|past|a|an|\s)+\b|\s+ago$", "", since.casefold()).strip()
    midnight = datetime.combine(now.date(), time(), now.tzinfo)
    start = {"today": midnight, "hoy": midnight}.get(text)
    if text in ("yesterday", "ayer"):
        start = midnight - timedelta(days=1)
    elif span := re.fullmatch(
        r"(\d{0,4})\s*(m(?:in\w*)?|h(?:ours?|rs?|oras?)?|d(?:ays?|[ií]as?)?|w(?:eeks?)?)", text
    ):
        start = now - timedelta(**{_UNITS[span[2][0]]: int(span[1] or 1)})
    elif not (start or re.fullmatch(r"\d+|\d\d?[./]\d\d?(?:[./]\d+)?", text)):  # Those could mean two things.
        start = _dated(text, now, midnight)
    if not start or not now - LONGEST <= start <= now:
        raise Refusal(
            say(
                "Say since when, within the last 31 days: 3h, 2 days, yesterday, Monday or {date}.",
                date=now.date(),
            )
        )
    return start


def _dated(text: str, now: datetime, midnight: datetime) -> datetime | None:
    """A weekday, a time or a date without a year means the last one."""
    for back in (0, 1, 6, 365):
        try:
            found: datetime = parser.parse(
                text, default=midnight - timedelta(days=back), ignoretz=True
            ).replace(tzinfo=now.tzinfo)
        except (ValueError, OverflowError):
            return None
        if found <= now:
            return found
    return None
