"""Reactions that stand for commands, as buttons and a message's menu do on Discord."""

from bot.commands import COMMANDS, Command
from bot.rooms.matrix.client import Json
from bot.rooms.matrix.events import Event, field


def under_a_closing() -> list[str]:
    return [
        f"{each.reaction.emoji} {each.button}" for each in COMMANDS.values() if each.reaction and each.button
    ]


def reaction(event: str, key: str) -> Json:
    return {"m.relates_to": {"rel_type": "m.annotation", "event_id": event, "key": key}}


def command_of(event: Event) -> tuple[Command, str] | None:
    """The command that a reaction gives, and the event that it is on. A bare emoji will do."""
    relation = field(event.content, "m.relates_to", kind=dict)
    commands = {each.reaction.emoji[0]: each for each in COMMANDS.values() if each.reaction}
    command = commands.get(field(relation, "key", kind=str)[:1])
    target = field(relation, "event_id", kind=str)
    return (command, target) if command and target else None
