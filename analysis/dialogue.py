"""The analysis of one dialogue: turns and their embeddings in, results out. It blocks, and does no I/O."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from analysis.basins.scorer import label_windows
from analysis.basins.timeline import Basins, timeline
from analysis.fitted import fitted_for
from analysis.metrics import Metrics, measure
from analysis.series import Floats
from analysis.stance import stances
from analysis.talk import WINDOW, Talk, read_talk
from analysis.turns import Turn

METHOD = 3  # Raise it whenever a result would change, so that stored results are worked out again.

TOO_SHORT, NOT_ENGLISH = "too short", "not English"


@dataclass(frozen=True)
class Analysis:
    """Numbers and labels only. It holds nobody's words or name."""

    model: str | None
    english: bool
    metrics: Metrics
    basins: Basins | None
    stances: list[float | None]  # One for each turn; above 0 leans to agreement.

    @property
    def basin(self) -> str | None:
        return self.basins.basin if self.basins else None

    @property
    def why_no_basin(self) -> str:
        return TOO_SHORT if len(self.stances) < WINDOW else NOT_ENGLISH

    def to_json(self, *, windows: bool = True) -> dict[str, Any]:
        metrics = asdict(self.metrics)
        for name in ("uptake", "drift", "voice"):
            effect = metrics.pop(name) or dict.fromkeys(("value", "chance", "z", "p"))
            metrics |= {name if key == "value" else f"{name}_{key}": value for key, value in effect.items()}
        metrics["inquiry_ratio"] = self.basins and self.basins.inquiry_ratio
        return {
            "basin": self.basin,
            "confidence": self.basins and self.basins.confidence,
            "why_no_basin": None if self.basins else self.why_no_basin,
            "method": METHOD,
            "model": self.model,
            "english": self.english,
            "metrics": metrics,
            "basins": self.basins and asdict(self.basins if windows else replace(self.basins, windows=[])),
        }


def analyze(turns: Sequence[Turn], vectors: Floats, model: str | None = None, *, seed: int = 0) -> Analysis:
    """`model` names what made the vectors. Without a known one, basins and stance rest on words alone."""
    return analyze_talk(read_talk(turns, np.asarray(vectors)), model, seed=seed)


def analyze_talk(talk: Talk, model: str | None, *, seed: int = 0) -> Analysis:
    fitted = fitted_for(model, talk.vectors.shape[1])
    leanings = stances(talk, fitted.directions)
    return Analysis(
        model=model,
        english=talk.is_english,
        metrics=measure(talk, leanings, seed),
        basins=timeline(label_windows(talk, fitted), fitted.name),
        stances=[None if math.isnan(value) else value for value in leanings.tolist()],
    )
