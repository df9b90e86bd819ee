"""The parts of an erasure that no transaction covers. Each is noted within it, and struck off when done."""

import logging
from typing import Literal

from storage.database import Database, StoreError

Place = Literal["logs", "pages"]

# Compacting holds up every room. Up to this size that goes unnoticed, and a larger store waits for a lull.
SMALL_STORE_BYTES = 16 * 2**20

log = logging.getLogger(__name__)


class Sweeps:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.first_changed = 0  # The earliest message that the logs have wrong. 0: unknown, as after a crash.

    async def ask(self, first_changed: int | None) -> None:
        """With None, the logs are right as they are."""
        if first_changed is not None:
            earlier = self.first_changed if await self.due("logs") else first_changed
            self.first_changed = min(first_changed, earlier)
            await self._database.write("REPLACE INTO sweeps_due (place) VALUES ('logs')")
        await self._database.write("REPLACE INTO sweeps_due (place) VALUES ('pages')")

    async def due(self, place: Place) -> int | None:
        """A number for `done`. A later erasure changes it, and so is never struck off by an earlier sweep."""
        number: int | None = await self._database.value("SELECT id FROM sweeps_due WHERE place = ?", place)
        return number

    async def done(self, number: int) -> None:
        await self._database.write("DELETE FROM sweeps_due WHERE id = ?", number)

    async def sweep_pages(self, *, however_large: bool = False) -> None:
        """Rid the store's files of old copies of rows. What a reader or a full disk prevents stays due."""
        database = self._database
        if not (number := await self.due("pages")):
            return
        try:
            size = await database.value(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            )
            if await database.flush_log() and (however_large or size <= SMALL_STORE_BYTES):
                await database.compact()
                if await database.flush_log():
                    await self.done(number)
        except StoreError as error:
            log.warning("Erased words may remain in the store's free space for now. %s", error)
