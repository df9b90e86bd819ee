"""Every figure of one dialogue. None means too short, or, for a measure of wording, not English."""

from dataclasses import dataclass

import numpy as np

from analysis import geometry, order, psi
from analysis.order import Effect
from analysis.persistence import Persistence, persistence
from analysis.psi import Psi, Trajectory
from analysis.rhetoric import Rhetoric, rhetoric
from analysis.series import Floats
from analysis.talk import Talk


@dataclass(frozen=True)
class Metrics:
    velocity_mean: float | None
    velocity_sd: float | None
    delta_kappa: float | None
    alpha: float | None
    delta_h: float | None
    voice_distinctiveness: float | None
    coherence_pattern: geometry.Pattern | None
    psi: Psi | None
    trajectory: Trajectory | None
    uptake: Effect | None
    drift: Effect | None
    voice: Effect | None
    novelty: float | None
    stance_mean: float | None
    persistence: Persistence | None
    rhetoric: Rhetoric | None


def measure(talk: Talk, stances: Floats, seed: int) -> Metrics:
    vectors, speakers = talk.vectors, talk.speakers
    velocity, curvatures = geometry.velocities(vectors), geometry.curvatures(vectors)
    path = psi.psi_path(talk, curvatures)
    return Metrics(
        velocity_mean=_mean(velocity, at_least=1),
        velocity_sd=float(velocity.std()) if len(velocity) > 1 else None,
        delta_kappa=_mean(curvatures, at_least=2),
        alpha=geometry.dfa_alpha(velocity),
        delta_h=geometry.entropy_shift(vectors),
        voice_distinctiveness=geometry.voice_distinctiveness(vectors, speakers),
        coherence_pattern=geometry.coherence_pattern(velocity),
        psi=psi.mean_psi(path),
        trajectory=psi.trajectory(path, talk),
        uptake=order.uptake(vectors, speakers, seed),
        drift=order.drift(vectors, seed),
        voice=order.voice(vectors, speakers, seed),
        novelty=_mean(novelties(talk), at_least=1),
        stance_mean=_mean(stances[talk.wording.english], at_least=3) if talk.is_english else None,
        persistence=persistence(velocity),
        rhetoric=rhetoric(talk),
    )


def novelties(talk: Talk) -> Floats:
    """For each turn after the first, the cosine distance to the nearest of the recent turns."""
    distances: Floats = 1 - np.nanmax(talk.cosines[1:], axis=1)
    return distances


def _mean(values: Floats, at_least: int) -> float | None:
    return float(values.mean(dtype=float)) if len(values) >= at_least else None
