"""Who holds which view on a question. It is saved as ids alone, so erasing a message or a note reaches it."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from analysis.embeddings import Vectors
from bot.conversation._needs import Memory
from storage import Message, Note
from storage.notes import Notes

# Two answers are argued; each persona makes a proposal; there is nothing to quarrel about.
Kind = Literal["sides", "open", "plain"]


@dataclass(frozen=True, eq=False)
class Subject:
    """Something that a person has raised."""

    message: Message
    vector: Vectors

    def distance(self, embedding: Vectors) -> float:
        return 1 - float(self.vector @ embedding)

    @classmethod
    async def load(cls, message_id: int | None, memory: Memory) -> Self | None:
        messages = memory.store.messages
        message = await messages.get(message_id) if message_id else None
        if message is None:
            return None
        stored = await messages.embeddings([message.id], memory.embedder.name)
        return cls(message, stored[message.id] if stored else await memory.embed(message.text))


@dataclass
class Debate:
    question: Subject
    kind: Kind
    answers: tuple[Note, ...] = ()
    # By persona: the index of its answer, or on an open question the id of the turn that made its proposal.
    sides: dict[str, int] = field(default_factory=dict)
    stated: dict[str, int] = field(default_factory=dict)  # By persona: the turn in which it gave its view.
    moved_by: dict[str, str] = field(default_factory=dict)
    granted: list[str] = field(default_factory=list)  # Who has made a concession since the last closing.
    turns: int = 0  # Since the question, or the last closing.
    closed: bool = False

    def opposed(self, one: str, other: str) -> bool:
        return one in self.sides and other in self.sides and self.sides[one] != self.sides[other]

    def answer_of(self, persona: str) -> Note | None:
        return self.answers[self.sides[persona]] if self.answers and persona in self.sides else None

    def note_view(self, turn: Message) -> None:
        self.stated[turn.speaker] = turn.id
        if self.kind == "open":
            self.sides.setdefault(turn.speaker, turn.id)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"question": self.question.message.id, "answers": [a.id for a in self.answers]}

    @classmethod
    async def load(cls, saved: dict[str, Any], question: Subject, notes: Notes) -> Self | None:
        """None if its answers have gone with an edit or an erasure."""
        found = [await notes.get(each) for each in saved["answers"]]
        answers = tuple(filter(None, found))
        fields: dict[str, Any] = saved | {"question": question, "answers": answers}
        return cls(**fields) if all(found) else None
