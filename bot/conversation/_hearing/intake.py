"""Stores what a person writes, and works out what the circle owes for it."""

import asyncio
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from analysis.embeddings import Vectors
from bot.conversation._hearing.allowance import LimitHit
from bot.conversation.dialogue import Dialogue
from bot.conversation.state import RoomState
from bot.rooms.base import Incoming
from bot.safeguard import Guard
from storage import Kind, Message, Post

LONGEST_MESSAGE = 100_000  # Characters. No platform sends more.
QUICKLY_READ = 1000  # A longer text is searched in a thread, so that other rooms do not wait.


class Intake:
    def __init__(self, state: RoomState, interrupt: Callable[[], None]) -> None:
        self._state = state
        self._interrupt = interrupt
        self._admitted: Post | None = None
        # Words are embedded before they are stored; this keeps them in the order they came.
        self.in_order = asyncio.Lock()

    async def take(self, incoming: Incoming, owed: Sequence[str | None] | None) -> Message | None:
        state = self._state
        incoming = replace(incoming, time=incoming.time or state.clock())
        async with self.in_order:
            await state.limits.turnstile.passed()
            if not state.record.enabled or not incoming.text.strip():
                return None
            if incoming.post and await state.store.messages.knows(state.room.id, incoming.post.id):
                return None
            stored, addressed = await self._store(incoming, owed)
        if stored and addressed and owed is None and state.record.paused:
            resume = f"`{state.room.command_prefix}resume`"
            await state.tell(
                f"The circle is paused. You will get your answer after {resume}.", reply_to=incoming.post
            )
        return stored

    async def addressed_in(self, text: str) -> list[str]:
        find, text = self._state.addressing.find, text[:LONGEST_MESSAGE]
        return find(text) if len(text) <= QUICKLY_READ else await asyncio.to_thread(find, text)

    async def read(self, text: str) -> Vectors:
        """Does the slow work on a text before it is stored. Raises LimitHit if it is too long."""
        await self.look_over(text)
        return await self._state.embed(text)

    async def look_over(self, text: str) -> None:
        self._check_length(text)
        await Guard(self._state.cast).read_ahead([text])

    async def add(
        self, dialogue: Dialogue, kind: Kind, incoming: Incoming, embedding: Vectors, **details: Any
    ) -> Message:
        """Inside `state.changing()`."""
        state = self._state
        name = " ".join(incoming.author.name.split()) or "Someone"
        if state.cast.find(name):
            name += " (human)"  # Or the personas would take these words for their own.
        time = incoming.time or state.clock()
        message = Message(
            state.room.id, dialogue.id, kind, name, incoming.text, time, author=incoming.author.id, **details
        )
        message = await state.add(dialogue, message, embedding)
        if incoming.post:
            await state.store.messages.mark_posted(message, [incoming.post])
        return message

    @property
    def opted_out(self) -> str:
        prefix = self._state.room.command_prefix
        return f"You have opted out, so the circle cannot read that. `{prefix}optin` undoes it."

    async def _store(
        self, incoming: Incoming, owed: Sequence[str | None] | None
    ) -> tuple[Message | None, Sequence[str | None]]:
        state, store, author = self._state, self._state.store, incoming.author.id
        reply_to = incoming.reply_to
        replied_to = await store.messages.by_post(state.room.id, reply_to) if reply_to else None
        addressed = await self._addressed(incoming, replied_to) if owed is None else owed
        for_circle = bool(addressed) or state.room.direct
        if not (for_circle or state.is_open):
            return None, ()
        if await store.people.has_opted_out(author):
            if for_circle:
                state.allowance.admit_message(author)
                await state.tell(self.opted_out, reply_to=incoming.post)
            return None, ()
        # Before the embedding, which is the dear part: a flood must not hold up those behind it.
        if owed is None:
            self._admit(incoming, addressed)
        try:
            embedding = await self.read(incoming.text)
        except BaseException:
            state.allowance.count_line()
            raise
        async with state.changing():
            # In the transaction, so that a `forget` elsewhere comes either before this or after the storing.
            if await store.people.forgotten.covers(author, incoming.time or state.clock(), state.clock()):
                return None, ()
            if state.dialogue and not state.is_open:
                await state.close_dialogue(state.dialogue.active_at)
            dialogue = state.dialogue or await state.open_dialogue()
            turn = replied_to.id if replied_to and replied_to.is_turn else None
            message = await self.add(dialogue, "human", incoming, embedding, reply_to=turn)
            await state.budget.owe(message, addressed)
            if owed is None:
                state.budget.earn(incoming.author, self._turns_earned(incoming, addressed))
            self._interrupt()
        return message, addressed

    async def _addressed(self, incoming: Incoming, replied_to: Message | None) -> list[str | None]:
        """Whose answers are owed, in order. None stands for whoever fits."""
        names = [*await self.addressed_in(incoming.text), *incoming.mentions]
        if replied_to and replied_to.kind == "persona" and replied_to.speaker not in names:
            names.insert(0, replied_to.speaker)
        if names:
            return list(dict.fromkeys(names))
        return [None] if incoming.to_circle else []

    def _admit(self, incoming: Incoming, addressed: Sequence[str | None]) -> None:
        """A message that is tried again, because the store failed, counts once."""
        if incoming.post and incoming.post == self._admitted:
            return
        if addressed or self._state.room.direct:
            self._state.allowance.admit(incoming.author, answer=bool(addressed))
        else:
            self._state.allowance.admit_message(incoming.author.id)
        self._admitted = incoming.post

    def _turns_earned(self, incoming: Incoming, addressed: Sequence[str | None]) -> int:
        state, author = self._state, incoming.author.id
        settings = state.settings
        if addressed or state.room.direct:
            state.people.turned_to_circle(author)
            turns = settings.follow_up_turns if addressed else settings.reaction_turns
            if len(addressed) >= len(state.cast):
                turns = 0
        else:
            among_themselves = state.people.wrote(
                author, state.clock(), settings.settle_seconds, to_people=incoming.to_people
            )
            turns = 0 if among_themselves else settings.reaction_turns
        if settings.mode == "mentions" or state.allowance.spent(incoming.author):
            return 0
        return turns if state.exact_turns is None else max(state.exact_turns - len(addressed), 0)

    @staticmethod
    def _check_length(text: str) -> None:
        # As it is searched: one ligature can stand for eighteen letters.
        if (length := len(text if text.isascii() else unicodedata.normalize("NFKC", text))) > LONGEST_MESSAGE:
            raise TooLong(
                f"A message may have {LONGEST_MESSAGE:,} characters, and this one has {length:,}. "
                "It was not read."
            )


class TooLong(LimitHit):
    """Unlike a rate, it is worth telling every time."""
