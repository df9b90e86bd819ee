"""Cheap readings of the last few turns, for steering. Their cost does not depend on the dialogue's length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.embeddings import Vectors
from analysis.wording import read_wording

RECENT_TURNS = 4
CONTEXT_TURNS = 12


@dataclass(frozen=True)
class Signals:
    """Of the last four turns. None: too few turns, or, for the measures of wording, not English."""

    novelty: float | None = None  # 1 minus the cosine to the nearest earlier turn; near 0 is repetition.
    agreement: float | None = None  # Share of turns that open with more assent than dissent.
    flattery: float | None = None  # Share with praise.
    abstraction: float | None = None  # Abstract words per word.


def recent_signals(texts: Sequence[str], vectors: Vectors | Sequence[Vectors]) -> Signals:
    """`vectors` are the unit embeddings of `texts`, oldest first. Only the last twelve are read."""
    if len(texts) < 2:
        return Signals()
    context = np.asarray(vectors[-CONTEXT_TURNS:])
    cosines = context @ context.T
    rows = range(max(len(context) - RECENT_TURNS, 1), len(context))
    novelty = float(np.mean([1 - cosines[row, :row].max() for row in rows]))
    wording = read_wording(texts[-len(rows) :], sentiment=False)
    if not wording.english.all():
        return Signals(novelty)
    lean = wording.opening["assent"] - wording.opening["dissent"]
    abstract = wording.counts["abstraction"] + wording.counts["abstract_noun"]
    return Signals(
        novelty,
        agreement=float(np.mean(lean > 0)),
        flattery=float(np.mean(wording.counts["praise"] > 0)),
        abstraction=float(abstract.sum() / max(wording.length.sum(), 1)),
    )
