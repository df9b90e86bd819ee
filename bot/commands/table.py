"""How a chat command is declared. `command` enters each in `COMMANDS`, which every platform reads."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from bot.commands.base import Call, Reply
from bot.config import Config
from bot.conversation import roles
from bot.errors import SetupError
from bot.rooms.base import Room
from storage.settings.spelling import suggest

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Reply]])

# A name of two words is a command in one of these groups.
GROUPS = {
    "circle": "More ways to ask, and your replies",
    "host": "Run this room",
    "persona": "This server's own personas",
}


@dataclass(frozen=True)
class Parameter:
    """One argument of a command. The handler gets it by name, as None if it was not given.

    Typed on one line, a `text` takes the rest of it. A `name` and a `persona` take a persona's name, which
    may have several words, and the others take one word. A `duration` follows a text's question mark. A
    `file` is not typed: it is in `Call.files`.
    """

    name: str
    description: str
    kind: Literal["text", "word", "name", "persona", "turns", "duration", "file"] = "text"
    required: bool = True
    choices: tuple[str, ...] = ()
    or_file: bool = False  # A file may stand in for it.
    or_muted: bool = False  # It may name a muted persona who has left the cast, and is then a string.


PERSONA = Parameter("persona", "Who", "persona")
FILE = Parameter("file", "A document or a picture to read", "file", required=False)


@dataclass(frozen=True)
class Reaction:
    """An emoji that gives a command on Matrix. People use emoji freely, so it counts only `on` some posts."""

    emoji: str
    on: Literal["anything", "turn", "closing"]


@dataclass(frozen=True)
class Command:
    name: str
    description: str
    handler: Callable[..., Awaitable[Reply]]
    parameters: tuple[Parameter, ...] = ()
    # `members` are those whom the room's roles admit. `anyone` may, even in a server that is not served.
    who: Literal["anyone", "members", "hosts", "moderators"] = "members"
    private: bool = False  # Where the platform can, only the asker sees the reply.
    anywhere: bool = False  # It works in a room that is not enabled.
    featured: bool = False  # `help` describes it, where it only names the others.
    stores_words: bool = False  # It stores its text, which is therefore read for danger first.
    reposts: bool = False  # It asks the circle something. Where commands are unseen, its reply shows what.
    starts_talk: bool = False  # The circle's own turns follow, in the thread where it was given.
    costly: bool = False  # It counts against the asker's limits, though it buys no turns.
    unlimited: bool = False  # It works for someone who is over a limit.
    never_late: bool = False  # It is carried out however long ago it was given.
    examples: tuple[str, ...] = ()  # What may follow its name, for `help`. `{persona}` is one of the cast.
    needs: Callable[[Room], bool] = lambda room: True  # Where this is false, it does not exist.
    menu: str | None = None  # Its label in the menu of a Discord message.
    needs_message: bool = False  # It is about a message, which a slash command cannot point at.
    button: str | None = None  # Its label under a debate's closing.
    reaction: Reaction | None = None

    @property
    def typed_parameters(self) -> list[Parameter]:
        return [each for each in self.parameters if each.kind != "file"]

    def usage(self, prefix: str) -> str:
        names = (p.name.upper() if p.required else f"[{p.name.upper()}]" for p in self.typed_parameters)
        return " ".join([prefix + self.name, *names])

    def is_restricted(self, config: Config) -> bool:
        """Whether it is kept from ordinary members."""
        return self.who in ("hosts", "moderators") and self.name not in config.commands.open_to_members

    def allows(self, call: Call) -> bool:
        room = call.coordinator.record
        if self.is_restricted(call.circle.config):
            return roles.hosts(call.person, room) if self.who == "hosts" else call.person.moderator
        return self.who == "anyone" or roles.may_use(call.person, room)


COMMANDS: dict[str, Command] = {}


def command(
    name: str, description: str, *parameters: Parameter, **properties: Any
) -> Callable[[Handler], Handler]:
    """Declare the function below as a chat command. `properties` are fields of `Command`."""

    def declare(handler: Handler) -> Handler:
        if name in COMMANDS:
            raise ValueError(f"The command '{name}' is declared twice.")
        COMMANDS[name] = Command(name, description, handler, parameters, **properties)
        return handler

    return declare


def is_command(line: str) -> bool:
    """In the terminal and the console, where a message may also begin with a path or a fraction."""
    return bool(re.match(r"/[^\W\d]+(\s|$)", line))


def split_name(line: str) -> tuple[str, str]:
    """A command's name, which in a group has two words, and the rest of the line."""
    name, rest = [*line.split(maxsplit=1), "", ""][:2]
    if name.casefold() not in GROUPS or not rest:
        return name, rest
    second, rest = [*rest.split(maxsplit=1), ""][:2]
    # On Discord, hosts reach their commands through the group `host`. So that works everywhere.
    ungrouped = COMMANDS.get(second.casefold())
    is_alias = name.casefold() == "host" and ungrouped and ungrouped.who == "hosts"
    return second if is_alias else f"{name} {second}", rest


def command_in(line: str) -> Command | None:
    """The command that a line, without its prefix, begins with."""
    return COMMANDS.get(split_name(line)[0].casefold())


def check_command_settings(config: Config) -> None:
    for name in config.commands.open_to_members:
        if name not in COMMANDS:
            raise SetupError(
                f"'commands.open_to_members' names no command '{name}'. {suggest(name, list(COMMANDS))}"
            )
