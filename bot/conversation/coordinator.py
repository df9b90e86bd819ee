"""A room as platforms and commands see it. They call these methods, and do not reach past them."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, asynccontextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Protocol

from bot.config import RoomSettings
from bot.conversation.choose.regrouping import regroup
from bot.conversation.conductor import NOBODY_FREE, Conductor
from bot.conversation.dialogue import Dialogue
from bot.conversation.receive.allowance import LimitHit
from bot.conversation.receive.amendments import Amendments
from bot.conversation.receive.context import question_about
from bot.conversation.receive.intake import QUICKLY_READ, Intake, TooLong
from bot.conversation.receive.shelf import bearing_on, read_for_shelf, shelve
from bot.conversation.state import RoomState
from bot.errors import InDanger, Refusal
from bot.forces import ForceModel
from bot.locale import later, say, speaking
from bot.rooms.base import TITLE, Incoming, Person, Quotation, Room, Surroundings
from bot.rooms.markdown import plain, shown
from bot.safeguard import Guard
from bot.services import Ensemble, Services
from bot.text.addressing import Addressing
from personas import Cast, Persona
from storage import Message, Post, RoomRecord, StoreError
from storage.followed import Followed
from storage.records import Source
from storage.votes import Vote

_ENDED = later("The dialogue ended before this was answered. Please ask again.")

log = logging.getLogger(__name__)


class Watcher(Protocol):
    """Whoever runs several rooms is told what may concern the others."""

    async def room_changed(self, before: RoomRecord, after: RoomRecord) -> None: ...
    async def words_changed(self, room: str, lost: Sequence[Message]) -> None: ...
    async def left_out(self, room: RoomRecord, text: str) -> list[str]: ...


class Coordinator:
    def __init__(
        self, room: Room, services: Services, *, paced: bool = True, exact_turns: int | None = None
    ) -> None:
        """A room that is not `paced` is fed by a program, and no limit applies to it either."""
        self.room = room
        self.services = services = services.copy()
        self.state = state = RoomState(room, services, exact_turns, limited=paced)
        self.conductor = Conductor(state, paced=paced)
        self.outbox, self.allowance = state.outbox, state.allowance
        self._interrupt = partial(self.conductor.interrupt, answers_too=True)
        self._intake = Intake(state, self.conductor.interrupt)
        self._amendments = Amendments(state, self._intake, self._interrupt)
        self._watcher: Watcher | None = None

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
    def addressing(self) -> Addressing:
        return self.services.addressing

    @property
    def dialogue(self) -> Dialogue | None:
        return self.state.dialogue

    @property
    def followed(self) -> Followed | None:
        return self.state.followed if self.state.is_following else None

    @property
    def writing(self) -> Persona | None:
        return self.conductor.turn.persona if self.conductor.turn else None

    @property
    def failure(self) -> Exception | None:
        """Why the latest turn failed, if it did."""
        return self.conductor.failure

    @property
    def is_busy(self) -> bool:
        return self.conductor.has_turns_to_take and self.state.is_open

    @property
    def is_anyone_free(self) -> bool:
        """Whether a persona could take the circle's next turn."""
        last = self.dialogue.last_turn if self.dialogue else None
        barred = last.speaker if last and last.kind == "persona" and self.state.exact_turns is None else None
        return any(
            each.talkativeness > 0 and each.name not in (*self.record.muted, barred) for each in self.cast
        )

    @property
    def is_at_rest(self) -> bool:
        """No dialogue is open, no question is followed, and nothing is left to write or post."""
        return not (self.dialogue or self.state.followed) and self.conductor.is_resting and not self.failure

    def require_dialogue(self) -> Dialogue:
        if self.state.dialogue is None or not self.state.is_open:
            raise Refusal(
                say("No dialogue is open. Start one with `{prefix}provoke`.", prefix=self.room.command_prefix)
            )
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
        with self.in_its_language():
            try:
                return await self.take(incoming, owed=owed)
            except InDanger as answer:
                await self.tell(str(answer), reply_to=incoming.post)
            except TooLong as refusal:
                log.warning("%s: %s", self.room.name, refusal)
                await self.tell(str(refusal), reply_to=incoming.post)
            except LimitHit as hit:
                await self.state.tell_once(hit, reply_to=incoming.post)
        return None

    async def take(self, incoming: Incoming, *, owed: Sequence[str | None] | None = None) -> Message | None:
        """As `hear`, for a caller that tells the person itself: raises LimitHit or InDanger."""
        # Before any wait, or a `forget` that came after it would seem to have come first.
        incoming = replace(incoming, time=incoming.time or self.state.clock())
        if self._watcher and "@" in incoming.text and not incoming.to_people:
            # They are owed an answer as the muted are, which the conductor then declines with the reason.
            left_out = await self._watcher.left_out(self.record, incoming.text[:QUICKLY_READ])
            incoming = replace(incoming, mentions=(*incoming.mentions, *left_out))
        async with self._hushed_by_danger():
            return await self._intake.take(incoming, owed)

    async def require_safe(self, incoming: Incoming) -> None:
        """For the words of a command. Raises InDanger."""
        async with self._hushed_by_danger():
            await self._intake.require_safe(incoming)

    async def is_asked(self, incoming: Incoming) -> bool:
        return bool(incoming.mentions or incoming.to_circle or await self._intake.addressed_in(incoming.text))

    def typing(self, person: str) -> None:
        self.state.people.typing(person, self.state.clock())

    async def posted(self, message: Message, post: Post) -> None:
        """Note where a person's words can be seen, so that deleting them there erases them here."""
        await self.state.store.messages.mark_posted(message, [post])

    async def edited(self, post: str, text: str, files: Sequence[str] | None = None) -> None:
        """The stored words change, and files that it no longer has go. An edit is never answered."""
        with self.in_its_language():
            try:
                async with self._hushed_by_danger(), self._intake.in_order:
                    await self._amendments.edit(post, text, files)
            except InDanger as answer:
                await self.tell(str(answer), reply_to=None if post == TITLE else Post(post))

    async def previewed(self, post: str, previews: Sequence[Quotation]) -> None:
        async with self._intake.in_order:
            await self._amendments.add_previews(post, previews)

    async def deleted(self, posts: Sequence[str]) -> None:
        async with self._intake.in_order:
            found = [await self.state.store.messages.by_post(self.room.id, post) for post in posts]
            await self._amendments.erase([message.id for message in found if message])

    async def erase(self, messages: Sequence[int]) -> None:
        async with self._intake.in_order:
            await self._amendments.erase(messages)

    # What commands do.

    async def require_may_provoke(self, person: Person) -> None:
        await self.require_consent(person)
        if not self.record.enabled:
            raise Refusal(say("The circle is off here."))
        if self.record.paused and not person.moderator:
            raise Refusal(say("The circle is paused. A moderator can resume it."))

    async def open_debate(
        self,
        asked: Incoming,
        around: Surroundings | None = None,
        *,
        vote: Vote | None = None,
        queued: Message | None = None,
        is_counted: bool = False,
    ) -> Message:
        """End the open dialogue, and begin a debate on this question.

        `around` is where it was asked, if elsewhere. One that was `queued` leaves the queue, and is shown.
        """
        state, intake, person = self.state, self._intake, asked.author
        async with intake.in_order:
            await self.require_may_provoke(person)
            if self.is_busy and not person.moderator:
                raise Refusal(say("A dialogue is running. Please wait until it rests, or join in."))
            if not is_counted:
                state.allowance.admit(person)
            await intake.look_over(asked.text)
            addressed = await intake.addressed_in(asked.text)
            gathered = await intake.context.gather(asked, addressed, opens=True, around=around)
            asked = replace(asked, text=question_about(asked.text, gathered))
            embedding = await intake.read(asked.text)
            async with state.outbox.holding_turns():
                async with state.changing():
                    await self._close_dialogue()
                    await state.update_room(paused=False)
                    dialogue = await state.open_dialogue()
                    message = await intake.add(dialogue, "human", asked, embedding, gathered)
                    await state.budget.owe(message, addressed)
                    state.budget.provoked(person, len(addressed))
                    state.people.asked_for_talk(person.id)
                    if vote:  # Whoever holds it then says how long the debate waits.
                        await state.store.votes.add(replace(vote, question=message.id, dialogue=dialogue.id))
                        self.wait_for_people(state.clock() + timedelta(seconds=min(vote.seconds, 60)))
                    if queued:
                        await self._announce(message, queued)
                    if gathered.apology:
                        await state.queue_notice(gathered.apology, message.id)
                await self._amendments.withdraw_waiting(
                    lambda turn: turn.dialogue != dialogue.id, say(_ENDED)
                )
        return message

    async def follow(self, asked: Incoming, until: datetime) -> Message:
        """Hear every line from now on. The question, with its files, is a dialogue of its own."""
        state, intake = self.state, self._intake
        async with intake.in_order:
            await self.require_consent(asked.author)
            if state.is_following:
                prefix = self.room.command_prefix
                raise Refusal(
                    say("A question is followed here already. `{prefix}follow off` ends that.", prefix=prefix)
                )
            if self.is_busy or await self.has_more_to_say():
                raise Refusal(say("A dialogue is running. Please wait until it rests, or join in."))
            state.allowance.admit(asked.author)
            embedding = await intake.read(asked.text)
            gathered = await intake.context.gather(asked, [], opens=False)
            async with state.changing():
                await state.stop_following()
                await self._close_dialogue()
                question = await intake.add(await state.open_dialogue(), "human", asked, embedding, gathered)
                if gathered.apology:
                    await state.queue_notice(gathered.apology, question.id)
            async with state.changing():  # The first has saved the dialogue's state.
                await self._close_dialogue()
                await state.store.followed.start(question, until)
                state.followed = Followed(question, until)
        return question

    async def follow_until(self, until: datetime) -> None:
        """With a time that has come, the question is followed no longer."""
        state = self.state
        async with self._intake.in_order, state.changing():
            if state.followed and until > state.clock():
                await state.store.followed.start(state.followed.question, until)
                state.followed = replace(state.followed, until=until)
            else:
                await state.stop_following()
            self.conductor.interrupt()

    async def go_round(self, asked: Incoming) -> Message | None:
        """One line from each persona who may answer."""
        await self.require_consent(asked.author)
        await self.require_fit(asked.text)
        away = {*self.record.muted, *Guard(self.cast).barred_from(asked.text)}
        if not (everyone := tuple(name for name in self.cast.names if name not in away)):
            raise Refusal(say("Everyone is muted."))
        return await self._intake.take(replace(asked, mentions=everyone), None, in_a_round=True)

    async def look_around(self, asked: Incoming) -> list[Message]:
        """For a council: the brief, what its task points at, and what bears on it on the shelf."""
        context, state = self._intake.context, self.state
        async with self._intake.in_order:
            gathered = await context.gather(replace(asked, files=()), [], opens=True)
            async with state.changing():
                kept = await context.keep(gathered, None)
                await context.bind_title(gathered)
        brief = await state.store.messages.read(self.record.setup.brief)
        texts = [part for part in kept.parts if part.source not in ("picture", "unread")]
        texts += await bearing_on(state, asked.text)
        return list(dict.fromkeys(filter(None, [brief, *kept.earlier, kept.target, *texts])))

    async def keep(self, person: Person, text: str, source: Source, post: Post | None) -> Message:
        """Store a host's words for later, where erasing will reach them."""
        state = self.state
        await self.require_consent(person)
        await self.require_fit(text)
        async with state.changing():
            name = await state.names.of(person, self.cast)
            message = Message(
                self.room.id, None, "material", name, text, state.clock(), author=person.id, source=source
            )
            message = await state.store.messages.add(message)
            await state.store.messages.mark_posted(message, [post] if post else [])
        return message

    async def keep_pointed_at(self, asked: Incoming) -> Message | None:
        """The message that a command is given on, as stored. None if it may not be read."""
        context = self._intake.context
        async with self._intake.in_order:
            gathered = await context.gather(replace(asked, files=()), [], opens=False)
            async with self.state.changing():
                return (await context.keep(gathered, None)).target

    async def shelve(self, given: Incoming, room: str) -> list[str]:
        """Put a message's documents on a room's shelf. Returns what must be said of the parts not read."""
        await self.require_consent(given.author)
        parts = await read_for_shelf(self.state, given)
        async with self._intake.in_order, self.state.changing():
            now = self.state.clock()  # They may have asked to be forgotten while it was read.
            if await self.state.store.people.forgotten.covers(given.author.id, given.time or now, now):
                return []
            replaced = await shelve(self.state, room, given, parts)
        for each in replaced:
            await self.discard(each)
        return [each.why_unread for each in parts if each.why_unread]

    async def discard(self, setting: Message) -> None:
        """What `keep` stored has served."""
        async with self.state.changing():
            await self.state.store.people.discard(setting)
        await self.services.logs.rewrite()
        await self.state.store.people.sweeps.sweep_pages()

    async def withdraw(self, turn: Message, *, again_for: Person | None = None) -> None:
        """Erase a persona's turn and delete its posts. With `again_for`, the persona then speaks anew."""
        state = self.state
        async with self._intake.in_order, state.outbox.holding_turns():
            asked = await state.store.messages.get(turn.reply_to) if turn.reply_to else None
            if again_for:
                if self.require_dialogue().id != turn.dialogue or (turn.reply_to and not asked):
                    raise Refusal(say("That talk is over. Please ask anew."))
                state.allowance.admit(again_for, answer=bool(asked))
            posts = await state.store.messages.posts(turn.id)
            await self._amendments.erase([turn.id])
            if again_for:
                async with state.changing():
                    await state.budget.owe(asked, [turn.speaker]) if asked else state.budget.extend(
                        again_for, 1
                    )
            await state.outbox.withdraw(turn.speaker, posts)

    async def stop(self, person: Person) -> None:
        """Whoever asked for the circle's own turns may call them off."""
        async with self.state.outbox.holding_turns():
            async with self.state.changing():
                dialogue = self.require_dialogue()
                theirs = person.id in (self.state.budget.payer, dialogue.opening and dialogue.opening.author)
                if not (theirs or person.moderator):
                    raise Refusal(say("Only whoever asked, or a host, may do that."))
                self.state.budget.stop_talk()
                self.conductor.interrupt()
            await self._amendments.withdraw_waiting(lambda turn: not turn.reply_to, say(_ENDED))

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
            raise Refusal(say("Members may ask for {most} turns at most.", most=most))
        dialogue = self.require_dialogue()
        if state.is_following and dialogue.is_members_alone:
            raise Refusal(
                say("No dialogue is open. Start one with `{prefix}provoke`.", prefix=self.room.command_prefix)
            )
        if not (dialogue.opening or dialogue.subject or any(t.kind == "human" for t in dialogue.window)):
            prefix = self.room.command_prefix
            raise Refusal(
                say("What was asked here has been erased. Start anew with `{prefix}provoke`.", prefix=prefix)
            )
        if not self.is_anyone_free:
            raise Refusal(say(NOBODY_FREE))
        state.allowance.admit(person)
        async with state.changing():
            dialogue = self.require_dialogue()
            state.budget.extend(person, turns)
            dialogue.active_at = state.clock()
            state.people.asked_for_talk(person.id)
        self.conductor.wake()
        return dialogue.turns_left

    async def end(self) -> Dialogue | None:
        """Returns the dialogue that this call closed."""
        async with self.state.outbox.holding_turns():
            async with self.state.changing():
                closed = await self._close_dialogue()
            if closed:
                await self._amendments.withdraw_waiting(lambda turn: turn.dialogue == closed.id, say(_ENDED))
        return closed

    async def update_room(self, **changes: Any) -> None:
        """Change the room's record: `enabled`, `paused`, `muted`, `settings` or `setup`.

        Once this returns, nobody whom it silences posts. A turn that was waiting is held by a pause, and
        withdrawn by the other two.
        """
        state, before = self.state, self.record
        wanted = await state.changed(**changes)
        if before.enabled and not wanted.enabled:
            async with self._intake.in_order:  # After any message that is on its way in.
                await self._silence(changes, lambda turn: True, say(_ENDED))
        elif wanted.paused or set(wanted.muted) - set(before.muted):
            reason = say("Whoever was to answer this has been muted.")
            await self._silence(changes, lambda turn: turn.speaker in state.record.muted, reason)
        else:
            await self._update(changes)
        if self._watcher and self.record != before:
            await self._watcher.room_changed(before, self.record)

    async def update_setup(self, **changes: Any) -> None:
        await self.update_room(setup=changes)

    async def tell(self, text: str, *, reply_to: Post | None = None, key: str | None = None) -> None:
        """A notice in our own words. It is stored, and waits for a platform that is down."""
        await self.state.tell(text, reply_to=reply_to, key=key)

    # What the running circle does.

    async def load(
        self, watcher: Watcher, casting: Callable[[RoomRecord], Awaitable[Ensemble | None]]
    ) -> None:
        self._watcher, self._amendments.on_change = watcher, partial(watcher.words_changed, self.room.id)
        await self.state.load_record()
        self.services.own_ensemble = await casting(self.record)  # The dialogue's bodies need it.
        await self.state.load()
        with suppress(StoreError):  # The conductor tries again.
            await self.state.place_answer()  # Left by a crash. What people wrote since is read against it.

    async def reread(self) -> None:
        await self._amendments.reread()

    async def reload(self) -> None:
        """Its rows were changed from outside. Call it while the room is steady."""
        await self.state.load()

    async def run(self) -> None:
        with self.in_its_language():
            await self.conductor.run()

    def in_its_language(self) -> AbstractContextManager[None]:
        return speaking(lambda: self.settings.language)

    def wait_for_people(self, until: datetime) -> None:
        """The circle's own turns wait. Answers do not."""
        self.state.people.invited_until = until

    async def has_more_to_say(self) -> bool:
        return bool((self.dialogue and self.dialogue.bought) or await self.state.unposted())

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
        state, services = self.state, self.services
        if ensemble is services.own_ensemble:
            return
        async with self._intake.in_order, state.changing():
            before, services.own_ensemble = services.ensemble, ensemble
            if before.embedder is not services.embedder:  # Its vectors mean nothing any more.
                await state.load()
            self.follow_edit(before.forces, rewrite=True)

    def follow_edit(self, forces_before: ForceModel, *, rewrite: bool) -> None:
        """The config or the cast has changed. Call it while the room is steady."""
        state = self.state
        state.settings = state.config.room.with_changes(state.record.settings)
        if state.dialogue:
            regroup(state.dialogue, forces_before, self.services.forces)
        self._interrupt() if rewrite else self.conductor.wake()

    async def nudge(self, distance: float) -> None:
        """For experiments: move the first persona along the topic axis."""
        async with self.state.changing():
            dialogue = self.require_dialogue()
            position = dialogue.bodies.position.copy()
            position[0, 0] += distance
            dialogue.bodies = replace(dialogue.bodies, position=position)

    @asynccontextmanager
    async def _hushed_by_danger(self) -> AsyncIterator[None]:
        """A turn of the circle's own that is still waiting is never posted."""
        try:
            yield
        except InDanger:
            async with self.state.outbox.holding_turns():
                await self._amendments.withdraw_waiting(lambda turn: not turn.reply_to, "")
            raise

    async def _announce(self, question: Message, queued: Message) -> None:
        """In the transaction that opens its debate, so that there is never one without the other."""
        store = self.state.store
        asks = say(
            "**{name} asks the circle:** {text}", name=plain(question.speaker), text=shown(question.text)
        )
        notice = await self.outbox.queue_notice(
            say("This week's question. {text}", text=asks), question.dialogue
        )
        await store.links.bind(notice, [question])
        await store.links.bind(question, [notice])
        await store.shared.hand_over_posts(queued, question)
        await store.people.discard(queued)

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
            if not state.record.enabled:
                for council in await state.store.councils.unannounced(self.room.id, in_chat=True):
                    await state.store.councils.cancel(council.id, state.clock())
            writer = self.writing
            if state.record.paused or not state.record.enabled or (writer and state.is_silenced(writer.name)):
                self._interrupt()
        self.conductor.wake()

    async def _close_dialogue(self) -> Dialogue | None:
        closed = await self.state.close_dialogue()
        for message in {request.message.id for request in closed.requests} if closed else ():
            await self.state.queue_notice(say(_ENDED), message)
        self._interrupt()
        return closed
