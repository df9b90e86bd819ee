"""What an experiment can measure. The declared measure also decides what kind of run is held."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["dialogue", "twins", "council"]


@dataclass(frozen=True)
class Measure:
    about: str
    kind: Kind = "dialogue"
    least_turns: int = 12  # With fewer, the report gives no verdict.
    absent: str = "the talk was too short, or not in English"  # Why a whole run may have no value.


_NO_SPREAD = "too few personas spoke twice, or all said the same"
_SHORT = "the talk was too short, or never moved"
_ONE_ROUND = "the council had one round only, or its members failed"
_NO_SIBLINGS = "no two siblings answered"

MEASURES = {
    "uptake": Measure(
        "Likeness of a turn to what others just said, beyond chance", "dialogue", 14, _NO_SPREAD
    ),
    "similarity": Measure("Cosine of a turn to the one before", absent=_SHORT),
    "voice": Measure(
        "Likeness of a persona's turns to each other, beyond chance", "dialogue", 14, _NO_SPREAD
    ),
    "drift": Measure("Distance between the two halves of the talk, beyond chance", absent=_SHORT),
    "novelty": Measure("Cosine distance of a turn to the nearest earlier one", absent=_SHORT),
    "alpha": Measure("DFA exponent α of the steps through meaning", "dialogue", 100, _SHORT),
    "hurst": Measure("Hurst exponent of those steps, by exact likelihood", "dialogue", 100, _SHORT),
    "delta_kappa": Measure("Mean curvature Δκ of the path through meaning", absent=_SHORT),
    "delta_h": Measure("Entropy shift ΔH between the two halves", "dialogue", 100, _SHORT),
    "inquiry_ratio": Measure(
        "Collaborative Inquiry's share of the turns in Inquiry or Mimicry",
        absent="no turn fell in either basin, or the talk was too short or not in English",
    ),
    "inquiry": Measure("Mean probability of Collaborative Inquiry"),
    "sycophancy": Measure("Mean probability of Sycophantic Convergence"),
    "sycophantic_share": Measure("Share of the turns in Sycophantic Convergence"),
    "stance": Measure("Mean lean towards agreement"),
    "question_rate": Measure("Share of the turns that ask something"),
    "sentiment": Measure("Mean sentiment, from -1 to 1"),
    "words": Measure("Words in a persona's turn"),
    "divergence": Measure("Mean cosine distance between a dialogue's turns and its twin's", "twins"),
    "speaker_divergence": Measure("Share of the turns that someone else takes in the twin", "twins"),
    "turns_together": Measure("Turns before the twin first differs; all, if it never does", "twins"),
    "sibling_shift": Measure(
        "Similarity of siblings at the end, less that at first", "council", 0, _NO_SIBLINGS
    ),
    "sibling_similarity": Measure("Similarity of siblings at the end", "council", 0, _NO_SIBLINGS),
    "stability": Measure("Similarity of a member's position from round to round", "council", 0, _ONE_ROUND),
    "root_similarity": Measure("Similarity of the council's last two answers", "council", 0, _ONE_ROUND),
    "converged": Measure("1 if the council's answer settled, else 0", "council", 0, _ONE_ROUND),
    "rounds": Measure("Rounds that the council took", "council", 0),
    "failed_steps": Measure("Steps in which a member wrote nothing usable", "council", 0),
}


def measurable(kind: Kind) -> list[str]:
    """Twins are dialogues too."""
    kinds = ("twins", "dialogue") if kind == "twins" else (kind,)
    return [name for name, measure in MEASURES.items() if measure.kind in kinds]
