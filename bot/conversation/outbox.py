"""Takes what is stored for a room to its platform, once.

A turn, or the notice that stands in for one, is queued in the transaction that settles the request. It leaves
the queue only when the platform has it. After a failure or a start, the adapter is told to look first.
"""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress

from bot.conversation.state import RoomState
from bot.errors import RoomError, RoomUnreachable
from bot.rooms.base import CIRCLE, Notice, Room
from storage import Message, Post

SILENT_SECONDS = 60

log = logging.getLogger(__name__)


async def queue_notice(state: RoomState, text: str, about: int | None = None) -> None:
    """Inside `state.changing()`. The conductor posts it, as a reply to the stored message it is `about`."""
    messages, dialogue = state.services.store.messages, state.dialogue.id if state.dialogue else None
    notice = Message(state.room.id, dialogue, "notice", CIRCLE, text, state.services.clock(), reply_to=about)
    await messages.queue(await messages.add(notice))


async def waiting(state: RoomState) -> Sequence[Message]:
    async with state.steady():  # Tasks share a connection, so we would see what may yet be rolled back.
        return await state.services.store.messages.unposted(state.room.id)


async def deliver(state: RoomState, message: Message, *, again: bool) -> None:
    """If this raises, the message is still in the queue."""
    services, posts = state.services, list[Post]()
    answering = await state.post_of(message.reply_to)
    if message.kind == "notice":
        notice = Notice(message.text, reply_to=answering, key=f"notice {message.id} {message.time}")
        try:
            await state.room.notify(notice, again=again)
        except RoomUnreachable:
            raise
        except RoomError as error:  # There is no way left to tell the room.
            log.error("%s", error)
    elif persona := services.cast.find(message.speaker):
        posts += await state.room.post(persona, message, answering=answering, again=again)
    else:
        raise RoomError(f"{message.speaker} has left the cast.")
    await services.store.messages.mark_posted(message, posts)
    if message.kind == "notice":
        await services.logs.append(message)


class Excuse:
    """When the store has taken nothing for a while, the person waiting is told, once, and without it."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._since: float | None = None
        self._made = False

    async def store_failed(self, question: Post | None) -> None:
        self._since = self._since or time.monotonic()
        if question and not self._made and time.monotonic() - self._since >= SILENT_SECONDS:
            text = (
                "Circle cannot save anything just now, perhaps because its disk is full, so answers must "
                "wait. Whoever runs it can see why in its log."
            )
            with suppress(Exception):  # Sending may need the same disk, as encryption does.
                await self._room.notify(Notice(text, (), question, f"unsaved {question.id}"), again=True)
                self._made = True

    def store_works(self) -> None:
        self._since, self._made = None, False
