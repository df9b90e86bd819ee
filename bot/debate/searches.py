"""Says which search for points is due. The first turn need not wait for them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bot.debate import phases
from bot.debate.ledger import Ledger, Point
from personas import Cast, Persona


@dataclass(frozen=True)
class Search:
    aim: Literal["opening", "list", "lens", "objection", "remedy"]
    side: int | None = None
    lens: Persona | None = None
    target: Point | None = None

    @property
    def key(self) -> str:
        return f"{self.aim} {self.target.id if self.target else self.lens.name if self.lens else self.side}"


def search_due(now: phases.Moment, cast: Cast, *, is_slow: bool) -> Search | None:
    """The next that the coming turn needs. A model that `is_slow` opens with its list's first point."""
    ledger, aims = now.ledger, phases.aims_at(now)
    if not aims:
        return None
    # Turns of a talk that has closed count from there.
    turns = len(ledger.points) * (ledger.closed or "close" in aims) + ledger.turns
    sides = [0, 1][: turns + 1] if ledger.is_two_sided else [None]
    due = [Search("list", side) for side in sides]
    if is_slow and not turns and (ledger.points or not ledger.searched):
        due = [Search("opening", sides[0])]
    if ledger.kind in phases.ARGUED:
        # One side's lenses go together, since their prompts begin alike.
        for side in (0, 1)[: max(turns - 2, 0)]:
            own = side if ledger.is_two_sided else None
            due += [Search("lens", own, each) for each in _lenses(ledger, cast, side)]
        has_none_left = all(each.holder for each in ledger.reasons())
        if (aims[0] == "answer" or has_none_left) and (target := phases.point_to_answer(ledger, cast)):
            due += _objections(ledger, [target])
    if aims[0] == "grant" and (granted := phases.point_to_grant(ledger)):
        due += [Search("remedy", 1 - granted.side, target=granted)]
    if ledger.kind == "options" and "close" in aims:
        due += _objections(ledger, [each for each in ledger.reasons() if each.holder])
    return next((each for each in due if each.key not in ledger.searched), None)


def _lenses(ledger: Ledger, cast: Cast, side: int) -> list[Persona]:
    """Those who hold the side, and every other one of those who hold none yet."""
    held = ledger.sides if ledger.is_two_sided else {}
    return [each for row, each in enumerate(cast) if held.get(each.name, row % 2) == side]


def _objections(ledger: Ledger, targets: Sequence[Point]) -> list[Search]:
    return [
        Search("objection", 1 - each.side if ledger.is_two_sided else each.side, target=each)
        for each in targets
    ]
