"""What was fitted to the tuning dialogues: a set for each known embedding model, and one for words alone.

`python -m benchmarks.basins.fit` writes them.
"""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from analysis.basins.names import SCORED
from analysis.series import Floats

FOLDER = Path(__file__).parent / "weights"
WORDS_ONLY = "words"


@dataclass(frozen=True, eq=False)
class Fitted:
    name: str
    features: list[str]
    centre: Floats  # A typical value of each feature.
    weights: Floats  # Features by basins, in log-odds for each unit above the centre.
    bias: Floats
    # Directions in the model's space, each ending in an offset: one for each basin, then one for agreement.
    directions: Floats | None


def project(vectors: Floats, directions: Floats) -> Floats:
    return vectors @ directions[:, :-1].T + directions[:, -1]


def fitted_for(model: str | None, dimensions: int) -> Fitted:
    """Directions mean nothing in another model's space, so an unknown model gets the set for words alone."""
    name = Path(model or WORDS_ONLY).name
    if (FOLDER / f"{name}.json").is_file():
        found = _load(name)
        # Weights that someone fitted with an earlier release know fewer basins.
        if found.directions is None or found.directions.shape == (len(SCORED) + 1, dimensions + 1):
            return found
    return _load(WORDS_ONLY)


@functools.cache
def _load(name: str) -> Fitted:
    saved = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    rows = np.array(list(saved["features"].values()))
    centre, spread, weights = rows[:, 0], rows[:, 1:2], rows[:, 2:]
    directions = None if name == WORDS_ONLY else np.load(FOLDER / f"{name}.npy").astype(np.float32)
    return Fitted(
        name, list(saved["features"]), centre, weights / spread, np.array(saved["bias"]), directions
    )
