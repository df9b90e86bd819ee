"""The console's room. Turns reach the page from the store; this holds only what the store does not."""

import asyncio
import secrets
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from bot.circle import Circle
from bot.console import markup
from bot.console.quotations import with_links
from bot.errors import Refusal
from bot.rooms.base import AT_THE_CONSOLE, CIRCLE, CONSOLE, Attachment, DirectRoom, Notice
from personas import Persona
from storage import Message, Post
from storage.browsing import Browsing

AUTHOR = AT_THE_CONSOLE
ASIDES_KEPT = 200
QUOTABLE = 2000  # A report's quotations are looked for in this many of the room's last messages.


@dataclass(frozen=True)
class Aside:
    """A notice, or a council's task or reply. It may quote people, so it is kept in memory alone."""

    key: str
    after: int  # The newest stored message when it came.
    message: Message
    attachments: tuple[Attachment, ...] = ()
    tree: list[markup.Node] | None = None  # Of a report, whose quotations are links.


class ConsoleRoom(DirectRoom):
    id = CONSOLE
    name = "console"

    def __init__(self, circle: Circle, opened_after: int) -> None:
        self._circle = circle
        self.opened_after = opened_after  # A notice stored later than this message is among the asides.
        self.writing: Persona | None = None
        self.draft = ""
        self.changed = asyncio.Event()  # Set, and replaced by a new one, at each change.
        self._asides: deque[Aside] = deque(maxlen=ASIDES_KEPT)
        self._revision = self._erased = -1  # The store's, and this room's erased messages, at the last look.
        self._tidying = asyncio.Lock()
        self.aside_count = 0

    async def neighbour(self, reference: str) -> str:
        raise Refusal("The console's digest can only be posted in the console.")

    @asynccontextmanager
    async def composing(self, persona: Persona) -> AsyncIterator[Callable[[str], None]]:
        def show(draft: str) -> None:
            self.draft = draft
            self.ring()

        self.writing = persona
        show("")
        try:
            yield show
        finally:
            self.writing = None
            self.ring()

    def heard(self, message: Message) -> None:
        self.ring()

    async def post(
        self, persona: Persona, message: Message, *, answering: Post | None = None, again: bool = False
    ) -> Sequence[Post]:
        if not await self._circle.store.messages.get(message.id):
            await self._add(message)
        self.ring()
        return []

    async def notify(self, notice: Notice, *, again: bool = False) -> None:
        message = Message(self.id, None, "notice", CIRCLE, notice.text, self._circle.clock())
        await self._add(message, notice.attachments)
        self.ring()

    async def show_task(self, task: Message) -> None:
        """A council's, in the place where it was stored: the council may have spoken already."""
        await self._add(replace(task, kind="human"), after=task.id - 1)

    def ring(self) -> None:
        """Wake the event streams."""
        rung, self.changed = self.changed, asyncio.Event()
        rung.set()

    async def asides(self) -> list[Aside]:
        async with self._tidying:
            await self._drop_if_erased()
            return list(self._asides)

    async def _add(
        self, message: Message, attachments: tuple[Attachment, ...] = (), after: int | None = None
    ) -> None:
        store, tree = self._circle.store, None
        async with self._tidying:
            await self._drop_if_erased()
            if attachments:
                said = await Browsing(store.database).latest_in(self.id, QUOTABLE)
                tree = with_links(markup.tree(message.text), said)
            newest, latest = await store.messages.newest_id(), await store.dialogues.latest(self.id)
            after = newest if after is None else after
            message = replace(message, dialogue=latest.id if latest else None, id=0)
            self._asides.append(Aside(secrets.token_hex(8), after, message, attachments, tree))
            self.aside_count += 1

    async def _drop_if_erased(self) -> None:
        store = self._circle.store
        if (revision := await store.people.revision()) != self._revision:
            erased = await Browsing(store.database).erased_in(self.id)
            if erased != self._erased:
                self._asides.clear()
            self._revision, self._erased = revision, erased
