"""Councils in rooms: one at a time in each. Convenes, stops and takes them up again."""

import asyncio
import logging
from weakref import WeakValueDictionary

from bot.conversation.coordinator import Coordinator
from bot.council import minutes, sitting
from bot.council.background import read_files
from bot.council.clerk import Erased, check_fit
from bot.council.session import Session, Stopped, reply_under, show_stopped
from bot.council.tree import Plan
from bot.errors import Refusal, SetupError
from bot.locale import say
from bot.retries import retrying
from bot.rooms.base import Incoming, Person
from bot.rooms.markdown import plain
from bot.tasks import Backoff
from storage import Store, StoreError
from storage.councils import CouncilRecord
from storage.sent import SentPost

log = logging.getLogger(__name__)


class RoomCouncils:
    """The councils of a running circle."""

    def __init__(self) -> None:
        self._sitting: dict[str, tuple[Coordinator, asyncio.Task[None]]] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def is_sitting_in(self, room: str) -> bool:
        return room in self._sitting

    def take_up(self, coordinator: Coordinator) -> None:
        """Go on with whatever council the room has in the store."""
        room = coordinator.room.id
        if room not in self._sitting:
            task = asyncio.create_task(_hold_unfinished(coordinator))
            self._sitting[room] = coordinator, task
            task.add_done_callback(lambda _: self._sitting.pop(room))

    async def convene(
        self, coordinator: Coordinator, person: Person, task: str, asked: Incoming | None = None
    ) -> CouncilRecord:
        """`asked` is the command as a message, for its files and what it replies to and comes after."""
        services, room = coordinator.services, coordinator.room
        async with self._locks.setdefault(room.id, asyncio.Lock()):
            await coordinator.require_consent(person)
            if await self._find(coordinator):
                raise Refusal(
                    say(
                        "A council is sitting here. Wait for it, or `{prefix}cancel` it.",
                        prefix=room.command_prefix,
                    )
                )
            if coordinator.record.paused:
                raise Refusal(say("The circle is paused. A moderator can resume it."))
            if services.models.absent:
                raise Refusal(say("The model server is not up yet. Please try again in a moment."))
            await self.stop(room.id)  # One that was erased may not have noticed yet.
            usual, cast = services.config.council, services.cast
            settings = sitting.settings_for(services.config, max_calls=min(usual.max_calls, usual.chat_calls))
            await coordinator.require_fit(task)
            try:
                task = sitting.checked_task(task, settings, cast)
                Plan.of(settings)
                bodies = coordinator.dialogue.bodies if coordinator.dialogue else None
                where = services.forces, services.embedder, bodies, coordinator.record.muted
                seats = await asyncio.to_thread(sitting.choose_seats, task, settings, cast, *where)
                check_fit(services, task, settings, seats)
            except SetupError as error:
                raise Refusal(plain(str(error))) from None
            coordinator.allowance.admit(person)
            try:
                files = await read_files(asked.files if asked else (), services.config)
            except SetupError as error:
                raise Refusal(plain(str(error))) from None
            context = await coordinator.look_around(asked or Incoming(person, task))
            record = await sitting.begin(
                services,
                coordinator.record,
                person,
                task,
                settings,
                seats,
                in_chat=True,
                context=context,
                files=files,
            )
            self.take_up(coordinator)
        return record

    async def cancel(self, coordinator: Coordinator, person: Person) -> None:
        if not (found := await self._find(coordinator)):
            raise Refusal(say("No council is sitting here."))
        home, record = found
        if not (person.moderator or person.id == record.task.author):
            raise Refusal(say("Only whoever convened this council, or a moderator, may cancel it."))
        async with self._locks.setdefault(home.room.id, asyncio.Lock()):
            await self.stop(home.room.id)
            await _cancelled(home, record)

    async def post_deleted(self, store: Store, sent: SentPost) -> None:
        """A member's post takes its reply along. A council that is sitting goes on without those words."""
        if (reply := reply_under(sent.key)) is None:
            return
        async with self._locks.setdefault(sent.room, asyncio.Lock()):
            held = self._sitting.get(sent.room)
            await self.stop(sent.room)
            try:
                await store.people.erase_council_replies([reply])
            finally:
                if held:
                    self.take_up(held[0])

    async def describe(self, coordinator: Coordinator) -> str | None:
        """How far the council here is, if one is sitting."""
        if not (found := await self._find(coordinator)):
            return None
        record = found[1]
        replies = await coordinator.services.store.councils.replies(record.id)
        plan = Plan.of(sitting.settings_of(record))
        return minutes.progress(record, plan, replies, coordinator.room.command_prefix)

    async def finished(self, room: str) -> None:
        """Wait until the room's council has answered. One in a paused room never would."""
        if (held := self._sitting.get(room)) and not held[0].record.paused:
            await asyncio.wait([held[1]])

    def interrupt(self) -> None:
        """Each goes on from the store at the next start."""
        for _, task in self._sitting.values():
            task.cancel()

    async def close(self) -> None:
        for room in list(self._sitting):
            await self.stop(room)

    async def _find(self, coordinator: Coordinator) -> tuple[Coordinator, CouncilRecord] | None:
        """The council of this room, or the one whose thread this room is, with the room that convened it."""
        here = coordinator.room.id
        for home in [coordinator, *(each for each, _ in self._sitting.values())]:
            if (record := await _unfinished(home)) and here in (home.room.id, record.thread):
                return home, record
        return None

    async def stop(self, room: str) -> None:
        """Unless it is cancelled in the store as well, it goes on at the next `take_up`."""
        if held := self._sitting.get(room):
            held[1].cancel()
            await asyncio.wait([held[1]])


async def _unfinished(coordinator: Coordinator) -> CouncilRecord | None:
    records = await coordinator.services.store.councils.unannounced(coordinator.room.id, in_chat=True)
    return next(iter(records), None)


async def _cancelled(coordinator: Coordinator, record: CouncilRecord) -> None:
    await coordinator.services.store.councils.cancel(record.id, coordinator.services.clock())
    await show_stopped(coordinator, record)


async def _hold_unfinished(coordinator: Coordinator) -> None:
    seconds = coordinator.services.timings.recovery
    pauses = Backoff(seconds, seconds)
    async for attempt in retrying(StoreError, pauses, coordinator.room.name):  # A full disk may be cleared.
        with attempt:
            if record := await _unfinished(coordinator):
                await _hold(coordinator, record)


async def _hold(coordinator: Coordinator, record: CouncilRecord) -> None:
    try:
        with coordinator.allowance.paying(record.task.author):
            await Session(coordinator, record).run()
    except Erased:
        await coordinator.tell(
            say("The council has stopped, since its task was erased, or something that it had read.")
        )
        await show_stopped(coordinator, record)
    except Stopped:
        await _cancelled(coordinator, record)
    except StoreError:
        raise
    except Exception:
        # Left unfinished, it would fail again at every start, and bar the room from another.
        log.exception("%s: council %d failed.", coordinator.room.name, record.id)
        await _cancelled(coordinator, record)
        await coordinator.tell(say("The council failed. Whoever runs Circle can see why in its log."))
