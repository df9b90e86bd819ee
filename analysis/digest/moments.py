"""The few moments of a dialogue that a reader would want pointed out. If none stands out, none is named."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from analysis.dialogue import Analysis
from analysis.digest.quotes import Quote, opening_words, quotable, quote
from analysis.map import threads
from analysis.series import Floats, shifts
from analysis.talk import Talk
from analysis.topics import Topics, content_stems
from analysis.turns import Injection
from analysis.wording import read_wording

AROUND = 4  # Turns on each side of a moment.
MIN_SHIFT = 0.1
MAX_STANCE = -0.35
MIN_CLOSENESS = 0.2  # A disagreement is about something that the other said.
MIN_PULL = 0.05
FEWEST_STEMS = 3  # A greeting is no turning point, and no side of a disagreement.


@dataclass(frozen=True)
class Turning:
    quote: Quote
    shift: float
    towards: list[str]


@dataclass(frozen=True)
class Disagreement:
    claim: Quote
    reply: Quote
    sharpness: float


@dataclass(frozen=True)
class Steering:
    note: Quote
    after: int
    # The mean cosine to the note of the turns before it, and of those after.
    closeness_before: float | None
    closeness_after: float | None
    shift: float | None
    towards: list[str]
    basin_before: str | None
    basin_after: str | None

    @property
    def outcome(self) -> Literal["nothing followed", "nothing before", "closer", "turned", "no change"]:
        if self.closeness_after is None:
            return "nothing followed"
        if self.closeness_before is None:
            return "nothing before"
        if self.closeness_after - self.closeness_before >= MIN_PULL:
            return "closer"
        return "turned" if self.shift and self.shift >= MIN_SHIFT else "no change"


def turnings(talk: Talk, topics: Topics, most: int = 3) -> list[Turning]:
    """Where the turns just after are most unlike those just before. The sharpest comes first."""
    shift = shifts(talk.cosines, AROUND)
    found: list[Turning] = []
    while len(found) < most and shift.max(initial=0) >= MIN_SHIFT:
        start = int(shift.argmax())
        # The shift spans several turns. The one that made it is the one least like those just before it.
        middle = start + AROUND
        at = middle - 1 + int(talk.cosines[middle - 1 : middle + 2, :3].mean(axis=1).argmin())
        words = opening_words(talk.turns[at].text)
        if len(content_stems(_words(words))) >= FEWEST_STEMS or (
            not talk.wording.english[at] and len(words) > 20
        ):
            towards = topics.of(slice(at, at + AROUND + 2), 2)
            found.append(Turning(quote(talk.turns[at], words, at + 1), float(shift[start]), towards))
        shift[max(start - AROUND, 0) : start + AROUND + 1] = 0
    return found


def disagreement(talk: Talk, analysis: Analysis) -> Disagreement | None:
    """The reply that most plainly opposes something that another speaker had just stated."""
    dissent, candidates = talk.wording.counts["dissent"], []
    for at in np.flatnonzero(dissent > 0).tolist():
        stance = analysis.stances[at]
        for target in range(max(at - 2, 0), at):
            closeness = float(talk.cosines[at, at - target - 1])
            replying = talk.speakers[target] != talk.speakers[at] and closeness >= MIN_CLOSENESS
            if replying and stance is not None and stance <= MAX_STANCE:
                candidates.append((-stance * min(closeness, 0.5) / (at - target), at, target))
    for sharpness, at, target in sorted(candidates, reverse=True):
        claims = [
            each
            for each in quotable(talk.turns[target].text)
            if not each.endswith("?") and len(content_stems(_words(each))) >= 2
        ]
        if claims and (objection := _objection(talk.turns[at].text)):
            answered = content_stems(talk.wording.words[at])
            claim = max(
                claims, key=lambda each: (len(answered & content_stems(_words(each))), len(each) > 25)
            )
            quotes = quote(talk.turns[target], claim, target + 1), quote(talk.turns[at], objection, at + 1)
            return Disagreement(*quotes, sharpness)
    return None


def _objection(text: str) -> str:
    """The words from the first sentence that dissents."""
    own = quotable(text)
    dissenting = np.flatnonzero(read_wording(own).counts["dissent"])
    return opening_words(text[text.find(own[dissenting[0]]) :] if len(dissenting) else text)


def open_questions(talk: Talk, most: int = 2) -> list[Quote]:
    return threads.unanswered(talk, most)


def steering(talk: Talk, analysis: Analysis, topics: Topics, note: Injection, vector: Floats) -> Steering:
    following = slice(note.after, note.after + AROUND)
    before, after = talk.vectors[max(note.after - AROUND, 0) : note.after], talk.vectors[following]
    shift = shifts(talk.cosines[max(note.after - AROUND, 0) : following.stop], AROUND)
    return Steering(
        note=quote(note, opening_words(note.text)),
        after=note.after,
        closeness_before=float((before @ vector).mean()) if len(before) else None,
        closeness_after=float((after @ vector).mean()) if len(after) else None,
        shift=float(shift[0]) if len(shift) else None,
        towards=topics.of(following, 2),
        basin_before=analysis.basins.at(note.after - AROUND) if analysis.basins else None,
        basin_after=analysis.basins.at(following.stop + 1) if analysis.basins else None,
    )


def _words(sentence: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub("['’]", "", sentence.lower()))
