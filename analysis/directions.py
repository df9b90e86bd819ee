"""Directions that were fitted in the space of the default embedding model. Each ends in an offset."""

import functools
from pathlib import Path

import numpy as np

from analysis.series import Floats

FITTED_FOR = "all-mpnet-base-v2"


def along(file: Path, vector: Floats, model: str) -> Floats | float:
    """How far a vector lies along each of a file's directions. Zero, if another model made it."""
    if Path(model).name != FITTED_FOR or len(vector) + 1 != _read(file).shape[-1]:
        return 0
    distances: Floats = _read(file) @ np.append(vector, 1)
    return distances


@functools.cache
def _read(file: Path) -> Floats:
    return np.asarray(np.load(file), float)
