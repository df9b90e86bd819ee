"""One council as a room sees it, in a thread where there can be one.

Posting follows the store, at its own pace. So a slow platform does not slow the council, and after a kill
both go on from what is stored. The members' positions are posted, and the rest is one post that is edited.
"""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from bot.conversation.coordinator import Coordinator
from bot.council import minutes, sitting
from bot.council.clerk import Erased
from bot.council.pictures import tree_lines, tree_picture
from bot.council.seating import seats_from
from bot.council.tree import Plan, Tree
from bot.errors import RoomError, RoomUnreachable
from bot.locale import say
from bot.process.responsiveness import short_lived
from bot.retries import retrying
from bot.rooms.base import Attachment, Editable, Notice, Outlet, Threaded
from bot.tasks import Backoff
from storage import Message, Post, RoomRecord
from storage.councils import CouncilRecord, CouncilReply
from storage.text.spoilers import keep_hidden

MEMBERS_POSTS = "council * reply *"  # Matches their keys.
POSITIONS = ("answer", "exchange", "observe", "integrate")
LAST_EDIT_SECONDS = 5

log = logging.getLogger(__name__)


class Stopped(Exception):
    """The council was cancelled, or its room switched off."""


def reply_under(key: str) -> int | None:
    """The id of the member's reply that was posted under this key."""
    found = re.fullmatch(r"council \S+ \S+ reply (\d+)", key)
    return int(found[1]) if found else None


async def show_stopped(coordinator: Coordinator, record: CouncilRecord) -> None:
    """Its progress post must not look as if it still sat. Nobody waits long for that."""
    if coordinator.record.enabled:
        with suppress(TimeoutError):
            async with asyncio.timeout(LAST_EDIT_SECONDS):
                await _show(coordinator, record, say("It was stopped."))


async def _show(coordinator: Coordinator, record: CouncilRecord, line: str) -> None:
    try:
        await coordinator.outbox.edit(_key(record, "progress"), minutes.progress_post(record, line))
    except RoomError as error:
        log.warning("%s: the council's progress was not shown. %s", coordinator.room.name, error)


def _key(record: CouncilRecord, what: str) -> str:
    return f"council {record.id} {record.task.time.timestamp()} {what}"


