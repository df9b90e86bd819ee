"""The figures of a day or a week, added up from its dialogues' results."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Tally:
    """Means are weighted by turns."""

    dialogues: int
    turns: int
    velocity: float | None
    curvature: float | None
    novelty: float | None
    stance: float | None
    uptake_excess: float | None
    residence: dict[str, int]  # Turns in each basin, the longest first.


def tally(results: Sequence[tuple[int, dict[str, Any]]]) -> Tally:
    """Each result is a number of turns and their `Analysis.to_json()`, which is also how it is stored."""

    def mean(key: str) -> float | None:
        known = [(result["metrics"][key], n) for n, result in results if result["metrics"][key] is not None]
        return (
            float(np.average([value for value, _ in known], weights=[n for _, n in known])) if known else None
        )

    residence: Counter[str] = Counter()
    for _, result in results:
        residence.update(result["basins"]["residence"] if result["basins"] else {})
    uptake, chance = mean("uptake"), mean("uptake_chance")
    return Tally(
        dialogues=len(results),
        turns=sum(turns for turns, _ in results),
        velocity=mean("velocity_mean"),
        curvature=mean("delta_kappa"),
        novelty=mean("novelty"),
        stance=mean("stance_mean"),
        uptake_excess=None if uptake is None or chance is None else uptake - chance,
        residence=dict(residence.most_common()),
    )
