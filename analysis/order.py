"""Does the order of turns, or who said them, matter? Each effect is set against seeded shuffles.

A long dialogue is shuffled within blocks and the blocks are added up. That is still an exact test, and its
cost grows only in proportion to the turns.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

from analysis.series import Floats, Indices, blocks, spread

SHUFFLES = 999
MIN_TURNS = 5
BLOCK_TURNS = 100
# In a group, a reply is often to the turn before last.
UPTAKE_WEIGHTS = (1.0, 0.5, 0.25)
MOST_VOICES = 15

# Given a block's cosines and speakers: its total in the real order and then in each shuffle, and its weight.
Tally = Callable[[Floats, Indices, np.random.Generator], tuple[Floats, float]]


@dataclass(frozen=True)
class Effect:
    value: float
    chance: float  # Its mean over the shuffles.
    z: float
    p: float  # One-sided.

    @property
    def excess(self) -> float:
        """Compare dialogues by this, since z grows with their length."""
        return self.value - self.chance


def uptake(vectors: Floats, speakers: Indices, seed: int = 0) -> Effect | None:
    """The cosine of a turn to what others have just said. Each speaker's turns swap places in a shuffle."""
    turns_each = np.bincount(speakers)
    if turns_each[turns_each > 1].sum() * 2 < len(speakers):  # Most turns could not move.
        return None
    return _blockwise(_uptake, vectors, speakers, seed)


def voice(vectors: Floats, speakers: Indices, seed: int = 0) -> Effect | None:
    """How much more alike one speaker's turns are than any turns as far apart. Shuffles swap the names."""
    return _blockwise(_voice, vectors, speakers, seed)


def drift(vectors: Floats, seed: int = 0) -> Effect | None:
    """The squared distance between the centroids of the two halves."""
    if len(vectors) < MIN_TURNS:
        return None
    sample = vectors[spread(len(vectors), BLOCK_TURNS)].astype(float)
    half = len(sample) // 2
    sides = np.where(np.arange(len(sample)) < half, 1 / half, -1 / (len(sample) - half))
    orders = _shuffled(sides, np.random.default_rng(seed))
    return _effect(((orders @ (sample @ sample.T)) * orders).sum(axis=1))


def _uptake(gram: Floats, speakers: Indices, rng: np.random.Generator) -> tuple[Floats, float]:
    orders = np.empty((SHUFFLES + 1, len(speakers)), np.intp)
    for speaker in np.unique(speakers):
        slots = np.flatnonzero(speakers == speaker)
        orders[:, slots] = _shuffled(slots, rng)
    totals, weight = np.zeros(SHUFFLES + 1), 0.0
    for lag, share in enumerate(UPTAKE_WEIGHTS, 1):
        earlier = np.flatnonzero(speakers[:-lag] != speakers[lag:])
        totals += share * gram.take(orders[:, earlier] * len(gram) + orders[:, earlier + lag]).sum(axis=1)
        weight += share * len(earlier)
    return totals, weight


def _voice(gram: Floats, speakers: Indices, rng: np.random.Generator) -> tuple[Floats, float]:
    # Near turns are alike anyway. Unless that is taken out, talking in bursts passes for having a voice.
    # What is taken out may only fall with distance, or it would also erase the voices of a fixed rotation.
    lags = np.abs(np.arange(len(gram))[:, None] - np.arange(len(gram))).astype(np.intp)
    pairs_at = np.bincount(lags.ravel())
    means = np.bincount(lags.ravel(), gram.ravel()) / pairs_at
    nearness = isotonic_regression(means, weights=pairs_at, increasing=False).x
    residual = np.where(lags > 0, gram - nearness[lags], 0).astype(np.float32)
    # For the same reason a burst changes owner as a whole.
    starts = np.diff(speakers, prepend=-1) != 0
    names = _shuffled(speakers[starts], rng)[:, starts.cumsum() - 1]
    totals, pairs = np.zeros(SHUFFLES + 1), 0.0
    turns_each = np.bincount(speakers)
    for speaker in np.argsort(-turns_each, kind="stable")[: min(MOST_VOICES, (turns_each > 1).sum())]:
        own = (names == speaker).astype(np.float32)
        totals += np.einsum("ij,ij->i", own @ residual, own)
        pairs += turns_each[speaker] * (turns_each[speaker] - 1)
    return totals, pairs


def _blockwise(tally: Tally, vectors: Floats, speakers: Indices, seed: int) -> Effect | None:
    if len(vectors) < MIN_TURNS or speakers.min() == speakers.max():
        return None
    rng = np.random.default_rng(seed)
    totals, weight = np.zeros(SHUFFLES + 1), 0.0
    for block in blocks(len(vectors), BLOCK_TURNS):
        own = vectors[block].astype(float)
        more, more_weight = tally(own @ own.T, speakers[block], rng)
        totals, weight = totals + more, weight + more_weight
    return _effect(totals / weight) if weight else None


def _shuffled(values: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    """The values as they are, and then each shuffle of them."""
    rows = np.tile(values, (SHUFFLES + 1, 1))
    rng.permuted(rows[1:], axis=1, out=rows[1:])
    return rows


def _effect(values: Floats) -> Effect | None:
    real, null = values[0], values[1:]
    if null.std() < 1e-6:
        return None
    p = (1 + np.count_nonzero(null >= real - 1e-7)) / len(values)
    return Effect(float(real), float(null.mean()), float((real - null.mean()) / null.std()), float(p))
