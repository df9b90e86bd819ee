"""Who holds which point on a question, and whether it has been said, answered or granted.

Only code writes it. A persona takes a side by speaking a point, and keeps it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from analysis.embeddings import Vectors
from storage import Message, Note
from storage.ledgers import LedgerRecord

# motion: yes against no. choice: A against B. options: each proposal is a side of its own.
# personal: advice, and no sides. fact: it has one answer. plain: small talk, or no case could be had.
Kind = Literal["motion", "choice", "options", "personal", "fact", "plain"]
Aim = Literal["make", "answer", "grant", "close", "advise", "ask"]
State = Literal["unsaid", "said", "answered", "granted"]

_TITLED = re.compile(r"([^:|.!?]{2,70}): (.+)", re.DOTALL)


@dataclass
class Point:
    """A reason, an option or a piece of advice. With `against`, it objects to another point, or meets it."""

    note: Note
    side: int
    weight: float  # 1 for the strongest of its side.
    lens: str | None = None  # The persona whose lens found it.
    against: int | None = None
    passage: tuple[int, int, int] | None = None  # A document's id, and where in it the point comes from.
    holder: str | None = None
    turn: int | None = None  # The message in which it was said.
    granted_by: str | None = None
    member: int | None = None  # The message of the member who made it. Its note has their own words.
    backers: list[int] = field(default_factory=list)  # Messages in which other members made it too.

    @property
    def id(self) -> int:
        return self.note.id

    @property
    def text(self) -> str:
        return self.note.text

    @property
    def title(self) -> str:
        """A few words to call it by, if it has them."""
        return found[1] if not self.member and (found := _TITLED.match(self.text)) else ""

    @property
    def body(self) -> str:
        return found[2] if not self.member and (found := _TITLED.match(self.text)) else self.text


@dataclass(frozen=True)
class Job:
    """What one turn is for."""

    aim: Aim
    point: Point | None = None  # To be said, or granted.
    target: Point | None = None  # That is answered.

    @property
    def pulling(self) -> Point | None:
        """The point that draws a speaker to it."""
        return self.target or self.point


@dataclass
class Ledger:
    question: Message
    kind: Kind
    answers: list[Note] = field(default_factory=list)  # The two sides of a motion or a choice, in words.
    points: list[Point] = field(default_factory=list)
    sides: dict[str, int] = field(default_factory=dict)  # By persona.
    searched: list[str] = field(default_factory=list)  # The searches for points that are done.
    # Who spoke on the question before it had a case. Their side is unknown, so they are dealt none.
    unplaced: list[str] = field(default_factory=list)
    turns: int = 0  # Since the question, or the last closing.
    closed: bool = False
    waiting: list[int] = field(default_factory=list)  # Points that members raised, to be answered next.
    # On a followed question: members' lines that were compared with the others and with the points, and the
    # groups of them that give one reason.
    compared: list[int] = field(default_factory=list)
    alike: list[list[int]] = field(default_factory=list)
    vectors: dict[int, Vectors] = field(default_factory=dict)  # By point. They are not saved.
    verdicts: dict[int, str] = field(default_factory=dict)  # On members' lines. The store has them apart.

    @property
    def is_two_sided(self) -> bool:
        return self.kind in ("motion", "choice")

    def reasons(self, side: int | None = None) -> list[Point]:
        """The points that are no objections, strongest first."""
        own = [each for each in self.points if each.against is None and side in (None, each.side)]
        return sorted(own, key=lambda each: -each.weight)

    def objection_to(self, point: Point) -> Point | None:
        return next((each for each in self.points if each.against == point.id), None)

    def state_of(self, point: Point) -> State:
        objection = self.objection_to(point)
        if point.granted_by:
            return "granted"
        return "answered" if objection and objection.holder else "said" if point.holder else "unsaid"

    def strongest(self, side: int | None) -> Point | None:
        """Of those that were spoken, as the model ranked them."""
        return next((each for each in self.reasons(side) if each.holder), None)

    def members_point(self) -> Point | None:
        """The latest that a member raised and nobody has answered, while an answer can still be had."""
        points = {each.id: each for each in self.reasons() if self.state_of(each) == "said"}
        for point in (points[each] for each in reversed(self.waiting) if each in points):
            if self.objection_to(point) or f"objection {point.id}" not in self.searched:
                return point
        return None

    def uncompared(self) -> list[int]:
        on_it = {line for line, verdict in self.verdicts.items() if verdict != "unrelated"}
        return sorted(on_it.difference(self.compared))

    def compare_again(self, line: int) -> None:
        for lines in (self.compared, *self.alike, *(each.backers for each in self.points)):
            lines[:] = [each for each in lines if each != line]

    def group(self, line: int, repeats: int | None) -> None:
        """The group that grew last comes last."""
        own = next((each for each in self.alike if repeats in each), [])
        self.alike = [*(each for each in self.alike if each is not own), [*own, line]]

    def drop(self, points: Sequence[Point]) -> None:
        """With the objections to them."""
        gone = {each.id for each in points}
        self.points = [each for each in self.points if gone.isdisjoint((each.id, each.against))]

    def answer_of(self, persona: str) -> Note | None:
        return self.answers[self.sides[persona]] if self.is_two_sided and persona in self.sides else None

    def record(self, job: Job | None, turn: Message) -> None:
        """What a turn, once said, has changed."""
        self.turns += 1
        if job and job.aim in ("close", "ask"):
            self.turns, self.closed = 0, True
        elif job and job.point and job.aim == "grant":
            job.point.granted_by = turn.speaker
            if remedy := self.objection_to(job.point):
                remedy.holder, remedy.turn = turn.speaker, turn.id
        elif job and job.point:
            job.point.holder, job.point.turn = turn.speaker, turn.id
            if self.is_two_sided or (self.kind == "options" and job.aim == "make"):
                self.sides.setdefault(turn.speaker, job.point.side)

    def to_json(self) -> dict[str, Any]:
        """Ids and personas' names alone, so that it holds no words to erase."""
        kept = {
            key: value for key, value in vars(self).items() if key not in ("question", "vectors", "verdicts")
        }
        points = [
            vars(each) | {"note": each.id} | ({"holder": None} if each.member else {}) for each in self.points
        ]
        return kept | {"answers": [each.id for each in self.answers], "points": points}

    @classmethod
    def from_record(cls, record: LedgerRecord) -> Self:
        """Without the points whose turns have been erased, or the objections to them."""
        entries, notes = record.entries, record.notes
        kept = [
            each for each in entries.get("points", ()) if {each["note"], each["against"]} <= {None, *notes}
        ]
        points = [Point(**each | {"note": notes[each["note"]]}) for each in kept]
        for point in points:
            point.holder = record.members.get(point.member) if point.member else point.holder
            point.backers = [each for each in point.backers if each in record.members]
        answers = [notes[each] for each in entries["answers"]]
        ledger = replace(
            cls(record.question, **entries), answers=answers, points=points, verdicts=record.verdicts
        )
        ledger.drop([each for each in points if each.member and not each.holder])  # They have opted out.
        return ledger
