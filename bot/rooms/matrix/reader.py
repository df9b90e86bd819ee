"""Reads one room's events in order, each once, and makes up for those that were missed.

The cursor is the id of the last event dealt with. nio's sync token will not do: it moves on before the
events are handled. After a start or a gap we page back to the cursor, and never past our own join.
"""

import asyncio
import logging
from collections.abc import Sequence
from functools import partial

import nio

from bot.errors import RoomError
from bot.rooms.matrix.client import Unreachable, persevere
from bot.rooms.matrix.decryption import opened
from bot.rooms.matrix.events import Event
from bot.rooms.matrix.listener import Listener
from storage import StoreError

MOST_MISSED = 20_000
PAGE = 200

log = logging.getLogger(__name__)


class Reader:
    def __init__(self, listener: Listener) -> None:
        self.listener = listener
        self._room = listener.room
        self._clock = listener.circle.clock
        self._batches: asyncio.Queue[tuple[str, Sequence[Event] | None]] = asyncio.Queue()
        self._behind = True

    def add(self, token: str, events: Sequence[Event] | None) -> None:
        """What a sync brought up to `token`. None: there is a gap."""
        self._batches.put_nowait((token, events))

    async def run(self) -> None:
        while True:
            token, events = await self._batches.get()
            await persevere(partial(self._read, token, events), despite=Exception)

    async def _read(self, token: str, events: Sequence[Event] | None) -> None:
        behind, self._behind = self._behind, True  # Until this has gone well.
        if behind or events is None:
            await self._catch_up(token)
        else:
            for event in events:
                await self._handle(event, late=False)
        self._behind = False

    async def _catch_up(self, token: str) -> None:
        bookmark = self.listener.bookmark
        cursor = await bookmark.recall()
        missed, joining = await self._since(cursor, token)
        if joining:
            await self.listener.arrive(joining)
        for event in missed:
            await self._handle(event, late=bookmark.is_late(event.time(self._clock())))
        bookmark.caught_up()
        # Only now may the personas speak: a question may have been edited or deleted since.
        self.listener.circle.start(self.listener.coordinator)

    async def _since(self, cursor: str | None, token: str | None) -> tuple[list[Event], Event | None]:
        """The events after the cursor, oldest first, and our own join if that is where they begin."""
        main, missed = self._room.identities.main, list[Event]()
        while token and len(missed) < MOST_MISSED:
            page = await main.room_messages(self._room.address, token, limit=PAGE)
            if not isinstance(page, nio.RoomMessagesResponse):
                raise Unreachable(f"The history of {self._room.name} cannot be read.")
            for event in map(opened, page.chunk):
                if event.id == cursor:
                    return missed[::-1], None
                if event.is_join_of(main.user_id):
                    return missed[::-1], event
                missed.append(event)
            token = page.end if page.end != token else None
        if token:
            log.warning("%s: of the events missed, only the last %d are read.", self._room.name, len(missed))
        return missed[::-1], None

    async def _handle(self, event: Event, *, late: bool) -> None:
        self._room.note(event)
        if not event.id or self._room.identities.is_ours(event.sender):
            return
        try:
            with self.listener.coordinator.in_its_language():
                await self.listener.handle(event, late=late)
        except (Unreachable, StoreError):
            raise  # It will be read again.
        except Exception as error:  # One odd event must not leave the room deaf.
            explained = isinstance(error, RoomError)
            log.error("%s: %s was passed over. %s", self._room.name, event.id, error, exc_info=not explained)
        await self.listener.mark_read(event)
