"""Posts each room's digest once per local date.

A job at a fixed hour is skipped or doubled when clocks change, and lost if the program is down. So the
scheduler asks every minute what is due, and the store remembers how far each room has been digested.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from pydantic import BaseModel

from bot.circle import Circle
from bot.config import RoomSettings
from bot.errors import RoomError, RoomUnreachable
from bot.jobs.departures import gone_key
from bot.jobs.weekly import ask_due_questions
from bot.locale import speaking
from bot.rooms.base import Notice, Room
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


class _Digested(BaseModel):
    """Turns are dealt with if they are dated before `until` and were stored by the message `newest`.

    A date would not do: it means other hours in another time zone, and a wrong clock may have used it up.
    """

    until: datetime
    newest: int
    made: datetime


class Nightly:
    def __init__(self, circle: Circle) -> None:
        self._circle = circle
        self._store = circle.store
        self._retry_at: dict[str, datetime] = {}
        self._backoffs: defaultdict[str, Backoff] = defaultdict(
            lambda: Backoff(FIRST_RETRY_AFTER.total_seconds(), RETRY_AFTER.total_seconds())
        )
        self._out_of_reach: set[str] = set()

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
            await ask_due_questions(self._circle)
            await self.post_due()

    async def post_due(self) -> None:
        now = self._circle.clock()
        for room in await self._store.rooms.all():
            # A longer wait than any that we set means that the clock was set back.
            if timedelta() < self._retry_at.get(room.id, now) - now < 1.25 * RETRY_AFTER:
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
        """Deal with the earliest period that has news and no digest. Returns whether there may be more."""
        store, settings = self._store, self._circle.config.room.with_changes(room.settings)
        digested, newest = await self._digested(room, settings, now), await store.messages.newest_id()
        if not (period := await self._due_period(room, settings, digested, now)):
            return False
        first, last = period
        # A day on which the digest was off counts as done, or switching it on would post the backlog.
        if room.enabled and settings.digest != "off":
            if not (places := await self._places(room, settings, overdue=now - due_at(last, settings))):
                return False
            reports = await self._circle.reports_of(room)
            with speaking(lambda: settings.language):
                notice = await reports.digest(room, first, last, settings.zone, unasked=True)
            if notice:
                begun = await store.rooms.digests(room.id, last, last)
                await store.rooms.mark_digest(room.id, last, done=False)
                key = f"digest {room.id} {last}"
                if digested and digested.until > _midnight(last, settings):
                    key += f" after {digested.newest}"  # Some of that date has been in a digest.
                await self._post(replace(notice, key=key), places, settings, again=begun.get(last) is False)
        async with store.transaction():
            await store.rooms.mark_digest(room.id, last, done=True)
            done = _Digested(until=_midnight(last + DAY, settings), newest=newest, made=now)
            await store.rooms.remember(f"digested {room.id}", done.model_dump_json())
        return True

    async def _digested(self, room: RoomRecord, settings: RoomSettings, now: datetime) -> _Digested | None:
        if saved := await self._store.rooms.recall(f"digested {room.id}"):
            return _Digested.model_validate_json(saved)
        # Earlier releases kept only the dates.
        dates = await self._store.rooms.digests(room.id, date.min, now.astimezone(settings.zone).date() - DAY)
        if not (latest := max((day for day, done in dates.items() if done), default=None)):
            return None
        return _Digested(until=_midnight(latest + DAY, settings), newest=2**62, made=now)

    async def _due_period(
        self, room: RoomRecord, settings: RoomSettings, digested: _Digested | None, now: datetime
    ) -> tuple[date, date] | None:
        messages, zone = self._store.messages, settings.zone
        latest, done = await self._store.rooms.last_digest(room.id) or (date.min, True)
        if not done and due_at(latest, settings) <= now:
            return period_of(latest, settings)[0], latest
        until = digested.until if digested else None
        turn = await messages.first_turn_since(room.id, until)
        outcome = await self._store.rooms.first_outcome_since(room.id, until)
        since = digested.until.astimezone(zone).date() if digested else date.min
        if digested:
            # Turns that came after their date's digest wait for the next one, so that they come together.
            made = digested.made.astimezone(zone)
            next_time = due_at(made.date() - DAY * (made.time() < settings.digest_time), settings)
            if not digested.made <= now < next_time:
                late = await messages.first_turn_stored_after(room.id, digested.newest)
                if late and late.time < digested.until:
                    turn, since = late, date.min
        if not (news := min(filter(None, [turn.time if turn else None, outcome]), default=None)):
            return None
        first, last = period_of(news.astimezone(zone).date(), settings)
        return (max(first, since), last) if now >= due_at(last, settings) else None

    async def _places(self, room: RoomRecord, settings: RoomSettings, overdue: timedelta) -> list[Room]:
        """Where to try, in order. The room itself stands in for a `digest_room` that is gone."""
        wanted = settings.digest_room or room.id
        chosen, home = await self._circle.room(wanted), await self._circle.room(room.id)
        # Another platform may only be down.
        patient = wanted.partition(":")[0] != room.id.partition(":")[0] and overdue < DAY
        if places := [
            each for each in dict.fromkeys([chosen, home if chosen or not patient else None]) if each
        ]:
            self._out_of_reach.discard(room.id)
        elif overdue > RETRY_AFTER and room.id not in self._out_of_reach:
            self._out_of_reach.add(room.id)
            if not await self._store.rooms.recall(gone_key(room.id)):
                log.warning("The digest of %s waits until %s can be reached.", room.name, wanted)
        return places

    async def _post(self, notice: Notice, places: list[Room], settings: RoomSettings, *, again: bool) -> None:
        for place in places:
            if settings.digest_room not in (None, place.id):
                change = f"`{place.command_prefix}settings digest_room`"
                why = f"The room for digests is gone or closed to Circle. {change} changes it."
                notice = replace(notice, text=f"{notice.text}\n\n{why}")
            try:
                # It is not kept waiting in the outbox, since words that it quotes may be erased meanwhile.
                await self._circle.outbox_of(place).notify(notice, again=again, for_seconds=0)
                return
            except RoomError as error:
                if place is places[-1] or isinstance(error, RoomUnreachable):
                    raise
                log.warning("A digest goes to its own room instead. %s", error)


def _midnight(day: date, settings: RoomSettings) -> datetime:
    return datetime.combine(day, time(), settings.zone).astimezone(UTC)
