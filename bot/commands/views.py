"""A ledger in words, for `status` and `why`."""

from typing import Any

from analysis.digest.markup import plain
from bot.conversation.dialogue import Dialogue
from bot.debate.ledger import Ledger, Point
from bot.locale import later, say
from storage import Store
from storage.prompts import ERASED
from storage.text.markup import in_plain_sight

LONGEST_QUOTATION = 110  # A debate's points and the rest of `status` must fit in one post.

AIMS = {
    "make": later("Job: make the point “{point}”"),
    "answer": later("Job: answer the point “{point}”"),
    "grant": later("Job: grant the point “{point}”"),
    "advise": later("Job: give the advice “{point}”"),
    "ask": later("Job: ask what the circle needs to know."),
    "close": later("Job: say the heart of it, and ask the people."),
}
STATES = {"said": later("unanswered"), "answered": later("answered"), "granted": later("granted")}


def views(dialogue: Dialogue) -> list[str]:
    """The question, who holds which point on it, and how each point stands."""
    if not ((ledger := dialogue.ledger) and dialogue.framed):
        return []
    lines = [say("The question: {question}", question=plain(_short(ledger.question.text)))]
    if (last := dialogue.last_turn) and (said := dialogue.vectors.get(last.id)) is not None:
        distance = max(dialogue.framed.distance(said), 0)
        lines += [say("Distance from it now: {distance:.2f} (0: on it; 1: unrelated).", distance=distance)]
    for side in range(len(ledger.answers)) or [None]:
        if side is not None:
            holders = ", ".join(name for name, own in ledger.sides.items() if own == side)
            lines += [f"**{plain(_short(ledger.answers[side].text))}** {plain(holders)}".strip()]
        lines += [_line(ledger, point) for point in ledger.reasons(side) if point.holder]
    unsaid = sum(not point.holder for point in ledger.reasons())
    return [*lines, say("Points not yet made: {count}.", count=unsaid)] if unsaid else lines


async def reasons(why: dict[str, Any], store: Store) -> list[str]:
    """What the debate had to do with one turn, as plain text. Older turns lack some of these keys."""
    lines = []
    if job := why.get("job"):
        note = await store.notes.get(job["target"] or job["point"] or 0)
        lines += [say(AIMS[job["aim"]], point=in_plain_sight(note.text) if note else ERASED)]
    if allies := why.get("allies"):
        lines += [say("Drawn to {names}, on the same side.", names=", ".join(allies))]
    if opponents := why.get("opponents"):
        lines += [say("Pushed away from {names}, on another side.", names=", ".join(opponents))]
    if (distance := why.get("distance")) is not None:
        lines += [say("Distance from the question: {distance:.2f}.", distance=distance)]
    return lines


def _line(ledger: Ledger, point: Point) -> str:
    state = "" if ledger.kind == "personal" else f" ({say(STATES[ledger.state_of(point)])})"
    return f"- {plain(point.holder or '')}: {plain(_short(point.text))}{state}"


def _short(text: str) -> str:
    line = " ".join(in_plain_sight(text).split())
    return line if len(line) <= LONGEST_QUOTATION else f"{line[:LONGEST_QUOTATION].rstrip()}…"
