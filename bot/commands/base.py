"""What a command is, what it is given and what it gives back."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Self

from bot.circle import Circle
from bot.conversation.coordinator import Coordinator
from bot.rooms.base import Attachment, Incoming, Notice, Person, SharedFile, place_of
from bot.services import Services
from personas import Cast
from storage import Message, Post, RoomRecord, Store


@dataclass(frozen=True)
class Call:
    circle: Circle
    coordinator: Coordinator
    person: Person
    post: Post | None = None  # The message that gave the command, where commands are messages.
    time: datetime | None = None  # When it was given, by the platform's clock.
    target: str | None = None  # The post that it replies to, or whose menu or button gave it.
    files: tuple[SharedFile, ...] = ()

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

    def incoming(self, text: str) -> Incoming:
        """The command's words as a message."""
        return Incoming(self.person, text, self.post, self.time, self.target, files=self.files)

    async def configured(self) -> RoomRecord:
        """The room that a change to the set-up is for.

        A forum has no chat of its own, so its posts stand in.
        """
        place = place_of(self.coordinator.room)
        forum = await self.store.rooms.get(place.parent) if place.in_forum and place.parent else None
        return forum if forum and forum.enabled else self.coordinator.record

    async def update_setup(self, **changes: Any) -> None:
        await self.circle.update_room(await self.configured(), setup=changes)


@dataclass(frozen=True)
class Reply:
    text: str
    attachments: tuple[Attachment, ...] = ()
    refused: bool = False
    helps: bool = False  # It is Circle's answer to a person in danger, and so no error.
    # Set if the text only repeats the person's stored words, for platforms that do not show a command.
    repeats: Message | None = None
    # The person was refused a moment ago. A platform that need not reply stays silent.
    repeated: bool = False
    opened: int | None = None  # The dialogue that it began.
    made_from: Sequence[int] = ()  # As of a notice.

    @classmethod
    def of(cls, notice: Notice) -> Self:
        return cls(notice.text, notice.attachments, made_from=notice.made_from)

    @property
    def notice(self) -> Notice:
        return Notice(self.text, self.attachments, made_from=self.made_from)


@dataclass(frozen=True)
class Parameter:
    """Typed on one line, a `text` takes the rest of it and the other kinds one word or name each.

    A `file` is not typed: it reaches the handler in `Call.files`.
    """

    name: str
    description: str
    kind: Literal["text", "word", "persona", "turns", "file"] = "text"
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
    hosts: bool = False  # Though it is for moderators, the room's hosts may use it too.
    reposts: bool = False  # Where commands are not shown, its reply shows its text to everyone.

    def usage(self, prefix: str) -> str:
        names = (
            p.name.upper() if p.required else f"[{p.name.upper()}]"
            for p in self.parameters
            if p.kind != "file"
        )
        return " ".join([prefix + self.name, *names])
