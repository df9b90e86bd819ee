"""A dialogue read once, in the forms that the measures share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from wordfreq import zipf_frequency

from analysis.series import Floats, Indices, lagged_cosines, row_dots, unit
from analysis.turns import Turn
from analysis.wording import Wording, read_wording

WINDOW = 12  # Turns behind one basin label or one point of Ψ.
MEMORY = 48  # How far back a turn is compared with others.
ENGLISH_SHARE = 0.75


@dataclass(frozen=True, eq=False)
class Talk:
    turns: Sequence[Turn]
    vectors: Floats  # Of unit length.
    speakers: Indices  # Numbered in order of appearance.
    cosines: Floats  # Row t, column k: turn t to turn t - k - 1.
    wording: Wording

    @cached_property
    def names(self) -> dict[str, int]:
        """What each speaker might be called in a turn. A name that is also a common word is left out."""
        first_words = {
            t.speaker.casefold().partition(" ")[0]: int(n)
            for t, n in zip(self.turns, self.speakers, strict=True)
        }
        return {
            name: number
            for name, number in first_words.items()
            if len(name) > 1 and zipf_frequency(name, "en") < 5.3
        }

    @property
    def is_english(self) -> bool:
        return len(self.turns) > 0 and bool(self.wording.english.mean() >= ENGLISH_SHARE)


def read_talk(turns: Sequence[Turn], vectors: Floats) -> Talk:
    if vectors.ndim != 2 or len(vectors) != len(turns):
        raise ValueError(
            f"{len(turns)} turns need one row each, but the vectors have the shape {vectors.shape}."
        )
    squares = row_dots(vectors, vectors)
    if not np.isfinite(squares).all():
        raise ValueError(f"The vector of turn {np.argmin(np.isfinite(squares)) + 1} is not all numbers.")
    if not np.allclose(squares, 1, atol=1e-4):
        vectors = unit(vectors)
    numbers: dict[str, int] = {}
    speakers = np.array([numbers.setdefault(turn.speaker, len(numbers)) for turn in turns], np.intp)
    wording = read_wording([turn.text for turn in turns])
    return Talk(turns, vectors, speakers, lagged_cosines(vectors, MEMORY), wording)
