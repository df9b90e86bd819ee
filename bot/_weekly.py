"""Asks a room's queued questions at the time of the week that a host chose.

Only the clock starts one, never a silence. It stops by itself when nobody joins in: Discord's developer
policy forbids posting meant to keep a server active.
"""

import logging
from datetime import datetime, timedelta

from bot._catalogue import say
from bot.circle import Circle
from bot.commands import COMMANDS, Call, run_command
from bot.commands._schedule import Schedule
from bot.conversation.coordinator import Coordinator
from bot.errors import RoomError
from bot.rooms.base import Notice, Person
from storage import StoreError

STILL_TIMELY = timedelta(hours=6)  # After a longer outage or pause, that week is skipped.
QUIET_WEEKS = 3

log = logging.getLogger(__name__)


async def ask_due_questions(circle: Circle) -> None:
    for room in await circle.store.rooms.all():
        if room.setup.get("schedule") and (coordinator := circle.joined(room.id)):
            try:
                with coordinator.in_its_language():
                    await _ask_if_due(circle, coordinator)
            except (RoomError, StoreError) as error:
                log.error("%s: the week's question must wait. %s", room.name, error)


async def _ask_if_due(circle: Circle, coordinator: Coordinator) -> None:
    room, now, store = coordinator.record, circle.clock(), circle.store
    schedule = Schedule.model_validate(room.setup["schedule"])
    due = schedule.latest(now, coordinator.settings.zone)
    if schedule.paused or not _is_timely(schedule, due, now) or not room.enabled or room.paused:
        return
    if coordinator.is_busy or not (queue := await store.shared.of_source("queued", room.id)):
        return
    joined_in = schedule.dialogue is None or await store.messages.people_joined(schedule.dialogue)
    schedule.quiet_weeks = 0 if joined_in else schedule.quiet_weeks + 1
    if schedule.quiet_weeks >= QUIET_WEEKS:
        schedule.paused = True
        command = f"`{coordinator.room.command_prefix}host schedule`"
        await coordinator.tell(
            say(
                "Nobody has joined in for {quiet_weeks} weeks, so the weekly question rests. {command} "
                "starts it again.",
                quiet_weeks=QUIET_WEEKS,
                command=command,
            ),
            key=f"weekly rests {due}",
        )
    else:
        question = queue[0]
        call = Call(circle, coordinator, Person(question.author or "", question.speaker, moderator=True))
        async with coordinator.outbox.holding_turns():  # The question is shown before its first answer.
            reply = await run_command(call, COMMANDS["provoke"], {"question": question.text})
            await store.shared.set_source(question.id, "asked")
            notice = Notice(say("This week's question. {text}", text=reply.text), key=f"weekly {question.id}")
            schedule.asked_at = now
            await coordinator.update_setup(schedule=schedule.model_dump(mode="json"))
            posts = await coordinator.outbox.notify(notice, for_seconds=STILL_TIMELY.total_seconds() / 60)
        if reply.repeats and posts:
            await coordinator.posted(reply.repeats, posts[0])
        schedule.dialogue = reply.opened
    await coordinator.update_setup(schedule=schedule.model_dump(mode="json"))


def _is_timely(schedule: Schedule, due: datetime, now: datetime) -> bool:
    """A time in the future was noted by a clock that ran ahead."""
    is_new = schedule.asked_at < due or schedule.asked_at > now + timedelta(days=1)
    return is_new and now - due < STILL_TIMELY
