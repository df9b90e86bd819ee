"""What a command's handler is given, and what it gives back."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from bot.circle import Circle
from bot.conversation.coordinator import Coordinator
from bot.rooms.base import Attachment, Incoming, Notice, Person, SharedFile
from bot.services import Services
from personas import Cast
from storage import Message, Post, RoomRecord, Store


@dataclass(frozen=True)
class Call:
    """One use of a command: who gave it, where, and with what."""

    circle: Circle
    coordinator: Coordinator
    person: Person
    post: Post | None = None  # The message that gave the command, where commands are messages.
    time: datetime | None = None  # When it was given, by the platform's clock.
    target: str | None = None  # The post that it replies to, or whose menu or button gave it.
    files: tuple[SharedFile, ...] = ()
    # Given a room's id, keeps the platform from catching up there on what came before this command.
    skip_history: Callable[[str], Awaitable[None]] | None = None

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
        place = self.coordinator.room.place
        forum = await self.store.rooms.get(place.parent) if place.in_forum and place.parent else None
        return forum if forum and forum.enabled else self.coordinator.record

    async def update_setup(self, **changes: Any) -> None:
        await self.circle.update_room(await self.configured(), setup=changes)


@dataclass(frozen=True)
class Reply:
    """A command's answer, in Markdown."""

    text: str
    attachments: tuple[Attachment, ...] = ()
    refused: bool = False
    helps: bool = False  # It is Circle's answer to a person in danger, and so no error.
    # Set if the text only repeats the person's stored words, for platforms that do not show a command.
    repeats: Message | None = None
    # The person was refused a moment ago. A platform that need not reply stays silent.
    repeated: bool = False
    opened: int | None = None  # The dialogue that it began.
    made_from: Sequence[int] = ()  # The messages that it may quote.

    @classmethod
    def of(cls, notice: Notice) -> Self:
        return cls(notice.text, notice.attachments, made_from=notice.made_from)

    @property
    def notice(self) -> Notice:
        return Notice(self.text, self.attachments, made_from=self.made_from)
