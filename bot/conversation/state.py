"""One room's state: its settings, its cast, its open dialogue, its budget and its outbox.

Every change happens inside `changing()`: one at a time, in one transaction. If it fails, memory is read
back from the store, so the two never disagree.
"""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, Protocol

from analysis.embeddings import Vectors
from bot.config import Config
from bot.conversation import inheritance
from bot.conversation.budget import Budget
from bot.conversation.dialogue import Dialogue, subject_of
from bot.conversation.outbox import Outbox
from bot.conversation.receive.allowance import Allowance, LimitHit
from bot.conversation.receive.names import Names
from bot.conversation.receive.people import PeopleWatch
from bot.errors import RoomError, RoomUnreachable
from bot.locale import say
from bot.models import Models
from bot.models.meter import BudgetSpent
from bot.reports import Reports
from bot.rooms.base import Room
from bot.services import Services
from personas import Cast
from storage import Message, Post, Request, RoomRecord, StoreError
from storage.followed import Followed

log = logging.getLogger(__name__)


class _Work(Protocol):
    @property
    def request(self) -> Request | None: ...


class RoomState:
    def __init__(
        self, room: Room, services: Services, exact_turns: int | None = None, *, limited: bool = False
    ) -> None:
        self.room = room
        self.services = services
        self.store, self.limits = services.store, services.limits
        self.exact_turns = exact_turns  # As `chat --turns` sets it.
        self.record = RoomRecord(room.id, room.name, enabled=room.direct)
        self.settings = services.config.room
        self.dialogue: Dialogue | None = None
        self.followed: Followed | None = None
        self.last_closed: int | None = None
        self.people = PeopleWatch()
        self.names = Names(self.store.messages, room.id)
        self.budget = Budget(self)
        self.allowance = Allowance(self, limited=limited)
        self.outbox = Outbox(room, services)
        self._lock = asyncio.Lock()
        self._saved: RoomRecord | None = None  # The record as it was last committed.
        self._stored: list[Message] = []
        self._latest_time = services.clock()
        self._unplaced: int | None = None  # The answer that has no vector yet. Saved with the dialogue.

    @property
    def config(self) -> Config:
        return self.services.config

    @property
    def cast(self) -> Cast:
        return self.services.cast

    @property
    def models(self) -> Models:
        return self.services.models

    @property
    def reports(self) -> Reports:
        return self.services.reports

    async def embed(self, text: str) -> Vectors:
        return await self.services.embed(text)

    def clock(self) -> datetime:
        """The time. If the clock was set back, the room's waits are moved with it, so none grows longer."""
        now = self.services.clock()
        if now < self._latest_time:
            self.people.set_back(self._latest_time - now)
        if self.dialogue:
            self.dialogue.active_at = min(self.dialogue.active_at, now)
        self._latest_time = now
        return now

    async def load_record(self) -> None:
        saved = await self.store.rooms.get(self.room.id)
        record = replace(saved or self.record, name=self.room.name)
        self.record = inheritance.placed(record, self.room.place, is_new=saved is None)
        self.record = await self.changed()
        self.settings = self.config.room.with_changes(self.record.settings)

    async def changed(self, **changes: Any) -> RoomRecord:
        """The record as it would be after these changes."""
        parent = await self.store.rooms.get(self.record.parent) if self.record.parent else None
        return inheritance.changed(self.record, parent, changes)

    async def load(self) -> None:
        store = self.store
        store.messages.forget_sketches(self.room.id)
        self.names.forget()
        await self.load_record()
        self.followed = await store.followed.current(self.room.id)
        latest = await store.dialogues.latest(self.room.id)
        self.dialogue = await Dialogue.load(latest, self.services) if latest and not latest.ended_at else None
        self._unplaced = latest.state.unplaced if latest else None
        self.allowance.count_line()
        if self.silent_at and self.clock() >= self.silent_at:
            self.budget.stop_talk()  # An outage this long counts as silence.

    @asynccontextmanager
    async def changing(self) -> AsyncIterator[None]:
        store = self.store
        async with self._lock:
            self._stored = []
            try:
                async with store.transaction():
                    if self.record != self._saved:
                        await store.rooms.save(self.record)
                    yield
                    if self.dialogue:
                        saved = self.dialogue.state(self.services.forces, self._unplaced)
                        await store.dialogues.save_state(self.dialogue.id, saved)
                        if ledger := self.dialogue.ledger:
                            await store.ledgers.save(ledger.question.id, ledger.to_json())
            except Exception:
                await self.load()
                raise
            except asyncio.CancelledError:  # The store has rolled back, so memory must too.
                with suppress(StoreError, ValueError):  # The second, if the store is being closed.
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

    @property
    def is_open(self) -> bool:
        """Whether there is a dialogue that silence has not ended."""
        now, dialogue, silent_at = self.clock(), self.dialogue, self.silent_at
        return bool(dialogue and (dialogue.requests or silent_at is None or now < silent_at))

    @property
    def is_following(self) -> bool:
        return bool(self.followed and self.clock() < self.followed.until)

    @property
    def is_listening(self) -> bool:
        """Whether a line that addresses nobody is heard."""
        return self.is_open or self.is_following

    async def stop_following(self) -> None:
        """Inside `changing()`. So does a dialogue end that only held members' talk."""
        await self.store.followed.end(self.room.id, self.clock())
        self.followed = None
        if self.dialogue and self.dialogue.is_members_alone:
            await self.close_dialogue()

    def is_silenced(self, persona: str) -> bool:
        return self.record.paused or not self.record.enabled or persona in self.record.muted

    async def update_room(self, **changes: Any) -> None:
        self.record = await self.changed(**changes)
        self.settings = self.config.room.with_changes(self.record.settings)
        await self.store.rooms.save(self.record)

    async def open_dialogue(self) -> Dialogue:
        seed = self.config.forces.seed
        seed = secrets.randbits(48) if seed is None else seed
        record = await self.store.dialogues.start(self.room.id, seed, self.clock())
        self.dialogue = Dialogue.begin(record, self.services.forces)
        return self.dialogue

    async def close_dialogue(self, at: datetime | None = None) -> Dialogue | None:
        closed, self.dialogue = self.dialogue, None
        if closed:
            self.last_closed = closed.id
            await self.store.dialogues.end(closed.id, at or self.clock())
            if self.config.voices.journals:
                await self.store.notes.ask_for_journals(closed.id)
        return closed

    async def add(
        self, dialogue: Dialogue, message: Message, embedding: Vectors | None, *, for_circle: bool = False
    ) -> Message:
        """Store a turn or an injection, and place it in the force model, or leave that to `place_answer`."""
        stored = await self.store.messages.add(
            replace(message, turn=dialogue.turn_count + 1 if message.is_turn else None)
        )
        if embedding is None:
            self._unplaced = stored.id
        else:
            await self.store.messages.set_embedding(stored.id, self.services.embedder.name, embedding)
            speaker = message.speaker if message.kind == "persona" else None
            dialogue.messages = self.services.forces.hear(
                dialogue.messages, dialogue.bodies, embedding, speaker
            )
        dialogue.active_at = self.clock()
        dialogue.add(stored, embedding, for_circle=for_circle)
        self._stored.append(stored)
        return stored

    async def place_answer(self) -> bool:
        """An answer is embedded after its post, so that nobody waits for that. False if none is due."""
        if not (unplaced := self._unplaced):
            return False
        embedder = self.services.embedder
        try:
            said = await subject_of(unplaced, self.services)
        except StoreError:
            raise
        except Exception as error:  # The room can do without one vector, and must not stall on it.
            log.error("%s: a turn goes without its embedding. %s", self.room.name, error)
            said = None
        async with self.changing():
            # If its words or the model have changed meanwhile, it stays due.
            if not said:
                self._unplaced = None
            elif embedder is self.services.embedder and said.message == await self.store.messages.get(
                unplaced
            ):
                await self._place(said.message, said.vector)
                self._unplaced = None
        return True

    async def _place(self, turn: Message, embedding: Vectors) -> None:
        await self.store.messages.set_embedding(turn.id, self.services.embedder.name, embedding)
        if (dialogue := self.dialogue) and dialogue.id == turn.dialogue:
            dialogue.place(turn, embedding, self.services.forces)
            await self.store.generations.set_distance(turn.id, dialogue.distance(embedding))

    def paying(self, turn: _Work | None) -> AbstractContextManager[None]:
        """A turn's tokens count for whoever asked for it, and a chore's for the room alone."""
        if turn is None:
            return self.allowance.paying()
        return self.allowance.paying(turn.request.message.author if turn.request else self.budget.payer)

    async def halt(self, spent: BudgetSpent) -> None:
        """The day's tokens are gone. Drop what is owed, or at midnight the circle would speak to nobody."""
        async with self.changing():
            if self.dialogue:
                await self.budget.stop_all()
                if self._is_news(LimitHit(str(spent), for_today=True)):
                    await self.queue_notice(str(spent))

    async def queue_notice(self, text: str, about: int | None = None) -> None:
        """Inside `changing()`. The conductor posts it, as a reply to the stored message it is `about`."""
        await self.outbox.queue_notice(text, self.dialogue.id if self.dialogue else None, about)

    async def tell(self, text: str, *, reply_to: Post | None = None, key: str | None = None) -> None:
        """Queue a notice and post it now, even while a turn is written. Not for use inside `changing()`.

        A post may be read again after a crash, so a `key` is told once. By default it is the post and text.
        """
        key = key or (f"{reply_to.id} {text}" if reply_to else None)
        async with self.changing():
            if key and await self.store.sent.has(self.room.id, key):
                return
            dialogue = self.dialogue.id if self.dialogue else None
            notice = await self.outbox.queue_notice(text, dialogue, None, reply_to, key)
        try:
            await self.outbox.post_notice(notice)
        except RoomUnreachable as error:
            log.warning("%s: a notice must wait. %s", self.room.name, error)
            self.outbox.on_waiting()
        except Exception:
            self.outbox.on_waiting()
            raise

    async def tell_once(self, hit: LimitHit, *, reply_to: Post | None = None) -> None:
        if self._is_news(hit):
            silence = (
                ""
                if hit.for_today
                else say(" Until then, messages over the limit are skipped without notice.")
            )
            await self.tell(f"{hit}{silence}", reply_to=reply_to)

    async def unposted(self) -> Sequence[Message]:
        async with self._lock:  # Tasks share a connection, so we would see what may yet be rolled back.
            return await self.store.messages.unposted(self.room.id)

    async def deliver(self, message: Message) -> bool:
        """Post something that is queued. False for a turn that may not be posted now."""
        if message.kind == "notice":
            await self.outbox.post_notice(message)
            return True
        if not (persona := self.cast.find(message.speaker)):
            raise RoomError(say("{speaker} has left the cast.", speaker=message.speaker))
        closes = bool(self.dialogue and self.dialogue.closing == message.id)
        return await self.outbox.post_turn(
            message, persona, lambda: not self.is_silenced(persona.name), closes
        )

    async def post_of(self, message: int | None) -> Post | None:
        return await self.outbox.post_of(message)

    def _is_news(self, hit: LimitHit) -> bool:
        if news := self.allowance.is_news(hit):
            log.warning("%s: a limit was hit (see 'limits' in the config). %s", self.room.name, hit)
        return news
