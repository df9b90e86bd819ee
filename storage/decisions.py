"""The decisions that hosts have recorded, and the reads that find what members decided and asked."""

import json
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from storage.database import Database
from storage.messages import AMONG, IS_TURN, message_from
from storage.records import Message, timestamp

SLICE = 10_000  # Messages to one query, so that a search never holds the connection long.


@dataclass(frozen=True)
class Recorded:
    number: int  # The id of the message that first held it.
    time: datetime  # Of that message.
    recorded_at: datetime  # Or last corrected.
    words: int | None  # The message that holds it now. Unset: it was withdrawn.
    question: int | None
    edited: bool


class Decisions:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def record(
        self, number: int, words: int | None, now: datetime, question: int | None = None
    ) -> None:
        """Records, corrects or, with no words, withdraws."""
        await self._database.write(
            "INSERT INTO decisions (number, words, question, recorded_at) VALUES (?1, ?2, ?3, ?4) "
            "ON CONFLICT DO UPDATE SET words = ?2, question = coalesce(?3, question), "
            "edited = 0, recorded_at = ?4",
            *(number, words, question, timestamp(now)),
        )

    async def recorded(self, rooms: Sequence[str]) -> list[Recorded]:
        rows = await self._database.rows(
            "SELECT number, time, recorded_at, words, question, edited FROM decisions "
            f"CROSS JOIN messages ON id = number WHERE +room {AMONG}",
            json.dumps(rooms),
        )
        moment = datetime.fromisoformat
        return [Recorded(row[0], moment(row[1]), moment(row[2]), *row[3:]) for row in rows]

    async def lines_with(self, rooms: Sequence[str], cues: Sequence[str]) -> AsyncIterator[Message]:
        """People's lines that hold any of the cues, and that no host has dealt with."""
        sql = (
            f"SELECT * FROM messages NOT INDEXED WHERE id > ? AND id <= ? AND room {AMONG} "
            "AND (kind = 'human' OR source = 'chat') AND id NOT IN (SELECT number FROM decisions) "
            f"AND ({' OR '.join(['text LIKE ?'] * len(cues))})"
        )
        values = json.dumps(rooms), *(f"%{cue}%" for cue in cues)
        for start in range(0, await self._database.value("SELECT max(id) FROM messages") or 0, SLICE):
            for row in await self._database.rows(sql, start, start + SLICE, *values):
                yield message_from(row)

    async def lines_before(self, line: Message, limit: int) -> list[Message]:
        """Those of its dialogue, in order."""
        rows = await self._database.rows(
            f"SELECT * FROM messages WHERE dialogue = ? AND id < ? AND ({IS_TURN} OR source = 'chat') "
            "AND NOT erased ORDER BY id DESC LIMIT ?",
            *(line.dialogue, line.id, limit),
        )
        return [message_from(row) for row in reversed(rows)]

    async def questions(self, room: str, since: datetime, until: datetime, limit: int) -> list[Message]:
        """What was put to a vote or debated in a room or its threads, the latest first."""
        rows = await self._database.rows(
            "SELECT messages.* FROM (SELECT question FROM votes UNION SELECT question FROM ledgers) "
            "CROSS JOIN messages ON messages.id = question CROSS JOIN rooms ON rooms.id = room "
            "WHERE (room = ?1 OR (parent = ?1 AND json_extract(own, '$.private') IS NULL)) "
            "AND time BETWEEN ?2 AND ?3 AND NOT erased ORDER BY time DESC LIMIT ?4",
            *(room, timestamp(since), timestamp(until), limit),
        )
        return [message_from(row) for row in rows]

    async def announcement_of(self, words: int) -> str | None:
        """The link to Circle's first post of a decision. A slash command has no post of its own."""
        link: str | None = await self._database.value(
            "SELECT link FROM sent_sources JOIN sent USING (room, key) WHERE message = ? ORDER BY time", words
        )
        return link
