"""Commands with which a host queues questions, and sets the time of the week at which one is asked."""

import re
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from bot.commands.base import Call, Reply
from bot.commands.table import Parameter, command
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.markdown import plain
from bot.text.times import weekly_time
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


class Schedule(BaseModel):
    """When a room's weekly question is asked, and how the last ones went."""

    weekday: int
    at: time
    asked_at: datetime  # Or when it was set, so that it never asks for a time that had passed by then.
    zone: str | None = None  # Unset: the room's.
    fortnightly_from: date | None = None  # A day on which it falls due, if that is every other week.
    dialogue: int | None = None  # The last that it opened.
    quiet_weeks: int = 0
    paused: bool = False

    def latest(self, now: datetime, home: ZoneInfo) -> datetime:
        """The last time that it fell due."""
        return max(each for each in self._times_around(now, home) if each <= now)

    def following(self, now: datetime, home: ZoneInfo) -> datetime:
        return min(each for each in self._times_around(now, home) if each > now)

    def _times_around(self, now: datetime, home: ZoneInfo) -> list[datetime]:
        zone = ZoneInfo(self.zone) if self.zone else home
        days = (now.astimezone(zone).date() + timedelta(days=ahead) for ahead in range(-15, 16))
        return [
            datetime.combine(day, self.at, zone).astimezone(UTC)
            for day in days
            if day.weekday() == self.weekday
            and not (self.fortnightly_from and (day - self.fortnightly_from).days % 14)
        ]


@command(
    "host queue",
    later("Show or add to the weekly questions"),
    Parameter("question", "A question, or drop 1", required=False),
    who="hosts",
    private=True,
    stores_words=True,
    examples=(later("Should we meet online in winter?"), "drop 1"),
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
    examples=("Thursday 19:00",),
)
async def schedule(call: Call, when: str | None) -> Reply:
    if when:
        wanted = None if when.casefold() == "off" else _parsed(when, call).model_dump(mode="json")
        await call.coordinator.update_setup(schedule=wanted)
    elif (saved := call.coordinator.record.setup.schedule) and saved["paused"]:
        anew = {"asked_at": call.circle.clock(), "dialogue": None, "quiet_weeks": 0, "paused": False}
        fresh = Schedule.model_validate(saved | anew)
        await call.coordinator.update_setup(schedule=fresh.model_dump(mode="json"))
    return Reply(_described(call))


def _parsed(when: str, call: Call) -> Schedule:
    now, home = call.circle.clock(), call.coordinator.settings.zone
    typed = weekly_time(when, home)
    wanted = Schedule(weekday=typed.weekday, at=typed.at, asked_at=now, zone=typed.zone)
    if typed.weeks == 2:
        wanted.fortnightly_from = (
            wanted.following(now, home).astimezone(ZoneInfo(typed.zone or home.key)).date()
        )
    return wanted


def _described(call: Call) -> str:
    if not (saved := call.coordinator.record.setup.schedule):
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
    zone = ZoneInfo(wanted.zone) if wanted.zone else call.coordinator.settings.zone
    text = (
        later("A queued question is asked every other {day} at {at:%H:%M} ({zone}), next on {at:%Y-%m-%d}.")
        if wanted.fortnightly_from
        else later("A queued question is asked each {day} at {at:%H:%M} ({zone}).")
    )
    following = wanted.following(call.circle.clock(), zone).astimezone(zone).date()
    return say(text, day=say(DAYS[wanted.weekday]), at=datetime.combine(following, wanted.at), zone=zone.key)
