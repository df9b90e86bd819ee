"""Who has just asked to be forgotten.

Their earlier messages may be waiting to be read, or be read back later.
"""

import hashlib
from datetime import datetime, timedelta

from storage.database import Database
from storage.records import timestamp

KEPT_FOR = timedelta(days=8)  # A mention reads back over the last seven.


class Forgotten:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, author: str, until: datetime, now: datetime) -> None:
        """`until` is the time of the request by the platform's clock, as its messages' times are."""
        sql = "REPLACE INTO forgotten VALUES (?, ?, ?)"
        await self._database.write(sql, pseudonym(author), timestamp(until), timestamp(now))

    async def covers(self, author: str, written: datetime, now: datetime) -> bool:
        # One that was made in the future comes from before the clock was set back, and would cover new words.
        sql = "SELECT 1 FROM forgotten WHERE author_hash = ? AND until >= ? AND made <= ?"
        return bool(await self._database.row(sql, pseudonym(author), timestamp(written), timestamp(now)))

    async def expire(self, now: datetime) -> None:
        stale, span = (
            "FROM forgotten WHERE made NOT BETWEEN ? AND ?",
            (timestamp(now - KEPT_FOR), timestamp(now)),
        )
        if await self._database.row(f"SELECT 1 {stale}", *span):
            await self._database.write(f"DELETE {stale}", *span)


def pseudonym(author: str) -> str:
    return hashlib.sha256(author.encode()).hexdigest()[:32]
