"""Decides what a room does next. Answers to people come first, then the circle's own talk."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from bot.conversation.dialogue import Dialogue
from bot.safeguard import Guard
from personas import Cast
from storage import Request


@dataclass(frozen=True)
class Speak:
    candidates: tuple[str, ...]
    request: Request | None = None  # None: the circle's own talk.
    direct: bool = False  # Every line in the room is for the circle.


@dataclass(frozen=True)
class Decline:
    """An answer is owed that nobody can give."""

    request: Request
    reason: str | None = None  # Unset: whoever was asked is muted or gone.


@dataclass(frozen=True)
class Refuse:
    """Turns are due, but nobody may take part in this talk."""

    reason: str


@dataclass(frozen=True)
class Wait:
    """Turns are due, but people are still writing."""

    until: datetime


@dataclass(frozen=True)
class End:
    """The silence has lasted long enough."""


@dataclass(frozen=True)
class Rest:
    until: datetime | None = None


Step = Speak | Decline | Refuse | Wait | End | Rest


def next_step(
    dialogue: Dialogue,
    cast: Cast,
    *,
    muted: Collection[str],
    passed_over: Collection[str],
    exact: bool,
    direct: bool = False,
    quiet_at: datetime | None,
    silent_at: datetime,
    now: datetime,
) -> Step:
    """`passed_over` personas have just failed to write a draft. With `exact`, the budget is always spent."""
    present = [persona.name for persona in cast if persona.name not in muted]
    talkers = [name for name in present if cast[name].talkativeness > 0]
    guard = Guard(cast)
    if dialogue.requests:
        request = _next_request(dialogue)
        candidates = [name for name in present if name == request.persona] if request.persona else talkers
        barred = guard.barred(dialogue, request.message)
        if candidates and barred.issuperset(candidates):
            return Decline(request, guard.refusal(barred))
        candidates = [name for name in candidates if name not in barred]
        return Speak(tuple(candidates), request) if candidates else Decline(request)
    if now >= silent_at:
        return End()
    if dialogue.turns_left:
        barred = guard.barred(dialogue)
        if talkers and barred.issuperset(talkers):
            return Refuse(guard.refusal(barred))
        talkers = [name for name in talkers if name not in barred]
        just_spoke = _just_spoke(dialogue)
        last = (
            dialogue.last_turn.speaker
            if dialogue.last_turn and dialogue.last_turn.kind == "persona"
            else None
        )
        able = [name for name in talkers if name not in passed_over]
        candidates = [name for name in able if name not in just_spoke] or [
            name for name in able if name != last
        ]
        if exact and len(talkers) == 1:
            candidates = able
        if candidates:
            return Wait(quiet_at) if quiet_at and now < quiet_at else Speak(tuple(candidates), direct=direct)
    return Rest(silent_at)


def _next_request(dialogue: Dialogue) -> Request:
    """People take turns: whoever was answered longest ago comes first, with their oldest question.

    The answers to one message stay together.
    """
    authors = {turn.id: turn.author for turn in dialogue.window if turn.kind == "human"}
    authors |= {request.message.id: request.message.author for request in dialogue.requests}
    answers = [turn for turn in dialogue.window if turn.kind == "persona" and turn.reply_to]
    answered_at = {authors[turn.reply_to]: turn.id for turn in answers if turn.reply_to in authors}
    begun = answers[-1].reply_to if answers else None
    return min(
        dialogue.requests,
        key=lambda request: (request.message.id != begun, answered_at.get(request.message.author, 0)),
    )


def _just_spoke(dialogue: Dialogue) -> set[str]:
    """The last speaker, or all who have just answered a mention: what is added comes from someone else."""
    last = dialogue.last_turn
    if last is None or last.kind != "persona":
        return set()
    if last.reply_to is None:
        return {last.speaker}
    return {
        turn.speaker for turn in dialogue.window if turn.reply_to == last.reply_to and turn.kind == "persona"
    }
