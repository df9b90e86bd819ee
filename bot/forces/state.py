"""What the force model remembers between turns."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from analysis.series import Floats


@dataclass(frozen=True, eq=False)
class Bodies:
    """The personas, one row each. Column 0 of a position or a velocity is the topic axis."""

    position: Floats
    velocity: Floats
    tone: Floats
    urge: Floats
    step: int = 0

    def to_json(self) -> dict[str, Any]:
        return {key: value if key == "step" else value.tolist() for key, value in vars(self).items()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        arrays = (np.array(data[key], dtype=float) for key in ("position", "velocity", "tone", "urge"))
        position, velocity, tone, urge = arrays
        return cls(position, velocity, tone, urge, data["step"])


@dataclass(frozen=True, eq=False)
class MessageBody:
    """Something that was said. It pulls but does not move. A person's words have no `speaker`."""

    position: Floats
    mass: float
    speaker: str | None

    def to_json(self) -> dict[str, Any]:
        return {"position": self.position.tolist(), "mass": self.mass, "speaker": self.speaker}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(np.array(data["position"], dtype=float), data["mass"], data["speaker"])


@dataclass(frozen=True, eq=False)
class PointBody:
    """A point that is unsaid or unanswered. It pulls only those who could take it up."""

    id: int
    position: Floats
    weight: float  # From 0 to 1.
    open_to: Collection[str]


@dataclass(frozen=True, eq=False)
class Stakes:
    """What a debate adds to the forces: its question, each persona's side, and the points that are due."""

    question: Floats | None = None
    sides: Mapping[str, int] = field(default_factory=dict)
    points: Sequence[PointBody] = ()  # They hold for one choice, and are not saved.

    def accord(self, one: str, other: str | None) -> int:
        """1 for allies, -1 for opponents, and 0 unless both have a side."""
        if other is None or one not in self.sides or other not in self.sides:
            return 0
        return 1 if self.sides[one] == self.sides[other] else -1

    def to_json(self) -> dict[str, Any]:
        return {
            "question": None if self.question is None else self.question.tolist(),
            "sides": dict(self.sides),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            None if data["question"] is None else np.array(data["question"], dtype=float), data["sides"]
        )
