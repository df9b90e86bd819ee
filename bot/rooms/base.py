"""What the coordinator and a platform say to each other."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Literal, Protocol, Self, runtime_checkable

from personas import Persona
from storage import Message, Post

CIRCLE = "Circle"  # The speaker of notices.
AVATAR = Path(__file__).parent / "circle.png"
TITLE = "title"  # Stands for the post of a thread's title.
MODERATORS = "moderators"  # A role. It lets a moderator's messages past a room's list of users.


@dataclass(frozen=True)
class Person:
    id: str  # 'PLATFORM:ID'
    name: str
    moderator: bool = False
    roles: tuple[str, ...] = ()  # As `Interactive.roles_in` names them.


TERMINAL, CONSOLE = "terminal", "console"
YOU = Person("terminal:you", "You", moderator=True)  # Whoever is at the terminal.
AT_THE_CONSOLE = "console:you"


def ids_of(person: str) -> tuple[str, ...]:
    """Whoever runs Circle is one person, at the terminal and at the console."""
    operator = YOU.id, AT_THE_CONSOLE
    return operator if person in operator else (person,)


@dataclass(frozen=True)
class SharedFile:
    name: str
    size: int | None  # As the platform or the sender claims.
    read: Callable[[], Awaitable[bytes]]  # It stops at the size limit, and raises RoomError.

    @classmethod
    def at(cls, path: Path) -> Self:
        return cls(path.name, path.stat().st_size, partial(asyncio.to_thread, path.read_bytes))


@dataclass(frozen=True)
class Quotation:
    """Words that come with a message and are not its author's own. No name in them addresses anyone."""

    source: Literal["forward", "preview", "poll"]
    text: str


@dataclass(frozen=True)
class Incoming:
    """A person's message. The adapter has turned platform mentions in its text into `@Name`."""

    author: Person
    text: str
    post: Post | None = None
    time: datetime | None = None  # Unset: now.
    reply_to: str | None = None  # The post that it replies to.
    mentions: tuple[str, ...] = ()  # Personas that the platform says are addressed, beyond the text.
    to_circle: bool = False  # It mentions the bot itself, or replies to it.
    to_people: bool = False  # It mentions, or replies to, another person.
    files: tuple[SharedFile, ...] = ()
    quotations: tuple[Quotation, ...] = ()
    origin: "Incoming | None" = None  # What it forwards, or the post that a title was made from.
    # For messages that are read back:
    ours: bool = False  # Circle posted it.
    room: str | None = None  # Where it was written, if that may be another room.

    @property
    def with_forwards(self) -> str:
        """Its own words, and those that it passes on."""
        return "\n".join([self.text, *(each.text for each in self.quotations if each.source == "forward")])


@dataclass(frozen=True)
class Attachment:
    name: str
    content: bytes
    description: str = ""


@dataclass(frozen=True)
class Notice:
    """The bot's own housekeeping, in Markdown. An adapter splits or attaches what is too long for it."""

    text: str
    attachments: tuple[Attachment, ...] = ()
    reply_to: Post | None = None
    key: str | None = None  # Names this notice, so that a platform can drop a repeat.
    made_from: Sequence[int] = ()  # The messages that it may quote. Without any, it is never read back.


@dataclass(frozen=True)
class Place:
    """Where a room lies."""

    community: str | None = None
    parent: str | None = None  # Of a thread.
    private: bool = False
    in_forum: bool = False


class Surroundings(Protocol):
    """Reads a room back. Each call may raise RoomError."""

    async def history(self, before: str | None, limit: int) -> Sequence[Incoming]:
        """The last messages before a post, or of all, oldest first. Bots' too."""

    async def fetch(self, post: str) -> Incoming | None: ...

    async def backdrop(self) -> Sequence[Incoming]:
        """A thread's title and opening post."""


class Polls(Protocol):
    """The platform's own polls. Each call may raise RoomError."""

    def check(self) -> None:
        """Raises if Circle may not post one here."""

    async def open(self, question: str, answers: Sequence[str], lasts: timedelta, key: str) -> Post:
        """Once for each key. It stays open for at least that long."""

    async def close(self, post: str) -> None: ...

    async def ballots(self, post: str) -> dict[str, int]:
        """For each voter in a closed poll, the place of their answer."""


class Outlet(Protocol):
    """Somewhere to post. Only the outbox calls these. They raise RoomError on giving up."""

    async def post(
        self, persona: Persona, message: Message, *, answering: Post | None = None, again: bool = False
    ) -> Sequence[Post]:
        """Say a turn as the persona. With `again`, an earlier try that got through is not repeated."""

    async def notify(self, notice: Notice, *, again: bool = False) -> Sequence[Post] | None:
        """Post a notice as the bot itself. A room whose posts have no ids returns None."""


class Room(Outlet, Protocol):
    """One channel, thread or terminal."""

    id: str
    command_prefix: str
    direct: bool  # Every line is meant for the circle, and it needs no enabling.

    @property
    def name(self) -> str: ...
    @property
    def place(self) -> Place: ...
    @property
    def surroundings(self) -> Surroundings | None: ...
    @property
    def polls(self) -> Polls | None: ...

    async def prepare(self) -> Sequence[str]:
        """Get ready on `enable`. Returns what the admin should know, and raises if it cannot work."""

    async def neighbour(self, reference: str) -> str:
        """The id of another room of the same community, as a person would name it. Raises Refusal."""

    def composing(self, persona: Persona) -> AbstractAsyncContextManager[Callable[[str], None]]:
        """Show that a persona is writing. Yields a function that is given the draft so far."""

    def heard(self, message: Message) -> None:
        """A person's turn or injection has been stored."""


class DirectRoom:
    """What the rooms on no platform have in common: the terminal, the console and an experiment's."""

    command_prefix = "/"
    place = Place()
    surroundings = polls = None
    direct = True

    async def prepare(self) -> Sequence[str]:
        return []


@runtime_checkable
class Threaded(Protocol):
    """What a room may offer besides. Without it, a council sits in the room itself."""

    async def open_thread(self, title: str, opening: Notice, *, again: bool = False) -> str | None:
        """Post the notice, and open a thread on it. Returns the thread's id, or None if there can be none."""

    async def find_thread(self, thread: str) -> Outlet | None:
        """None if it is gone."""


@runtime_checkable
class Editable(Protocol):
    """What a room may offer besides. Without it, a council's progress is posted once and left so."""

    async def edit_notice(self, post: Post, text: str) -> None:
        """Replace the text of a notice with one that fits in a post. One that was deleted stays so."""


@runtime_checkable
class Interactive(Protocol):
    """What a room with members may offer besides."""

    async def post_closing(
        self, persona: Persona, message: Message, *, again: bool = False
    ) -> Sequence[Post]:
        """As `post`, with a way for people to go on, ask why, or have a recap."""

    async def withdraw(self, speaker: str, posts: Sequence[Post]) -> None:
        """Delete a persona's posts."""

    async def roles_in(self, text: str) -> dict[str, str]:
        """The roles and people that a moderator names, as ids with their labels. Raises Refusal."""
