"""Which side of the opening question each turn takes, and where that leaves each persona."""

import re
from dataclasses import dataclass

import numpy as np

from analysis.digest.quotes import Quote, quotable, quote
from analysis.map.estimating import estimated
from analysis.map.judge import Judge
from analysis.map.quoting import best_words
from analysis.series import Floats, Indices, unit
from analysis.talk import Talk
from analysis.turns import Case

ON_THE_MOTION = 0.25  # A cosine. Further off, the judge does no better than chance.
FEWEST_WORDS = 3
# In log-odds.
DOUBT = 0.5  # The judge sees a denial more readily than support.
UNSURE = 0.25
DENIES = -3.0  # It also takes mere difference for a mild denial, so that tells nothing.
AT_ODDS = 1.0
DEALT = 4.0  # What it counts for that a persona was to argue a side.

_AUXILIARY = "should|shall|must|ought|can|could|would|will|is|are|was|were|do|does|did|has|have"
_YES_OR_NO = re.compile(
    rf"(?i)({_AUXILIARY})(?:n['’]t)? (?:(we|i|you|it|they|there|he|she|one|people) )?(.+)"
)
_PROPOSES = re.compile(r"(?i)[^?]* (?:should|must|ought)\b[^?]*$")
_NO_MOTION = re.compile(
    r"(?i)\W*(?:(?:wh(?:at|y|ich|o|ere|en)|how|hi|hello|hey|thanks)\b|\w+ any(?:one|body)\b|(?:can|"
    r"could) (?:you|some))"
)
_A_CHOICE = re.compile(r"(?i), or (?!not\b).*\?$")
_LEAD_IN = re.compile(
    r"(?i)^(?:@\w+[\s,:]+|(?:motion|resolved|question|topic|debate):\s*|(?:do you think|this house "
    r"believes)(?: that)? )+"
)


@dataclass(frozen=True)
class Motion:
    text: str
    vector: Floats
    is_first_turn: bool = True
    case: Case | None = None

    def apart(self, vectors: Floats) -> Floats:
        """Without the motion's direction. Every turn is about it, so it tells no two points apart."""
        return unit(vectors - np.outer(vectors @ self.vector, self.vector))


@dataclass(frozen=True)
class Stand:
    persona: str
    side: int  # At the end.
    moved: bool
    quote: Quote  # From the turn in which it took that side.


def claim_in(opening: str) -> str | None:
    """What a yes to the opening would say. None if it is neither a yes-or-no question nor a statement."""
    said = quotable(opening[:2000])
    said = [_LEAD_IN.sub("", each) for each in said]
    questions = [each for each in reversed(said) if each.endswith("?")]
    # "Exams should go. Why keep them?" has its motion in a statement.
    fitting = [*filter(_YES_OR_NO.fullmatch, questions), *(each for each in said if _PROPOSES.match(each))]
    asked = next(iter([*fitting, *questions, *said]), "")
    if len(asked.split()) < FEWEST_WORDS or _NO_MOTION.match(asked) or _A_CHOICE.search(asked):
        return None
    if not (found := _YES_OR_NO.fullmatch(bare := re.sub(r",? or not$", "", asked.rstrip("?.! ")))):
        return f"{bare}."
    verb, subject, rest = found[1].lower(), found[2], re.sub(r"\bever\b", "sometimes", found[3])
    if subject:
        return f"{subject.capitalize()} {verb} {rest}."
    # Where a longer subject ends is unknown, so the verb cannot be put back after it.
    return f"It is right that {rest}." if verb in ("should", "shall", "must", "ought") else f"{rest}."


def leanings(talk: Talk, motion: Motion, judge: Judge | None) -> Floats:
    """For each turn, the log-odds of its being for the motion. 0 if it is no argument."""
    dealt = np.array([DEALT * (turn.side or 0) for turn in talk.turns])
    nearness = talk.vectors @ motion.vector
    argues = (
        (talk.wording.length >= FEWEST_WORDS)
        & (nearness >= ON_THE_MOTION)
        & ~np.array([_only_asks(t.text) for t in talk.turns])
    )
    argues &= np.array([turn.side != 0 for turn in talk.turns])
    if motion.case:  # Personas' sides are on record, and only a motion is a claim that can be judged.
        argues &= np.array(
            [motion.case.kind == "motion" and not turn.persona and turn.side is None for turn in talk.turns]
        )
    argues[0] &= not motion.is_first_turn
    if not (judge and talk.is_english and argues.any() and (claim := claim_in(motion.text))):
        return dealt
    # Any chat may begin with a statement, so more of the talk must bear on one that proposes nothing.
    share = 0.2 if "?" in motion.text or _PROPOSES.match(claim) else 0.5
    if not dealt.any() and argues.sum() < max(2, share * min(len(dealt), 100)):
        return dealt
    if not judge.is_ready():
        return dealt
    rows, found = np.flatnonzero(argues), np.zeros(len(dealt))

    def judged(some: Indices) -> Floats:
        odds = np.asarray(judge.support([talk.turns[row].text for row in rows[some]], claim)) + DOUBT
        return np.where((odds > DENIES) & (odds < 0), 0, odds)

    found[rows] = estimated(motion.apart(talk.vectors[rows]), judged)
    # A persona may fail to argue its side, and the judge may misread it. Then nobody can be sure.
    at_odds = found * np.sign(dealt) < -AT_ODDS
    found += dealt
    found[at_odds] = 0
    return found


def taken(leanings: Floats) -> list[int | None]:
    return [None if abs(each) < UNSURE else 1 if each > 0 else -1 for each in leanings.tolist()]


def stands(talk: Talk, sides: list[int | None]) -> list[Stand]:
    """Only personas: people are never placed."""
    by_persona: dict[str, list[tuple[int, int]]] = {}
    for row, (turn, side) in enumerate(zip(talk.turns, sides, strict=True)):
        if turn.persona and side:
            by_persona.setdefault(turn.speaker, []).append((row, side))
    return [found for persona, own in by_persona.items() if (found := _stand(talk, persona, own))]


def _stand(talk: Talk, persona: str, own: list[tuple[int, int]]) -> Stand | None:
    """One odd turn is no change of mind, unless the persona was to change it there."""
    sides = [side for _, side in own]
    last, since = sides[-1], len(sides)
    while since and sides[since - 1] == last:
        since -= 1
    was_dealt = [talk.turns[row].side for row, _ in (own[0], own[-1])] == [-last, last] == [sides[0], last]
    moved = was_dealt or (len(sides) - since >= 2 and sum(sides[:since]) * last <= -2)
    if not (side := last if moved else int(np.sign(sum(sides)))):
        return None
    row = own[since if moved else sides.index(side)][0]
    return Stand(persona, side, moved, quote(talk.turns[row], best_words(talk, row), row + 1))


def _only_asks(text: str) -> bool:
    return text.rstrip().endswith("?") and len(text) < 60
