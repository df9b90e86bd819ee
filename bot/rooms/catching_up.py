"""What Discord and Matrix share in reading a room: the cursor, and what to do with a message missed.

The cursor moves only after a message is dealt with, so a crash means reading it again, never skipping it.
The store knows each post that it holds, and notices carry a key, so reading again does no harm.
"""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from bot.conversation.coordinator import Coordinator
from bot.conversation.outbox import Excuse
from bot.errors import InDanger
from bot.locale import say
from bot.rooms.base import Incoming
from storage import Message, Post, StoreError

# A message missed for longer than this is not answered: its author has moved on.
STILL_RECENT = timedelta(minutes=30)
MOST_APOLOGIES = 5  # After one outage, so that coming back is no flood.

log = logging.getLogger(__name__)


def cursor_key(room: str) -> str:
    return f"cursor {room}"


class Bookmark:
    def __init__(self, coordinator: Coordinator) -> None:
        self._coordinator = coordinator
        self._room = coordinator.room
        self._store = coordinator.services.store
        self._excuse = Excuse(coordinator.outbox, coordinator.services.timings)
        self._apologised_to: set[str] = set()

    async def recall(self) -> str | None:
        """The last post that was dealt with."""
        return await self._store.rooms.recall(cursor_key(self._room.id))

    async def move(self, post: str) -> None:
        await self._store.rooms.remember(cursor_key(self._room.id), post)

    def is_late(self, sent_at: datetime) -> bool:
        return sent_at < self._coordinator.services.clock() - STILL_RECENT

    def caught_up(self) -> None:
        self._apologised_to.clear()

    async def hear(
        self, incoming: Incoming, *, late: bool = False, owed: Sequence[str | None] | None = None
    ) -> Message | None:
        """If this raises, the message must be read again."""
        if late and self._coordinator.followed and not await self._coordinator.is_asked(incoming):
            owed = []  # It still counts for the question, and nobody is to answer it.
        elif late:
            if question := await self._question(incoming):
                try:
                    if not await self._store.messages.knows(self._room.id, question.id):
                        await self._coordinator.require_safe(incoming)
                except InDanger as answer:
                    await self.tell(str(answer), question)
                await self.apologise(incoming.author.id, question)  # Not for a post that is now known.
            return None
        try:
            stored = await self._coordinator.hear(incoming, owed=owed)
        except StoreError:
            await self._excuse.store_failed(await self._question(incoming))
            raise
        except Exception as error:  # One odd message must not leave the room deaf.
            log.error("%s: a message was passed over. %s", self._room.name, error, exc_info=error)
            if question := await self._question(incoming):
                with self._coordinator.in_its_language():
                    await self.tell(say("Circle could not take this in; its log says why."), question)
            return None
        self._excuse.store_works()
        return stored

    async def apologise(self, person: str, question: Post) -> None:
        """For a question that was missed too long ago. Each person is told once."""
        if person in self._apologised_to or len(self._apologised_to) >= MOST_APOLOGIES:
            return
        store = self._store
        if await store.messages.knows(self._room.id, question.id) or await store.people.has_opted_out(person):
            return
        minutes = STILL_RECENT // timedelta(minutes=1)
        with self._coordinator.in_its_language():
            await self.tell(
                say(
                    "Circle was away when this was asked, and answers nothing that it missed over "
                    "{minutes} minutes ago. Please ask again.",
                    minutes=minutes,
                ),
                question,
            )
        self._apologised_to.add(person)

    async def tell(self, text: str, about: Post) -> None:
        """Once, however often that post is read."""
        await self._coordinator.tell(text, reply_to=about, key=about.id)

    async def _question(self, incoming: Incoming) -> Post | None:
        return incoming.post if await self._coordinator.is_asked(incoming) else None
