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
    return sums[width:] - sums[:-width]


def moving_mean(values: Floats | Flags, width: int) -> Floats:
    return moving_sum(values, width) / width


def row_dots(first: Floats, second: Floats) -> Floats:
    dots: Floats = np.einsum("ij,ij->i", first, second)
    return dots


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-12)
