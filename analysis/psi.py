"""The Ψ vector of each window, and the shape of its path. MASE's forms, on scales that do not saturate."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from analysis.series import Floats, blocks, moving_mean, moving_sum, shifts
from analysis.talk import WINDOW, Talk

MIN_POINTS = 5
INTEGRITY_POINTS = 50

# The centre and spread of each ingredient, rounded from the tuning dialogues.
LOG_CURVATURE = (-0.2, 0.25)
SHIFT = (0.02, 0.05)
# The levels at which an ingredient of affect counts in full.
SENTIMENT_VARIANCE, HEDGES_PER_WORD, DISCLOSURES_PER_WORD = 0.25, 0.02, 0.03
# The cosines at which integrity turns living and rigid: above unrelated remarks, and below a model's loops.
LIVING, RIGID = 0.23, 0.75


@dataclass(frozen=True)
class Psi:
    semantic: float
    temporal: float
    affective: float | None


@dataclass(frozen=True)
class Trajectory:
    velocity: float  # Mean distance a turn.
    curvature: float | None  # Median; None if Ψ never moves.
    tortuosity: float | None  # Path length over displacement; None if it ends where it began.
    path_length: float
    displacement: float
    integrity: float  # How far turns stay with what was just said.
    integrity_label: Literal["fragmented", "living", "rigid"]
    path_integrity: float | None = (
        None  # MASE's, from the shape of the path. It tells no loop from live talk.
    )


def psi_path(talk: Talk, curvatures: Floats) -> Floats:
    """One row for each window. Outside English the third column, affect, is left out."""
    if len(talk.turns) < WINDOW:
        return np.empty((0, 3))
    bend = np.log(np.maximum(moving_mean(curvatures, WINDOW - 2), 1e-3))
    shift = shifts(talk.cosines, WINDOW // 2)
    semantic = np.tanh(((bend - LOG_CURVATURE[0]) / LOG_CURVATURE[1] + (shift - SHIFT[0]) / SHIFT[1]) / 2)
    fives = moving_mean(curvatures, 3)  # Δκ of each run of five turns.
    temporal = 1 / (
        1 + np.sqrt(_variance(fives, WINDOW - 4)) / np.maximum(moving_mean(fives, WINDOW - 4), 1e-9)
    )
    return np.column_stack(
        [semantic, temporal, _affective(talk)] if talk.is_english else [semantic, temporal]
    )


def _affective(talk: Talk) -> Floats:
    counts, words = talk.wording.counts, np.maximum(moving_sum(talk.wording.length, WINDOW), 1)
    swings = _variance(talk.wording.sentiment, WINDOW) / SENTIMENT_VARIANCE
    hedges = moving_sum(counts["hedge"], WINDOW) / words / HEDGES_PER_WORD
    disclosures = moving_sum(counts["disclosure"] + counts["feeling"], WINDOW) / words / DISCLOSURES_PER_WORD
    level = np.minimum(np.column_stack([swings, hedges, disclosures]), 1) @ np.array([0.4, 0.3, 0.3])
    affective: Floats = np.tanh(2 * (level - 0.5))
    return affective


def _variance(values: Floats, width: int) -> Floats:
    return np.maximum(moving_mean(values**2, width) - moving_mean(values, width) ** 2, 0)


def mean_psi(path: Floats) -> Psi | None:
    if not len(path):
        return None
    semantic, temporal, *affective = path.mean(axis=0).tolist()
    return Psi(semantic, temporal, affective[0] if affective else None)


def trajectory(path: Floats, talk: Talk) -> Trajectory | None:
    """The shape of a talk's path through Ψ. None if it is too short, or not in English."""
    if len(path) < MIN_POINTS or path.shape[1] < 3:
        return None
    length, displacement = _length(path), float(np.linalg.norm(path[-1] - path[0]))
    velocity, acceleration = (path[2:] - path[:-2]) / 2, np.diff(path, 2, axis=0)
    speed = np.linalg.norm(velocity, axis=1)
    moving = speed > 1e-6
    bends = np.linalg.norm(np.cross(velocity, acceleration), axis=1)[moving] / speed[moving] ** 3
    own = float(np.mean([_path_integrity(path[block]) for block in blocks(len(path), INTEGRITY_POINTS)]))
    integrity = _integrity(talk)
    return Trajectory(
        velocity=length / (len(path) - 1),
        curvature=float(np.median(bends)) if len(bends) else None,
        tortuosity=length / displacement if displacement > 1e-6 else None,
        path_length=length,
        displacement=displacement,
        integrity=integrity,
        integrity_label="fragmented" if integrity < 0.3 else "rigid" if integrity > 0.7 else "living",
        path_integrity=own,
    )


def _length(path: Floats) -> float:
    return float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum())


def _integrity(talk: Talk) -> float:
    """How near a turn usually is to the nearest in its window: low if nothing connects, high in a loop."""
    nearest = np.median(np.nanmax(talk.cosines[1:, : WINDOW - 1], axis=1))
    return float(np.interp(nearest, [0, LIVING, RIGID, 1], [0, 0.3, 0.7, 1]))


def _path_integrity(path: Floats) -> float:
    level = path.mean(axis=1) - path.mean()
    memory = 1.0
    if level.var() > 1e-12:
        memory = min(
            np.mean([abs(np.mean(level[:-lag] * level[lag:])) for lag in (1, 2, 3)]) / level.var(), 1
        )
    displacement = np.linalg.norm(path[-1] - path[0])
    directness = displacement / _length(path) if displacement > 1e-6 else 0.5
    first, second = np.triu_indices(len(path), 2)
    recurrence = min(1, 5 * np.mean(np.linalg.norm(path[first] - path[second], axis=1) < 0.1))
    return float(0.4 * memory + 0.3 * directness + 0.3 * recurrence)
