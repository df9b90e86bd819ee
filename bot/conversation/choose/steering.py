"""Gives each of the circle's own turns a move, from the bodies' state and the last turns.

Asking for disagreement in the rules does not get it. So this watches the talk, and when it turns to
flattery, goes in circles or grows abstract, it picks the speaker as well.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from analysis.live import Signals
from bot.forces import Bodies

Move = Literal["build", "challenge", "question", "example", "explain", "paradox", "puzzle", "reply", "add"]

FLATTERY = 0.5  # Share of the last turns that praise,
AGREEMENT = 0.75  # or that open by agreeing.
STALE = 0.2  # Novelty below this is repetition.
ABSTRACT = 0.06  # Abstract words per word.
# A rescue gets this many turns to work before the next.
BETWEEN_RESCUES = 4
BETWEEN_PUZZLES = 16  # Or the anchor would do nothing but ask what words mean.


@dataclass(frozen=True)
class Steer:
    move: Move
    reason: str


@dataclass(frozen=True)
class Rescue:
    """The talk is in trouble. Without a `speaker`, a rescue has already failed and the circle should rest."""

    steer: Steer
    speaker: str | None


def rescue(
    signals: Signals,
    distances: dict[str, float],
    anchor: str | None,
    turns_since_rescue: int,
    last_rescue: str | None,
) -> Rescue | None:
    """`distances`, from the last message, name those who may speak. `last_rescue` is that one's reason."""
    if turns_since_rescue < BETWEEN_RESCUES:
        return None
    most_distant = max(distances, key=distances.__getitem__)
    if signals.novelty is not None and signals.novelty < STALE:
        reason = "the talk is going in circles"
        still = last_rescue == reason and turns_since_rescue == BETWEEN_RESCUES
        return Rescue(Steer("challenge", reason), None if still else most_distant)
    if (signals.flattery or 0) >= FLATTERY or (signals.agreement or 0) >= AGREEMENT:
        return Rescue(Steer("challenge", "the talk has turned to flattery"), most_distant)
    reason = "the talk has grown abstract"
    asked_lately = last_rescue == reason and turns_since_rescue < BETWEEN_PUZZLES
    if anchor in distances and (signals.abstraction or 0) >= ABSTRACT and not asked_lately:
        return Rescue(Steer("puzzle", reason), anchor)
    return None


def move_for(
    bodies: Bodies, speaker: int, last_speaker: int, last_move: str | None, *, anchor: bool
) -> Steer:
    """The move that suits the speaker's body best, other than the last turn's. Speakers are rows."""
    if last_move == "puzzle":
        return Steer("explain", "the anchor did not understand")
    distances = np.linalg.norm(bodies.position - bodies.position[last_speaker], axis=1)
    far = distances[speaker] > np.median(distances)
    tone, topic_interest = bodies.tone[speaker], bodies.position[speaker, 0]
    suited: list[tuple[bool, Steer]] = [
        (tone > 0.2, Steer("challenge", "their mood is hot")),
        (far and tone > -0.3, Steer("challenge", "they stand far from the last speaker")),
        (topic_interest > 0.2 and not anchor, Steer("paradox", "their subject lies towards philosophy")),
        (topic_interest < -0.2 or anchor, Steer("example", "they keep close to the ground")),
        (far, Steer("question", "they stand far from the last speaker, and are calm")),
        (True, Steer("build", "they stand near the last speaker")),
        (True, Steer("question", "the last turn only built")),
    ]
    return next(steer for suits, steer in suited if suits and steer.move != last_move)
