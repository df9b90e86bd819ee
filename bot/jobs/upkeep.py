"""Erases expired messages and departed rooms, and finishes erasures that a crash or a reader held up."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

from bot.circle import Circle
from bot.jobs.departures import Departures
from bot.rooms.base import CONSOLE, TERMINAL
from bot.tasks import Background
from storage import StoreError
from storage.erasure.files import delete_older

# Each expiry rewrites the live logs, so it is not done every minute.
EXPIRE_EVERY = timedelta(hours=1)
BATCH = 5000
_COMPACTED_AT = "compacted_at"

log = logging.getLogger(__name__)


class Upkeep:
    def __init__(self, circle: Circle) -> None:
        self._circle = circle
        self._store = circle.store
        self._departures = Departures(circle)
        self._expired: tuple[datetime, float] | None = None  # When last, and under which limit.

    @asynccontextmanager
    async def scheduled(self, every_seconds: float = 60) -> AsyncIterator[None]:
        """The first round comes before anything else, so that no prompt sees expired words."""

        async def repeat() -> None:
            while True:
                await asyncio.sleep(every_seconds)
                await self.do_due()

        await self.do_due()
        async with Background() as background:
            background.start(repeat())
            yield

    async def do_due(self) -> None:
        try:
            await self._expire()
            await self._store.people.forgotten.expire(self._circle.clock())
            await self._departures.check()
            await self._end_abandoned()
            await self._sweep()
        except Exception as error:  # The next round may find the disk cleared.
            log.error("Erasing will be tried again. %s", error, exc_info=not isinstance(error, StoreError))

    async def _expire(self) -> None:
        circle, now = self._circle, self._circle.clock()
        if (days := circle.config.privacy.retention_days) is None:
            return
        if self._expired and self._expired[1] == days and abs(now - self._expired[0]) < EXPIRE_EVERY:
            return
        cutoff, count = now - timedelta(days=days), 0
        while by_room := await circle.store.people.messages_before(cutoff, BATCH):
            for room, messages in by_room.items():
                count += len(messages)
                await circle.erase(room, messages)
        await asyncio.to_thread(delete_older, circle.config.data_dir, cutoff)
        await circle.store.sent.remove_older(cutoff)
        self._expired = now, days
        if count:
            log.info("Erased %d messages older than %g days.", count, days)

    async def _end_abandoned(self) -> None:
        """The terminal and the console have no platform that would come back to end their dialogues."""
        circle, store = self._circle, self._store
        for room in filter(None, [await store.rooms.get(each) for each in (TERMINAL, CONSOLE)]):
            dialogue = await store.dialogues.latest(room.id)
            if circle.joined(room.id) or room.paused or not dialogue or dialogue.ended_at:
                continue
            active_at = dialogue.state.active_at or dialogue.started_at
            silence = timedelta(minutes=circle.config.room.with_changes(room.settings).silence_minutes)
            if circle.clock() - active_at >= silence and not await store.dialogues.requests(dialogue.id):
                async with store.transaction():
                    await store.dialogues.end(dialogue.id, active_at)
                    if circle.config.voices.journals:
                        await store.notes.ask_for_journals(dialogue.id)

    async def _sweep(self) -> None:
        circle, now = self._circle, self._circle.clock()
        store, sweeps = circle.store, circle.store.people.sweeps
        if await sweeps.due("logs"):
            await circle.services.logs.rewrite()
        await sweeps.sweep_pages()
        if not await sweeps.due("pages"):
            return
        if not (last := await store.rooms.recall(_COMPACTED_AT)):
            await store.rooms.remember(_COMPACTED_AT, last := now.isoformat())
        periods = abs(now - datetime.fromisoformat(last)) / timedelta(
            hours=circle.config.privacy.compact_hours
        )
        # A lull is best, but a busy circle may never have one.
        if periods >= 2 or (periods >= 1 and not await self._is_talking()):
            await store.rooms.remember(_COMPACTED_AT, now.isoformat())
            await sweeps.sweep_pages(however_large=True)

    async def _is_talking(self) -> bool:
        rooms = [self._circle.joined(room.id) for room in await self._store.rooms.all()]
        return any(room and room.dialogue and not room.record.paused for room in rooms)
