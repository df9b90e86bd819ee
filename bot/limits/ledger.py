"""The tokens used today. Rooms' totals are stored; people's stay in memory, so no record of them is kept."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import date

from storage import Store, StoreError

# Saving apart from the turn keeps a write off every answer's way. A crash forgets this much at most.
SAVE_AFTER_SECONDS = 1

log = logging.getLogger(__name__)


@dataclass
class Usage:
    day: date
    rooms: Counter[str] = field(default_factory=Counter)
    people: Counter[str] = field(default_factory=Counter)
    told: set[tuple[str, str | None]] = field(default_factory=set)  # Who knows that their tokens are gone.


class Ledger:
    def __init__(self) -> None:
        self._usage = Usage(date.min)
        self._unsaved: Counter[tuple[date, str]] = Counter()
        self._changed = asyncio.Event()

    def on(self, day: date) -> Usage:
        """Setting the clock or the time zone back gives no fresh budget, unless it was days ahead."""
        if not 0 <= (self._usage.day - day).days <= 1:
            self._usage = Usage(day)
        return self._usage

    def add(self, day: date, room: str, person: str | None, tokens: int) -> None:
        usage = self.on(day)
        usage.rooms[room] += tokens
        if person:
            usage.people[person] += tokens
        self._unsaved[usage.day, room] += tokens
        self._changed.set()

    @asynccontextmanager
    async def kept_in(self, store: Store, today: date) -> AsyncIterator[None]:
        self._usage = Usage(today, Counter(await store.rooms.tokens_used(today)))
        closing = asyncio.Event()
        saving = asyncio.create_task(self._keep_saving(store, closing))
        try:
            yield
        finally:
            closing.set()
            self._changed.set()
            await saving

    async def _keep_saving(self, store: Store, closing: asyncio.Event) -> None:
        while not closing.is_set() or self._changed.is_set():
            await self._changed.wait()
            with suppress(TimeoutError):
                await asyncio.wait_for(closing.wait(), SAVE_AFTER_SECONDS)
            self._changed.clear()
            saved = self._unsaved.copy()
            try:
                if saved:
                    await store.rooms.add_tokens(saved)
                self._unsaved -= saved
            except StoreError as error:
                log.warning("The count of tokens will be saved with the next. %s", error)
