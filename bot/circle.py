"""The running circle: a coordinator for each room, and the platforms that feed them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, Protocol, Self

from bot.conversation.chores import warm_up
from bot.conversation.coordinator import Coordinator
from bot.council.chat import RoomCouncils
from bot.rooms.base import Room
from bot.services import Services


class Platform(Protocol):
    name: str  # Its rooms' ids start with this and a colon.

    async def check(self) -> None:
        """Raise SetupError for a bad token or the like. Called before the models are loaded."""

    async def run(self, circle: "Circle") -> None:
        """Connect, and feed the circle until cancelled."""

    async def room(self, room: str) -> Room | None:
        """The room with this id, or None while it cannot be reached."""


class Circle:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.platforms: list[Platform] = []
        self.councils = RoomCouncils()
        self._coordinators: dict[str, Coordinator] = {}
        self._joining = asyncio.Lock()
        self._running: dict[str, asyncio.Task[None]] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.councils.close()
        for task in self._running.values():
            task.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)

    async def speaking(self) -> None:
        """Run ahead of the platforms: once cancelled, nobody posts into a connection that is closing."""
        try:
            await asyncio.Future()
        finally:
            self.councils.interrupt()
            for task in self._running.values():
                task.cancel()

    def joined(self, room: str) -> Coordinator | None:
        return self._coordinators.get(room)

    async def join(self, room: Room, *, start: bool = True, **options: Any) -> Coordinator:
        """The room's coordinator. The first call loads it, and the room goes on where it was."""
        async with self._joining:
            if room.id not in self._coordinators:
                coordinator = Coordinator(room, self.services, **options)
                await coordinator.state.load()
                self._coordinators[room.id] = coordinator
                if start:
                    self.start(coordinator)
        return self._coordinators[room.id]

    def start(self, coordinator: Coordinator) -> None:
        """For a room joined with `start=False`, so that it could catch up before anyone speaks."""
        if coordinator.room.id not in self._running:
            self._running[coordinator.room.id] = asyncio.create_task(coordinator.conductor.run())
            self.councils.take_up(coordinator)

    @asynccontextmanager
    async def standing_still(self) -> AsyncIterator[list[Coordinator]]:
        """Every room, while none is joining or changing."""
        async with self._joining, AsyncExitStack() as locks:
            coordinators = list(self._coordinators.values())
            for coordinator in coordinators:
                await locks.enter_async_context(coordinator.state.steady())
            yield coordinators

    def warm_up(self) -> None:
        """Load the model now, so that the first answer does not wait for that."""
        if self.services.config.model.warm_up:
            self._running["warm-up"] = asyncio.create_task(warm_up(self.services, None))

    async def room(self, room: str) -> Room | None:
        if coordinator := self.joined(room):
            return coordinator.room
        for platform in self.platforms:
            if room.startswith(f"{platform.name}:"):
                return await platform.room(room)
        return None

    async def forget(self, author: str) -> int:
        """Erase what a person wrote, in every room. Returns how many messages that was."""
        by_room = await self.services.store.people.messages_by(author)
        for room, messages in by_room.items():
            if coordinator := self.joined(room):
                await coordinator.erase(messages)
            else:
                await self.services.store.people.erase(messages)
                await self.services.logs.rewrite()
        return sum(map(len, by_room.values()))
