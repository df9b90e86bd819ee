"""Erases the rooms that were deleted, or that Circle was removed from, once a grace period has passed.

Platforms send no event for what happens while Circle is down. So each room is asked after once an hour, and
once more just before it is erased. A platform that does not answer has said nothing.
"""

import logging
from datetime import datetime, timedelta
from typing import Protocol, runtime_checkable

from bot.circle import Circle

ASK_EVERY = timedelta(hours=1)
BATCH = 5000

log = logging.getLogger(__name__)


@runtime_checkable
class Watchful(Protocol):
    """What a platform may offer besides."""

    async def is_gone(self, room: str, link: str | None) -> bool | None:
        """None if that cannot be told now. `link` leads to one of the room's posts."""


def gone_key(room: str) -> str:
    return f"gone {room}"


class Departures:
    def __init__(self, circle: Circle) -> None:
        self._circle = circle
        self._store = circle.store
        self._asked_at: dict[str, datetime] = {}

    async def check(self) -> None:
        store, rooms = self._store, await self._store.rooms.all()
        enabled = {each.id for each in rooms if each.enabled and not each.parent}
        for room in {*(each.id for each in rooms), *await store.sent.threads()}:
            now, platform = self._circle.clock(), self._circle.platform_of(room)
            asked_at = self._asked_at.get(room)
            if not isinstance(platform, Watchful) or (asked_at and abs(now - asked_at) < ASK_EVERY):
                continue
            posts = await store.sent.at(room)
            if posts or room in enabled or await store.people.messages_in(room, 1):
                link = await store.messages.any_link(room) or next((each.post.link for each in posts), None)
                if (gone := await platform.is_gone(room, link)) is None:
                    continue
                await (self._missing(room, now) if gone else self._present(room))
            self._asked_at[room] = now

    async def _present(self, room: str) -> None:
        if await self._store.rooms.recall(gone_key(room)):
            await self._store.rooms.forget(gone_key(room))
            log.info("%s is back, and will not be erased.", room)

    async def _missing(self, room: str, now: datetime) -> None:
        rooms, days = self._store.rooms, self._circle.config.privacy.removal_days
        noticed = await rooms.recall(gone_key(room))
        if not noticed or datetime.fromisoformat(noticed) > now:
            await rooms.remember(gone_key(room), noticed := now.isoformat())
            log.warning(
                "%s is gone, or Circle was removed from it. It will be erased in %g days.", room, days
            )
        if now - datetime.fromisoformat(noticed) >= timedelta(days=days):
            await self._erase(room)
            await rooms.forget(gone_key(room))
            log.info("Erased what was kept of %s.", room)

    async def _erase(self, room: str) -> None:
        circle, store = self._circle, self._store
        await circle.switch_off(room)
        while messages := await store.people.messages_in(room, BATCH):
            await circle.erase(room, messages)
        posts = await store.sent.at(room)
        await circle.posts_deleted(room, [each.post.id for each in posts])
        await store.sent.remove(posts)
        if record := await store.rooms.get(room):
            in_use = {each.community or each.id for each in await store.rooms.all() if each.enabled}
            for community in {room, record.community or room} - in_use:
                for persona in await circle.casts.of(community):
                    await circle.persona_changed(community, persona, None)
            if record.setup.users or record.setup.hosts:
                await circle.update_room(record, setup={"users": None, "hosts": None})
            await store.people.sweeps.sweep_pages()
