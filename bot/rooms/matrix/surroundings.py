"""Reads a room back, for the context of a question."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from urllib.parse import urlencode

from bot.rooms.base import Incoming
from bot.rooms.matrix import translate
from bot.rooms.matrix.attachments import POLL_STARTS
from bot.rooms.matrix.client import Json, api
from bot.rooms.matrix.content import AUTOMATED
from bot.rooms.matrix.decryption import Decryption, Undecryptable
from bot.rooms.matrix.events import Event, field
from bot.rooms.matrix.room import MatrixRoom

_SAID = ("m.room.message", *POLL_STARTS)
_FILTER = json.dumps({"types": [*_SAID, "m.room.encrypted"], "lazy_load_members": True})
LOOKED_THROUGH = 60  # Events, among which are edits and other threads' messages.


class RoomHistory:
    def __init__(self, room: MatrixRoom, decryption: Decryption, clock: Callable[[], datetime]) -> None:
        self._room = room
        self._main = room.identities.main
        self._decryption = decryption
        self._clock = clock

    async def history(self, before: str | None, limit: int) -> Sequence[Incoming]:
        """In a thread, its own messages after its first."""
        address, thread = self._room.address, (await self._room.origin(before)).thread if before else None
        if before:  # Half of its limit goes to what came after.
            query = urlencode({"limit": 2 * LOOKED_THROUGH, "filter": _FILTER})
            page = await self._main.request("GET", f"{api('rooms', address, 'context', before)}?{query}")
        else:
            query = urlencode({"dir": "b", "limit": LOOKED_THROUGH, "filter": _FILTER})
            page = await self._main.request("GET", f"{api('rooms', address, 'messages')}?{query}")
        events = map(Event, field(page, "events_before" if before else "chunk", kind=list))
        own = [each for each in events if each.thread == thread and each.content and not each.replaces]
        found = [await self._read(each) for each in reversed(own[:limit])]
        return list(filter(None, [await self.fetch(thread) if thread else None, *found]))

    async def fetch(self, post: str) -> Incoming | None:
        found = await self._main.lookup(api("rooms", self._room.address, "event", post))
        return await self._read(Event(found)) if found else None

    async def backdrop(self) -> Sequence[Incoming]:
        return []

    async def _read(self, sent: Event) -> Incoming | None:
        """As it stands after its latest edit."""
        if not ((event := await self._opened(sent)) and event.type in _SAID):
            return None
        edit = Event(field(sent.source, "unsigned", "m.relations", "m.replace", kind=dict))
        content: Json = event.content
        if edit.sender == sent.sender:
            if not (opened := await self._opened(edit)):
                return None
            content = field(opened.content, "m.new_content", kind=dict)
        # A bot's words are read here, though they are never answered.
        content = (
            content
            | {AUTOMATED: False}
            | ({"msgtype": "m.text"} if content.get("msgtype") == "m.notice" else {})
        )
        ours, text = self._room.identities.is_ours(event.sender), translate.text_of(content, self._room)
        if text.startswith("!") and text[1:2].isalpha():
            return None
        return replace(translate.said_in(event, text, self._room, self._clock()), ours=ours)

    async def _opened(self, event: Event) -> Event | None:
        if event.type != "m.room.encrypted":
            return event
        with suppress(Undecryptable):  # As are all from before Circle came.
            return await self._decryption.open(event, self._room.address, 0)
        return None
