"""The questions that rooms follow, and the lines that were heard on them."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime

from storage.database import Database
from storage.messages import MAY_BE_READ, message_from
from storage.records import Message, timestamp

_FOLLOWED = "SELECT * FROM followed CROSS JOIN messages ON id = question WHERE room = ?"
_STANDS = f"NOT erased AND {MAY_BE_READ}"


@dataclass(frozen=True)
class Followed:
    """Every line in the room is heard, from the question up to `until`."""

    question: Message
    until: datetime


class FollowedQuestions:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def start(self, question: Message, until: datetime) -> None:
        """Or give one that is followed another end."""
        await self._database.write("REPLACE INTO followed VALUES (?, ?, 0)", question.id, timestamp(until))

    async def end(self, room: str, now: datetime) -> None:
        await self._database.write(
            "UPDATE followed SET ended = 1, until = min(until, ?) "
            "WHERE NOT ended AND (SELECT room FROM messages WHERE id = question) = ?",
            *(timestamp(now), room),
        )

    async def all(self, room: str | None = None) -> list[Followed]:
        """The latest first."""
        sql = f"{_FOLLOWED.replace('?', 'coalesce(?, room)')} AND {_STANDS} ORDER BY id DESC"
        return list(filter(None, map(_followed, await self._database.rows(sql, room))))

    async def current(self, room: str) -> Followed | None:
        """Its time may be up, if the room has not been told yet."""
        return _followed(await self._database.row(f"{_FOLLOWED} AND NOT ended AND {_STANDS}", room))

    async def is_over(self, room: str, now: datetime) -> bool:
        """Whether one has yet to be ended whose time is up, or whose words may no longer be read."""
        sql = f"{_FOLLOWED} AND NOT ended AND (until <= ? OR NOT ({_STANDS}))"
        return bool(await self._database.row(sql, room, timestamp(now)))

    async def during(self, room: str, since: datetime, until: datetime) -> Followed | None:
        """The last that was followed at some time in that span."""
        sql = f"{_FOLLOWED} AND {_STANDS} AND until > ? AND time < ? ORDER BY id DESC"
        return _followed(await self._database.row(sql, room, timestamp(since), timestamp(until)))

    async def first_unread(self, followed: Followed) -> Message | None:
        """The oldest member's line that has no verdict."""
        question = followed.question
        row = await self._database.row(
            "SELECT * FROM messages WHERE room = ? AND time >= ? AND time < ? AND id > ?4 AND kind = 'human' "
            f"AND {_STANDS} AND id NOT IN (SELECT message FROM verdicts WHERE question = ?4) "
            "ORDER BY time LIMIT 1",
            *(question.room, timestamp(question.time), timestamp(followed.until), question.id),
        )
        return message_from(row) if row else None


def _followed(row: sqlite3.Row | None) -> Followed | None:
    return Followed(message_from(row), datetime.fromisoformat(row["until"])) if row else None
