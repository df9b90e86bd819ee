"""The shape of a council, and the calls that it takes."""

from dataclasses import dataclass
from typing import Literal, Self

from bot.config.council import CouncilSettings
from bot.errors import SetupError

ROOT = "L1N1"

Role = Literal["integrator", "coordinator", "specialist"]


def place(node: str) -> tuple[int, int]:
    """A node's level and its index across that level, both from 1."""
    level, index = node.removeprefix("L").split("N")
    return int(level), int(index)


@dataclass(frozen=True)
class Tree:
    depth: int
    branching: int

    def level(self, level: int) -> list[str]:
        return [f"L{level}N{index + 1}" for index in range(self.branching ** (level - 1))]

    @property
    def leaves(self) -> list[str]:
        return self.level(self.depth)

    @property
    def parents(self) -> list[str]:
        return [node for level in range(1, self.depth) for node in self.level(level)]

    @property
    def nodes(self) -> list[str]:
        return self.parents + self.leaves

    def role(self, node: str) -> Role:
        level = place(node)[0]
        return "integrator" if level == 1 else "specialist" if level == self.depth else "coordinator"

    def children(self, node: str) -> list[str]:
        level, index = place(node)
        below = range((index - 1) * self.branching, index * self.branching) if level < self.depth else ()
        return [f"L{level + 1}N{each + 1}" for each in below]

    def parent(self, node: str) -> str | None:
        level, index = place(node)
        return f"L{level - 1}N{(index - 1) // self.branching + 1}" if level > 1 else None

    def siblings(self, node: str) -> list[str]:
        parent = self.parent(node)
        return [each for each in self.children(parent) if each != node] if parent else []


@dataclass(frozen=True)
class Plan:
    """The calls of a council in which nothing fails and the answer does not settle early."""

    per_round: int
    signals: int  # Between two rounds.
    passes: int
    rounds: int  # The limit, or as many as the budget covers.

    @classmethod
    def of(cls, settings: CouncilSettings) -> Self:
        tree = Tree(settings.depth, settings.children)
        members = len(tree.nodes)
        per_round = members + (members - 1 if tree.branching > 1 else 0)
        signals = len(tree.parents) if settings.downward_signals else 0
        spare = settings.max_calls - per_round - settings.passes
        if spare < 0:
            raise SetupError(
                f"This council needs {per_round + settings.passes} calls for a single round, and its budget "
                f"is {settings.max_calls}. Raise the budget, or choose a smaller tree."
            )
        rounds = min(settings.max_rounds, 1 + spare // (per_round + signals))
        return cls(per_round, signals, settings.passes, rounds)

    @property
    def calls(self) -> int:
        return self.rounds * self.per_round + (self.rounds - 1) * self.signals + self.passes
