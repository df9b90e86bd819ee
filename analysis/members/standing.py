"""Where members' talk has left a question. All that it holds of their words is quotation."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from analysis.digest.quotes import Quote, lines, quote
from analysis.map.points import grouped
from analysis.map.quoting import stems
from analysis.members.bearing import bearing_of
from analysis.members.lines import FEWEST_WORDS, READ, Meaning, declared_side, meaning_of
from analysis.series import Floats, unit
from analysis.turns import Turn
from storage.text.sentences import sentences

# Cosines, leaving out what both share with the question.
APART = 0.55  # The mean distance at which two points are told apart. Counting people wants it strict.
RAISED = 0.3  # A line this near to one of the circle's points may have raised it.
TAKES_UP, ANSWERS_LATER = 0.25, 0.55  # For one of the next lines, and for any later one.
NEXT_LINES = 3
MOST_UNRAISED = 2
FEWEST_POINTS = 2  # Members speak first.

_STILL_TO_COME = re.compile(r"(?i)\b(?:will|waiting|not yet|no idea|don['’]?t know|dunno)\b|['’]ll\b|\?")
_ANSWERING = re.compile(r"(?i)\W*(?:y(?:es|eah?|ep)|no(?:pe)?|about|around|only|the|before|after|by|\d)")


@dataclass(frozen=True, eq=False)
class Line:
    """A turn in the room. Its `speaker` tells people apart, and is never shown."""

    turn: Turn
    vector: Floats
    verdict: str | None = None  # Unset: no model has read it.
    reply_to: int | None = None
    is_new: bool = False
    group: int | None = None  # Of the lines that a model found to give one reason.


@dataclass(frozen=True, eq=False)
class Prepared:
    """A point that the circle found for the question."""

    id: int
    side: int | None
    text: str
    vector: Floats


@dataclass(frozen=True, eq=False)
class Question:
    turn: Turn
    vector: Floats
    kind: str = "plain"
    answers: Sequence[str] = ()
    case: Sequence[Prepared] = ()  # The strongest first.
    embedder: str = ""  # The model that made the vectors.
    is_compared: bool = False  # A model has taken out of the case every point that members made.


@dataclass(frozen=True)
class Point:
    side: int | None  # None: it is not sure, or the question has no sides.
    quote: Quote
    lines: Sequence[int]  # One for each member who made it or backed it.
    is_new: bool
    is_answered: bool = False


@dataclass(frozen=True, eq=False)
class Standing:
    question: Question
    points: list[Point]  # The most made first.
    compromises: list[Point]
    changes: list[Point]
    open_questions: list[Point]
    unraised: list[Prepared]
    sides: dict[int, int]  # By line.
    said: Floats  # The lines on the question, without its direction.
    members: int
    unread: int
    has_news: bool
    names: Sequence[str] = ()  # Of members, to be kept out of the quotations.
    heard: tuple[datetime, datetime] | None = None  # If it is followed: from when, until when.

    def quotes(self) -> Iterator[Quote]:
        yield from (
            each.quote for each in (*self.points, *self.compromises, *self.changes, *self.open_questions)
        )

    def sources(self) -> list[int]:
        """The ids of the messages that it quotes."""
        return [self.question.turn.id, *(each.source for each in self.quotes())]

    def has_raised(self, vector: Floats) -> bool:
        return bool(len(self.said) and (self.said @ _apart(vector, self.question)).max() >= RAISED)


def standing_of(question: Question, talk: Sequence[Line]) -> Standing:
    """`talk` is what followed the question, in order, with the personas' turns."""
    reading = _Reading(question, talk)
    rows = reading.rows_of("argument", "stand", "compromise", "question", "remark")
    arguments = reading.rows_of("argument")
    points = [
        point
        for side in (0, 1, None)
        for point in reading.points([row for row in arguments if reading.sides.get(row) == side], side)
    ]
    standing = Standing(
        question,
        points=sorted(points, key=lambda point: -len(point.lines)),
        compromises=reading.points(reading.rows_of("compromise"), None),
        changes=[reading.point([row], reading.sides.get(row)) for row in reading.changes],
        open_questions=reading.points(
            [row for row in reading.rows_of("question") if not reading.is_answered(row)], None
        ),
        unraised=[],
        sides={talk[row].turn.id: side for row, side in reading.sides.items()},
        said=reading.vectors[rows],
        members=len({talk[row].turn.speaker for row in rows}),
        unread=sum(not (each.verdict or each.turn.persona) for each in talk),
        has_news=any(talk[row].is_new for row in rows),
    )
    return replace(
        standing, unraised=[each for each in question.case if not standing.has_raised(each.vector)]
    )


def missing_points(standing: Standing) -> list[Prepared]:
    """The strongest that nobody has raised: one for each side if there is one, so that neither is pushed."""
    if len(standing.points) < FEWEST_POINTS or standing.unread or not standing.question.is_compared:
        return []
    if not standing.question.answers:
        return standing.unraised[:MOST_UNRAISED]
    return [each for side in (0, 1) for each in [own for own in standing.unraised if own.side == side][:1]]


