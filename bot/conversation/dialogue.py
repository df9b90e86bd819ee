"""An open dialogue, as it is held in memory and saved with each change."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import IntEnum
from typing import Self

import numpy as np

from analysis.embeddings import Vectors
from analysis.members.lines import Meaning
from bot.debate.ledger import Ledger
from bot.debate.phases import ARGUED, Moment
from bot.debate.sorting import Need
from bot.debate.subject import Subject, asks_for_a_change, raised_by
from bot.forces import Bodies, ForceModel, MessageBody, Stakes
from bot.forces.engine import REMEMBERED_MESSAGES
from bot.safeguard import Guard
from bot.services import Services
from bot.text.corrections import Correction, correction_in
from storage import DialogueRecord, Message, Note, Request
from storage.records import DialogueState
from storage.text.spoilers import keep_hidden

STANDING_INJECTIONS = 3
MOST_CORRECTIONS = 8
MOST_SHARED = 20


class Chance(IntEnum):
    """Each use of chance has its own stream, so that a retry never shifts the bodies' noise."""

    START = 0
    FORCES = 1
    SAMPLING = 2
    TOPIC = 3
    JOURNAL = 4
    OPENING = 5


async def subject_of(message_id: int | None, services: Services) -> Subject | None:
    """None if the message is gone."""
    messages = services.store.messages
    if not (message := await messages.read(message_id)):
        return None
    stored = await messages.embeddings([message.id], services.embedder.name)
    return Subject(message, stored[message.id] if stored else await services.embed(message.text))


