"""Array types, and sliding windows whose cost does not depend on their width."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


def moving_sum(values: Floats | Flags, width: int) -> Floats:
    """The sum of every run of `width` rows."""
    sums = np.cumsum(values, axis=0, dtype=float)
    sums = np.concatenate([np.zeros((1, *sums.shape[1:])), sums])
    runs: Floats = sums[width:] - sums[:-width]
    return runs


def moving_mean(values: Floats | Flags, width: int) -> Floats:
    return moving_sum(values, width) / width


def row_dots(first: Floats, second: Floats) -> Floats:
    dots: Floats = np.einsum("ij,ij->i", first, second)
    return dots


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-12)


def blocks(length: int, most: int) -> list[slice]:
    """The fewest nearly equal slices of at most `most` that cover `length`."""
    count = -(-length // most)
    return [slice(length * i // count, length * (i + 1) // count) for i in range(count)]


def spread(length: int, most: int) -> Indices:
    """At most `most` evenly spaced indices, the first and the last among them."""
    return np.linspace(0, length - 1, min(length, most)).round().astype(np.intp)


def lagged_cosines(vectors: Floats, lags: int) -> Floats:
    """Row t, column k: the cosine of turn t to turn t - k - 1, or NaN if there is no such turn."""
    band = np.full((len(vectors), lags), np.nan)
    for block in blocks(len(vectors), 64):
        start = max(block.start - lags, 0)
        gram = vectors[block] @ vectors[start : block.stop].T
        earlier = np.arange(block.start, block.stop)[:, None] - np.arange(1, lags + 1)
        found = np.take_along_axis(gram, np.maximum(earlier - start, 0), axis=1)
        band[block] = np.where(earlier >= 0, found, np.nan)
    return band


def shifts(band: Floats, half: int) -> Floats:
    """For every run of 2 * `half` turns, how much more alike turns are within its halves than across them."""
    count = max(len(band) - 2 * half + 1, 0)
    total = np.zeros(count)
    for later in range(1, 2 * half):
        across = (np.arange(later - 1, -1, -1) < half) & (later >= half)
        weights = np.where(across, -1 / half**2, 1 / (half * (half - 1)))
        total += band[later : later + count, :later] @ weights
    return total
