"""How much a member's line bears on a question.

Talk of seedlings lies as near to a question on hosepipes as an argument does. What tells them apart is one
direction in the embedding, from notices to reasons. `python -m benchmarks.members.fit` finds it.
"""

from pathlib import Path

from analysis.directions import along
from analysis.series import Floats
from storage.text.language import is_foreign

NEAR, FAR = 0.2, 0.1  # Above the one, a line is on the question. Below the other, it is not.
DIRECTION = Path(__file__).with_suffix(".npy")  # For English. Elsewhere the cosine stands alone.


def bearing_of(text: str, vector: Floats, question: Floats, model: str) -> float:
    """On the scale of a cosine."""
    return float(vector @ question + (0 if is_foreign(text) else along(DIRECTION, vector, model)))
