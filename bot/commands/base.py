"""What a command is, what it is given and what it gives back."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from bot.circle import Circle
from bot.conversation.coordinator import Coordinator
from bot.rooms.base import Attachment, Notice, Person
from bot.services import Services
from personas import Cast
from storage import Message, Post, Store


@dataclass(frozen=True)
class Call:
    circle: Circle
    coordinator: Coordinator
    person: Person
    post: Post | None = None  # The message that gave the command, where commands are messages.
    time: datetime | None = None  # When it was given, by the platform's clock.

    @property
    def services(self) -> Services:
        return self.circle.services

    @property
    def cast(self) -> Cast:
        return self.coordinator.cast

    @property
    def store(self) -> Store:
        return self.circle.store

    @property
    def prefix(self) -> str:
        return self.coordinator.room.command_prefix


@dataclass(frozen=True)
class Reply:
    text: str
    attachments: tuple[Attachment, ...] = ()
    refused: bool = False
    # Set if the text only repeats the person's stored words, for platforms that do not show a command.
    repeats: Message | None = None
    # The person was refused a moment ago. A platform that need not reply stays silent.
    repeated: bool = False

    @property
    def notice(self) -> Notice:
        return Notice(self.text, self.attachments)


@dataclass(frozen=True)
class Parameter:
    """Typed on one line, a `text` takes the rest of it and the other kinds one word or name each."""

    name: str
    description: str
    kind: Literal["text", "word", "persona", "turns"] = "text"
    required: bool = True
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Command:
    name: str
    description: str
    handler: Callable[..., Awaitable[Reply]]
    parameters: tuple[Parameter, ...] = ()
    moderators: bool = False
    private: bool = False  # Where the platform can, only the asker sees the reply.
    anywhere: bool = False  # It works in a room that is not enabled.

    def usage(self, prefix: str) -> str:
        names = (p.name.upper() if p.required else f"[{p.name.upper()}]" for p in self.parameters)
        return " ".join([prefix + self.name, *names])
