"""Takes in what the people of one room do: messages, edits, deletions and the acts behind commands."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from analysis.embeddings import Vectors
from bot.conversation.allowance import LimitHit
from bot.conversation.conductor import Conductor
from bot.conversation.dialogue import Dialogue
from bot.conversation.outbox import queue_notice
from bot.conversation.state import RoomState
from bot.errors import Refusal
from bot.rooms.base import Incoming, Person, Room
from bot.services import Services
from storage import Kind, Message, Post

log = logging.getLogger(__name__)


class Coordinator:
    def __init__(
        self, room: Room, services: Services, *, paced: bool = True, exact_turns: int | None = None
    ) -> None:
        """A room that is not `paced` is fed by a program, and no limit applies to it either."""
        self.room = room
        self.services = services
        self.state = RoomState(room, services, exact_turns, limited=paced)
        self.conductor = Conductor(self.state, paced=paced)
        # Words are embedded before they are stored; this keeps them in the order they came.
        self._in_order = asyncio.Lock()
        self._admitted: Post | None = None

    async def hear(self, incoming: Incoming, *, owed: Sequence[str | None] | None = None) -> Message | None:
        """A person's message. Returns it as stored, or None if it is not for us, not new or over a limit.

        `owed` is for words heard before under another post: only those answers are due, and no turns.
        """
        try:
            return await self.take(incoming, owed=owed)
        except LimitHit as hit:
            await self.state.tell_once(hit, reply_to=incoming.post)
            return None

    async def take(self, incoming: Incoming, *, owed: Sequence[str | None] | None = None) -> Message | None:
        """As `hear`, for a caller that tells the person itself: raises LimitHit."""
        async with self._in_order:
            await self.services.limits.turnstile.passed()
            state, messages = self.state, self.services.store.messages
            if not state.record.enabled or not incoming.text.strip():
                return None
            if incoming.post and await messages.knows(self.room.id, incoming.post.id):
                return None
            replied_to = (
                await messages.by_post(self.room.id, incoming.reply_to) if incoming.reply_to else None
            )
            addressed = self._addressed(incoming, replied_to) if owed is None else list(owed)
            for_circle = bool(addressed) or self.room.direct
            if not (for_circle or self._is_open()):
                return None
            if await self.services.store.people.has_opted_out(incoming.author.id):
                if for_circle:
                    state.allowance.admit_message(incoming.author.id)
                    await state.tell(self._opted_out(), reply_to=incoming.post)
                return None
            # Before the embedding, which is the dear part: a flood must not hold up those behind it.
            if owed is None:
                self._admit(incoming, addressed)

            try:
                embedding = await self.services.embed(incoming.text)
            except BaseException:
                state.allowance.count_line()
                raise
            async with self._acting():
                dialogue = await self._current_dialogue()
                message = await self._add(
                    dialogue, "human", incoming, embedding, reply_to=replied_to and replied_to.id
                )
                for persona in addressed:
                    dialogue.requests.append(await self.services.store.dialogues.request(message, persona))
                if owed is None:
                    self._earn_turns(dialogue, incoming, addressed)
        if addressed and owed is None and state.record.paused:
            resume = f"`{self.room.command_prefix}resume`"
            await state.tell(
                f"The circle is paused. You will get your answer after {resume}.", reply_to=incoming.post
            )
        return message

    def typing(self, person: str) -> None:
        self.state.people.typing(person, self.services.clock())

    async def edited(self, post: str, text: str) -> None:
        """The stored words change. An edit is never answered."""
        async with self._in_order:
            store = self.services.store
            message = await store.messages.by_post(self.room.id, post)
            if message is None or not message.author or message.text == text:
                return
            # An injection or a council's task has been acted on as it was, so it can only be taken back.
            withdrawn = message.kind != "human" or not text.strip()
            if withdrawn or await store.people.has_opted_out(message.author):
                await self._erase([message.id])
                return
            try:
                self.state.allowance.admit_message(message.author)
            except LimitHit as hit:
                await self._erase([message.id])  # The old words were taken back, so they cannot stay.
                await self.state.tell_once(hit, reply_to=Post(post))
                return
            embedding = await self.services.embed(text)
            async with self._rewriting():
                await store.people.edit(message.id, text)
                await store.messages.set_embedding(message.id, self.services.embedder.name, embedding)

    async def deleted(self, posts: Sequence[str]) -> None:
        async with self._in_order:
            found = [await self.services.store.messages.by_post(self.room.id, post) for post in posts]
            await self._erase([message.id for message in found if message])

    async def erase(self, messages: Sequence[int]) -> None:
        async with self._in_order:
            await self._erase(messages)

    async def provoke(self, person: Person, question: str, post: Post | None = None) -> Message:
        state = self.state
        async with self._in_order:
            await self.require_consent(person)
            if not state.record.enabled:
                raise Refusal("The circle is off here.")
            if state.record.paused and not person.moderator:
                raise Refusal("The circle is paused. A moderator can resume it.")
            if self.conductor.has_turns_to_take and self._is_open() and not person.moderator:
                raise Refusal("A dialogue is running. Please wait until it rests, or join in.")
            state.allowance.admit(person)
            embedding = await self.services.embed(question)
            async with self._acting(answers_too=True):
                await self._close_dialogue()
                await state.update_room(paused=False)
                dialogue = await state.open_dialogue()
                message = await self._add(dialogue, "human", Incoming(person, question, post), embedding)
                turns = state.settings.provoke_turns if state.exact_turns is None else state.exact_turns
                addressed = self.services.addressing.find(question)
                for persona in addressed:
                    dialogue.requests.append(await self.services.store.dialogues.request(message, persona))
                dialogue.bought = max(turns - len(addressed), 0)
                state.bought_by = person.id
                state.people.turned_to_circle(person.id)
        return message

    async def inject(
        self, person: Person, text: str, target: str | None, post: Post | None = None
    ) -> Message:
        async with self._in_order:
            await self.require_consent(person)
            self.require_dialogue()
            embedding = await self.services.embed(text)
            async with self._acting(answers_too=True):
                dialogue = self.require_dialogue()
                return await self._add(
                    dialogue, "injection", Incoming(person, text, post), embedding, target=target
                )

    async def buy(self, person: Person, turns: int | None) -> int:
        """Returns how many turns are then to come."""
        settings = self.state.settings
        most = settings.member_turns
        if turns and turns > most and not person.moderator:
            raise Refusal(f"Members may ask for {most} turns at most.")
        last = self.require_dialogue().last_turn
        muted, barred = self.state.record.muted, last and last.kind == "persona" and last.speaker
        free = [p.name for p in self.services.cast if p.talkativeness > 0 and p.name not in muted]
        if not free or (free == [barred] and self.state.exact_turns is None):
            raise Refusal("Nobody is free to speak: no persona takes two turns running, or one while muted.")
        self.state.allowance.admit(person)
        async with self.state.changing():
            dialogue = self.require_dialogue()
            wanted = dialogue.turns_left + (turns or settings.continue_turns)
            # Asking again and again must not pile up more than asking once.
            dialogue.bought = wanted if person.moderator else max(min(wanted, most), dialogue.bought)
            dialogue.active_at = self.services.clock()
            self.state.bought_by, self.state.people.invited_until = person.id, None
        self.conductor.wake()
        return dialogue.turns_left

    async def end(self) -> Dialogue | None:
        async with self._acting(answers_too=True):
            return await self._close_dialogue()

    async def update_room(self, **changes: Any) -> None:
        """Change the room's record: `enabled`, `paused`, `muted` or `settings`."""
        if changes.get("enabled") is False:
            async with self._in_order, self.state.changing():  # After any message that is on its way in.
                await self.state.update_room(enabled=False)
        turn = self.conductor.turn
        silenced = changes.get("paused") or (turn and turn.persona.name in changes.get("muted", ()))
        async with self.state.changing():
            if self.state.dialogue and self.state.record.paused:
                self.state.dialogue.active_at = self.services.clock()  # A pause is no silence.
            await self.state.update_room(**changes)
            if silenced:
                self.conductor.interrupt(answers_too=True)
        self.conductor.wake()

    def require_dialogue(self) -> Dialogue:
        if self.state.dialogue is None or not self._is_open():
            raise Refusal(f"No dialogue is open. Start one with `{self.room.command_prefix}provoke`.")
        return self.state.dialogue

    async def require_consent(self, person: Person) -> None:
        if await self.services.store.people.has_opted_out(person.id):
            raise Refusal(self._opted_out())

    def _opted_out(self) -> str:
        prefix = self.room.command_prefix
        return f"You have opted out, so the circle cannot read that. `{prefix}optin` undoes it."

    def _addressed(self, incoming: Incoming, replied_to: Message | None) -> list[str | None]:
        """Whose answers are owed, in order. None stands for whoever fits."""
        names = [*self.services.addressing.find(incoming.text), *incoming.mentions]
        if replied_to and replied_to.kind == "persona" and replied_to.speaker not in names:
            names.insert(0, replied_to.speaker)
        if names:
            return list(dict.fromkeys(names))
        return [None] if incoming.to_circle else []

    def _admit(self, incoming: Incoming, addressed: Sequence[str | None]) -> None:
        """A message that is tried again, because the store failed, counts once."""
        if incoming.post and incoming.post == self._admitted:
            return
        if addressed or self.room.direct:
            self.state.allowance.admit(incoming.author, answer=bool(addressed))
        else:
            self.state.allowance.admit_message(incoming.author.id)
        self._admitted = incoming.post

    def _earn_turns(self, dialogue: Dialogue, incoming: Incoming, addressed: Sequence[str | None]) -> None:
        state, author = self.state, incoming.author.id
        settings = state.settings
        if addressed or self.room.direct:
            state.people.turned_to_circle(author)
            turns = settings.follow_up_turns if addressed else settings.reaction_turns
            if len(addressed) >= len(self.services.cast):
                turns = 0
        else:
            now = self.services.clock()
            among_themselves = state.people.wrote(
                author, now, settings.settle_seconds, to_people=incoming.to_people
            )
            turns = 0 if among_themselves else settings.reaction_turns
        if settings.mode == "mentions" or state.allowance.spent(incoming.author):
            turns = 0
        elif state.exact_turns is not None:
            turns = max(state.exact_turns - len(addressed), 0)
        dialogue.earned, state.earned_by = turns, author

    def _is_open(self) -> bool:
        dialogue, silent_at = self.state.dialogue, self.state.silent_at
        return bool(
            dialogue and (dialogue.requests or silent_at is None or self.services.clock() < silent_at)
        )

    async def _current_dialogue(self) -> Dialogue:
        state = self.state
        if state.dialogue and not self._is_open():
            await state.close_dialogue(state.dialogue.active_at)
        return state.dialogue or await state.open_dialogue()

    async def _add(
        self, dialogue: Dialogue, kind: Kind, incoming: Incoming, embedding: Vectors, **details: Any
    ) -> Message:
        name = " ".join(incoming.author.name.split()) or "Someone"
        if self.services.cast.find(name):
            name += " (human)"  # Or the personas would take these words for their own.
        time = incoming.time or self.services.clock()
        message = Message(
            self.room.id, dialogue.id, kind, name, incoming.text, time, author=incoming.author.id, **details
        )
        message = await self.state.add(dialogue, message, embedding)
        if incoming.post:
            await self.posted(message, incoming.post)
        return message

    async def posted(self, message: Message, post: Post) -> None:
        """Note where a person's words can be seen, so that deleting them there erases them here."""
        await self.services.store.messages.mark_posted(message, [post])

    async def _erase(self, messages: Sequence[int]) -> None:
        if messages:
            async with self._rewriting():
                await self.services.store.people.erase(messages)

    async def _close_dialogue(self) -> Dialogue | None:
        closed = await self.state.close_dialogue()
        for message in {request.message.id for request in closed.requests} if closed else ():
            await queue_notice(
                self.state, "The dialogue ended before this was answered. Please ask again.", message
            )
        return closed

    @asynccontextmanager
    async def _acting(self, *, answers_too: bool = False) -> AsyncIterator[None]:
        """A change after which the turn being written would be out of date."""
        async with self.state.changing():
            yield
            self.conductor.interrupt(answers_too=answers_too)

    @asynccontextmanager
    async def _rewriting(self) -> AsyncIterator[None]:
        """A change to words already stored. Nothing made from the old ones may be posted or kept."""
        async with self.state.steady():
            try:
                yield
            finally:  # The change may be committed though what follows it fails.
                await self.state.load()
                self.conductor.interrupt(answers_too=True)
        await self.services.logs.rewrite()
