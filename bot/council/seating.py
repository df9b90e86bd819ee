"""Who sits where. Personas whose bodies are close share a group, so voices that differ stay apart."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from analysis.series import Floats
from bot.council.tree import ROOT, Tree, place
from personas import Persona

PERSPECTIVES = (
    "analytical",
    "creative",
    "critical",
    "practical",
    "theoretical",
    "empirical",
    "ethical",
    "systemic",
)
LONGEST_NAME = 30


@dataclass(frozen=True)
class Seat:
    name: str
    persona: str | None = None
    perspective: str | None = None  # Only a specialist has one. A persona's is its lens.
    colour: str = "#8a8f98"


Seats = Mapping[str, Seat]


@dataclass(frozen=True, eq=False)
class Candidate:
    persona: Persona
    position: Floats


def seats_from(stored: Mapping[str, Mapping[str, Any]]) -> Seats:
    return {node: Seat(**seat) for node, seat in stored.items()}


def seat_perspectives(tree: Tree, perspectives: Sequence[str] = ()) -> Seats:
    return _filled(tree, {}, perspectives or PERSPECTIVES)


def seat_personas(
    tree: Tree, candidates: Sequence[Candidate], task: Floats, integrator: str | None = None
) -> Seats:
    """With too many, those nearest to the task sit. With too few, plain members take the spare seats."""

    def fitness(each: Candidate) -> tuple[bool, bool, float]:
        return each.persona.name == integrator, not each.persona.anchor, each.persona.traits.conscientiousness

    nearest = sorted(candidates, key=lambda each: float(np.linalg.norm(each.position - task)))
    # Among equals the farthest takes the chair, which leaves those who know the subject to be specialists.
    chair = max(reversed(nearest), key=fitness)
    others = [each for each in nearest if each is not chair][: len(tree.nodes) - 1]
    return _filled(tree, {ROOT: chair.persona} | _below(tree, ROOT, others), PERSPECTIVES)


def _below(tree: Tree, parent: str, candidates: Sequence[Candidate]) -> dict[str, Persona]:
    seated = {}
    for node, group in zip(tree.children(parent), _groups(candidates, tree.branching), strict=False):
        leaves = tree.branching ** (tree.depth - place(node)[0])
        # Specialists' seats are filled first, since that is where a voice is heard whole.
        if len(group) > leaves or (group and not tree.children(node)):
            head = min(group, key=lambda each: (each.persona.anchor, _spread([each], group)))
            seated[node] = head.persona
            group.remove(head)
        seated |= _below(tree, node, group)
    return seated


def _groups(candidates: Sequence[Candidate], count: int) -> list[list[Candidate]]:
    """Groups of even size, between which members are swapped for as long as that makes them tighter."""
    groups = [list(candidates[start::count]) for start in range(min(count, len(candidates)))]
    improved = True
    while improved:
        improved = False
        for one, other in combinations(groups, 2):
            for i, j in np.ndindex(len(one), len(other)):
                before = _spread(one, one) + _spread(other, other)
                one[i], other[j] = other[j], one[i]
                if _spread(one, one) + _spread(other, other) < before - 1e-9:
                    improved = True
                else:
                    one[i], other[j] = other[j], one[i]
    return groups


def _spread(some: Sequence[Candidate], others: Sequence[Candidate]) -> float:
    return sum(float(np.linalg.norm(a.position - b.position)) for a in some for b in others)


def _filled(tree: Tree, personas: Mapping[str, Persona], pool: Sequence[str]) -> Seats:
    seats = {}
    named: Counter[str] = Counter()
    plain_leaves = [node for node in tree.leaves if node not in personas]
    for node in tree.nodes:
        role = tree.role(node)
        if persona := personas.get(node):
            lens = persona.lens if role == "specialist" else None
            seats[node] = Seat(persona.name, persona.name, lens, persona.colour)
            continue
        perspective = pool[plain_leaves.index(node) % len(pool)] if role == "specialist" else None
        name = " ".join([*(perspective or "")[:LONGEST_NAME].split(), role])
        name = name[0].upper() + name[1:]
        named[name] += 1
        numbered = named[name] > 1 or role == "coordinator"
        seats[node] = Seat(f"{name} {named[name]}" if numbered else name, perspective=perspective)
    return seats
