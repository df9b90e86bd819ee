"""A debate in words, for `status` and `why`."""

from typing import Any

from bot.conversation._debate.state import Debate
from bot.conversation.dialogue import Dialogue
from bot.rooms.markdown import plain
from bot.text.sentences import sentences
from storage import Store

LONGEST_QUOTATION = 110  # Seven views and the rest of `status` must fit in one post.

AIMS = {
    "help": "add something useful",
    "view": "give their view",
    "reply": "answer {to}",
    "clash": "defend their view",
    "grant": "grant {to} a point",
    "move": "say how {to} changed their mind",
    "close": "name the difference, and ask the people",
}


async def views(dialogue: Dialogue, store: Store) -> list[str]:
    """The question, and where each persona stands on it."""
    if not (debate := dialogue.debate):
        return []
    lines = [f"The question: {_short(debate.question.message.text)}"]
    if (last := dialogue.last_turn) and (said := dialogue.vectors.get(last.id)) is not None:
        lines += [
            f"Distance from it now: {max(debate.question.distance(said), 0):.2f} (0: on it; 1: unrelated)."
        ]
    turns = {turn.id: turn for turn in await store.messages.among(debate.stated.values())}
    words = {name: turns[turn].text for name, turn in debate.stated.items() if turn in turns}
    for side in dict.fromkeys(sorted(debate.sides.values())):
        if debate.answers:
            lines += [f"**{_short(debate.answers[side].text)}**"]
        lines += [_view(debate, name, words.get(name)) for name, own in debate.sides.items() if own == side]
    return lines


def reasons(why: dict[str, Any]) -> list[str]:
    """What the debate had to do with one turn. Older turns have none of these keys."""
    lines = []
    if beat := why.get("beat"):
        asking = f", and ask {beat['asks']}" if beat["asks"] and beat["aim"] != "close" else ""
        lines += [f"Aim: {AIMS[beat['aim']].format(to=beat['to'])}{asking}."]
    if allies := why.get("allies"):
        lines += [f"Drawn to {', '.join(allies)}, on the same side."]
    if opponents := why.get("opponents"):
        lines += [f"Pushed away from {', '.join(opponents)}, on another side."]
    if (distance := why.get("distance")) is not None:
        lines += [f"Distance from the question: {distance:.2f}."]
    return lines


def _view(debate: Debate, name: str, said: str | None) -> str:
    moved = f", moved by {plain(debate.moved_by[name])}" if name in debate.moved_by else ""
    return f"- {plain(name)}{moved}" + (f": {_short(''.join(sentences(said)[:2]))}" if said else "")


def _short(text: str) -> str:
    line = " ".join(text.split())
    return plain(line if len(line) <= LONGEST_QUOTATION else f"{line[:LONGEST_QUOTATION].rstrip()}…")
