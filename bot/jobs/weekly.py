"""Asks a room's queued questions at the time of the week that a host chose.

Only the clock starts one, never a silence. It stops by itself when nobody joins in: Discord's developer
policy forbids posting meant to keep a server active.
"""

import logging
from datetime import datetime, timedelta

from bot.circle import Circle
from bot.commands import Call
from bot.commands.dialogue import open_debate
from bot.commands.schedule import Schedule
from bot.conversation.coordinator import Coordinator
from bot.errors import Refusal, RoomError
from bot.locale import say
from bot.rooms.base import Person
from storage import StoreError

STILL_TIMELY = timedelta(hours=6)  # After a longer outage or pause, that week is skipped.
QUIET_WEEKS = 3

log = logging.getLogger(__name__)


async def ask_due_questions(circle: Circle) -> None:
    for room in await circle.store.rooms.all():
        if room.setup.schedule and (coordinator := circle.joined(room.id)):
            try:
                with coordinator.in_its_language():
                    await _ask_if_due(circle, coordinator)
            except (Refusal, RoomError, StoreError) as error:
                log.error("%s: the week's question must wait. %s", room.name, error)


async def _ask_if_due(circle: Circle, coordinator: Coordinator) -> None:
    room, now, store = coordinator.record, circle.clock(), circle.store
    schedule = Schedule.model_validate(room.setup.schedule)
    due = schedule.latest(now, coordinator.settings.zone)
    if schedule.paused or not _is_timely(schedule, due, now) or not room.enabled or room.paused:
        return
    queue = await store.messages.readable(each.id for each in await store.shared.of_source("queued", room.id))
    if coordinator.is_busy or not queue or coordinator.allowance.spent():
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
        question, before = queue[0], room.setup.schedule
        call = Call(circle, coordinator, Person(question.author or "", question.speaker, moderator=True))
        schedule.asked_at = now  # First, so that a kill costs the week at worst, and never a question.
        await coordinator.update_setup(schedule=schedule.model_dump(mode="json"))
        try:
            schedule.dialogue = (await open_debate(call, question.text, queued=question)).opened
        except (Refusal, RoomError, StoreError):
            await coordinator.update_setup(schedule=before)
            raise
    await coordinator.update_setup(schedule=schedule.model_dump(mode="json"))


def _is_timely(schedule: Schedule, due: datetime, now: datetime) -> bool:
    """A time in the future was noted by a clock that ran ahead."""
    is_new = schedule.asked_at < due or schedule.asked_at > now + timedelta(days=1)
    return is_new and now - due < STILL_TIMELY
