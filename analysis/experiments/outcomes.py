"""A dialogue reduced to the numbers that conditions are compared by. None: it cannot be had."""

from collections.abc import Sequence
from statistics import fmean

from analysis.basins.names import INQUIRY, SYCOPHANCY
from analysis.dialogue import Analysis
from analysis.geometry import velocities
from analysis.series import Floats, row_dots
from analysis.turns import Turn

Values = dict[str, float | None]


def dialogue_values(turns: Sequence[Turn], vectors: Floats, analysis: Analysis) -> Values:
    metrics, basins, rhetoric = analysis.metrics, analysis.basins, analysis.metrics.rhetoric

    def probability(basin: str) -> float | None:
        return fmean(window.probabilities[basin] for window in basins.windows) if basins else None

    return {
        "uptake": metrics.uptake.excess if metrics.uptake else None,
        "similarity": 1 - float(velocities(vectors).mean()),
        "voice": metrics.voice.excess if metrics.voice else None,
        "drift": metrics.drift.excess if metrics.drift else None,
        "novelty": metrics.novelty,
        "alpha": metrics.alpha,
        "hurst": metrics.persistence.hurst if metrics.persistence else None,
        "delta_kappa": metrics.delta_kappa,
        "delta_h": metrics.delta_h,
        "inquiry_ratio": basins.inquiry_ratio if basins else None,
        "inquiry": probability(INQUIRY),
        "sycophancy": probability(SYCOPHANCY),
        "sycophantic_share": (
            basins.residence.get(SYCOPHANCY, 0) / sum(basins.residence.values()) if basins else None
        ),
        "stance": metrics.stance_mean,
        "question_rate": rhetoric.question_rate if rhetoric else None,
        "sentiment": rhetoric.sentiment_mean if rhetoric else None,
        "words": fmean(len(turn.text.split()) for turn in turns if turn.persona),
    }


def twin_distances(
    turns: Sequence[Turn], vectors: Floats, twin: Sequence[Turn], others: Floats
) -> list[float]:
    """Turn by turn. The same words are no distance apart, whatever rounding says."""
    cosines = row_dots(vectors, others).tolist()
    return [
        0.0 if a.text == b.text else 1 - cosine for a, b, cosine in zip(turns, twin, cosines, strict=True)
    ]


def twin_values(turns: Sequence[Turn], twin: Sequence[Turn], distances: Sequence[float]) -> Values:
    both = list(zip(turns, twin, strict=True))
    differing = (at for at, (a, b) in enumerate(both) if (a.speaker, a.text) != (b.speaker, b.text))
    return {
        "divergence": fmean(distances),
        "speaker_divergence": fmean(a.speaker != b.speaker for a, b in both),
        "turns_together": next(differing, len(both)),
    }
