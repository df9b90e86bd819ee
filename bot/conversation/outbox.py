"""A room's one way out. It posts each thing once, and keeps the platform's id of every post.

Turns and the room's own notices are queued in the store, in the transaction that calls for them, and leave
the queue only when the platform has them. What may quote people (a command's reply, a digest, a council's
post) is not copied into the store: it goes through `send`, and only its ids are kept. After a failure or a
start, the adapter is told to look whether the post is there already.
"""

import asyncio
import logging
import math
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from bot.errors import RoomError, RoomUnreachable
from bot.locale import say
from bot.retries import retrying
from bot.rooms.base import CIRCLE, Editable, Interactive, Notice, Outlet, Room, Threaded
from bot.services import Services
from bot.tasks import Backoff
from bot.timings import Timings
from personas import Persona
from storage import Message, Post, StoreError

_LONGEST_PAUSE_SECONDS = 15

# Makes one try. It is told whether an earlier one may have got through.
_Attempt = Callable[[bool], Awaitable[Sequence[Post] | None]]

log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, room: Room, services: Services) -> None:
        self._room = room
        self._services = services
        self._store = services.store
        self._untried: set[int] = set()
        self._notifying = asyncio.Lock()
        self._turn_on_its_way: asyncio.Future[Sequence[Post]] | None = None
        self._holds = 0
        self.on_waiting: Callable[[], None] = lambda: None  # Something is left for the conductor to post.

    # What is stored.

    async def queue(self, message: Message, reply_to: Post | None = None, key: str | None = None) -> None:
        await self._store.messages.queue(message)
        if reply_to or key:
            await self._store.sent.address(message.id, reply_to, key)
        self._untried.add(message.id)

    async def queue_notice(
        self,
        text: str,
        dialogue: int | None,
        about: int | None = None,
        reply_to: Post | None = None,
        key: str | None = None,
    ) -> Message:
        """As a reply to the stored message that it is `about`, or to a post that was not stored."""
        notice = Message(self._room.id, dialogue, "notice", CIRCLE, text, self._services.clock())
        notice = await self._store.messages.add(replace(notice, reply_to=about))
        await self.queue(notice, reply_to, key)
        return notice

    async def post_notice(self, message: Message) -> None:
        """If this raises, the notice is still in the queue."""
        async with self._notifying:
            if not (address := await self._store.sent.address_of(message.id)):
                return  # Another task has posted it.
            reply_to, key = address
            reply_to = reply_to or await self.post_of(message.reply_to)
            notice = Notice(message.text, (), reply_to, key or f"notice {message.id} {message.time}")
            posts: Sequence[Post] | None = None
            try:
                posts = await self._room.notify(notice, again=self._was_tried(message))
            except RoomUnreachable:
                raise
            except RoomError as error:  # There is no way left to tell the room.
                log.error("%s", error)
            await self._store.messages.mark_posted(message, posts or [])
        await self._services.logs.append(message)

    async def post_turn(
        self, message: Message, persona: Persona, may_post: Callable[[], bool], closes: bool
    ) -> bool:
        """False if it was held back. Then, or if this raises, the turn is still in the queue."""
        answering = await self.post_of(message.reply_to)
        if self._holds or not may_post():
            return False
        if closes and isinstance(self._room, Interactive):
            post = self._room.post_closing(persona, message, again=self._was_tried(message))
        else:
            post = self._room.post(persona, message, answering=answering, again=self._was_tried(message))
        self._turn_on_its_way = sending = asyncio.ensure_future(self._recorded(message, post))
        try:
            await asyncio.wait([sending])
        finally:
            self._turn_on_its_way = None
            sending.cancel()
        return not sending.cancelled() and sending.result() is not None

    @asynccontextmanager
    async def holding_turns(self) -> AsyncIterator[None]:
        """In here no turn is on its way. One that was has been given a moment to arrive."""
        self._holds += 1
        try:
            if sending := self._turn_on_its_way:
                await asyncio.wait([sending], timeout=self._services.timings.finishing)
                sending.cancel()
                await asyncio.wait([sending])
            yield
        finally:
            self._holds -= 1
            self.on_waiting()

    async def withdraw(self, speaker: str, posts: Sequence[Post]) -> None:
        """Raises RoomError."""
        if posts and isinstance(self._room, Interactive):
            await self._room.withdraw(speaker, posts)

    async def post_of(self, message: int | None) -> Post | None:
        return next(iter(await self._store.messages.posts(message)), None) if message else None

    # What is not stored.

    async def notify(
        self, notice: Notice, *, again: bool = False, for_seconds: float = math.inf
    ) -> Sequence[Post]:
        key = notice.key or secrets.token_hex(16)

        def attempt(again: bool) -> Awaitable[Sequence[Post] | None]:
            return self._room.notify(replace(notice, key=key), again=again)

        return await self.send(key, attempt, notice.made_from, again=again, for_seconds=for_seconds)

    async def send(
        self,
        key: str,
        attempt: _Attempt,
        made_from: Sequence[int] = (),
        *,
        again: bool = False,
        for_seconds: float = math.inf,
        thread: str | None = None,
    ) -> Sequence[Post]:
        """Waits for a platform that is out of reach. The ids are kept under `key`. Raises RoomError."""
        pauses = Backoff(0.25, _LONGEST_PAUSE_SECONDS)
        async for trial in retrying(RoomUnreachable, pauses, self._room.name, for_seconds=for_seconds):
            with trial:
                posts = await attempt(again or trial.retry_state.attempt_number > 1) or []
        try:
            await self._store.sent.add(self._room.id, thread, key, posts, self._services.clock())
            if posts and made_from:
                await self._store.sent.add_sources(self._room.id, key, made_from)
        except StoreError as error:  # It is posted, and must not be posted again.
            log.warning("%s: the id of a post was not kept. %s", self._room.name, error)
        return posts

    async def edit(self, key: str, text: str) -> None:
        """Reword the notice that was sent under `key`, if the room can. Waits and raises as `send` does."""

        async def attempt() -> None:
            for sent in (await self._store.sent.under(self._room.id, key))[:1]:
                place: Outlet | None = self._room
                if sent.place != self._room.id and isinstance(self._room, Threaded):
                    place = await self._room.find_thread(sent.place)
                if isinstance(place, Editable):
                    await place.edit_notice(sent.post, text)

        await retrying(RoomUnreachable, Backoff(0.25, _LONGEST_PAUSE_SECONDS), self._room.name)(attempt)

    async def _recorded(self, message: Message, post: Awaitable[Sequence[Post]]) -> Sequence[Post]:
        await self._store.messages.mark_posted(message, posts := await post)
        return posts

    def _was_tried(self, message: Message) -> bool:
        tried = message.id not in self._untried
        self._untried.discard(message.id)
        return tried


class Excuse:
    """When the store has taken nothing for a while, tells the person who waits, once."""

    def __init__(self, room: Outlet | Outbox, timings: Timings) -> None:
        self._timings = timings
        self._room = room
        self._since: float | None = None
        self._made = False

    async def store_failed(self, question: Post | None) -> None:
        self._since = self._since or time.monotonic()
        if question and not self._made and time.monotonic() - self._since >= self._timings.excuse:
            text = say(
                "Circle cannot save anything just now, perhaps because its disk is full, so answers "
                "must wait. Whoever runs it can see why in its log."
            )
            with suppress(Exception):  # Sending may need the same disk, as encryption does.
                async with asyncio.timeout(_LONGEST_PAUSE_SECONDS):
                    await self._room.notify(Notice(text, (), question, f"unsaved {question.id}"), again=True)
                self._made = True

    def store_works(self) -> None:
        self._since, self._made = None, False
