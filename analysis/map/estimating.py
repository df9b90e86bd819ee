"""Estimates a costly score for many turns by paying for a few: like turns have like scores.

It is a Gaussian process over the turns' vectors. Each round pays for the turns whose sign is least sure.
"""

from collections.abc import Callable

import numpy as np

from analysis.series import Floats, Indices, spread
from storage.progress import counted, progress

FEWEST_PAID, MOST_PAID = 88, 300
TURNS_A_PAYMENT = 25  # Between those two.
FIRST, A_ROUND = 16, 8
CANDIDATES = 2000  # Spread over a longer talk, so that choosing costs no more there.
# Chosen on the tuning motions of `benchmarks.map`. A score is in log-odds.
SHARPNESS, NOISE, SURE = 2, 0.3, 4


def estimated(vectors: Floats, score: Callable[[Indices], Floats]) -> Floats:
    """A score for each unit vector. `score` gives those of some rows."""
    count = len(vectors)
    most = min(FEWEST_PAID + count // TURNS_A_PAYMENT, MOST_PAID)
    if count <= most:
        with progress("Reading sides"):
            return score(np.arange(count))
    paid, candidates = spread(count, FIRST), spread(count, CANDIDATES)
    scores = score(paid)
    for _ in counted(range(FIRST, most, A_ROUND), "Reading sides"):
        candidates = np.setdiff1d(candidates, paid)
        mean, deviation = _predicted(vectors[candidates], vectors[paid], scores)
        unsure = candidates[np.argsort(abs(mean) / deviation)[:A_ROUND]]
        paid, scores = np.append(paid, unsure), np.append(scores, score(unsure))
    found = _predicted(vectors, vectors[paid], scores)[0]
    found[paid] += scores  # Its neighbours correct a turn that was only just misread.
    return found


def _predicted(wanted: Floats, known: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """The means and standard deviations."""
    among, across = (np.exp(SHARPNESS * (known @ each.T - 1)) for each in (known, wanted))
    weights = np.linalg.solve(among + NOISE * np.eye(len(known)), across)
    return np.clip(scores, -SURE, SURE) @ weights, np.sqrt(1 - (weights * across).sum(axis=0))
