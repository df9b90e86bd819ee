"""A room as platforms and commands see it. They call these methods, and do not reach past them."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from functools import partial
from typing import Any

from bot.config import RoomSettings
from bot.conversation._choosing.regrouping import regroup
from bot.conversation._hearing.allowance import LimitHit
from bot.conversation._hearing.amendments import Amendments
from bot.conversation._hearing.intake import Intake, TooLong
from bot.conversation._needs import Ensemble, Shared, Studio
from bot.conversation.conductor import Conductor
from bot.conversation.dialogue import Dialogue
from bot.conversation.state import RoomState
from bot.errors import Refusal
from bot.forces import ForceModel
from bot.rooms.base import Incoming, Person, Room
from bot.safeguard import Guard
from personas import Cast, Persona
from storage import Message, Post, RoomRecord

_ENDED = "The dialogue ended before this was answered. Please ask again."

log = logging.getLogger(__name__)


class Coordinator:
    def __init__(
        self, room: Room, services: Shared, *, paced: bool = True, exact_turns: int | None = None
    ) -> None:
        """A room that is not `paced` is fed by a program, and no limit applies to it either."""
        self.room = room
        self.services = services
        self.state = state = RoomState(room, services, exact_turns, limited=paced)
        self.conductor = Conductor(state, paced=paced)
        self.studio: Studio = state
        self.outbox, self.allowance = state.outbox, state.allowance
        self._interrupt = partial(self.conductor.interrupt, answers_too=True)
        self._intake = Intake(state, self.conductor.interrupt)
        self._amendments = Amendments(state, self._intake, self._interrupt)

    # How things stand.

    @property
    def record(self) -> RoomRecord:
        return self.state.record

    @property
    def settings(self) -> RoomSettings:
        return self.state.settings

    @property
    def cast(self) -> Cast:
        return self.state.cast

    @property
    def dialogue(self) -> Dialogue | None:
        return self.state.dialogue

    @property
    def writing(self) -> Persona | None:
        return self.conductor.turn.persona if self.conductor.turn else None

    @property
    def failure(self) -> Exception | None:
        """Why the latest turn failed, if it did."""
        return self.conductor.failure

    def require_dialogue(self) -> Dialogue:
        if self.state.dialogue is None or not self.state.is_open:
            raise Refusal(f"No dialogue is open. Start one with `{self.room.command_prefix}provoke`.")
        return self.state.dialogue

    async def require_consent(self, person: Person) -> None:
        if await self.state.store.people.has_opted_out(person.id):
            raise Refusal(self._intake.opted_out)

    async def require_fit(self, text: str, personas: Sequence[str] = ()) -> None:
        """Refuse now what the child guard would keep from them, so that a command need not be shown."""
        await self._intake.look_over(text)
        guard = Guard(self.cast)
        if (barred := guard.barred_from(text)).issuperset(personas or self.cast.names):
            raise Refusal(guard.refusal(barred))

    # What people write.

    async def hear(self, incoming: Incoming, *, owed: Sequence[str | None] | None = None) -> Message | None:
        """A person's message. Returns it as stored, or None if it is not for us, not new or over a limit.

        `owed` is for words heard before under another post: only those answers are due, and no turns.
        """
        try:
            return await self.take(incoming, owed=owed)
        except TooLong as refusal:
            log.warning("%s: %s", self.room.name, refusal)
            await self.tell(str(refusal), reply_to=incoming.post)
        except LimitHit as hit:
            await self.state.tell_once(hit, reply_to=incoming.post)
        return None

    async def take(self, incoming: Incoming, *, owed: Sequence[str | None] | None = None) -> Message | None:
        """As `hear`, for a caller that tells the person itself: raises LimitHit."""
        return await self._intake.take(incoming, owed)

    async def is_asked(self, incoming: Incoming) -> bool:
        return bool(incoming.mentions or incoming.to_circle or await self._intake.addressed_in(incoming.text))

    def typing(self, person: str) -> None:
        self.state.people.typing(person, self.state.clock())

    async def posted(self, message: Message, post: Post) -> None:
        """Note where a person's words can be seen, so that deleting them there erases them here."""
        await self.state.store.messages.mark_posted(message, [post])

    async def edited(self, post: str, text: str) -> None:
        """The stored words change. An edit is never answered."""
        async with self._intake.in_order:
            await self._amendments.edit(post, text)

    async def deleted(self, posts: Sequence[str]) -> None:
        async with self._intake.in_order:
            found = [await self.state.store.messages.by_post(self.room.id, post) for post in posts]
            await self._amendments.erase([message.id for message in found if message])

    async def erase(self, messages: Sequence[int]) -> None:
        async with self._intake.in_order:
            await self._amendments.erase(messages)

    # What commands do.

    async def provoke(self, person: Person, question: str, post: Post | None = None) -> Message:
        state, intake = self.state, self._intake
        async with intake.in_order:
            await self.require_consent(person)
            if not state.record.enabled:
                raise Refusal("The circle is off here.")
            if state.record.paused and not person.moderator:
                raise Refusal("The circle is paused. A moderator can resume it.")
            if self.conductor.has_turns_to_take and state.is_open and not person.moderator:
                raise Refusal("A dialogue is running. Please wait until it rests, or join in.")
            state.allowance.admit(person)
            embedding, addressed = await intake.read(question), await intake.addressed_in(question)
            async with state.outbox.holding_turns():
                async with state.changing():
                    await self._close_dialogue()
                    await state.update_room(paused=False)
                    dialogue = await state.open_dialogue()
                    message = await intake.add(dialogue, "human", Incoming(person, question, post), embedding)
                    await state.budget.owe(message, addressed)
                    state.budget.provoked(person, len(addressed))
                    state.people.turned_to_circle(person.id)
                await self._amendments.withdraw_waiting(lambda turn: turn.dialogue != dialogue.id, _ENDED)
        return message

    async def inject(
        self, person: Person, text: str, target: str | None, post: Post | None = None
    ) -> Message:
        async with self._intake.in_order:
            await self.require_consent(person)
            self.require_dialogue()
            embedding = await self._intake.read(text)
            async with self.state.changing():
                note, dialogue = Incoming(person, text, post), self.require_dialogue()
                message = await self._intake.add(dialogue, "injection", note, embedding, target=target)
                self._interrupt()
        return message

    async def buy(self, person: Person, turns: int | None) -> int:
        """Returns how many turns are then to come."""
        state = self.state
        most = state.settings.member_turns
        if turns and turns > most and not person.moderator:
            raise Refusal(f"Members may ask for {most} turns at most.")
        dialogue = self.require_dialogue()
        if not (dialogue.opening or dialogue.subject or any(t.kind == "human" for t in dialogue.window)):
            prefix = self.room.command_prefix
            raise Refusal(f"What was asked here has been erased. Start anew with `{prefix}provoke`.")
        last = dialogue.last_turn
        muted, barred = state.record.muted, last and last.kind == "persona" and last.speaker
        free = [p.name for p in self.cast if p.talkativeness > 0 and p.name not in muted]
        if not free or (free == [barred] and state.exact_turns is None):
            raise Refusal("Nobody is free to speak: no persona takes two turns running, or one while muted.")
        state.allowance.admit(person)
        async with state.changing():
            dialogue = self.require_dialogue()
            state.budget.extend(person, turns)
            dialogue.active_at, state.people.invited_until = state.clock(), None
        self.conductor.wake()
        return dialogue.turns_left

    async def end(self) -> Dialogue | None:
        """Returns the dialogue that this call closed."""
        async with self.state.outbox.holding_turns():
            async with self.state.changing():
                closed = await self._close_dialogue()
            if closed:
                await self._amendments.withdraw_waiting(lambda turn: turn.dialogue == closed.id, _ENDED)
        return closed

    async def update_room(self, **changes: Any) -> None:
        """Change the room's record: `enabled`, `paused`, `muted` or `settings`.

        Once this returns, nobody whom it silences posts. A turn that was waiting is held by a pause, and
        withdrawn by the other two.
        """
        state = self.state
        if changes.get("enabled") is False:
            async with self._intake.in_order:  # After any message that is on its way in.
                await self._silence(changes, lambda turn: True, _ENDED)
        elif changes.get("paused") or set(changes.get("muted", ())) - set(state.record.muted):
            reason = "Whoever was to answer this has been muted."
            await self._silence(changes, lambda turn: turn.speaker in state.record.muted, reason)
        else:
            await self._update(changes)

    async def tell(self, text: str, *, reply_to: Post | None = None, key: str | None = None) -> None:
        """A notice in our own words. It is stored, and waits for a platform that is down."""
        await self.state.tell(text, reply_to=reply_to, key=key)

    # What the running circle does.

    async def load(self) -> None:
        await self.state.load()

    async def run(self) -> None:
        await self.conductor.run()

    def wake(self) -> None:
        self.conductor.wake()

    async def rested(self) -> None:
        """Wait until there is nothing more to do."""
        await self.conductor.rested()

    def steady(self) -> AbstractAsyncContextManager[None]:
        """While this is held, nothing in the room changes."""
        return self.state.steady()

    async def recast(self, ensemble: Ensemble | None) -> None:
        """Give the room a cast of its own, or with None the config's again."""
        async with self.state.changing():
            before, self.state.ensemble = self.state.forces, ensemble or self.services
            self.follow_edit(before, rewrite=True)

    def follow_edit(self, forces_before: ForceModel, *, rewrite: bool) -> None:
        """The config or the cast has changed. Call it while the room is steady."""
        state = self.state
        state.settings = state.config.room.with_changes(state.record.settings)
        if state.dialogue:
            regroup(state.dialogue, forces_before, state.forces)
        self._interrupt() if rewrite else self.conductor.wake()

    async def nudge(self, distance: float) -> None:
        """For experiments: move the first persona along the topic axis."""
        async with self.state.changing():
            dialogue = self.require_dialogue()
            position = dialogue.bodies.position.copy()
            position[0, 0] += distance
            dialogue.bodies = replace(dialogue.bodies, position=position)

    async def _silence(self, changes: dict[str, Any], unwanted: Callable[[Message], bool], why: str) -> None:
        async with self.state.outbox.holding_turns():
            await self._update(changes)
            await self._amendments.withdraw_waiting(unwanted, why)

    async def _update(self, changes: dict[str, Any]) -> None:
        state = self.state
        async with state.changing():
            if state.dialogue and state.record.paused:
                state.dialogue.active_at = state.clock()  # A pause is no silence.
            await state.update_room(**changes)
            if changes.get("enabled") is False:
                for council in await state.store.councils.unannounced(self.room.id, in_chat=True):
                    await state.store.councils.cancel(council.id, state.clock())
            writer = self.writing
            if state.record.paused or not state.record.enabled or (writer and state.is_silenced(writer.name)):
                self._interrupt()
        self.conductor.wake()

    async def _close_dialogue(self) -> Dialogue | None:
        closed = await self.state.close_dialogue()
        for message in {request.message.id for request in closed.requests} if closed else ():
            await self.state.queue_notice(_ENDED, message)
        self._interrupt()
        return closed
