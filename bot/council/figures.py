"""Checks members' figures against those that the council was given.

A figure stands if it was given, or if one step of arithmetic leads to it from others that stand. Whether that
step makes sense is beyond this check.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from bot.council.numbers import figures_in
from bot.council.terms import terms
from storage.text.sentences import sentences

SMALL = 100  # A bare number up to this is a count or a length of time, which a member may propose.
OPERANDS = 12
ROUGHLY = 0.05
QUOTED = 160  # Characters.
_PERIODS = (12, 52, 365)  # In a year.
_MEASURES = ("dollar", "euro", "pound", "percent")
_CLAUSE_END = re.compile(r"[,;:] | (?:and|but|while|whereas) |\n")
_HEDGE = re.compile(r"(?i)(?:about|around|roughly|nearly|almost|some|over|under|than|approximately|~) ?$")


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str  # Or else the stem of the word after it.
    clause: str
    sentence: str
    is_rough: bool
    source: str | None = None  # The file or the person that gave it. None for the task, and for a member.

    @property
    def is_a_claim(self) -> bool:
        is_a_year = self.value in range(1000, 2100)
        return self.unit in _MEASURES or (self.value > SMALL and not is_a_year)

    def shares(self, text: str) -> int:
        """How many words of its clause are in the text, figures and units aside."""
        own = {each for each in terms(self.clause) if each.isalpha()} - set(terms(self.unit))
        return len(own.intersection(terms(text)))

    def is_near(self, value: float) -> bool:
        last_digit = 0.5 if self.value.is_integer() else 0.05
        return math.isclose(self.value, value, rel_tol=ROUGHLY * self.is_rough, abs_tol=last_digit)


@dataclass(frozen=True)
class Doubt:
    figure: Figure
    is_unfounded: bool  # Or else it was given, but for something else.
    against: Figure | None  # What was given for the same thing.


class Figures:
    def __init__(self, task: str, texts: Iterable[tuple[str, str]] = ()) -> None:
        """`texts` are the names and words of what came with the task."""
        self._task = task
        self.given = [each for name, text in ((None, task), *texts) for each in self._read(text, name)]

    def doubts(self, text: str, checked: Iterable[str] = ()) -> list[Doubt]:
        """`checked` are replies whose sums of money and shares are known to stand."""
        settled = [each.value for reply in checked for each in self._read(reply) if each.is_a_claim]
        said, found = self._read(text), []
        # Of many figures, some two would lead to almost any other. So those must be named in the reply.
        known = [each.value for each in self.given] if len(self.given) <= OPERANDS else []
        known += [each.value for each in said if self._same(each) or each.value in settled]
        for figure in said:
            if same := self._same(figure):
                against = self._rival(figure, words=2)
                if against and not any(each.shares(figure.sentence) for each in same):
                    found.append(Doubt(figure, False, against))
            elif figure.value in settled or any(map(figure.is_near, _steps(known))):
                known.append(figure.value)
            elif (against := self._rival(figure, words=1 if figure.is_a_claim else 2)) or figure.is_a_claim:
                found.append(Doubt(figure, True, against))
        return found

    def has_claims(self, sentence: str) -> bool:
        return any(each.is_a_claim for each in self._read(sentence))

    def _same(self, figure: Figure) -> list[Figure]:
        """A table or a list often leaves its unit out."""
        return [
            each
            for each in self.given
            if figure.is_near(each.value)
            and (each.unit == figure.unit or not {each.unit, figure.unit} <= {*_MEASURES})
        ]

    def _rival(self, figure: Figure, *, words: int) -> Figure | None:
        """The one given figure of that unit whose clause is most like this one's."""
        alike = {
            each: count
            for each in self.given
            if figure.unit and each.unit == figure.unit and (count := each.shares(figure.clause)) >= words
        }
        best = [each for each, count in alike.items() if count == max(alike.values())]
        return best[0] if len({each.clause for each in best}) == 1 else None

    def _read(self, text: str, source: str | None = None) -> list[Figure]:
        return [
            Figure(value, unit, _quoted(clause, at), sentence, bool(_HEDGE.search(clause[:at][-20:])), source)
            for sentence in sentences(text)
            for clause in _CLAUSE_END.split(sentence)
            for value, unit, at in figures_in(clause, self._task)
        ]


def _quoted(clause: str, at: int) -> str:
    start = max(at - QUOTED // 2, 0) if len(clause) > QUOTED else 0
    return " ".join(clause[start : start + QUOTED].split()).rstrip(".")


def _steps(values: Sequence[float]) -> Iterator[float]:
    """All that one step gives, from the latest values."""
    latest = [each for each in dict.fromkeys(reversed(values)) if each][:OPERANDS]
    for value in latest:
        yield 2 * value
        yield from (each for times in _PERIODS for each in (value * times, value / times))
    for one, other in permutations(latest, 2):
        yield from (one + other, one - other, one * other, one / other)
        yield from (one * other / 100, 100 * one / other)
