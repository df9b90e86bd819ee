"""What the outbox keeps: whom a notice answers, and the ids of posts that are no stored message."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from storage.database import Database
from storage.records import Post, timestamp


@dataclass(frozen=True)
class SentPost:
    room: str
    place: str  # The room again, or a thread of it.
    key: str
    post: Post


class Sent:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def address(self, notice: int, reply_to: Post | None, key: str | None) -> None:
        post, link = (reply_to.id, reply_to.link) if reply_to else (None, None)
        await self._database.write(
            "REPLACE INTO notice_addresses VALUES (?, ?, ?, ?)", notice, post, link, key
        )

    async def address_of(self, notice: int) -> tuple[Post | None, str | None] | None:
        """The post that a notice answers, and its key. None unless it is in the queue."""
        row = await self._database.row(
            "SELECT post, link, key FROM outbox LEFT JOIN notice_addresses USING (message) WHERE message = ?",
            notice,
        )
        return (Post(row["post"], row["link"]) if row["post"] else None, row["key"]) if row else None

    async def has(self, room: str, key: str) -> bool:
        """Whether something is queued or was posted under this key."""
        return bool(
            await self._database.row(
                "SELECT 1 FROM notice_addresses CROSS JOIN messages ON id = message "
                "WHERE key = ?2 AND room = ?1 "
                "UNION ALL SELECT 1 FROM sent WHERE room = ?1 AND key = ?2",
                *(room, key),
            )
        )

    async def add(
        self, room: str, thread: str | None, key: str, posts: Sequence[Post], time: datetime
    ) -> None:
        for post in posts:
            values = room, thread or room, post.id, post.link, key, timestamp(time)
            await self._database.write("REPLACE INTO sent VALUES (?, ?, ?, ?, ?, ?)", *values)

    async def add_sources(self, room: str, key: str, messages: Sequence[int]) -> None:
        """What the posts under this key were made from."""
        sql = "INSERT OR IGNORE INTO sent_sources SELECT ?, ?, value FROM json_each(?)"
        await self._database.write(sql, room, key, json.dumps(messages))

    async def sources_of(self, place: str, post: str) -> list[int]:
        """None are known once one of them has been edited or erased."""
        sql = "SELECT message FROM sent JOIN sent_sources USING (room, key) WHERE place = ? AND post = ?"
        return [row[0] for row in await self._database.rows(sql, place, post)]

    async def under(self, room: str, key: str) -> list[SentPost]:
        """Those whose key matches, where * stands for anything."""
        return await self._select("room = ? AND key GLOB ? ORDER BY time, post", room, key)

    async def at(self, place: str, post: str | None = None) -> list[SentPost]:
        if post is None:
            return await self._select("place = ?", place)
        return await self._select("place = ? AND post = ?", place, post)

    async def threads(self) -> list[str]:
        return [
            row[0] for row in await self._database.rows("SELECT DISTINCT place FROM sent WHERE place != room")
        ]

    async def remove(self, posts: Sequence[SentPost]) -> None:
        async with self._database.transaction():
            for each in posts:
                await self._database.write(
                    "DELETE FROM sent WHERE place = ? AND post = ?", each.place, each.post.id
                )

    async def remove_older(self, cutoff: datetime) -> None:
        await self._database.write("DELETE FROM sent WHERE time < ?", timestamp(cutoff))

    async def _select(self, condition: str, *values: str) -> list[SentPost]:
        rows = await self._database.rows(f"SELECT * FROM sent WHERE {condition}", *values)
        return [
            SentPost(row["room"], row["place"], row["key"], Post(row["post"], row["link"])) for row in rows
        ]
