"""Who holds which point of a debate, for `status` and the console."""

from dataclasses import dataclass

from analysis.digest.markup import plain
from bot.conversation.dialogue import Dialogue
from bot.debate.closing import backing
from bot.debate.ledger import Ledger, Point, State
from bot.locale import later, say
from storage.text.markup import in_plain_sight

LONGEST_QUOTATION = 110  # A debate's points and the rest of `status` must fit in one post.

STATES = {"said": later("unanswered"), "answered": later("answered"), "granted": later("granted")}


@dataclass(frozen=True)
class Held:
    """A point, with who holds it and how it stands."""

    id: int
    text: str
    holder: str | None
    turn: int | None
    passage: tuple[int, int, int] | None  # A document's id, and where in it the point comes from.
    state: State | None = None  # Advice and objections have none.
    standing: str | None = None  # The state in the room's language, once the point is made.
    objection: "Held | None" = None
    granted_by: str | None = None
    by_a_member: bool = False
    backers: tuple[int, ...] = ()  # The messages in which other members made it too.


@dataclass(frozen=True)
class Side:
    answer: str | None  # None where the question has no two sides.
    holders: list[str]
    points: list[Held]


def sides_of(ledger: Ledger) -> list[Side]:
    return [
        Side(
            None if side is None else ledger.answers[side].text,
            [name for name, own in ledger.sides.items() if own == side],
            [_held(ledger, point) for point in ledger.reasons(side)],
        )
        for side in range(len(ledger.answers)) or [None]
    ]


def views(dialogue: Dialogue) -> list[str]:
    """The question, who holds which point on it, and how each point stands."""
    if not ((ledger := dialogue.ledger) and dialogue.framed):
        return []
    lines = [say("The question: {question}", question=plain(_short(ledger.question.text)))]
    if (last := dialogue.last_turn) and (said := dialogue.vectors.get(last.id)) is not None:
        distance = max(dialogue.framed.distance(said), 0)
        lines += [say("Distance from it now: {distance:.2f} (0: on it; 1: unrelated).", distance=distance)]
    for side in sides_of(ledger):
        if side.answer is not None:
            lines += [f"**{plain(_short(side.answer))}** {plain(', '.join(side.holders))}".strip()]
        lines += [_line(point) for point in side.points if point.holder]
    unsaid = sum(not point.holder for point in ledger.reasons())
    return [*lines, say("Points not yet made: {count}.", count=unsaid)] if unsaid else lines


def _held(ledger: Ledger, point: Point) -> Held:
    state = None if ledger.kind == "personal" else ledger.state_of(point)
    standing = say(STATES[state]) if state in STATES else None
    standing = ", ".join(filter(None, [standing, backing(point)])) or None
    against = ledger.objection_to(point)
    objection = (
        Held(against.id, against.text, against.holder, against.turn, against.passage) if against else None
    )
    said = point.id, point.text, point.holder, point.turn, point.passage
    return Held(*said, state, standing, objection, point.granted_by, bool(point.member), tuple(point.backers))


def _line(point: Held) -> str:
    standing = f" ({point.standing})" if point.standing else ""
    return f"- {plain(point.holder or '')}: {plain(_short(point.text))}{standing}"


def _short(text: str) -> str:
    line = " ".join(in_plain_sight(text).split())
    return line if len(line) <= LONGEST_QUOTATION else f"{line[:LONGEST_QUOTATION].rstrip()}…"
