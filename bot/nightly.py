"""Posts each room's digest once per local date.

A job at a fixed hour is skipped or doubled when clocks change, and lost if the program is down. So the
scheduler asks every minute which dates are due, and the store remembers which are done.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from bot.circle import Circle
from bot.config import RoomSettings
from bot.errors import RoomError
from bot.tasks import Backoff
from storage import RoomRecord, StoreError

DAY = timedelta(days=1)
FIRST_RETRY_AFTER = timedelta(seconds=30)
RETRY_AFTER = timedelta(minutes=30)  # At the longest.

log = logging.getLogger(__name__)


def period_of(day: date, settings: RoomSettings) -> tuple[date, date]:
    """The first and last date of the digest that covers a day."""
    if settings.digest != "weekly":
        return day, day
    monday = day - day.weekday() * DAY
    return monday, monday + 6 * DAY


def due_at(last: date, settings: RoomSettings) -> datetime:
    return datetime.combine(last + DAY, settings.digest_time, settings.zone).astimezone(UTC)


class Nightly:
    def __init__(self, circle: Circle) -> None:
        self._circle = circle
        self._services = circle.services
        self._retry_at: dict[str, datetime] = {}
        self._backoffs: defaultdict[str, Backoff] = defaultdict(
            lambda: Backoff(FIRST_RETRY_AFTER.total_seconds(), RETRY_AFTER.total_seconds())
        )

    @contextmanager
    def scheduled(self, every_seconds: float = 60) -> Iterator[None]:
        # It would warn each minute that a long run is still going.
        logging.getLogger("apscheduler.scheduler").setLevel(logging.ERROR)
        scheduler = AsyncIOScheduler(timezone=UTC)
        first = datetime.now(UTC) + timedelta(seconds=min(every_seconds, 10))  # Platforms need to connect.
        scheduler.add_job(
            self._tick, "interval", seconds=every_seconds, next_run_time=first, misfire_grace_time=None
        )
        scheduler.start()
        try:
            yield
        finally:
            scheduler.shutdown(wait=False)

    async def _tick(self) -> None:
        with suppress(asyncio.CancelledError):  # The scheduler would report our stopping as a crash.
            await self.post_due()

    async def post_due(self) -> None:
        now = self._services.clock()
        for room in await self._services.store.rooms.all():
            if now < self._retry_at.get(room.id, now):
                continue
            try:
                while await self._post_next(room, now):
                    pass
                self._backoffs.pop(room.id, None)
            except Exception as error:  # One room's trouble must not cost the others their digest.
                self._retry_at[room.id] = now + timedelta(seconds=self._backoffs[room.id].pause())
                explained = isinstance(error, RoomError | StoreError)
                log.error(
                    "The digest of %s will be tried again later. %s", room.name, error, exc_info=not explained
                )

    async def _post_next(self, room: RoomRecord, now: datetime) -> bool:
        """Deal with the earliest period that has talk and no digest. Returns whether there may be more."""
        store, settings = self._services.store, self._services.config.room.with_changes(room.settings)
        latest, done = await store.rooms.last_digest(room.id) or (None, True)
        if latest and not done:
            first, last = period_of(latest, settings)[0], latest
        else:
            since = datetime.combine(latest + DAY, time(), settings.zone) if latest else None
            if not (turn := await store.messages.first_turn_since(room.id, since)):
                return False
            first, last = period_of(turn.time.astimezone(settings.zone).date(), settings)
            first = max(first, latest + DAY) if latest else first
            if now < due_at(last, settings):
                return False

        # A day on which the digest was off counts as done, or switching it on would post the backlog.
        if room.enabled and settings.digest != "off":
            if not (destination := await self._circle.room(settings.digest_room or room.id)):
                return False
            if notice := await self._services.reports.digest(room, first, last, settings.zone):
                await store.rooms.mark_digest(room.id, last, done=False)
                await destination.notify(replace(notice, key=f"digest {room.id} {last}"), again=not done)
        await store.rooms.mark_digest(room.id, last, done=True)
        return True
