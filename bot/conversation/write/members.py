"""What a room does with its members' lines: it reads each once, and enters their arguments in the ledger."""

import logging

from analysis.members.bearing import bearing_of
from analysis.members.lines import Meaning, meaning_of
from bot.conversation.dialogue import Dialogue, subject_of
from bot.conversation.state import RoomState
from bot.conversation.write.chores import Interruptibly
from bot.debate import joining
from bot.debate.hearing import verdict_on
from bot.debate.ledger import Ledger
from bot.debate.phases import ARGUED
from bot.debate.subject import Subject
from bot.debate.vetting import is_sound
from bot.errors import ModelError
from bot.models import Priority
from bot.safeguard import Guard
from storage import Message, Note

log = logging.getLogger(__name__)


class Members:
    """As with `Chores`, each method does its work if that is due, and returns whether it was."""

    def __init__(self, state: RoomState, interruptibly: Interruptibly) -> None:
        self._state, self._interruptibly = state, interruptibly

    async def read_in(self, dialogue: Dialogue, priority: Priority) -> bool:
        """The oldest line that the dialogue's ledger has not read."""
        state, ledger, question = self._state, dialogue.ledger, dialogue.framed
        if not (ledger and question and ledger.kind in ARGUED and state.config.voices.views):
            return False
        lines = (each for each in dialogue.window if each.kind == "human" and each.id > question.message.id)
        if not (line := next((each for each in lines if each.id not in dialogue.meanings), None)):
            return False
        if not (said := await subject_of(line.id, state.services)):  # It is being erased.
            dialogue.meanings[line.id] = Meaning("chat")
            return True
        bearing, known = self.bearing(said, question), ledger.verdicts.get(line.id)
        verdict, joins = known, False
        try:
            verdict = known or await self._interruptibly(self.verdict(line, bearing, ledger, priority))
            meaning = meaning_of(line.text, verdict, bearing, is_motion=ledger.kind == "motion")
            if not known and joining.may_join(ledger, meaning) and line not in dialogue.corrections:
                asker = state.models.asker(priority=priority)
                joins = await self._interruptibly(is_sound(joining.words_of(line), asker))
        except ModelError as error:
            log.debug("A member's line was not read. %s", error)
        meaning = meaning_of(line.text, verdict, bearing, is_motion=ledger.kind == "motion")
        await embed_points(ledger, state)
        async with state.changing():
            if state.dialogue is dialogue and dialogue.ledger is ledger:
                dialogue.meanings[line.id] = meaning
                if verdict and not known:
                    await state.store.ledgers.add_verdict(question.message, line, verdict)
                    ledger.verdicts[line.id] = verdict
                if joins:
                    await self._join(dialogue, ledger, question, said, meaning)
        return True

    def bearing(self, said: Subject, question: Subject) -> float:
        return bearing_of(said.message.text, said.vector, question.vector, self._state.services.embedder.name)

    async def verdict(self, line: Message, bearing: float, ledger: Ledger, priority: Priority) -> str:
        state = self._state
        guard = Guard(state.cast)
        if guard.sexualises(line.text):
            return "unrelated"
        before = await state.store.messages.answered_by(line)
        context = before.text if before and not guard.sexualises(before.text) else ""
        asker = state.models.asker(priority=priority)
        return await verdict_on(line.text, context, bearing, ledger, asker)

    async def _join(
        self, dialogue: Dialogue, ledger: Ledger, question: Subject, said: Subject, meaning: Meaning
    ) -> None:
        line = said.message
        if point := joining.point_backed_by(ledger, question, said, meaning.side):
            people = [each.author for each in dialogue.window if each.id in (point.member, *point.backers)]
            point.backers += [line.id] * (line.author not in people)
        else:
            point = joining.enter(
                ledger, question, said, await note_of(self._state, ledger, line, meaning.side)
            )
        if any(each.reply_to == line.id for each in dialogue.window if each.kind == "persona"):
            ledger.waiting = [each for each in ledger.waiting if each != point.id]
        elif ledger.state_of(point) == "said" and point.id not in ledger.waiting:
            ledger.waiting.append(point.id)
            self._state.budget.keep_the_closing()


async def note_of(state: RoomState, ledger: Ledger, line: Message, side: int | None) -> Note:
    """A member's words as a point. It goes with their message."""
    question = ledger.question
    side = max((each.side + 1 for each in ledger.points), default=0) if side is None else side
    note = Note(
        question.dialogue or 0,
        question.id,
        joining.words_of(line),
        state.clock(),
        side=side,
        question=question.id,
    )
    note = await state.store.notes.add(note)
    await state.store.links.bind(note, [line])
    return note


async def embed_points(ledger: Ledger, state: RoomState) -> None:
    """Their vectors are not saved."""
    for point in ledger.points:
        if point.id not in ledger.vectors:
            ledger.vectors[point.id] = await state.embed(point.text)
