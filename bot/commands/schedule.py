"""Commands with which a host queues questions, and sets the time of the week at which one is asked."""

import re
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dateutil import parser
from pydantic import BaseModel

from bot.commands.base import Call, Reply
from bot.commands.table import Parameter, command
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.markdown import plain
from storage.text.markup import in_plain_sight

MOST_QUEUED = 52
SHOWN = 90  # Characters of each question.
DAYS = (
    later("Monday"),
    later("Tuesday"),
    later("Wednesday"),
    later("Thursday"),
    later("Friday"),
    later("Saturday"),
    later("Sunday"),
)
_IN_SPANISH = ("lunes", "martes", "mi[eé]rcoles", "jueves", "viernes", "s[aá]bado", "domingo")


class Schedule(BaseModel):
    """When a room's weekly question is asked, and how the last ones went."""

    weekday: int
    at: time
    asked_at: datetime  # Or when it was set, so that it never asks for a time that had passed by then.
    dialogue: int | None = None  # The last that it opened.
    quiet_weeks: int = 0
    paused: bool = False

    def latest(self, now: datetime, zone: ZoneInfo) -> datetime:
        """The last time that it fell due."""
        today = now.astimezone(zone).date()
        day = today - timedelta(days=(today.weekday() - self.weekday) % 7)
        times = (
            datetime.combine(day - timedelta(weeks=back), self.at, zone).astimezone(UTC) for back in (0, 1)
        )
        return next(each for each in times if each <= now)


@command(
    "host queue",
    later("Show or add to the weekly questions"),
    Parameter("question", "A question, or drop 1", required=False),
    who="hosts",
    private=True,
    stores_words=True,
)
async def queue(call: Call, question: str | None) -> Reply:
    queued = await call.store.shared.of_source("queued", call.coordinator.room.id)
    if question and (dropped := re.fullmatch(r"(?i)(?:drop|remove) #?(\d{1,3})", question)):
        if not 1 <= int(dropped[1]) <= len(queued):
            raise Refusal(
                say("There is no such question. `{prefix}host queue` lists them.", prefix=call.prefix)
            )
        await call.coordinator.discard(queued.pop(int(dropped[1]) - 1))
    elif question:
        if len(queued) >= MOST_QUEUED:
            raise Refusal(say("The queue holds {most_queued} questions at most.", most_queued=MOST_QUEUED))
        queued.append(await call.coordinator.keep(call.person, question, "queued", call.post))
    lines = [
        f"{number}. {plain(' '.join(in_plain_sight(each.text).split())[:SHOWN])}"
        for number, each in enumerate(queued, 1)
    ]
    hint = (
        say("`{prefix}host queue drop 1` takes one out.", prefix=call.prefix)
        if queued
        else say("No question is queued.")
    )
    return Reply("\n".join([*lines, hint, _described(call)]))


@command(
    "host schedule",
    later("Show or set when one is asked"),
    Parameter("when", "Thursday 19:00, or off", required=False),
    who="hosts",
    private=True,
)
async def schedule(call: Call, when: str | None) -> Reply:
    if when:
        wanted = (
            None if when.casefold() == "off" else _parsed(when, call.circle.clock()).model_dump(mode="json")
        )
        await call.coordinator.update_setup(schedule=wanted)
    elif (saved := call.coordinator.record.setup.get("schedule")) and saved["paused"]:
        fresh = Schedule(weekday=saved["weekday"], at=saved["at"], asked_at=call.circle.clock())
        await call.coordinator.update_setup(schedule=fresh.model_dump(mode="json"))
    return Reply(_described(call))


def _parsed(when: str, now: datetime) -> Schedule:
    for english, spanish in zip(DAYS, _IN_SPANISH, strict=True):
        when = re.sub(rf"(?i)\b(?:{english}s|{spanish}s?)\b", english, when)
    days = [number for number, day in enumerate(DAYS) if re.search(rf"(?i)\b{day[:3]}", when)]
    clock = re.search(r"(?i)\b(\d{1,2})(?:[:.h](\d\d))?\s*([ap]\.?m\b)?", when)
    try:
        # A bare 7 could be the morning or the evening.
        if len(days) == 1 and clock and (clock[2] or clock[3] or int(clock[1]) > 12):
            at = parser.parse(f"{clock[1]}:{clock[2] or '00'} {clock[3] or ''}").time()
            return Schedule(weekday=days[0], at=at, asked_at=now)
    except ValueError:
        pass
    raise Refusal(say("Give one day and a time, such as Thursday 19:00, or off."))


def _described(call: Call) -> str:
    if not (saved := call.coordinator.record.setup.get("schedule")):
        return say(
            "No weekly question is set. To set one: `{prefix}host schedule Thursday 19:00`.",
            prefix=call.prefix,
        )
    wanted = Schedule.model_validate(saved)
    if wanted.paused:
        return say(
            "The weekly question rests, since nobody joined in. `{prefix}host schedule` starts it again.",
            prefix=call.prefix,
        )
    zone = call.coordinator.settings.timezone
    return say(
        "A queued question is asked each {day} at {at:%H:%M} ({zone}).",
        day=say(DAYS[wanted.weekday]),
        at=wanted.at,
        zone=zone,
    )
