"""Groups turns that make one point, or that belong to one conversation."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import TfidfVectorizer

from analysis.digest.quotes import Quote, opening_words, quotable, quote
from analysis.map import outcomes
from analysis.map.judge import Judge
from analysis.map.quoting import READ, stands_alone, stems, unaddressed, worth
from analysis.map.sides import UNSURE, Motion, claim_in
from analysis.series import Floats, Indices, spread, unit
from analysis.talk import Talk

MOST_GROUPED = 300  # Of one side. Each further turn joins the nearest group.
APART = 0.67  # The mean distance between two points' turns.
WORDS = 0.5  # The weight of shared words beside that of meaning.
MOST_CHECKED, OFFERS = 16, 4  # Points whose quotation the judge chooses, and the sentences tried for each.
# The log-odds at which a sentence plainly takes a side. The judge takes mere difference for denial.
SHOWS = {1: 1.5, -1: 4.0}
FEWEST_STEMS = 2
SAYS_ENOUGH = 2.5
TAKEN_UP = 0.3  # A cosine.
FEWEST_TURNS = 3  # Of a conversation.

_Offer = tuple[float, int, str]  # A sentence's worth, its turn and its words.


@dataclass(frozen=True)
class Point:
    side: int | None
    turns: list[int]  # Numbered from 1.
    quote: Quote
    outcome: Quote | None = None
    clear: bool = True  # Its quotation makes sense alone, and shows its side.


def of_debate(talk: Talk, motion: Motion, leanings: Floats, judge: Judge | None) -> list[Point]:
    """The most made first."""
    groups = [
        (side, rows)
        for side in (1, -1)
        for rows in _groups(talk, motion, np.flatnonzero(side * leanings >= UNSURE), leanings)
    ]
    groups.sort(key=lambda group: (-len(group[1]), min(group[1])))
    offers = [_offers(talk, motion, rows) for _, rows in groups]
    # A turn of one sentence has been judged already.
    texts = [
        words
        for own in offers[:MOST_CHECKED]
        for _, row, words in own
        if words != talk.turns[row].text.strip()
    ]
    claim = claim_in(motion.text) if talk.is_english else None
    support = judge.support(texts, claim) if judge and claim and texts else None
    judged = {words: float(leanings[row]) for own in offers for _, row, words in own}
    judged |= {} if support is None else dict(zip(texts, support.tolist(), strict=True))
    return [_point(talk, side, rows, own, judged) for (side, rows), own in zip(groups, offers, strict=True)]


def of_views(talk: Talk, motion: Motion) -> list[Point]:
    """The personas' answers to an open question."""
    spoken = np.flatnonzero([turn.persona and turn.side != 0 for turn in talk.turns])
    groups = sorted(_groups(talk, motion, spoken, np.zeros(len(talk.turns))), key=lambda rows: -len(rows))
    return [_point(talk, None, rows, _offers(talk, motion, rows), {}) for rows in groups]


def _groups(talk: Talk, motion: Motion, rows: Indices, leanings: Floats) -> list[list[int]]:
    """In each, the turns that would show it best come first."""
    rows = np.array([row for row in rows if _gives_a_reason(talk, motion, row)], np.intp)
    vectors = motion.apart(talk.vectors[rows])
    labels = grouped(vectors, [stems(talk.turns[row].text) - stems(motion.text) for row in rows.tolist()])
    # A persona's first turn states its view, and later ones lean on the talk.
    plain = 0.03 * np.minimum(abs(leanings[rows]), 8) - 0.15 * rows / len(talk.turns)
    members = (np.flatnonzero(labels == label) for label in np.unique(labels))
    return [
        rows[own[np.argsort(-vectors[own] @ unit(vectors[own].mean(axis=0)) - plain[own])]].tolist()
        for own in members
    ]


def _gives_a_reason(talk: Talk, motion: Motion, row: int) -> bool:
    """Assent and a bare yes or no add too few words to the motion."""
    own = stems(talk.turns[row].text) - stems(motion.text) - stems(" ".join(talk.names))
    return len(own) >= FEWEST_STEMS or not talk.wording.english[row]


def _offers(talk: Talk, motion: Motion, rows: list[int]) -> list[_Offer]:
    """The few sentences that might stand for these turns."""
    counts = Counter(stem for row in rows[:50] for stem in stems(talk.turns[row].text))
    shared, given = {stem for stem, count in counts.items() if count > 1}, stems(motion.text)
    found = [
        (worth(each, shared, given) - rank, row, unaddressed(talk, each))
        for rank, row in enumerate(rows[:3])
        for each in quotable(talk.turns[row].text[:READ])
    ]
    return sorted(found, reverse=True)[:OFFERS] or [(0, rows[0], "")]


def _point(
    talk: Talk, side: int | None, rows: list[int], offers: list[_Offer], judged: dict[str, float]
) -> Point:
    def shows(words: str) -> float:
        return min(side * judged[words] / SHOWS[side], 1) if side else 1

    value, row, words = max(offers, key=lambda offer: offer[0] + 6 * shows(offer[2]))
    clear = bool(words) and (not talk.wording.english[row] or value >= SAYS_ENOUGH) and shows(words) == 1
    return Point(side, sorted(each + 1 for each in rows), quote(talk.turns[row], words, row + 1), clear=clear)


def of_conversations(talk: Talk, conversations: list[list[int]]) -> list[Point]:
    """The longest first."""
    found = (_conversation(talk, rows) for rows in conversations if len(rows) >= FEWEST_TURNS)
    return sorted(filter(None, found), key=lambda point: -len(point.turns))


def _conversation(talk: Talk, rows: list[int]) -> Point | None:
    """It is shown by an early line that is typical of it. A reply seldom says what it is about."""
    centre = unit(talk.vectors[rows].mean(axis=0))
    words = {row: opening_words(talk.turns[row].text[:READ]) for row in rows}
    openers = {row for row, own in words.items() if stands_alone(talk, own)}
    fit = {
        row: talk.vectors[row] @ centre
        + 0.3 * (row in openers)
        + 0.1 * ("?" in words[row])
        - 0.2 * number / len(rows)
        for number, row in enumerate(rows)
        if words[row]
    }
    if (row := max(fit, key=fit.__getitem__, default=None)) is None:
        return None
    others = [each for each in rows if talk.speakers[each] != talk.speakers[row]]
    taken_up = any(talk.vectors[each] @ talk.vectors[row] >= TAKEN_UP for each in others)
    said = quote(talk.turns[row], unaddressed(talk, words[row]), row + 1)
    return Point(
        None, [each + 1 for each in rows], said, outcomes.solution(talk, rows), row in openers and taken_up
    )


def grouped(vectors: Floats, words: list[set[str]], apart: float = APART) -> Indices:
    """A label for each turn, from its vector and the stems of its words."""
    if len(vectors) < 2:
        return np.zeros(len(vectors), np.intp)
    sample = spread(len(vectors), MOST_GROUPED)
    likeness = vectors[sample] @ vectors[sample].T
    if any(words[row] for row in sample):
        weighted = TfidfVectorizer(analyzer=list).fit_transform([words[row] for row in sample])
        likeness = likeness + WORDS * (weighted @ weighted.T).toarray()
    tree = linkage(squareform(np.maximum(1 - likeness, 0), checks=False), "average")
    labels = fcluster(tree, apart, "distance") - 1
    centres = np.array([vectors[sample][labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    groups: Indices = (vectors @ centres.T).argmax(axis=1)
    groups[sample] = labels
    return groups
