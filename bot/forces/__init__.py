"""The force model, which decides who speaks. It does no I/O and calls no language model."""

from bot.forces.engine import Decision, ForceModel, label
from bot.forces.space import Space, build_space
from bot.forces.state import Bodies, MessageBody, PointBody, Stakes

__all__ = [
    "Bodies",
    "Decision",
    "ForceModel",
    "MessageBody",
    "PointBody",
    "Space",
    "Stakes",
    "build_space",
    "label",
]
