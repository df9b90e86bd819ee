"""The running circle: a coordinator for each room, and the platforms that feed them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime
from typing import Any, Protocol, Self, runtime_checkable

from bot.cast.ensembles import Casts
from bot.config import Config
from bot.conversation import inheritance
from bot.conversation.coordinator import Coordinator
from bot.conversation.outbox import Outbox
from bot.conversation.write.chores import warm_up
from bot.council.chat import RoomCouncils
from bot.locale import later, say
from bot.reports import Reports
from bot.rooms.base import Room, ids_of
from bot.services import Services
from bot.tasks import Backoff
from bot.text.addressing import Addressing
from bot.votes.holding import Votes
from personas import Cast, Persona
from personas.persona import MAX_CAST, fold
from storage import Message, RoomRecord
from storage.renaming import rename_persona

LOST_SETTINGS: dict[str | None, str] = {
    "brief": later(
        "This room's brief was erased with its author's words. `{prefix}host brief` sets another."
    ),
    "shelf": later("A document has left this room's shelf. `{prefix}circle shelf` lists the rest."),
    "queued": later(
        "A queued question was erased with its author's words. `{prefix}host queue` lists the rest."
    ),
}

log = logging.getLogger(__name__)


class Platform(Protocol):
    name: str  # Its rooms' ids start with this and a colon.

    async def check(self) -> None:
        """Raise SetupError for a bad token or the like. Called before the models are loaded."""

    async def run(self, circle: "Circle") -> None:
        """Connect, and feed the circle until cancelled."""

    async def room(self, room: str) -> Room | None:
        """The room with this id, or None while it cannot be reached."""


@runtime_checkable
class Branching(Protocol):
    """What a platform may offer besides."""

    async def branch(self, room: str, title: str) -> Coordinator | None: ...


class Circle:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.store, self.clock = services.store, services.clock
        self.platforms: list[Platform] = []
        self.casts = Casts(services)
        self.councils = RoomCouncils()
        self.votes = Votes()
        self._coordinators: dict[str, Coordinator] = {}
        self._joining = asyncio.Lock()
        self._running: dict[str, asyncio.Task[None]] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.councils.close()
        await self.votes.close()
        for task in self._running.values():
            task.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)

    @property
    def config(self) -> Config:
        return self.services.config

    async def speaking(self) -> None:
        """Start this before the platforms. Cancelling it stops all talk before their connections close."""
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
                await coordinator.load(self, self.casts.ensemble)
                self._coordinators[room.id] = coordinator
                if start:
                    self.start(coordinator)
        return self._coordinators[room.id]

    def start(self, coordinator: Coordinator) -> None:
        """For a room joined with `start=False`, so that it could catch up before anyone speaks."""
        if coordinator.room.id not in self._running:
            self._running[coordinator.room.id] = asyncio.create_task(coordinator.run())
            with coordinator.in_its_language():
                self.councils.take_up(coordinator)
            self.votes.take_up(coordinator)

    def release(self, room: str) -> bool:
        """Let go of a room in which nothing is under way. Returns whether it was such a one."""
        coordinator = self._coordinators[room]
        is_held = self.councils.is_sitting_in(room) or self.votes.is_held_in(room)
        if is_held or not coordinator.is_at_rest or coordinator.record.setup.schedule:
            return False
        del self._coordinators[room]
        if task := self._running.pop(room, None):
            task.cancel()
        return True

    @asynccontextmanager
    async def standing_still(self) -> AsyncIterator[list[Coordinator]]:
        """Every room, while none is joining or changing."""
        async with self._joining, AsyncExitStack() as locks:
            coordinators = list(self._coordinators.values())
            for coordinator in coordinators:
                await locks.enter_async_context(coordinator.steady())
            yield coordinators

    def warm_up(self) -> None:
        """Load the model now, so that the first answer does not wait for that."""
        if self.config.model.warm_up and not self.services.models.absent:
            self._running["warm-up"] = asyncio.create_task(warm_up(self.services, None))

    async def wait_for_models(self) -> None:
        """Until every model server is up. Rooms go on as theirs arrive. A wrong key or name raises."""
        pauses, told = Backoff(1, 15), None
        while absent := (models := self.services.models).absent:
            if told != (told := str(models.trouble)):
                log.warning("%s Circle waits for it, and serves what it can.", told)
            await asyncio.sleep(pauses.pause())
            await self.services.models.prepare(patient=True)
            if self.services.models.absent != absent:
                await self.recast_rooms()

    async def recast_rooms(self) -> None:
        """After an edit to the config, or when a model server has come up."""
        self.casts.start_anew()
        for coordinator in list(self._coordinators.values()):
            await coordinator.recast(await self.casts.ensemble(coordinator.record))
            coordinator.wake()

    async def update_room(self, room: RoomRecord, **changes: Any) -> None:
        """Also of a room with no coordinator, such as a forum or an archived thread."""
        if coordinator := self.joined(room.id):
            await coordinator.update_room(**changes)
            return
        async with self.store.transaction():
            room = await self.store.rooms.get(room.id) or room
            parent = await self.store.rooms.get(room.parent) if room.parent else None
            await self.store.rooms.save(after := inheritance.changed(room, parent, changes))
        await self.room_changed(room, after)

    async def room_changed(self, before: RoomRecord, after: RoomRecord) -> None:
        """Its cast and its threads follow."""
        if coordinator := self.joined(after.id):
            if (before.setup, before.settings) != (after.setup, after.settings):
                await coordinator.recast(await self.casts.ensemble(after))
            if before.enabled and not after.enabled:
                await self.councils.stop(after.id)
                await coordinator.end()
                self.votes.take_up(coordinator)
        for thread in await self._threads_of(after.id):
            await self.update_room(thread)

    async def words_changed(self, room: str, lost: Sequence[Message]) -> None:
        """Other rooms may have read them, or lost something that was made from them."""
        await self._reread({each.room for each in lost}, but=room)
        for coordinator in filter(None, map(self.joined, {each.room for each in lost})):
            self.votes.take_up(coordinator)
        for each in lost:
            home = self.joined(each.room) if each.source in LOST_SETTINGS else None
            if home and home.record.enabled and not await self.store.messages.get(each.id):
                with home.in_its_language():
                    await home.tell(say(LOST_SETTINGS[each.source], prefix=home.room.command_prefix))

    async def set_opted_out(self, person: str, opted_out: bool) -> None:
        """What they wrote before leaves the prompts too, or comes back to them."""
        for each in ids_of(person):
            await self.store.people.set_opted_out(each, opted_out)
            await self._reread(set(await self.store.people.messages_by(each)))

    async def _reread(self, rooms: set[str], *, but: str | None = None) -> None:
        """The open dialogues and followed questions of these rooms, and of their threads."""
        for coordinator in list(self._coordinators.values()):
            record = coordinator.record
            is_listening = coordinator.dialogue or coordinator.followed
            if record.id != but and is_listening and {record.id, record.parent} & rooms:
                await coordinator.reread()

    async def persona_changed(self, community: str, before: Persona, after: Persona | None) -> None:
        """One that was added in chat was edited, or with None is to be removed."""
        if not after:
            await self.store.personas.remove(community, before.name)
        rooms = [each for each in await self.store.rooms.all() if community in (each.community, each.id)]
        new_name = after.name if after and after.name != before.name else None
        for each in rooms:
            if new_name and before.name in each.muted:
                await self.update_room(each, muted=(*each.muted, new_name))
            lists = {
                key: [name if name != before.name else after and after.name for name in names]
                for key, names in (("cast", each.setup.cast), ("guests", each.setup.guests))
                if names and before.name in names
            }
            if lists and not (after and after.name == before.name):
                await self.update_room(
                    each, setup={key: list(filter(None, each)) for key, each in lists.items()}
                )
        for coordinator in list(self._coordinators.values()):
            await coordinator.recast(await self.casts.ensemble(coordinator.record))
        if new_name:
            await self._carry_name_over(rooms, before.name, new_name)
        await self.casts.erase_traces(before, [each.id for each in rooms])
        for coordinator in filter(None, (self.joined(each.id) for each in rooms)):
            await coordinator.reread()

    async def _carry_name_over(self, rooms: Sequence[RoomRecord], old: str, new: str) -> None:
        async with self.standing_still():
            await rename_persona(self.store.database, [each.id for each in rooms], old, new)
            for coordinator in filter(None, (self.joined(each.id) for each in rooms)):
                await coordinator.reload()
        for each in (room for room in rooms if old in room.muted):
            await self.update_room(each, muted=tuple(new if name == old else name for name in each.muted))

    async def left_out(self, room: RoomRecord, text: str) -> list[str]:
        """The personas whom a text calls with an @, and who could take part here but do not."""
        cast = self._coordinators[room.id].cast if room.id in self._coordinators else self.services.cast
        away = [each for each in await self.casts.available(room) if not cast.find(each.name)]
        called = [each for each in away if any(f"@{fold(name)}" in fold(text) for name in each.names)]
        return Addressing(Cast(called[:MAX_CAST])).find(text) if called else []

    async def branch(self, coordinator: Coordinator, title: str) -> Coordinator | None:
        """A new thread of the room that is a room of its own, where the platform has such."""
        platform = self.platform_of(coordinator.room.id)
        return await platform.branch(coordinator.room.id, title) if isinstance(platform, Branching) else None

    async def _threads_of(self, room: str) -> list[RoomRecord]:
        """One in which nothing was said yet is not in the store."""
        joined = [each.record for each in self._coordinators.values() if each.record.parent == room]
        return list({each.id: each for each in (*await self.store.rooms.threads_of(room), *joined)}.values())

    def platform_of(self, room: str) -> Platform | None:
        return next((each for each in self.platforms if room.startswith(f"{each.name}:")), None)

    async def room(self, room: str) -> Room | None:
        if coordinator := self.joined(room):
            return coordinator.room
        platform = self.platform_of(room)
        return await platform.room(room) if platform else None

    def outbox_of(self, room: Room) -> Outbox:
        """Also for a room in which the circle does not talk, such as one that only takes digests."""
        coordinator = self.joined(room.id)
        return coordinator.outbox if coordinator else Outbox(room, self.services)

    async def reports_of(self, room: RoomRecord) -> Reports:
        coordinator = self.joined(room.id)
        if coordinator:
            return coordinator.services.reports
        return (await self.casts.ensemble(room) or self.services.ensemble).reports

    async def switch_off(self, room: str) -> None:
        """Once this returns, nothing more is written for the room, and no turn is posted there."""
        coordinator = self.joined(room)
        if record := coordinator.record if coordinator else await self.store.rooms.get(room):
            await self.update_room(record, enabled=False, paused=False)

    async def erase(self, room: str, messages: Sequence[int]) -> None:
        if coordinator := self.joined(room):
            await coordinator.erase(messages)
        else:
            lost = await self.store.people.erase(messages)
            await self.services.logs.rewrite()
            await self.words_changed(room, lost)

    async def posts_deleted(self, place: str, posts: Sequence[str]) -> None:
        """For those of our posts that are no stored message. `place` is a room, or a council's thread."""
        for post in posts:
            for sent in await self.store.sent.at(place, post):
                await self.councils.post_deleted(self.store, sent)
                if coordinator := self.joined(sent.room):
                    await self.votes.post_deleted(coordinator, sent)
                await self.store.sent.remove([sent])

    async def forget(self, author: str, asked_at: datetime | None = None) -> int:
        """Erase what a person wrote, in every room. Returns how many messages that was.

        What they wrote before `asked_at`, and is still waiting to be read, will not be stored.
        """
        count = 0
        for each in ids_of(author):
            await self.store.people.forgotten.add(each, asked_at or self.clock(), self.clock())
            for room, messages in (await self.store.people.messages_by(each)).items():
                await self.erase(room, messages)
                count += len(messages)
            for community, persona in await self.casts.added_by(each):
                await self._remove_with_its_author(community, persona)
            async with self.standing_still() as coordinators:
                named_in = await self.store.people.unname(each)
                for coordinator in (room for room in coordinators if room.record.id in named_in):
                    await coordinator.reload()
        await self.store.people.sweeps.sweep_pages()
        return count

    async def _remove_with_its_author(self, community: str, persona: Persona) -> None:
        homes = [each for each in self._coordinators.values() if persona in each.cast and each.record.enabled]
        await self.store.personas.note_forgotten(community, persona.name)
        await self.persona_changed(community, persona, None)
        for home in (each for each in homes if community in (each.record.community, each.record.id)):
            with home.in_its_language():
                await home.tell(say("A persona has left, since whoever added it asked to be forgotten."))