class Session:
    def __init__(self, coordinator: Coordinator, record: CouncilRecord) -> None:
        self._coordinator = coordinator
        self._room = coordinator.room
        self._services = coordinator.services
        self._councils = coordinator.services.store.councils
        self._record = record
        self._settings = sitting.settings_of(record)
        self._seats = seats_from(record.seats)
        self._plan = Plan.of(self._settings)
        self._thread: RoomRecord | None = None  # If it is a room of its own, which can be paused or muted.
        self._shown: object = None  # The stage that the progress post was last told of.
        self._news = asyncio.Event()
        self._unsure = True  # Until a send has succeeded: the one before a kill may have got through.

    async def run(self) -> None:
        floor = await self._open()
        self._unsure = bool(await self._councils.replies(self._record.id))
        deliberating = asyncio.create_task(self._deliberate())
        deliberating.add_done_callback(lambda _: self._news.set())
        try:
            await self._post_progress(floor)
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
            await sitting.sit(
                self._services,
                self._record,
                lambda _: self._news.set(),
                may_go_on=self._go_on,
                is_muted=self._is_muted,
            )

    async def _go_on(self) -> CouncilRecord:
        """Before each call and each post. It waits out a pause, and a model server that is not up yet."""
        while record := await self._councils.get(self._record.id):
            self._thread = await self._services.store.rooms.get(record.thread) if record.thread else None
            if record.announced or not all(room.enabled for room in self._rooms):
                raise Stopped
            if not (any(room.paused for room in self._rooms) or self._services.models.absent):
                return record
            await asyncio.sleep(self._services.timings.look_at_a_pause)
        raise Erased

    @property
    def _rooms(self) -> list[RoomRecord]:
        return [self._coordinator.record, *filter(None, [self._thread])]

    def _is_muted(self, persona: str) -> bool:
        return any(persona in room.muted for room in self._rooms)

    async def _open(self) -> Outlet:
        """Where the members speak."""
        record, room, thread = self._record, self._room, self._record.thread
        if thread is None:
            text = minutes.opening(record, self._settings, self._seats, room.command_prefix)
            opening = Notice(text, key=self._key("opening"))

            async def post_opening(again: bool) -> Sequence[Post] | None:
                nonlocal thread
                if isinstance(room, Threaded):
                    thread = await room.open_thread(minutes.title(record), opening, again=again)
                    again = True  # It is there now, and this finds its id.
                return await room.notify(opening, again=again)

            await self._send("opening", room, post_opening)
            await self._councils.set_thread(record.id, thread or "")
        if thread and isinstance(room, Threaded):
            return await retrying(RoomUnreachable, Backoff(), room.name)(room.find_thread, thread) or room
        return room

    async def _post_progress(self, floor: Outlet) -> None:
        """It always starts with the same text, by which it is found if a kill came before its id was kept."""
        record, room = self._record, self._room
        is_past = any(reply.posted for reply in await self._councils.replies(record.id))
        if not (is_past or await self._services.store.sent.has(room.id, self._key("progress"))):
            status = None if isinstance(room, Editable) else f"{room.command_prefix}status"
            unsure, self._unsure = self._unsure, record.thread is not None
            text = minutes.progress_post(record, minutes.first_heading(self._plan, status))
            await self._notify("progress", floor, text)
            self._unsure, self._shown = unsure, (1, "answer", 0)

    async def _post_stored(self, floor: Outlet) -> None:
        replies = await self._councils.replies(self._record.id)
        for done, reply in enumerate(replies):
            if reply.posted:
                continue
            said_before = any((each.node, each.text) == (reply.node, reply.text) for each in replies[:done])
            if reply.text and reply.step in POSITIONS and not said_before:
                await self._post(floor, reply, keep_hidden(reply.text, [self._record.task.text]))
            await self._councils.mark_posted(reply.id)
        # Once a stage, and not for those that a slow platform has missed: an edit counts against its limits.
        if replies and self._shown != (stage := minutes.stage(replies[-1])):
            await self._go_on()
            line = minutes.heading(replies[-1], self._plan, len(replies))
            await _show(self._coordinator, self._record, line)
            self._shown = stage

    async def _post(self, floor: Outlet, reply: CouncilReply, text: str) -> None:
        seat, what = self._seats[reply.node], f"reply {reply.id}"

        async def attempt(again: bool) -> Sequence[Post] | None:
            persona = self._services.cast.find(seat.persona or "")
            if seat.persona and (persona is None or self._is_muted(persona.name)):
                return None  # Nothing is said in the name of someone who is gone or muted.
            if persona:
                # It is no row of `messages`, so it has no id. Its time tells it from the others.
                message = Message(self._room.id, None, "persona", persona.name, text, reply.time)
                return await floor.post(persona, message, again=again)
            notice = Notice(minutes.on_behalf(seat, text), key=self._key(what))
            return await floor.notify(notice, again=again)

        await self._send(what, floor, attempt)

    async def _announce(self) -> None:
        record = await self._go_on()
        assert record.report
        tree = Tree(self._settings.depth, self._settings.children)
        with short_lived():
            png = await asyncio.to_thread(tree_picture, record.seats)
        picture = Attachment(f"council-{record.id}.png", png, "\n".join(tree_lines(tree, self._seats)))
        asked = await self._coordinator.outbox.post_of(record.task.id)
        await _show(self._coordinator, record, minutes.last_heading(record.report, self._plan))
        self._unsure = bool(self._record.report)
        await self._notify(
            "answer",
            self._room,
            keep_hidden(minutes.outcome(record.report), [record.task.text]),
            (picture,),
            asked,
        )
        await self._councils.mark_announced(record.id)

    async def _notify(
        self,
        what: str,
        outlet: Outlet,
        text: str,
        files: tuple[Attachment, ...] = (),
        reply_to: Post | None = None,
    ) -> None:
        notice = Notice(text, files, reply_to, self._key(what))
        await self._send(what, outlet, lambda again: outlet.notify(notice, again=again))

    async def _send(
        self, what: str, outlet: Outlet, post: Callable[[bool], Awaitable[Sequence[Post] | None]]
    ) -> None:
        """A platform that refuses a post must not end the council."""

        async def attempt(again: bool) -> Sequence[Post] | None:
            await self._go_on()
            return await post(again)

        try:
            # A thread that is a room of its own, as on Discord, has an id.
            thread = getattr(outlet, "id", None)
            sources = [
                each.id for each in (self._record.task, *await self._councils.context(self._record.id))
            ]
            posts = await self._coordinator.outbox.send(
                self._key(what), attempt, sources, again=self._unsure, thread=thread
            )
        except RoomError as error:
            log.error("%s: a post of the council was lost. %s", self._room.name, error)
        else:
            self._unsure = self._unsure and not posts

    def _key(self, what: str) -> str:
        return _key(self._record, what)
