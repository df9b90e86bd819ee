"""Rooms, their digests and use of tokens, and what their platforms must remember."""

import json
import sqlite3
from collections.abc import Mapping
from datetime import date, datetime

from storage.database import Database
from storage.records import RoomRecord, Setup, timestamp

_AS_JSON = ("muted", "settings", "setup", "own")


class Rooms:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, room: str) -> RoomRecord | None:
        row = await self._database.row("SELECT * FROM rooms WHERE id = ?", room)
        return _room(row) if row else None

    async def all(self) -> list[RoomRecord]:
        return [_room(row) for row in await self._database.rows("SELECT * FROM rooms ORDER BY rowid")]

    async def in_use(self) -> list[RoomRecord]:
        """Those that are enabled, or have had talk."""
        sql = "SELECT * FROM rooms WHERE enabled OR EXISTS (SELECT 1 FROM dialogues WHERE room = rooms.id)"
        return [_room(row) for row in await self._database.rows(sql)]

    async def threads_of(self, room: str) -> list[RoomRecord]:
        return [_room(row) for row in await self._database.rows("SELECT * FROM rooms WHERE parent = ?", room)]

    async def save(self, room: RoomRecord) -> None:
        fields = vars(room) | {"setup": room.setup.to_json()}
        columns = {key: json.dumps(value) if key in _AS_JSON else value for key, value in fields.items()}
        await self._database.write(
            f"INSERT INTO rooms ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))}) "
            f"ON CONFLICT (id) DO UPDATE SET "
            f"{', '.join(f'{key} = excluded.{key}' for key in list(columns)[1:])}",
            *columns.values(),
        )

    async def last_digest(self, room: str) -> tuple[date, bool] | None:
        """The latest date whose digest was begun, and whether it was finished."""
        sql = "SELECT date, done FROM digests WHERE room = ? ORDER BY date DESC LIMIT 1"
        row = await self._database.row(sql, room)
        return (date.fromisoformat(row["date"]), bool(row["done"])) if row else None

    async def digests(self, room: str, first: date, last: date) -> dict[date, bool]:
        """The dates in that span whose digests were begun, and whether each was finished."""
        sql = "SELECT date, done FROM digests WHERE room = ? AND date BETWEEN ? AND ?"
        rows = await self._database.rows(sql, room, first.isoformat(), last.isoformat())
        return {date.fromisoformat(day): bool(done) for day, done in rows}

    async def mark_digest(self, room: str, day: date, *, done: bool) -> None:
        await self._database.write("REPLACE INTO digests VALUES (?, ?, ?)", room, day.isoformat(), done)

    async def first_outcome_since(self, room: str, since: datetime | None) -> datetime | None:
        """When the room next recorded a decision, counted a vote or had a council end."""
        found = await self._database.value(
            "SELECT min(at) FROM (SELECT number AS message, recorded_at AS at FROM decisions "
            "UNION ALL SELECT question, ended_at FROM votes WHERE state = 'done' "
            "UNION ALL SELECT message, ended_at FROM councils) "
            "CROSS JOIN messages ON id = message WHERE at >= ? AND +room = ?",
            *(timestamp(since) if since else "", room),
        )
        return datetime.fromisoformat(found) if found else None

    async def tokens_used(self, day: date) -> dict[str, int]:
        rows = await self._database.rows("SELECT room, tokens FROM token_use WHERE date = ?", day.isoformat())
        return {row["room"]: row["tokens"] for row in rows}

    async def add_tokens(self, used: Mapping[tuple[date, str], int]) -> None:
        """To what is stored for each day and room."""
        await self._database.write(
            "INSERT INTO token_use SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'), "
            "json_extract(value, '$[2]') FROM json_each(?) WHERE TRUE "
            "ON CONFLICT (date, room) DO UPDATE SET tokens = tokens + excluded.tokens",
            json.dumps([(day.isoformat(), room, tokens) for (day, room), tokens in used.items()]),
        )

    async def recall(self, key: str) -> str | None:
        value: str | None = await self._database.value("SELECT value FROM platform_state WHERE key = ?", key)
        return value

    async def remember(self, key: str, value: str) -> None:
        await self._database.write("REPLACE INTO platform_state VALUES (?, ?)", key, value)

    async def forget(self, key: str) -> None:
        await self._database.write("DELETE FROM platform_state WHERE key = ?", key)


def _room(row: sqlite3.Row) -> RoomRecord:
    return RoomRecord(
        id=row["id"],
        name=row["name"],
        enabled=bool(row["enabled"]),
        paused=bool(row["paused"]),
        muted=tuple(json.loads(row["muted"])),
        settings=json.loads(row["settings"]),
        community=row["community"],
        setup=Setup(**json.loads(row["setup"])),
        parent=row["parent"],
        own=json.loads(row["own"]),
    )
