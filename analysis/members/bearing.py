"""How much a member's line bears on a question.

Talk of seedlings lies as near to a question on hosepipes as an argument does. What tells them apart is one
direction in the embedding, from notices to reasons. `python -m benchmarks.members.fit` finds it.
"""

import functools
from pathlib import Path

import numpy as np

from analysis.series import Floats
from storage.text.language import is_foreign

NEAR, FAR = 0.2, 0.1  # Above the one, a line is on the question. Below the other, it is not.
DIRECTION = Path(__file__).with_suffix(".npy")  # It ends in an offset.
FITTED_FOR = "all-mpnet-base-v2"  # In English. Elsewhere the cosine stands alone.


def bearing_of(text: str, vector: Floats, question: Floats, model: str) -> float:
    """On the scale of a cosine."""
    is_fitted = Path(model).name == FITTED_FOR and len(vector) + 1 == len(_direction())
    lean = _direction() @ np.append(vector, 1) if is_fitted and not is_foreign(text) else 0
    return float(vector @ question + lean)


@functools.cache
def _direction() -> Floats:
    return np.asarray(np.load(DIRECTION), float)
