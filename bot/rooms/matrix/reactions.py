"""Reactions that stand for commands, as buttons and a message's menu do on Discord."""

from bot.rooms.matrix.client import Json
from bot.rooms.matrix.events import Event, field

UNDER_A_CLOSING = {"▶️ Go on": "continue", "❓ Why?": "why", "📝 Recap": "recap"}
ON_A_TURN = {"🔁": "circle redo", "🗑": "circle withdraw"}
ON_ANYTHING = {"⭕": "circle about"}


def reaction(event: str, key: str) -> Json:
    return {"m.relates_to": {"rel_type": "m.annotation", "event_id": event, "key": key}}


def command_of(event: Event) -> tuple[str, str] | None:
    """With the event that it is about. Only the first character counts, so a bare emoji will do."""
    relation = field(event.content, "m.relates_to", kind=dict)
    commands = {key[0]: name for key, name in (UNDER_A_CLOSING | ON_A_TURN | ON_ANYTHING).items()}
    name, target = commands.get(field(relation, "key", kind=str)[:1]), field(relation, "event_id", kind=str)
    return (name, target) if name and target else None
