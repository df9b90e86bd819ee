"""Labels sliding windows with a linear scorer, and keeps what each label rests on."""

from dataclasses import dataclass

import numpy as np

from analysis.basins.features import turn_features
from analysis.basins.names import SCORED, TRANSITIONAL
from analysis.fitted import Fitted
from analysis.series import Floats, moving_mean
from analysis.talk import ENGLISH_SHARE, WINDOW, Talk

STRIDE = 3
MIN_LEAD = 0.1  # A best basin that leads the next by less probability than this is Transitional.
SHOWN = 3


@dataclass(frozen=True)
class Evidence:
    feature: str
    high: bool  # Whether there was more of it than is typical, or less.
    log_odds: float  # What it added.


@dataclass(frozen=True)
class Window:
    """Turns are numbered from 1. For Transitional, the evidence is that of the nearest basin."""

    first: int
    last: int
    basin: str
    confidence: float
    probabilities: dict[str, float]
    evidence: list[Evidence]
    turns: list[int]  # Those that speak most for it.


def label_windows(talk: Talk, fitted: Fitted) -> list[Window]:
    """Windows that are not in English get no label."""
    count = len(talk.turns)
    if count < WINDOW:
        return []
    features = turn_features(talk, fitted.directions)
    values = np.column_stack([features[name] for name in fitted.features]) - fitted.centre
    means, by_turn = moving_mean(values, WINDOW), values @ fitted.weights
    probabilities = softmax(means @ fitted.weights + fitted.bias)
    english = moving_mean(talk.wording.english, WINDOW) >= ENGLISH_SHARE
    return [
        _window(start, probabilities[start], means[start], by_turn[start : start + WINDOW], fitted)
        for start in [*range(0, count - WINDOW, STRIDE), count - WINDOW]
        if english[start]
    ]


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def _window(start: int, probabilities: Floats, means: Floats, by_turn: Floats, fitted: Fitted) -> Window:
    second, best = probabilities.argsort()[-2:]
    lead = float(probabilities[best] - probabilities[second])
    added = means * fitted.weights[:, best]
    return Window(
        first=start + 1,
        last=start + WINDOW,
        basin=SCORED[best] if lead >= MIN_LEAD else TRANSITIONAL,
        confidence=float(probabilities[best] if lead >= MIN_LEAD else 1 - probabilities[best]),
        probabilities=dict(zip(SCORED, probabilities.round(4).tolist(), strict=True)),
        evidence=[
            Evidence(fitted.features[i], bool(means[i] > 0), float(added[i]))
            for i in (-added).argsort()[:SHOWN]
            if added[i] > 0
        ],
        turns=((-by_turn[:, best]).argsort()[:SHOWN] + start + 1).tolist(),
    )
