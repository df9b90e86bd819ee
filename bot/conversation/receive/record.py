"""Answers "what did we decide about…?" from the room's record, which no model rewords."""

from dataclasses import replace

from bot.conversation.state import RoomState
from bot.locale import say
from bot.reports import outcomes
from bot.reports.decisions import Record
from bot.rooms.base import Incoming, Notice


async def answer_from_record(state: RoomState, asked: Incoming, *, for_circle: bool) -> Notice | None:
    """None if something else is asked. Without `made_from`, it says that the record has nothing."""
    matter = outcomes.matter_asked_about(asked.text)
    if matter is None or not (for_circle or (state.is_listening and not asked.to_people)):
        return None
    if found := outcomes.answering(await Record(state.store).seen_from(state.record), matter):
        return replace(
            await state.services.reports.decisions(found, state.settings.zone), reply_to=asked.post
        )
    nothing = say(
        "No decision on that is on the record. `{prefix}decisions` lists them all.",
        prefix=state.room.command_prefix,
    )
    return Notice(nothing, reply_to=asked.post) if for_circle else None