class _Reading:
    def __init__(self, question: Question, talk: Sequence[Line]) -> None:
        self._question, self._talk = question, talk
        table = np.array([each.vector for each in talk]).reshape(len(talk), len(question.vector))
        self.vectors = _apart(table, question)
        self._meanings = [_meaning(line, question) for line in talk]
        self._replies: defaultdict[int, list[int]] = defaultdict(list)  # By row. A bare "+1" is one too.
        places = {line.turn.id: row for row, line in enumerate(talk)}
        for row, (line, meaning) in enumerate(zip(talk, self._meanings, strict=True)):
            if line.reply_to or meaning.role == "backing":
                self._replies[places.get(line.reply_to, -1) if line.reply_to else row - 1].append(row)
        self.sides: dict[int, int] = {}
        self.changes: list[int] = []
        by_member: defaultdict[str, list[int]] = defaultdict(list)
        for row in self.rows_of("argument", "stand"):
            by_member[talk[row].turn.speaker].append(row)
        for own in by_member.values():
            self._place(own)
        self.changes.sort()

    def rows_of(self, *roles: str) -> list[int]:
        return [row for row, meaning in enumerate(self._meanings) if meaning.role in roles]

    def points(self, rows: list[int], side: int | None) -> list[Point]:
        """A model's groups hold. The embedding groups the lines that no model has compared."""
        talk, given = self._talk, stems(self._question.turn.text)
        rest = [row for row in rows if talk[row].group is None]
        labels = grouped(self.vectors[rest], [stems(talk[row].turn.text) - given for row in rest], APART)
        guessed = dict(zip(rest, labels.tolist(), strict=True))
        groups: defaultdict[tuple[int | None, int | None], list[int]] = defaultdict(list)
        for row in rows:
            groups[talk[row].group, guessed.get(row)].append(row)
        return [self.point(own, side) for own in groups.values()]

    def point(self, rows: list[int], side: int | None) -> Point:
        """It is shown by its most typical line. The first to make it has the advantage."""
        talk = self._talk
        fit = self.vectors[rows] @ unit(self.vectors[rows].mean(axis=0))
        fit[0] += 0.1
        best = rows[int(np.argmax(fit))]
        backing = [
            each for row in rows for each in self._replies[row] if self._meanings[each].role == "backing"
        ]
        by_member = {talk[row].turn.speaker: talk[row].turn.id for row in reversed([best, *rows, *backing])}
        held = sorted(by_member.values(), key=lambda line: line != talk[best].turn.id)
        words = _words_of(talk[best].turn.text, whole=best in self.changes)
        answered = side is not None and any(self._is_met(row, side) for row in rows)
        return Point(side, quote(talk[best].turn, words), held, talk[rows[0]].is_new, answered)

    def is_answered(self, row: int) -> bool:
        """Of a question. To say that one will find out is no answer."""
        talk, asker = self._talk, self._talk[row].turn.speaker
        if row + 1 < len(talk) and talk[row + 1].turn.persona:
            return True
        nearness = self.vectors[row + 1 :] @ self.vectors[row]
        later = [row + 1 + gap for gap in np.flatnonzero(nearness >= ANSWERS_LATER).tolist()]
        for each in range(row + 1, min(row + 1 + NEXT_LINES, len(talk))):
            is_prompt = each == row + 1 and _ANSWERING.match(talk[each].turn.text)
            shares_a_word = stems(talk[each].turn.text) & stems(talk[row].turn.text)
            later += [each] if is_prompt or (shares_a_word and nearness[each - row - 1] >= TAKES_UP) else []
        return any(
            talk[each].turn.persona or not _STILL_TO_COME.search(talk[each].turn.text[:READ])
            for each in (*self._replies[row], *later)
            if talk[each].turn.speaker != asker and self._meanings[each].role != "backing"
        )

    def _is_met(self, row: int, side: int) -> bool:
        """Whether the other side has taken an argument up, in a reply or in the next line."""
        after = self.vectors[row + 1 : row + 2] @ self.vectors[row]
        near = [row + 1] if (after >= TAKES_UP).any() else []
        return any(self.sides.get(each) == 1 - side for each in (*self._replies[row], *near))

    def _place(self, own: list[int]) -> None:
        """One member's lines. Between changes of mind, those with no side take that of the rest."""
        stretches: list[list[int]] = [[]]
        declared = None
        for row in own:
            meaning = self._meanings[row]
            if meaning.changes or (meaning.declares and declared not in (None, meaning.side)):
                self.changes.append(row)
                stretches.append([])
                declared = None
            declared = meaning.side if meaning.declares else declared
            stretches[-1].append(row)
        for stretch in stretches:
            meanings = {row: self._meanings[row] for row in stretch}
            held = {each.side for each in meanings.values() if not each.concedes} - {None}
            usual = held.pop() if len(held) == 1 else None
            for row, meaning in meanings.items():
                side = meaning.side if meaning.side is not None or meaning.concedes else usual
                self.sides |= {} if side is None else {row: side}


def _meaning(line: Line, question: Question) -> Meaning:
    if line.turn.persona:
        return Meaning("chat")
    text = line.turn.text
    bearing = 1 if line.verdict else bearing_of(text, line.vector, question.vector, question.embedder)
    return meaning_of(text, line.verdict, bearing, is_motion=question.kind == "motion")


def _apart(vectors: Floats, question: Question) -> Floats:
    """Every line is about the question, so that direction tells no two of them apart."""
    return unit(vectors - np.multiply.outer(vectors @ question.vector, question.vector))


def _words_of(text: str, *, whole: bool) -> str:
    """Its longest run of words, without a first sentence that only says where its writer stands."""
    said = max(lines(text[: 4 * READ]), key=len, default="")
    first, *rest = sentences(said) or [""]
    is_bare = declared_side(first) is not None and len(first.split()) <= FEWEST_WORDS
    return "".join(rest).strip() if rest and is_bare and not whole else said