@dataclass
class Dialogue:
    id: int
    seed: int
    bodies: Bodies
    active_at: datetime  # When something last happened; silence is counted from here.
    messages: tuple[MessageBody, ...] = ()
    # These two and `requests` are changed by `Budget` alone.
    bought: int = 0  # Turns left from `provoke` and `continue`.
    earned: int = 0  # Turns left from people's messages. One turn uses up one of each.
    # Whose share of the day's tokens pays for each.
    bought_by: str | None = None
    earned_by: str | None = None
    turn_count: int = 0
    opening: Message | None = None
    summary: Note | None = None
    window: list[Message] = field(default_factory=list)  # The turns after the summary.
    vectors: dict[int, Vectors] = field(default_factory=dict)  # Of the turns in the window.
    injections: list[Message] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    last_move: str | None = None
    last_rescue: tuple[int, str | None] = (0, None)  # At which turn steering stepped in, and why.
    used_topics: list[str] = field(default_factory=list)
    framed: Subject | None = None  # The question that the ledger is on.
    ledger: Ledger | None = None
    raised: Subject | None = None  # What a person brought up since, until it has been framed.
    asked: str | None = None  # Who owes the last turn an answer.
    overheard: dict[int, list[Message]] = field(default_factory=dict)  # By the turn that brought them along.
    shared: list[Message] = field(default_factory=list)  # Files, forwards and the like.
    rounds: list[int] = field(default_factory=list)  # Messages that ask for one line from everyone.
    closing: int | None = None  # The latest turn that closed a debate.
    corrections: dict[Message, Message | None] = field(
        default_factory=dict
    )  # With the turn that each answers.
    meanings: dict[int, Meaning] = field(
        default_factory=dict
    )  # Of members' lines, for the ledger. Not saved.
    needs: dict[int, Need | None] = field(default_factory=dict)  # What people's messages call for. Not saved.

    @classmethod
    def begin(cls, record: DialogueRecord, forces: ForceModel) -> Self:
        bodies = forces.start(np.random.default_rng([record.seed, Chance.START]))
        return cls(record.id, record.seed, bodies, record.started_at)

    @classmethod
    async def load(cls, record: DialogueRecord, services: Services) -> Self:
        forces, store = services.forces, services.store
        state = record.state
        dialogue = replace(
            cls.begin(record, forces),
            active_at=state.active_at or record.started_at,
            bought=state.bought,
            earned=state.earned,
            bought_by=state.bought_by,
            earned_by=state.earned_by,
            turn_count=state.turns,
            requests=await store.dialogues.requests(record.id),
        )
        dialogue.last_move, dialogue.used_topics = state.last_move, state.used_topics
        dialogue.last_rescue = state.last_rescue
        # If the cast or the space has changed, the saved positions mean nothing and everyone starts at home.
        if state.space == forces.space.fingerprint:
            dialogue.bodies = Bodies.from_json(state.bodies)
            dialogue.messages = tuple(MessageBody.from_json(each) for each in state.messages)
        opening = await store.messages.opening(record.id)
        dialogue.opening = opening and await store.messages.read(opening.id)
        dialogue.summary = await store.notes.summary(record.id)
        dialogue.window = await store.messages.turns(record.id, after=dialogue.folded)
        ids = [turn.id for turn in dialogue.window]
        dialogue.vectors = dict(await store.messages.embeddings(ids, services.embedder.name))
        dialogue.injections = await store.messages.injections(record.id)
        await dialogue._load_debate(state, services)
        dialogue.rounds, dialogue.closing = state.rounds, state.closing
        dialogue.shared = await store.messages.readable(state.shared) if state.shared else []
        for line, answered in state.corrections.items():
            if correction := await store.messages.read(int(line)):
                dialogue.corrections[correction] = await store.messages.read(answered)
        for turn, brought in state.overheard.items():
            dialogue.overheard[int(turn)] = sorted(
                await store.messages.readable(brought), key=lambda m: brought.index(m.id)
            )
        said = [
            dialogue.opening,
            dialogue.question,
            *dialogue.in_context(dialogue.window),
            *dialogue.injections,
            *dialogue.corrections,
        ]
        await Guard(services.cast).read_ahead(message.text for message in said if message)
        return dialogue

    async def _load_debate(self, state: DialogueState, services: Services) -> None:
        self.asked = state.asked
        self.raised = await subject_of(state.raised, services)
        if not (question := await subject_of(state.framed, services)):
            return
        if record := await services.store.ledgers.get(question.message.id):
            self.framed, self.ledger = question, Ledger.from_record(record)
        else:  # It went with an edit, or with something else that it was made from.
            self.raised = self.raised or question

    def state(self, forces: ForceModel, unplaced: int | None) -> DialogueState:
        return DialogueState(
            active_at=self.active_at,
            bought=self.bought,
            earned=self.earned,
            bought_by=self.bought_by if self.bought else None,
            earned_by=self.earned_by if self.earned else None,
            turns=self.turn_count,
            last_move=self.last_move,
            last_rescue=self.last_rescue,
            used_topics=self.used_topics,
            framed=self.framed.message.id if self.framed else None,
            raised=self.raised.message.id if self.raised else None,
            asked=self.asked,
            overheard={str(turn): [each.id for each in brought] for turn, brought in self.overheard.items()},
            shared=[each.id for each in self.shared],
            rounds=self.rounds,
            corrections={str(line.id): turn.id if turn else None for line, turn in self.corrections.items()},
            closing=self.closing,
            space=forces.space.fingerprint,
            stakes=self.stakes(forces).to_json(),  # For the console, which draws the next choice.
            bodies=self.bodies.to_json(),
            messages=[message.to_json() for message in self.messages],
            unplaced=unplaced,
        )

    def stakes(self, forces: ForceModel) -> Stakes:
        question = forces.space.place(self.subject.vector) if self.subject else None
        return Stakes(question, self.running.sides if self.running else {})

    @property
    def turns_left(self) -> int:
        return max(self.bought, self.earned)

    @property
    def subject(self) -> Subject | None:
        """What the circle's own talk is about."""
        return self.raised or self.framed

    @property
    def question(self) -> Message | None:
        return self.subject.message if self.subject else None

    @property
    def running(self) -> Ledger | None:
        """The ledger, unless the circle is following a person elsewhere."""
        return None if self.raised else self.ledger

    @property
    def is_debating(self) -> bool:
        """Whether it has a question that people argue about, or is to find out."""
        return bool(self.bought or (self.ledger and self.ledger.kind in ARGUED))

    @property
    def is_members_alone(self) -> bool:
        """Whether the circle has only listened, and has not been asked to do more."""
        spoke = self.summary or any(turn.kind == "persona" for turn in self.window)
        return not (spoke or self.requests or self.turns_left)

    @property
    def corrected(self) -> list[Correction]:
        found = (
            correction_in(line.text, turn.text if turn else "") for line, turn in self.corrections.items()
        )
        return list(filter(None, found))

    @property
    def moment(self) -> Moment | None:
        return Moment(self.running, max(self.turns_left, 1), bool(self.bought)) if self.running else None

    @property
    def is_following_up(self) -> bool:
        """Whether the next turn would only add to an answer."""
        last = self.last_turn
        return bool(last and last.kind == "persona" and last.reply_to and not self.bought)

    @property
    def last_turn(self) -> Message | None:
        return self.window[-1] if self.window else None

    @property
    def folded(self) -> int:
        """The id of the last turn that the summary stands for."""
        return self.summary.through if self.summary else 0

    def distance(self, embedding: Vectors) -> float | None:
        """From what the talk is about."""
        return round(self.subject.distance(embedding), 3) if self.subject else None

    def fold(self, summary: Note) -> None:
        self.summary = summary
        self.window = [turn for turn in self.window if turn.id > summary.through]
        self.vectors = {turn: vector for turn, vector in self.vectors.items() if turn > summary.through}

    def add(self, message: Message, embedding: Vectors | None, *, for_circle: bool = False) -> None:
        """A persona's turn may come without its vector, which `place` then brings.

        Only a line `for_circle` can end a debate's subject, and while that runs it must ask for that.
        """
        if embedding is not None:
            last = self.last_turn
            before = Subject(last, self.vectors[last.id]) if last and last.id in self.vectors else None
            asks = for_circle and (not self.bought or asks_for_a_change(message.text))
            may_turn = asks or not self.is_debating
            self.raised = raised_by(
                Subject(message, embedding), before, self.raised, self.framed, may_turn=may_turn
            )
            self.vectors |= {message.id: embedding} if message.is_turn else {}
        if message.is_turn:
            self.asked = None
            self.window.append(message)
            self.turn_count += 1
            if message.turn == 1:
                self.opening = message
        else:
            self.injections.append(message)

    def place(self, turn: Message, embedding: Vectors, forces: ForceModel) -> None:
        """Its body goes before those of what people have written since."""
        self.vectors[turn.id] = embedding
        since = sum(each.id > turn.id for each in (*self.window, *self.injections))
        if turn.speaker in forces.names and (at := len(self.messages) - since) >= 0:
            earlier = forces.hear(self.messages[:at], self.bodies, embedding, turn.speaker)
            self.messages = (*earlier, *self.messages[at:])[-REMEMBERED_MESSAGES:]

    def correct(self, line: Message, answered: Message | None) -> None:
        """It stands for the rest of the dialogue, and the points that have the wrong figure go."""
        self.corrections = dict([*self.corrections.items(), (line, answered)][-MOST_CORRECTIONS:])
        if ledger := self.ledger:
            given, latest = [each.text for each in self.shared], self.corrected[-1]
            ledger.drop([each for each in ledger.points if latest.is_ignored_by(each.text, given)])

    def bring(self, turn: Message, earlier: list[Message], shared: list[Message]) -> None:
        """What a turn points at."""
        self.overheard |= {turn.id: earlier} if earlier else {}
        self.shared = list({each.id: each for each in (*self.shared, *shared)}.values())[-MOST_SHARED:]

    def in_context(self, turns: Sequence[Message]) -> list[Message]:
        """Each turn, after the messages that it brought along."""
        return [each for turn in turns for each in (*self.overheard.get(turn.id, ()), turn)]

    def keeping_spoilers(self, text: str) -> str:
        """A model's words, with those hidden that give away what someone here has hidden."""
        read = (self.opening, self.question, *self.in_context(self.window), *self.injections)
        return keep_hidden(text, (each.text for each in read if each))

    def injections_for(self, persona: str) -> list[Message]:
        meant = [each for each in self.injections if not each.target or persona in each.targets]
        return meant[-STANDING_INJECTIONS:]

    def rng(self, use: Chance, *more: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, use, self.turn_count, *more])
