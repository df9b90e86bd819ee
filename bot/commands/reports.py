"""Commands that report on past talk: `recap`, `analyze`, `digest` and `export`."""

import re
from datetime import datetime, time, timedelta
from typing import get_args

from dateutil import parser

from bot.commands.base import Call, Reply
from bot.commands.table import Parameter, Reaction, command
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.base import Attachment
from storage import DialogueRecord, exports

USUAL, LONGEST = timedelta(days=1), timedelta(days=31)
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@command(
    "recap",
    later("What you missed, decisions first"),
    Parameter("since", "3h, 2 days, yesterday, Monday", required=False),
    private=True,
    featured=True,
    costly=True,
    button="Recap",
    reaction=Reaction("📝", on="turn"),
    examples=("3h", "Monday"),
)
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
    if note := await room.services.reports.recap(room.record, start, now, room.settings.zone):
        return Reply.of(note)
    start = start.astimezone(now.tzinfo)
    return Reply(say("The circle has heard nothing here since {time}.", time=f"{start:%Y-%m-%d %H:%M %Z}"))


@command("analyze", later("Analyse the dialogue so far"), costly=True)
async def analyze(call: Call) -> Reply:
    dialogue = await _latest_dialogue(call)
    report = await call.coordinator.services.reports.dialogue(dialogue.id, call.coordinator.settings.zone)
    return Reply.of(report)


@command(
    "digest",
    later("Post a day's digest"),
    Parameter("date", "today, yesterday or YYYY-MM-DD", "word", required=False),
    who="hosts",
    costly=True,
    examples=("yesterday",),
)
async def digest(call: Call, date: str | None) -> Reply:
    room = call.coordinator
    zone, wanted = room.settings.zone, (date or "today").casefold()
    today = call.circle.clock().astimezone(zone).date()
    try:
        day = {"today": today, "yesterday": today - timedelta(days=1)}.get(wanted)
        day = day or datetime.strptime(wanted, "%Y-%m-%d").replace(tzinfo=zone).date()
    except ValueError:
        raise Refusal(say("Write the date as today, yesterday or like {today}.", today=today)) from None
    report = 1970 < day.year <= today.year and await call.coordinator.services.reports.digest(
        room.record, day, day, zone
    )
    if not report:
        raise Refusal(say("The circle did not talk here on {day}.", day=day))
    return Reply.of(report)


@command(
    "export",
    later("The latest dialogue as a file"),
    Parameter("format", "chat unless you choose", "word", required=False, choices=get_args(exports.Format)),
    who="moderators",
    private=True,
    anywhere=True,
    costly=True,
    examples=("csv",),
)
async def export(call: Call, format: exports.Format | None) -> Reply:
    store, dialogue, format = call.store, await _latest_dialogue(call), format or "chat"
    entries = [
        entry async for entry in exports.export(store, store.messages.stream(dialogue=dialogue.id), format)
    ]
    name = f"dialogue-{dialogue.id}-{format}.{exports.SUFFIXES[format]}"
    return Reply(say("Dialogue {id}.", id=dialogue.id), (Attachment(name, "".join(entries).encode()),))


async def _latest_dialogue(call: Call) -> DialogueRecord:
    if dialogue := await call.store.dialogues.latest(call.coordinator.room.id):
        return dialogue
    raise Refusal(
        say("There has been no dialogue here yet. Start one with `{prefix}provoke`.", prefix=call.prefix)
    )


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
    """The last moment that fits a weekday, a time or a date."""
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
