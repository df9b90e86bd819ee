"""What a room does for its ledger between turns: it sorts the question, and finds the points that are due."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.conversation.dialogue import Dialogue
from bot.conversation.state import RoomState
from bot.conversation.write.briefing import language_of, name_of
from bot.conversation.write.chores import Interruptibly
from bot.conversation.write.cue import corrected
from bot.conversation.write.members import embed_points
from bot.conversation.write.reading import LONG_PASTE, read_for
from bot.conversation.write.taking_up import groundwork_for, take_up
from bot.debate import closing, phases
from bot.debate.case import Background, Finder, Found
from bot.debate.ledger import Ledger, Point
from bot.debate.searches import Search, search_due
from bot.debate.sorting import Need, Sorted, need_of, sort
from bot.debate.subject import Subject
from bot.errors import ModelError, NoUsableDraft
from bot.locale import say, speaking
from bot.models import Asker, Priority
from bot.safeguard import Guard
from bot.text.addressing import without_call
from bot.text.figures import Sources
from storage import Message, Note
from storage.prompts import Lines, Part, Quote, render
from storage.text.spoilers import keep_hidden

QUESTION_LENGTH, CONTEXT_LINE = 1200, 300  # Characters.
TURNS_NEEDED = {"fact": 1, "personal": phases.ADVISERS + 1}  # However many were bought.

log = logging.getLogger(__name__)


class Casework:
    """As with `Chores`, each method does its work if that is due, and returns whether it was."""

    def __init__(
        self,
        state: RoomState,
        interruptibly: Interruptibly,
        on_failure: Callable[[Message, ModelError], None],
    ) -> None:
        self._state, self._interruptibly, self._on_failure = state, interruptibly, on_failure
        self._failed_at: tuple[int, int] | None = (
            None  # The dialogue and turn. It is tried again at the next.
        )

    async def prepare(self, dialogue: Dialogue) -> bool:
        """One step towards a turn that the ledger is to fill."""
        if ledger := dialogue.ledger:  # After a restart. The forces need them even if no search can be made.
            await embed_points(ledger, self._state)
        if not self._may_work(dialogue):
            return False
        try:
            return (
                await self._spare_a_follow_up(dialogue)
                or await self._frame(dialogue)
                or await self._search(dialogue)
            )
        except ModelError as error:
            if question := dialogue.raised or dialogue.framed:
                self._on_failure(question.message, error)
            self._failed_at = dialogue.id, dialogue.turn_count
            return True

    async def hear_out(self, dialogue: Dialogue, asked: Message) -> bool:
        """Before an answer: a side has no place in it if the question is one of fact."""
        if not (dialogue.running and dialogue.running.sides) or asked.id in dialogue.needs:
            return False
        dialogue.needs[asked.id] = None
        try:
            await self._interruptibly(self._need(dialogue, asked, Priority.ANSWER))
        except ModelError as error:
            log.debug("The kind of a question was not found. %s", error)
        return True

    async def frame_apart(self, dialogue: Dialogue, question: Message) -> None:
        """Starts the ledger of a question that is followed, whose dialogue is not open. Raises ModelError."""
        state, store = self._state, self._state.store
        dialogue.needs[question.id] = "opinion"
        found = await self._interruptibly(self._sort(dialogue, question))
        async with state.changing():
            if await store.messages.get(question.id) == question:
                await store.ledgers.save(question.id, (await self._ledger(question, found)).to_json())

    async def search_apart(self, dialogue: Dialogue, ledger: Ledger, search: Search) -> None:
        """For such a ledger. Raises ModelError."""
        state, store = self._state, self._state.store
        await embed_points(ledger, state)
        finder = await self._interruptibly(self._finder(dialogue, ledger))
        found = await self._interruptibly(
            replace(finder, asker=self._asker(dialogue, Priority.CHORE)).find(search)
        )
        async with state.changing():
            given = [ledger.question, *finder.background.made_from]
            if set(await store.messages.among(each.id for each in given)) == set(given):
                await self._enter(ledger, search, found, finder.background)
                await store.ledgers.save(ledger.question.id, ledger.to_json())

    def has_failed(self, dialogue: Dialogue) -> bool:
        return self._failed_at == (dialogue.id, dialogue.turn_count)

    async def summary(self, dialogue: Dialogue, ledger: Ledger) -> str:
        """The whole case, for the closing. If the model fails, it goes without the weighing."""
        try:
            weighing = await closing.weigh(await self._finder(dialogue, ledger), dialogue.keeping_spoilers)
        except ModelError as error:
            log.warning("The closing goes without its trade-off. %s", error)
            weighing = closing.Weighing()
        language = await language_of(ledger.question, self._state.settings)
        documents = await self._state.store.messages.readable(
            {each.passage[0] for each in ledger.points if each.passage}
        )
        with speaking(lambda: language):
            names = {each.id: each.speaker for each in documents}
            return closing.summary(ledger, weighing, names, is_small=self._state.models.main.is_small)

    def _may_work(self, dialogue: Dialogue) -> bool:
        state = self._state
        return state.config.voices.views and not state.models.absent and not self.has_failed(dialogue)

    def _asker(self, dialogue: Dialogue, priority: Priority = Priority.TALK) -> Asker:
        return self._state.models.asker(priority=priority, seed=dialogue.seed % 2**31)

    async def _need(
        self, dialogue: Dialogue, said: Message, priority: Priority = Priority.TALK
    ) -> Need | None:
        if not dialogue.needs.get(said.id):
            asker, provoked = (
                self._asker(dialogue, priority),
                bool(dialogue.bought) and said == dialogue.opening,
            )
            dialogue.needs[said.id] = await need_of(without_call(said.text), asker, provoked=provoked)
        return dialogue.needs[said.id]

    async def _spare_a_follow_up(self, dialogue: Dialogue) -> bool:
        """Nobody has anything to add to a fact, or to small talk."""
        state, last = self._state, dialogue.last_turn
        asked = next((each for each in dialogue.window if last and each.id == last.reply_to), None)
        if not (asked and dialogue.is_following_up) or state.exact_turns is not None:
            return False
        if await self._interruptibly(self._need(dialogue, asked)) in ("opinion", "advice"):
            return False
        async with state.changing():
            if state.dialogue is dialogue and dialogue.last_turn is last:
                state.budget.drop_earned()
        return True

    async def _frame(self, dialogue: Dialogue) -> bool:
        if not (raised := dialogue.raised):
            return False
        if groundwork := await self._interruptibly(groundwork_for(raised.message, self._state)):
            found = Sorted(groundwork.ledger.kind, [each.text for each in groundwork.ledger.answers])
        else:
            found = await self._interruptibly(self._sort(dialogue, raised.message))
        async with self._state.changing():
            if self._state.dialogue is dialogue and dialogue.raised is raised:
                dialogue.raised = None
                # A debate is not given up for a remark, or for a quick fact.
                if not (
                    dialogue.ledger and (found.kind == "plain" or (found.kind == "fact" and dialogue.bought))
                ):
                    ledger = await self._begin(dialogue, raised, found)
                    if groundwork:
                        await take_up(groundwork, ledger, self._state)
        return True

    async def _sort(self, dialogue: Dialogue, said: Message) -> Sorted:
        guard = Guard(self._state.cast)
        if guard.sexualises(said.text):
            return Sorted("plain")
        found = await sort(without_call(said.text), await self._need(dialogue, said), self._asker(dialogue))
        return Sorted("plain") if any(map(guard.sexualises, found.answers)) else found

    async def _begin(self, dialogue: Dialogue, question: Subject, found: Sorted) -> Ledger:
        if (left := dialogue.ledger) and left.kind in phases.ARGUED and (left.closed or left.turns > 1):
            told = say("The circle leaves its earlier question, and turns to this one.")
            await self._state.queue_notice(told, question.message.id)
        spoken = [
            each for each in dialogue.window if each.kind == "persona" and each.id > question.message.id
        ]
        ledger = await self._ledger(question.message, found)
        ledger.unplaced = [each.speaker for each in spoken]
        dialogue.framed, dialogue.ledger, dialogue.meanings = question, ledger, {}
        if found.kind == "plain" and dialogue.needs.get(question.message.id) == "opinion":
            self._on_failure(question.message, NoUsableDraft("The model found no two sides."))
        if found.kind in TURNS_NEEDED:
            self._state.budget.shorten(TURNS_NEEDED[found.kind] - bool(spoken))
        return ledger

    async def _ledger(self, question: Message, found: Sorted) -> Ledger:
        await self._state.store.ledgers.start(question)
        ledger = Ledger(question, found.kind)
        ledger.answers = [await self._note(ledger, text, side) for side, text in enumerate(found.answers)]
        return ledger

    async def _search(self, dialogue: Dialogue) -> bool:
        state = self._state
        if not (now := dialogue.moment):
            return False
        ledger = now.ledger
        if not (search := search_due(now, state.cast, is_slow=state.models.main.is_small)):
            return False
        finder = await self._interruptibly(self._finder(dialogue, ledger))
        found = await self._interruptibly(finder.find(search))
        if not search.target and (
            groundwork := await self._interruptibly(groundwork_for(ledger.question, state))
        ):
            found = [each for each in found if not groundwork.standing.has_raised(each.vector)]
        async with state.changing():
            if state.dialogue is dialogue and dialogue.ledger is ledger:
                await self._enter(ledger, search, found, finder.background)
                if not ledger.points and search.aim != "opening":  # The model gives no usable case.
                    ledger.kind, ledger.answers = "plain", []
                    self._on_failure(ledger.question, NoUsableDraft("The model found no usable points."))
        return True

    async def _enter(self, ledger: Ledger, search: Search, found: Sequence[Found], given: Background) -> None:
        links = self._state.store.links
        shown: list[Message | Note] = [*given.made_from, *(each.note for each in ledger.points)]
        ledger.searched.append(search.key)
        for each in found:
            side = (
                max((point.side + 1 for point in ledger.points), default=0)
                if each.side is None
                else each.side
            )
            note = await self._note(ledger, each.text, side)
            await links.show(note, shown)
            documents = (part for part in given.made_from if each.passage and part.id == each.passage[0])
            await links.bind(note, [search.target.note if search.target else None, *documents])
            ledger.points.append(Point(note, side, each.weight, each.lens, each.against, each.passage))
            ledger.vectors[note.id] = each.vector

    async def _note(self, ledger: Ledger, text: str, side: int) -> Note:
        question, state = ledger.question, self._state
        text = state.dialogue.keeping_spoilers(text) if state.dialogue else text
        text = keep_hidden(text, [question.text])
        note = Note(question.dialogue or 0, question.id, text, state.clock(), side=side, question=question.id)
        return await state.store.notes.add(note)

    async def _finder(self, dialogue: Dialogue, ledger: Ledger) -> Finder:
        guard = Guard(self._state.cast)
        background = await self._background(dialogue, ledger, guard)
        asker, state = self._asker(dialogue), self._state
        return Finder(
            ledger,
            background,
            asker,
            state.embed,
            lambda text: not guard.sexualises(text),
            state.reports.judge,
        )

    async def _background(self, dialogue: Dialogue, ledger: Ledger, guard: Guard) -> Background:
        assert dialogue.framed, "Only a question that was framed has a ledger."
        state, question = self._state, ledger.question
        reading = await read_for(None, state.services, dialogue, question)
        brief = await state.store.messages.read(state.record.setup.brief)
        earlier = [
            each for each in dialogue.overheard.get(question.id, ()) if not guard.sexualises(each.text)
        ]
        parts: list[Part] = ["About this group: ", Quote(brief, QUESTION_LENGTH), "\n"] if brief else []
        parts += ["Said just before:\n", Lines(earlier, CONTEXT_LINE)] if earlier else []
        parts += replace(reading, unseen=()).parts(question, LONG_PASTE)
        parts += [Quote(question, QUESTION_LENGTH), "\n"]
        corrections = [each for each in dialogue.corrections if not guard.sexualises(each.text)]
        parts += corrected(corrections, CONTEXT_LINE)
        given = [brief, reading.target, *earlier, *corrections, *reading.texts]
        given += [each for each in dialogue.shared if each.source == "picture" and reading.pictures]
        used = list(dict.fromkeys(filter(None, given)))
        members = [each.text for each in ledger.points if each.member]
        texts = [each.text for each in used if len(each.text) <= LONG_PASTE]
        texts += [each.text for each in reading.passages]
        return Background(
            render(parts),
            dialogue.framed.vector,
            Sources([*texts, *members], state.cast.names, question.text, dialogue.corrected),
            used,
            reading.passages,
            reading.pictures,
            name_of(await language_of(question, state.settings)),
        )
