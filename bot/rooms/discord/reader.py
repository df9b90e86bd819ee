"""Deals with one channel's events in order, each until it has gone well, and reads what was missed."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import discord

from bot.circle import Circle
from bot.conversation.coordinator import Coordinator
from bot.errors import RoomError, RoomUnreachable
from bot.retries import retrying
from bot.rooms.catching_up import STILL_RECENT, Bookmark
from bot.rooms.discord import access, attachments, translate
from bot.rooms.discord.audit import Audit, OnEdit
from bot.rooms.discord.council_audit import CouncilAudit
from bot.rooms.discord.identities import Identities
from bot.rooms.discord.proxies import Original, Proxies
from bot.rooms.discord.room import DiscordRoom
from bot.tasks import Background, Backoff
from storage import StoreError

MOST_WAITING = 2000  # Events. Past that they are dropped, and the channel's history is read instead.
MOST_LATE = 1000  # Messages too old to answer that are searched for questions.
PAGES_AT_ONCE, PAGES_PER_SWEEP = 3, 10
PATIENCE_SECONDS = 10

Job = Callable[[], Awaitable[object]]

log = logging.getLogger(__name__)


def enabled_key(room: str) -> str:
    return f"enabled at {room}"


class Reader:
    def __init__(
        self,
        room: DiscordRoom,
        circle: Circle,
        coordinator: Coordinator,
        identities: Identities,
        background: Background,
        edited_elsewhere: OnEdit,
    ) -> None:
        self.room = room
        self.coordinator = coordinator
        self._circle = circle
        self._identities = identities
        self._background = background
        self._bookmark = Bookmark(coordinator)
        self._audit = Audit(room, circle, coordinator, edited_elsewhere)
        self._council_audit = CouncilAudit(room, circle)
        self._proxies = Proxies()
        self._jobs: asyncio.Queue[Job] = asyncio.Queue(MOST_WAITING)
        self._cursor = 0
        # An event may never come. So history is read on from where it was last read, not from the cursor.
        self._read_through = 0
        self._handled: set[int] = set()
        self._is_working = True
        self.wanted_at = circle.clock()  # When an event or a command last came for it.

    @property
    def is_idle(self) -> bool:
        return not self._is_working and self._jobs.empty()

    def add(self, job: Job) -> None:
        if self._jobs.full():
            while not self._jobs.empty():
                self._jobs.get_nowait()
            self._jobs.put_nowait(self.catch_up)
        self._jobs.put_nowait(job)

    async def drained(self) -> None:
        """Wait for the events so far, but not for a disk or a server that is in trouble."""
        reached = asyncio.Event()

        async def mark() -> None:
            reached.set()

        self.add(mark)
        with suppress(TimeoutError):
            await asyncio.wait_for(reached.wait(), PATIENCE_SECONDS)

    async def run(self) -> None:
        await self._see_through(self._find_place)
        await self._see_through(self.prepare)
        await self._see_through(self.catch_up)
        # Only now may the personas speak: a question may have been edited or deleted since.
        self._circle.start(self.coordinator)
        while True:
            self._is_working = False
            job = await self._jobs.get()
            self._is_working = True
            await self._circle.services.limits.turnstile.passed()  # A new session wakes every room at once.
            await self._see_through(job)

    async def prepare(self) -> None:
        try:
            for advice in await self.room.prepare() if self._is_enabled else ():
                log.warning("%s: %s", self.room.name, advice)
        except RoomError as error:  # Sending makes what it needs.
            log.error("%s", error)

    async def catch_up(self) -> None:
        """After a gap, in which anything may have happened."""
        self._audit.begin()
        await self._council_audit.begin()
        await self.sweep(PAGES_AT_ONCE)

    async def sweep(self, pages: int = PAGES_PER_SWEEP) -> None:
        if self._is_enabled:
            await self._audit.go_on(pages)
            await self.read_on()
            await self._council_audit.go_on(pages)

    async def read_on(self) -> None:
        if not (self._is_enabled and (begun := self._read_through)):
            return
        if await self._read(MOST_LATE) == MOST_LATE:  # Of what is recent, nothing is left out.
            recent = discord.utils.time_snowflake(self._circle.clock() - STILL_RECENT)
            self._read_through = max(self._read_through, recent)
            await self._read(None)
        # The event of a message that has just been read may still be on its way.
        past = min(begun, discord.utils.time_snowflake(discord.utils.utcnow() - STILL_RECENT))
        self._handled = {each for each in self._handled if each > past}
        self._bookmark.caught_up()

    async def mark_read(self, message: int) -> None:
        self._cursor = self._read_through = message
        await self._bookmark.move(str(message))

    async def created(self, message: discord.Message, *, late: bool = False) -> None:
        if not self._is_enabled:
            self._read_through = max(self._read_through, message.id)
        if not self._is_enabled or message.id in self._handled:
            return
        if translate.is_from_a_person(message):
            self.room.latest_post = str(message.id)
            incoming = await translate.incoming_of(message, self.room, self.room.identities)
            if await self._bookmark.hear(incoming, late=late):
                self._proxies.stored(incoming)
            if message.id > self._cursor:
                await self._bookmark.move(str(message.id))
                self._cursor, self._read_through = message.id, self._read_through or message.id
        elif translate.may_be_proxied(message) and self._proxies.recent:
            repeat = await translate.incoming_of(message, self.room, self.room.identities)
            await self._replace(self._proxies.repeated(repeat))
        self._handled.add(message.id)

    async def edited(self, message: discord.Message) -> None:
        """Discord also calls it an edit when it adds a link's preview."""
        if message.edited_at:
            await self._audit.amend(message)
        if previews := attachments.previews_of(message.embeds):
            await self.coordinator.previewed(str(message.id), previews)

    async def deleted(self, posts: Sequence[str]) -> None:
        original = self._proxies.recent.get(posts[0]) if len(posts) == 1 else None
        stored = original and await self._circle.store.messages.by_post(self.room.id, posts[0])
        waiting, answered = self._standing(stored.id) if stored else ([], 0)
        await self.coordinator.deleted(posts)
        await self._circle.posts_deleted(self.room.id, posts)
        if original and stored:
            # An answer may have come while the deletion waited its turn. A message's answers come in order.
            original.owed = waiting[max(self._standing(stored.id)[1] - answered, 0) :]
        await self._replace(original)

    @property
    def _is_enabled(self) -> bool:
        return self.coordinator.record.enabled

    def _standing(self, message: int) -> tuple[list[str | None], int]:
        """Who still owes a message an answer, and how many have given one."""
        if not (dialogue := self.coordinator.dialogue):
            return [], 0
        waiting = [request.persona for request in dialogue.requests if request.message.id == message]
        return waiting, sum(turn.reply_to == message for turn in dialogue.window)

    async def _replace(self, original: Original | None) -> None:
        if original and (incoming := original.replacement) and incoming.post:
            self.room.latest_post = incoming.post.id
            await self._bookmark.hear(incoming, owed=original.owed)

    async def _find_place(self) -> None:
        saved = int(await self._bookmark.recall() or 0)
        if parent := self.coordinator.record.parent:
            # A thread may have begun while we were away. Nothing from before its parent was enabled is read.
            since = int(await self._circle.store.rooms.recall(enabled_key(parent)) or 0)
            recent = discord.utils.time_snowflake(self._circle.clock() - STILL_RECENT)
            saved = max(saved or recent, 0 if self.coordinator.record.own.get("enabled") else since)
        self._cursor = self._read_through = max(saved, self._cursor)

    async def _read(self, limit: int | None) -> int:
        """Returns how many messages there were."""
        count = 0
        async for message in self.room.channel.history(after=discord.Object(self._read_through), limit=limit):
            if webhook := self._identities.webhooks.by_id(message.webhook_id):
                self._background.start(self.room.drop_if_repeat(message, webhook))
            else:
                await self.created(message, late=self._bookmark.is_late(message.created_at))
            self._read_through, count = max(self._read_through, message.id), count + 1
        return count

    async def _see_through(self, job: Job) -> None:
        try:
            await retrying((StoreError, RoomUnreachable), Backoff(), self.room.name)(self._explained, job)
        except Exception as error:  # One odd event must not leave the room deaf.
            explained = isinstance(error, RoomError)
            log.error("%s: something stays unread. %s", self.room.name, error, exc_info=not explained)

    async def _explained(self, job: Job) -> None:
        try:
            await job()
        except access.SEND_ERRORS as error:
            raise access.send_failure(self.room.channel, error) from None
