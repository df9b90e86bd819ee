"""Groups turns that make one point, or that belong to one conversation."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import TfidfVectorizer

from analysis._map import outcomes
from analysis._map.quoting import best_words, stems, unaddressed
from analysis._map.sides import UNSURE, Motion
from analysis.digest.quotes import Quote, opening_words, quote
from analysis.series import Floats, Indices, spread, unit
from analysis.talk import Talk

MOST_GROUPED = 300  # Of one side. Each further turn joins the nearest group.
APART = 0.67  # The mean distance between two points' turns.
WORDS = 0.5  # The weight of shared words beside that of meaning.
FEWEST_TURNS = 3  # Of a conversation.


@dataclass(frozen=True)
class Point:
    side: int | None
    turns: list[int]  # Numbered from 1.
    quote: Quote
    outcome: Quote | None = None


def of_debate(talk: Talk, motion: Motion, leanings: Floats) -> list[Point]:
    """The most made first."""
    by_side = [
        _points(talk, motion, np.flatnonzero(side * leanings >= UNSURE), side, leanings) for side in (1, -1)
    ]
    return sorted(by_side[0] + by_side[1], key=lambda point: (-len(point.turns), point.turns[0]))


def of_views(talk: Talk, motion: Motion) -> list[Point]:
    """The personas' answers to an open question."""
    rows = np.flatnonzero([turn.persona for turn in talk.turns])
    return sorted(
        _points(talk, motion, rows, None, np.zeros(len(talk.turns))), key=lambda point: -len(point.turns)
    )


def _points(talk: Talk, motion: Motion, rows: Indices, side: int | None, leanings: Floats) -> list[Point]:
    found, given = [], stems(motion.text)
    # Every turn is about the question, so that direction tells no two points apart.
    vectors = unit(talk.vectors[rows] - np.outer(talk.vectors[rows] @ motion.vector, motion.vector))
    words = [stems(talk.turns[row].text) - given for row in rows.tolist()]
    groups = _grouped(vectors, words)
    for members in (np.flatnonzero(groups == group) for group in np.unique(groups)):
        central = vectors[members] @ unit(vectors[members].mean(axis=0))
        # A persona's first turn states its view, and later ones lean on the talk.
        plain = 0.03 * np.minimum(abs(leanings[rows[members]]), 8) - 0.15 * rows[members] / len(talk.turns)
        row = int(rows[members[np.argmax(central + plain)]])
        shared = [stem for stem, count in Counter(s for m in members for s in words[m]).items() if count > 1]
        said = quote(talk.turns[row], best_words(talk, row, shared, given), row + 1)
        found.append(Point(side, (rows[members] + 1).tolist(), said))
    return found


def of_conversations(talk: Talk, conversations: list[list[int]]) -> list[Point]:
    """Each is shown by a line of substance that is typical of it, and early. The longest first."""
    found = []
    for rows in (rows for rows in conversations if len(rows) >= FEWEST_TURNS):
        centre = unit(talk.vectors[rows].mean(axis=0))
        worth = {
            row: talk.vectors[row] @ centre + 0.1 * ("?" in talk.turns[row].text) - 0.2 * number / len(rows)
            for number, row in enumerate(rows)
            if len(stems(talk.turns[row].text)) >= 3
        }
        if (row := max(worth, key=worth.__getitem__, default=None)) is not None:
            said = quote(talk.turns[row], unaddressed(talk, opening_words(talk.turns[row].text)), row + 1)
            found.append(Point(None, [each + 1 for each in rows], said, outcomes.solution(talk, rows)))
    return sorted((point for point in found if point.quote.text), key=lambda point: -len(point.turns))


def _grouped(vectors: Floats, words: list[set[str]]) -> Indices:
    if len(vectors) < 2:
        return np.zeros(len(vectors), np.intp)
    sample = spread(len(vectors), MOST_GROUPED)
    likeness = vectors[sample] @ vectors[sample].T
    if any(words[row] for row in sample):
        weighted = TfidfVectorizer(analyzer=list).fit_transform([words[row] for row in sample])
        likeness = likeness + WORDS * (weighted @ weighted.T).toarray()
    tree = linkage(squareform(np.maximum(1 - likeness, 0), checks=False), "average")
    labels = fcluster(tree, APART, "distance") - 1
    centres = np.array([vectors[sample][labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    groups: Indices = (vectors @ centres.T).argmax(axis=1)
    groups[sample] = labels
    return groups
