"""One room's state, and the only way to change it.

Every change happens inside `changing()`: one at a time, in one transaction. If it fails, memory is read
back from the store, so the two never disagree.
"""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from analysis.embeddings import Vectors
from bot.conversation.allowance import Allowance, LimitHit
from bot.conversation.dialogue import Dialogue
from bot.conversation.people import PeopleWatch
from bot.errors import RoomError
from bot.models.meter import BudgetSpent
from bot.rooms.base import CIRCLE, Notice, Room
from bot.services import Services
from storage import Message, Post, RoomRecord

if TYPE_CHECKING:
    from bot.conversation.turns import Turn

log = logging.getLogger(__name__)


class RoomState:
    def __init__(
        self, room: Room, services: Services, exact_turns: int | None = None, *, limited: bool = False
    ) -> None:
        self.room = room
        self.services = services
        self.exact_turns = exact_turns  # As `chat --turns` sets it.
        self.record = RoomRecord(room.id, room.name, enabled=room.direct)
        self.settings = services.config.room
        self.dialogue: Dialogue | None = None
        self.last_closed: int | None = None
        self.people = PeopleWatch()
        self.allowance = Allowance(self, limited=limited)
        self.bought_by: str | None = None  # Whose share of the day's tokens pays for the circle's own talk.
        self.earned_by: str | None = None
        self._lock = asyncio.Lock()
        self._saved: RoomRecord | None = None  # The record as it was last committed.
        self._stored: list[Message] = []

    async def load(self) -> None:
        store = self.services.store
        store.messages.forget_sketches(self.room.id)
        if saved := await store.rooms.get(self.room.id):
            self.record = replace(saved, name=self.room.name)
        self.settings = self.services.config.room.with_changes(self.record.settings)
        latest = await store.dialogues.latest(self.room.id)
        is_open = latest and not latest.ended_at
        self.dialogue = await Dialogue.load(latest, self.services) if latest and is_open else None
        self.allowance.count_line()

        if self.dialogue and self.silent_at and self.services.clock() >= self.silent_at:
            # An outage this long counts as silence: answers are still owed, but the talk is over.
            self.dialogue.bought = self.dialogue.earned = 0

    @asynccontextmanager
    async def changing(self) -> AsyncIterator[None]:
        store = self.services.store
        async with self._lock:
            self._stored = []
            try:
                async with store.transaction():
                    if self.record != self._saved:
                        await store.rooms.save(self.record)
                    yield
                    if self.dialogue:
                        await store.dialogues.save_state(
                            self.dialogue.id, self.dialogue.state(self.services.forces)
                        )
            except Exception:
                await self.load()
                raise
            self._saved = self.record
            self.allowance.count_line()
            for message in self._stored:
                await self.services.logs.append(message)
                if message.kind in ("human", "injection"):
                    self.room.heard(message)

    def steady(self) -> asyncio.Lock:
        """While this is held, no change is under way."""
        return self._lock

    @property
    def silent_at(self) -> datetime | None:
        """When the open dialogue ends if nothing happens. A paused one waits for `resume`."""
        if self.dialogue is None or self.record.paused:
            return None
        return self.dialogue.active_at + timedelta(minutes=self.settings.silence_minutes)

    async def update_room(self, **changes: Any) -> None:
        self.record = replace(self.record, **changes)
        self.settings = self.services.config.room.with_changes(self.record.settings)
        await self.services.store.rooms.save(self.record)

    async def open_dialogue(self) -> Dialogue:
        seed = self.services.config.forces.seed
        seed = secrets.randbits(48) if seed is None else seed
        record = await self.services.store.dialogues.start(self.room.id, seed, self.services.clock())
        self.dialogue = Dialogue.begin(record, self.services.forces)
        return self.dialogue

    async def close_dialogue(self, at: datetime | None = None) -> Dialogue | None:
        closed, self.dialogue = self.dialogue, None
        if closed:
            self.last_closed = closed.id
            await self.services.store.dialogues.end(closed.id, at or self.services.clock())
            if self.services.config.voices.journals:
                await self.services.store.notes.ask_for_journals(closed.id)
        return closed

    async def add(self, dialogue: Dialogue, message: Message, embedding: Vectors) -> Message:
        """Store a turn or an injection, and give it a body."""
        services = self.services
        stored = await services.store.messages.add(
            replace(message, turn=dialogue.turn_count + 1 if message.is_turn else None)
        )
        await services.store.messages.set_embedding(stored.id, services.embedder.name, embedding)
        speaker = message.speaker if message.kind == "persona" else None
        dialogue.messages = services.forces.hear(dialogue.messages, dialogue.bodies, embedding, speaker)
        dialogue.active_at = services.clock()
        dialogue.add(stored, embedding)
        self._stored.append(stored)
        return stored

    def paying(self, turn: "Turn | None") -> AbstractContextManager[None]:
        """A turn counts for whoever asked for it, and a chore for the room alone."""
        if turn is None:
            return self.allowance.paying()
        if turn.request:
            return self.allowance.paying(turn.request.message.author)
        return self.allowance.paying(self.bought_by if turn.dialogue.bought else self.earned_by)

    async def halt(self, spent: BudgetSpent) -> None:
        """Drop what is owed and bought. Or at midnight the circle would speak with nobody there."""
        async with self.changing():
            if dialogue := self.dialogue:
                for request in dialogue.requests:
                    await self.services.store.dialogues.settle(request)
                dialogue.requests, dialogue.bought, dialogue.earned = [], 0, 0
                if self._is_news(LimitHit(str(spent), for_today=True)):
                    await self.services.store.messages.queue(await self._add_notice(str(spent)))

    async def tell_once(self, hit: LimitHit, *, reply_to: Post | None = None) -> None:
        if self._is_news(hit):
            silence = (
                "" if hit.for_today else " Until then, messages over the limit are skipped without notice."
            )
            await self.tell(f"{hit}{silence}", reply_to=reply_to)

    async def post_of(self, message: int | None) -> Post | None:
        return next(iter(await self.services.store.messages.posts(message)), None) if message else None

    async def tell(self, text: str, *, reply_to: Post | None = None) -> None:
        """Keep a notice, and post it. Not for use inside `changing()`."""
        async with self.changing():
            self._stored.append(await self._add_notice(text))
        key = f"{reply_to.id} {text}" if reply_to else None  # Its message may be read again after a crash.
        try:
            await self.room.notify(Notice(text, reply_to=reply_to, key=key))
        except RoomError as error:
            log.error("%s", error)

    async def _add_notice(self, text: str) -> Message:
        dialogue = self.dialogue.id if self.dialogue else None
        notice = Message(self.room.id, dialogue, "notice", CIRCLE, text, self.services.clock())
        return await self.services.store.messages.add(notice)

    def _is_news(self, hit: LimitHit) -> bool:
        if news := self.allowance.is_news(hit):
            log.warning("%s: a limit was hit (see 'limits' in the config). %s", self.room.name, hit)
        return news
