"""The classic measures of a path through meaning, as MASE defines them. None of them decides anything.

Each returns None where there are too few turns.
"""

from typing import Literal

import numpy as np
from sklearn.cluster import KMeans

from analysis.series import Floats, Indices, blocks, row_dots, spread, unit

Pattern = Literal["breathing", "locked", "fragmented", "transitional"]

# One text embedded twice differs by rounding, and dividing by that step would swamp every other.
SAME_PLACE = 1e-5
CLUSTERED_TURNS = 200


def velocities(vectors: Floats) -> Floats:
    """The cosine distance of each step."""
    lengths: Floats = np.sqrt(row_dots(vectors, vectors))
    cosines: Floats = row_dots(vectors[:-1], vectors[1:]) / np.maximum(lengths[:-1] * lengths[1:], 1e-30)
    return np.maximum(1 - cosines, 0)


def curvatures(vectors: Floats) -> Floats:
    """How sharply the path bends at each inner turn."""
    bends = np.zeros(max(len(vectors) - 2, 0))
    for block in blocks(len(bends), 512):
        steps = np.diff(vectors[block.start : block.stop + 2].astype(float), axis=0)
        squares = row_dots(steps, steps)
        before = np.maximum(squares[:-1], SAME_PLACE**2)
        sideways = np.maximum(squares[1:] - row_dots(steps[:-1], steps[1:]) ** 2 / before, 0)
        bends[block] = np.where(before > SAME_PLACE**2, np.sqrt(sideways) / before, 0)
    return bends


def dfa_alpha(series: Floats) -> float | None:
    """The exponent of detrended fluctuation analysis."""
    if len(series) < 10:  # Two scales of two blocks each.
        return None
    profile = np.cumsum(series - series.mean(), dtype=float)
    scales = np.unique(np.logspace(np.log10(4), np.log10(max(len(series) // 4, 5)), 16).astype(int))
    fluctuations = np.array([_fluctuation(profile, scale) for scale in scales])
    if len(scales) < 2 or fluctuations.min() < 1e-9:
        return None
    return float(np.polyfit(np.log(scales), np.log(fluctuations), 1)[0])


def _fluctuation(profile: Floats, scale: int) -> float:
    rows = profile[: len(profile) // scale * scale].reshape(-1, scale)
    rows = rows - rows.mean(axis=1, keepdims=True)
    ramp = unit(np.arange(scale) - (scale - 1) / 2)
    return float(np.sqrt(((rows - np.outer(rows @ ramp, ramp)) ** 2).mean(axis=1)).mean())


def entropy_shift(vectors: Floats) -> float | None:
    """The Jensen-Shannon divergence, in bits, between the clusters that the two halves visit."""
    if len(vectors) < 4:
        return None
    sample = vectors[spread(len(vectors), CLUSTERED_TURNS)]
    count = _places(sample, most=8)
    clusters = KMeans(count, n_init=10, random_state=42).fit(sample)
    labels = clusters.labels_ if len(sample) == len(vectors) else clusters.predict(vectors)
    first, second = (np.bincount(h, minlength=count) / len(h) for h in np.split(labels, [len(labels) // 2]))
    return max(_entropy((first + second) / 2) - (_entropy(first) + _entropy(second)) / 2, 0.0)


def _places(vectors: Floats, most: int) -> int:
    """With more clusters than places, rounding would decide which of them a repeated turn falls into."""
    count = 0
    while len(vectors) and count < most:
        vectors = vectors[np.linalg.norm(vectors - vectors[0], axis=1) > SAME_PLACE]
        count += 1
    return count


def _entropy(shares: Floats) -> float:
    return float(-(shares[shares > 0] * np.log2(shares[shares > 0])).sum())


def voice_distinctiveness(vectors: Floats, speakers: Indices) -> float | None:
    """The mean cosine distance between speakers' centroids. `speakers` numbers them from 0."""
    count = int(speakers.max(initial=0)) + 1
    if count < 2:
        return None
    centroids: Floats = np.zeros((count, vectors.shape[1]))
    for speaker, vector in zip(speakers, vectors, strict=True):
        centroids[speaker] += vector
    centroids = unit(centroids)
    total = centroids.sum(axis=0)  # Its square holds every pair, so no table of pairs is needed.
    return float(1 - (total @ total - row_dots(centroids, centroids).sum()) / (count * (count - 1)))


def coherence_pattern(velocity: Floats) -> Pattern | None:
    """Whether long and short steps alternate (breathing), come in runs (locked) or scatter (fragmented)."""
    if len(velocity) < 5 or min(velocity[:-1].std(), velocity[1:].std()) < SAME_PLACE:
        return None
    correlation = np.corrcoef(velocity[:-1], velocity[1:])[0, 1]
    if correlation < -0.2:
        return "breathing"
    if correlation > 0.3:
        return "locked"
    return "fragmented" if velocity.var() > 0.1 else "transitional"


def upwards(orbits: list[Floats]) -> Floats:
    """The direction that a picture of orbits draws upwards: the one that sets the bodies furthest apart.

    Column 0, the topic axis, goes across and has no part in it. The sign keeps to that of the first turn,
    so that the picture does not flip as the talk goes on.
    """
    direction, first = _widest(np.vstack(orbits)), _widest(np.array([orbit[0] for orbit in orbits]))
    return -direction if direction @ first < 0 else direction


def _widest(places: Floats) -> Floats:
    direction: Floats = np.linalg.svd(places[:, 1:] - places[:, 1:].mean(axis=0), full_matrices=False)[2][0]
    return direction
