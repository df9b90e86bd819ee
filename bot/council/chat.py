"""Councils in rooms: one at a time in each, shown in a thread where there can be one.

Posting follows the store, at its own pace. So a slow platform does not slow the council, and after a kill
both go on from what is stored.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import TypeVar

from bot.conversation.coordinator import Coordinator
from bot.council import minutes, sitting
from bot.council.clerk import Erased, check_fit
from bot.council.pictures import tree_lines, tree_picture
from bot.council.seating import seats_from
from bot.council.tree import Plan, Tree
from bot.errors import Refusal, RoomError, RoomUnreachable, SetupError
from bot.responsiveness import short_lived
from bot.rooms.base import Attachment, Notice, Outlet, Person, Threaded
from bot.rooms.markdown import plain
from storage import Message, StoreError
from storage.councils import CouncilRecord, CouncilReply

RECOVERY_SECONDS = 15
PAUSE_SECONDS = 0.5  # How often a council in a paused room looks up.

Sent = TypeVar("Sent")

log = logging.getLogger(__name__)


class _SwitchedOff(Exception):
    pass


class RoomCouncils:
    """The councils of a running circle."""

    def __init__(self) -> None:
        self._sitting: dict[str, tuple[Coordinator, asyncio.Task[None]]] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def take_up(self, coordinator: Coordinator) -> None:
        """Go on with whatever council the room has in the store."""
        room = coordinator.room.id
        if room not in self._sitting:
            task = asyncio.create_task(_hold_unfinished(coordinator))
            self._sitting[room] = coordinator, task
            task.add_done_callback(lambda _: self._sitting.pop(room))

    async def convene(self, coordinator: Coordinator, person: Person, task: str) -> CouncilRecord:
        services, state, room = coordinator.services, coordinator.state, coordinator.room
        async with self._locks[room.id]:
            await coordinator.require_consent(person)
            if await _unfinished(coordinator):
                raise Refusal(f"A council is sitting here. Wait for it, or `{room.command_prefix}cancel` it.")
            if state.record.paused:
                raise Refusal("The circle is paused. A moderator can resume it.")
            await self._stop(room.id)  # One that was erased may not have noticed yet.
            usual, cast = services.config.council, services.cast
            settings = sitting.settings_for(services.config, max_calls=min(usual.max_calls, usual.chat_calls))
            try:
                task = sitting.checked_task(task, settings, cast)
                Plan.of(settings)
                bodies = state.dialogue.bodies if state.dialogue else None
                where = services.forces, services.embedder, bodies, state.record.muted
                seats = await asyncio.to_thread(sitting.choose_seats, task, settings, cast, *where)
                check_fit(services, task, settings, seats)
            except SetupError as error:
                raise Refusal(plain(str(error))) from None
            state.allowance.admit(person)
            record = await sitting.begin(services, state.record, person, task, settings, seats, in_chat=True)
            self.take_up(coordinator)
        return record

    async def cancel(self, coordinator: Coordinator, person: Person) -> None:
        if not (found := await self._find(coordinator)):
            raise Refusal("No council is sitting here.")
        home, record = found
        if not (person.moderator or person.id == record.task.author):
            raise Refusal("Only whoever convened this council, or a moderator, may cancel it.")
        async with self._locks[home.room.id]:
            await self._stop(home.room.id)
            await _cancelled(home, record)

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
        if (held := self._sitting.get(room)) and not held[0].state.record.paused:
            await asyncio.wait([held[1]])

    def interrupt(self) -> None:
        """Each goes on from the store at the next start."""
        for _, task in self._sitting.values():
            task.cancel()

    async def close(self) -> None:
        for room in list(self._sitting):
            await self._stop(room)

    async def _find(self, coordinator: Coordinator) -> tuple[Coordinator, CouncilRecord] | None:
        """The council of this room, or the one whose thread this room is, with the room that convened it."""
        here = coordinator.room.id
        for home in [coordinator, *(each for each, _ in self._sitting.values())]:
            if (record := await _unfinished(home)) and here in (home.room.id, record.thread):
                return home, record
        return None

    async def _stop(self, room: str) -> None:
        if held := self._sitting.get(room):
            held[1].cancel()
            await asyncio.wait([held[1]])


async def _unfinished(coordinator: Coordinator) -> CouncilRecord | None:
    records = await coordinator.services.store.councils.unannounced(coordinator.room.id, in_chat=True)
    return next(iter(records), None)


async def _cancelled(coordinator: Coordinator, record: CouncilRecord) -> None:
    await coordinator.services.store.councils.cancel(record.id, coordinator.services.clock())


async def _hold_unfinished(coordinator: Coordinator) -> None:
    while True:
        try:
            if record := await _unfinished(coordinator):
                await _hold(coordinator, record)
            return
        except StoreError as error:  # A full disk may be cleared.
            log.error("%s: %s", coordinator.room.name, error)
            await asyncio.sleep(RECOVERY_SECONDS)


async def _hold(coordinator: Coordinator, record: CouncilRecord) -> None:
    try:
        with coordinator.state.allowance.paying(record.task.author):
            await _Session(coordinator, record).run()
    except Erased:
        await coordinator.state.tell("The council has stopped, since its task was erased.")
    except _SwitchedOff:
        await _cancelled(coordinator, record)
    except StoreError:
        raise
    except Exception:
        # Left unfinished, it would fail again at every start, and bar the room from another.
        log.exception("%s: council %d failed.", coordinator.room.name, record.id)
        await _cancelled(coordinator, record)
        await coordinator.state.tell("The council failed. Whoever runs Circle can see why in its log.")


class _Session:
    def __init__(self, coordinator: Coordinator, record: CouncilRecord) -> None:
        self._state = coordinator.state
        self._room = coordinator.room
        self._services = coordinator.services
        self._councils = coordinator.services.store.councils
        self._record = record
        self._settings = sitting.settings_of(record)
        self._seats = seats_from(record.seats)
        self._news = asyncio.Event()
        self._unsure = True  # Until a send has succeeded: the one before a kill may have got through.

    async def run(self) -> None:
        floor = await self._open()
        self._unsure = bool(await self._councils.replies(self._record.id))
        deliberating = asyncio.create_task(self._deliberate())
        deliberating.add_done_callback(lambda _: self._news.set())
        try:
            over = False
            while not over:
                await self._news.wait()
                self._news.clear()
                over = deliberating.done()
                await self._post_stored(floor)
            await deliberating
        finally:
            deliberating.cancel()
            await asyncio.gather(deliberating, return_exceptions=True)
        await self._announce()

    async def _deliberate(self) -> None:
        if not self._record.report:
            await sitting.sit(self._services, self._record, lambda _: self._news.set(), may_go_on=self._go_on)

    async def _go_on(self) -> CouncilRecord:
        """Before each call and each post."""
        while (record := await self._councils.get(self._record.id)) and self._state.record.enabled:
            if not self._state.record.paused:
                return record
            await asyncio.sleep(PAUSE_SECONDS)
        raise _SwitchedOff if record else Erased

    async def _open(self) -> Outlet:
        """Where the members speak."""
        record, room, thread = self._record, self._room, self._record.thread
        if thread is None:
            text = minutes.opening(record, self._settings, self._seats, room.command_prefix)
            opening = Notice(text, key=self._key("opening"))
            if isinstance(room, Threaded):
                title = minutes.title(record)
                thread = await self._send(lambda again: room.open_thread(title, opening, again=again))
            else:
                await self._notify(room, opening)
            await self._councils.set_thread(record.id, thread or "")
        if thread and isinstance(room, Threaded):
            return await self._send(lambda again: room.find_thread(thread)) or room
        return room

    async def _post_stored(self, floor: Outlet) -> None:
        replies, plan = await self._councils.replies(self._record.id), Plan.of(self._settings)
        for done, reply in enumerate(replies):
            if reply.posted:
                continue
            if not done or minutes.stage(replies[done - 1]) != minutes.stage(reply):
                key, unsure = self._key(f"stage {reply.id}"), self._unsure
                await self._notify(floor, Notice(minutes.heading(reply, plan, done), key=key))
                self._unsure = unsure  # The reply under it may have got through as well.
            said_before = any((each.node, each.text) == (reply.node, reply.text) for each in replies[:done])
            await self._post(floor, reply, said_before)
            await self._councils.mark_posted(reply.id)

    async def _post(self, floor: Outlet, reply: CouncilReply, said_before: bool) -> None:
        seat, text = self._seats[reply.node], reply.text
        persona = self._services.cast.find(seat.persona or "")
        if text and persona and not said_before:
            # It is no row of `messages`, so it has no id. Its time tells it from the others.
            message = Message(self._room.id, None, "persona", persona.name, text, reply.time)
            await self._send(lambda again: floor.post(persona, message, again=again))
        else:
            notice = Notice(minutes.on_behalf(seat, text, said_before), key=self._key(f"reply {reply.id}"))
            await self._notify(floor, notice)

    async def _announce(self) -> None:
        record = await self._go_on()
        assert record.report
        tree = Tree(self._settings.depth, self._settings.children)
        with short_lived():
            png = await asyncio.to_thread(tree_picture, record.seats)
        picture = Attachment(f"council-{record.id}.png", png, "\n".join(tree_lines(tree, self._seats)))
        asked = await self._state.post_of(record.task.id)
        self._unsure = bool(self._record.report)
        await self._notify(
            self._room, Notice(minutes.outcome(record.report), (picture,), asked, self._key("answer"))
        )
        await self._councils.mark_announced(record.id)

    async def _notify(self, outlet: Outlet, notice: Notice) -> None:
        await self._send(lambda again: outlet.notify(notice, again=again))

    async def _send(self, send: Callable[[bool], Awaitable[Sent]]) -> Sent | None:
        """Waits for a platform that is out of reach. None if it refuses, which must not end the council."""
        while True:
            await self._go_on()
            try:
                sent = await send(self._unsure)
            except RoomUnreachable as error:
                log.warning("%s: %s", self._room.name, error)
                self._unsure = True
                await asyncio.sleep(RECOVERY_SECONDS)
            except RoomError as error:
                log.error("%s: a post of the council was lost. %s", self._room.name, error)
                return None
            else:
                self._unsure = False
                return sent

    def _key(self, what: str) -> str:
        return f"council {self._record.id} {self._record.task.time.timestamp()} {what}"
