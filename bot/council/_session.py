"""One council as a room sees it, in a thread where there can be one.

Posting follows the store, at its own pace. So a slow platform does not slow the council, and after a kill
both go on from what is stored.
"""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Sequence

from bot._retries import retrying
from bot.conversation.coordinator import Coordinator
from bot.council import minutes, sitting
from bot.council.clerk import Erased
from bot.council.pictures import tree_lines, tree_picture
from bot.council.seating import seats_from
from bot.council.tree import Plan, Tree
from bot.errors import RoomError, RoomUnreachable
from bot.responsiveness import short_lived
from bot.rooms.base import Attachment, Notice, Outlet, Threaded
from bot.tasks import Backoff
from storage import Message, Post
from storage.councils import CouncilRecord, CouncilReply

MEMBERS_POSTS = "council * reply *"  # Matches their keys.

log = logging.getLogger(__name__)


class Stopped(Exception):
    """The council was cancelled, or its room switched off."""


def reply_under(key: str) -> int | None:
    """The id of the member's reply that was posted under this key."""
    found = re.fullmatch(r"council \S+ \S+ reply (\d+)", key)
    return int(found[1]) if found else None


class Session:
    def __init__(self, coordinator: Coordinator, record: CouncilRecord, pause_seconds: float) -> None:
        self._coordinator = coordinator
        self._room = coordinator.room
        self._studio = coordinator.studio
        self._councils = coordinator.studio.store.councils
        self._record = record
        self._pause_seconds = pause_seconds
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
            await sitting.sit(
                self._studio,
                self._record,
                lambda _: self._news.set(),
                may_go_on=self._go_on,
                is_muted=self._is_muted,
            )

    async def _go_on(self) -> CouncilRecord:
        """Before each call and each post. It waits out a pause, and a model server that is not up yet."""
        while record := await self._councils.get(self._record.id):
            if record.announced or not self._coordinator.record.enabled:
                raise Stopped
            if not (self._coordinator.record.paused or self._studio.models.absent):
                return record
            await asyncio.sleep(self._pause_seconds)
        raise Erased

    def _is_muted(self, persona: str) -> bool:
        return persona in self._coordinator.record.muted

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

    async def _post_stored(self, floor: Outlet) -> None:
        replies, plan = await self._councils.replies(self._record.id), Plan.of(self._settings)
        for done, reply in enumerate(replies):
            if reply.posted:
                continue
            if not done or minutes.stage(replies[done - 1]) != minutes.stage(reply):
                unsure = self._unsure
                await self._notify(f"stage {reply.id}", floor, minutes.heading(reply, plan, done))
                self._unsure = unsure  # The reply under it may have got through as well.
            said_before = any((each.node, each.text) == (reply.node, reply.text) for each in replies[:done])
            await self._post(floor, reply, said_before)
            await self._councils.mark_posted(reply.id)

    async def _post(self, floor: Outlet, reply: CouncilReply, said_before: bool) -> None:
        seat, text, what = self._seats[reply.node], reply.text, f"reply {reply.id}"

        async def attempt(again: bool) -> Sequence[Post] | None:
            persona = self._studio.cast.find(seat.persona or "")
            if seat.persona and (persona is None or self._is_muted(persona.name)):
                return None  # Nothing is said in the name of someone who is gone or muted.
            if text and persona and not said_before:
                # It is no row of `messages`, so it has no id. Its time tells it from the others.
                message = Message(self._room.id, None, "persona", persona.name, text, reply.time)
                return await floor.post(persona, message, again=again)
            notice = Notice(minutes.on_behalf(seat, text, said_before), key=self._key(what))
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
        self._unsure = bool(self._record.report)
        await self._notify("answer", self._room, minutes.outcome(record.report), (picture,), asked)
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
            posts = await self._coordinator.outbox.send(
                self._key(what), attempt, again=self._unsure, thread=thread
            )
        except RoomError as error:
            log.error("%s: a post of the council was lost. %s", self._room.name, error)
        else:
            self._unsure = self._unsure and not posts

    def _key(self, what: str) -> str:
        return f"council {self._record.id} {self._record.task.time.timestamp()} {what}"
