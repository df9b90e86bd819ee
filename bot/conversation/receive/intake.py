"""Stores what a person writes, and works out what the circle owes for it."""

import asyncio
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from analysis.embeddings import Vectors
from analysis.members.bearing import NEAR
from bot.conversation import roles
from bot.conversation.dialogue import Dialogue
from bot.conversation.receive.allowance import LimitHit
from bot.conversation.receive.context import Context, Gathered, words_of
from bot.conversation.receive.listening import Meant, is_a_question, meant_for
from bot.conversation.receive.record import answer_from_record
from bot.conversation.state import RoomState
from bot.danger.lookout import help_for
from bot.errors import InDanger, RoomError
from bot.locale import later, say
from bot.rooms.base import Incoming
from bot.safeguard import Guard
from bot.text.addressing import without_call
from bot.text.corrections import correction_in
from storage import Kind, Message, Post

LONGEST_MESSAGE = 100_000  # Characters. No platform sends more.
ROUNDS_KEPT = 25
KEPT_FOR_ROLES = later("Here the circle is only for members with certain roles. A moderator can change that.")
QUICKLY_READ = 1000  # A longer text is searched in a thread, so that other rooms do not wait.


class Intake:
    def __init__(self, state: RoomState, interrupt: Callable[[], None]) -> None:
        self._state = state
        self._interrupt = interrupt
        self.context = Context(state)
        self._admitted: Post | None = None
        # Words are embedded before they are stored; this keeps them in the order they came.
        self.in_order = asyncio.Lock()

    async def take(
        self, incoming: Incoming, owed: Sequence[str | None] | None, *, in_a_round: bool = False
    ) -> Message | None:
        state = self._state
        incoming = replace(incoming, time=incoming.time or state.clock())
        async with self.in_order:
            await state.limits.turnstile.passed()
            if not state.record.enabled or not (
                incoming.text.strip() or incoming.files or incoming.quotations
            ):
                return None
            if incoming.post and await state.store.messages.knows(state.room.id, incoming.post.id):
                return None
            addressed = await self._addressed(incoming) if owed is None else owed
            for_circle = bool(addressed) or state.room.direct
            if for_circle or state.is_listening:  # Before every limit.
                await self.require_safe(incoming)
            if not await self._is_heard(incoming, for_circle=for_circle):
                return None
            # Before the reading and embedding, the dear part: a flood must not hold up those behind it.
            if owed is None:
                self._admit(incoming, addressed)
            may_ask, earns = owed is None and not in_a_round, owed is None
            on_record = await answer_from_record(state, incoming, for_circle=for_circle) if may_ask else None
            if on_record and on_record.made_from and state.exact_turns is None:
                addressed, earns = [], False
            try:
                stored = await self._store(incoming, addressed, earns=earns, in_a_round=in_a_round)
            except BaseException:
                state.allowance.count_line()
                raise
        if stored and on_record:
            with suppress(RoomError):  # `decisions` gives the same answer.
                await state.outbox.notify(on_record, for_seconds=0)
        if stored and addressed and owed is None and state.record.paused:
            resume = f"`{state.room.command_prefix}resume`"
            await state.tell(
                say("The circle is paused. You will get your answer after {resume}.", resume=resume),
                reply_to=incoming.post,
            )
        return stored

    async def require_safe(self, incoming: Incoming) -> None:
        """Raises InDanger, having stopped the circle's own talk. Only the post's id is kept."""
        state = self._state
        if await state.store.people.has_opted_out(incoming.author.id):
            return
        if not (answer := await help_for(incoming.with_forwards, state.settings)):
            return
        async with state.outbox.holding_turns(), state.changing():
            state.budget.stop_talk()
            self._interrupt()
            if incoming.post:
                await state.store.messages.pass_over(state.room.id, incoming.post, state.clock())
        raise InDanger(answer)

    async def addressed_in(self, text: str) -> list[str]:
        find, text = self._state.services.addressing.find, text[:LONGEST_MESSAGE]
        return find(text) if len(text) <= QUICKLY_READ else await asyncio.to_thread(find, text)

    async def read(self, text: str) -> Vectors:
        """Does the slow work on a text before it is stored. Raises LimitHit if it is too long."""
        await self.look_over(text)
        return await self._state.embed(without_call(text))

    async def look_over(self, text: str) -> None:
        self._check_length(text)
        await Guard(self._state.cast).read_ahead([text])

    async def add(
        self,
        dialogue: Dialogue,
        kind: Kind,
        incoming: Incoming,
        embedding: Vectors,
        gathered: Gathered | None = None,
        *,
        for_circle: bool = True,
        **details: Any,
    ) -> Message:
        """With all that it points at. Inside `state.changing()`."""
        state, gathered = self._state, gathered or Gathered()
        kept = await self.context.keep(gathered, dialogue.id)
        name, time = await state.names.of(incoming.author, state.cast), incoming.time or state.clock()
        details |= {"author": incoming.author.id, "reply_to": kept.target and kept.target.id}
        message = Message(state.room.id, dialogue.id, kind, name, words_of(incoming), time, **details)
        message = await state.add(dialogue, message, embedding, for_circle=for_circle)
        parts = await self.context.keep_parts(message, gathered.parts, incoming.origin)
        dialogue.bring(message, kept.earlier, [*kept.parts, *parts])
        if incoming.post:
            await state.store.messages.mark_posted(message, [incoming.post])
        await self.context.bind_title(gathered)
        return message

    @property
    def opted_out(self) -> str:
        prefix = self._state.room.command_prefix
        return say(
            "You have opted out, so the circle cannot read that. `{prefix}optin` undoes it.", prefix=prefix
        )

    async def _is_heard(self, incoming: Incoming, *, for_circle: bool) -> bool:
        state, author = self._state, incoming.author
        if not (for_circle or state.is_listening):
            return False
        if not roles.may_use(author, state.record):
            if for_circle:
                state.allowance.admit_message(author.id)
                raise LimitHit(say(KEPT_FOR_ROLES), author.id, for_today=True)
            return False
        if (opted_out := await state.store.people.has_opted_out(author.id)) and for_circle:
            state.allowance.admit_message(author.id)
            await state.tell(self.opted_out, reply_to=incoming.post)
        return not opted_out

    async def _store(
        self, incoming: Incoming, addressed: Sequence[str | None], *, earns: bool, in_a_round: bool
    ) -> Message | None:
        state, author = self._state, incoming.author
        embedding, meant = await self.read(words_of(incoming)), Meant.ROOM
        if earns and not (addressed or state.room.direct):
            meant, addressed = self._overhear(incoming, embedding)
        is_asked = bool(addressed) or state.room.direct
        gathered = await self.context.gather(
            incoming, addressed if is_asked else None, opens=not state.is_open
        )
        async with state.changing():
            # In the transaction, so that a `forget` elsewhere comes either before this or after the storing.
            if await state.store.people.forgotten.covers(
                author.id, incoming.time or state.clock(), state.clock()
            ):
                return None
            if state.dialogue and not state.is_open:
                await state.close_dialogue(state.dialogue.active_at)
            dialogue = state.dialogue or await state.open_dialogue()
            message = await self.add(
                dialogue,
                "human",
                incoming,
                embedding,
                gathered,
                for_circle=is_asked and meant is not Meant.PERSONA,
            )
            is_accepted = await self._take_correction(dialogue, message, embedding, is_asked=is_asked)
            dialogue.rounds = [*dialogue.rounds, message.id][-ROUNDS_KEPT:] if in_a_round else dialogue.rounds
            await state.budget.owe(message, addressed)
            if earns:
                turns = self._turns_earned(dialogue, incoming, addressed, meant, embedding)
                state.budget.earn(author, 0 if is_accepted else turns)
            if is_asked and gathered.apology:
                await state.queue_notice(gathered.apology, message.id)
            self._interrupt()
        return message

    async def _take_correction(
        self, dialogue: Dialogue, line: Message, embedding: Vectors, *, is_asked: bool
    ) -> bool:
        """Returns whether the room is told. It is if the circle was wrong, and no persona is to answer."""
        if not (dialogue.is_debating or is_asked):
            return False
        before = await self._state.store.messages.answered_by(line)
        answered = before if before and before.kind == "persona" else None
        if not (correction := correction_in(line.text, answered.text if answered else "")):
            return False
        said = [each.text for each in dialogue.window if each.kind == "persona"]
        was_wrong = any(map(correction.is_ignored_by, said)) or not correction.wrong
        if was_wrong or is_asked or _is_near(dialogue, embedding):
            dialogue.correct(line, answered)
        if was_wrong and not is_asked:
            await self._state.queue_notice(
                say("Noted. The circle goes by this correction from now on."), line.id
            )
        return was_wrong and not is_asked

    def _overhear(self, incoming: Incoming, embedding: Vectors) -> tuple[Meant, list[str | None]]:
        """Of a line that names no persona: for whom it is, and who owes it an answer as a follow-up."""
        state, dialogue = self._state, self._state.dialogue
        if not dialogue or incoming.to_people or state.settings.mode == "mentions":
            return Meant.MEMBERS, []
        author, time = incoming.author, incoming.time or state.clock()
        line = Message(
            state.room.id, dialogue.id, "human", author.name, incoming.text, time, author=author.id
        )
        meant, persona = meant_for(
            line,
            embedding,
            dialogue.window,
            dialogue.vectors,
            state.services.embedder.name,
            state.people,
            state.clock(),
        )
        # A debate that is running takes the line up in its next turn.
        if meant is Meant.PERSONA and persona and not (dialogue.bought or state.is_silenced(persona)):
            with suppress(LimitHit):  # They did not ask outright, so a limit is not worth a notice.
                state.allowance.admit(incoming.author, answer=True)
                return meant, [persona]
        return meant, []

    async def _addressed(self, incoming: Incoming) -> list[str | None]:
        """Whose answers are owed, in order. None stands for whoever fits."""
        state, post = self._state, incoming.reply_to
        names = [*await self.addressed_in(incoming.text), *incoming.mentions]
        replied_to = await state.store.messages.by_post(state.room.id, post) if post else None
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

    def _turns_earned(
        self,
        dialogue: Dialogue,
        incoming: Incoming,
        addressed: Sequence[str | None],
        meant: Meant,
        embedding: Vectors,
    ) -> int:
        """Besides the answers. While members talk to each other, none but for a question in a lull."""
        state, author, now = self._state, incoming.author.id, self._state.clock()
        settings, people, is_in_a_lull = state.settings, state.people, False
        if addressed or state.room.direct:
            people.turned_to_circle(author)
            turns = settings.follow_up_turns if addressed else settings.reaction_turns
            # A follow-up is for one persona, and after a round everyone has spoken.
            is_for_all = len(addressed) >= len(set(state.cast.names) - set(state.record.muted))
            turns = 0 if meant is Meant.PERSONA or is_for_all else turns
        else:
            asks_all = meant is Meant.ROOM and is_a_question(incoming.text)
            is_in_a_lull = people.wrote(
                author, now, settings.settle_seconds, to_people=incoming.to_people, asks_all=asks_all
            )
            turns = settings.reaction_turns if meant is Meant.ROOM else 0
            turns = min(turns, 1) if is_in_a_lull else turns
            if dialogue.is_debating:  # One answer, which is dropped if the line is found to argue nothing.
                turns = min(settings.reaction_turns, bool(turns or _is_near(dialogue, embedding)))
        if (people.are_talking(now) and not is_in_a_lull) or state.is_following:
            return 0
        if settings.mode == "mentions" or state.allowance.spent(incoming.author):
            return 0
        if turns and not addressed:
            people.spoke_unasked()
        return turns if state.exact_turns is None else max(state.exact_turns - len(addressed), 0)

    @staticmethod
    def _check_length(text: str) -> None:
        # As it is searched: one ligature can stand for eighteen letters.
        if (length := len(text if text.isascii() else unicodedata.normalize("NFKC", text))) > LONGEST_MESSAGE:
            raise TooLong(
                say(
                    "A message may have {longest_message:,} characters, and this one has {length:,}. "
                    "It was not read.",
                    longest_message=LONGEST_MESSAGE,
                    length=length,
                )
            )


def _is_near(dialogue: Dialogue, embedding: Vectors) -> bool:
    return bool(dialogue.subject and dialogue.subject.vector @ embedding >= NEAR)


class TooLong(LimitHit):
    """Unlike a rate, it is worth telling every time."""
