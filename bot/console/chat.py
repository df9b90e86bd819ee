"""The chat of the person at the console: what they type goes to the room's coordinator, once."""

import asyncio
import secrets
from typing import Self

from cachetools import TTLCache

from bot.circle import Circle
from bot.commands import Call, Reply, run_typed
from bot.commands.table import command_in, is_command
from bot.console.room import AUTHOR, ConsoleRoom
from bot.conversation.coordinator import Coordinator
from bot.errors import InDanger, Refusal
from bot.rooms.base import Incoming, Person, SharedFile
from bot.tasks import Background
from storage import Post

KEYS_KEPT, KEY_SECONDS = 1000, 24 * 3600


class ConsoleChat:
    def __init__(
        self, circle: Circle, room: ConsoleRoom, coordinator: Coordinator, background: Background
    ) -> None:
        self.circle = circle
        self.room = room
        self.coordinator = coordinator
        self._background = background
        self._outcomes: TTLCache[str, asyncio.Future[None]] = TTLCache(KEYS_KEPT, KEY_SECONDS)

    @classmethod
    async def open(cls, circle: Circle, background: Background) -> Self:
        room = ConsoleRoom(circle, await circle.store.messages.newest_id())
        coordinator = await circle.join(room)
        await coordinator.update_room()  # Stores the room, so that it is listed before anyone speaks.
        return cls(circle, room, coordinator, background)

    @property
    def person(self) -> Person:
        return Person(AUTHOR, self.circle.config.console.name, moderator=True)

    async def say(self, line: str, key: str | None = None, files: tuple[SharedFile, ...] = ()) -> None:
        """A message or a /command. Raises Refusal.

        It is carried out even if the page goes away, and a line sent again with the same key is not.
        """
        key = key or secrets.token_hex(16)
        if (outcome := self._outcomes.get(key)) is None:
            outcome = self._outcomes[key] = asyncio.get_running_loop().create_future()
            self._background.start(
                self._settle(outcome, Incoming(self.person, line, Post(key), files=files), key)
            )
        await asyncio.shield(outcome)

    async def _settle(self, outcome: asyncio.Future[None], said: Incoming, key: str) -> None:
        try:
            await self._carry_out(said, Post(key))
            outcome.set_result(None)
        except Exception as error:
            self._outcomes.pop(key, None)  # It was not done, so it may be tried again.
            outcome.set_exception(error)
            outcome.exception()  # Nobody may be waiting for it any more.
        self.room.ring()

    async def _carry_out(self, said: Incoming, post: Post) -> None:
        coordinator, line = self.coordinator, said.text
        if await self.circle.store.messages.knows(self.room.id, post.id):
            return  # It came before a restart.
        if is_command(line):
            command = command_in(line[1:])
            if said.files and command and all(each.kind != "file" for each in command.parameters):
                raise Refusal(f"`/{command.name}` takes no file. Share it with a provocation or a message.")
            call = Call(self.circle, coordinator, self.person, post, files=said.files)
            await self._show(await run_typed(call, line[1:]), post)
        elif not coordinator.record.enabled:
            raise Refusal("The circle is off here. `/enable` switches it on.")
        else:
            await coordinator.require_consent(self.person)
            try:
                await coordinator.take(said)  # One over a limit is refused.
            except InDanger as answer:
                await coordinator.tell(str(answer))

    async def _show(self, reply: Reply, post: Post) -> None:
        if reply.refused and not reply.helps:
            raise Refusal(reply.text)
        if not reply.repeats:
            await self.coordinator.outbox.notify(reply.notice)
            return
        await self.coordinator.posted(reply.repeats, post)
        if reply.repeats.dialogue is None:  # The page reads only a dialogue's messages from the store.
            await self.room.show_task(reply.repeats)
