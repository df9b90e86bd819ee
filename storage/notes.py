"""What models wrote about dialogues: rolling summaries."""

import sqlite3
from dataclasses import asdict, replace
from datetime import datetime

from storage.database import Database
from storage.records import Note, timestamp


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, note: Note) -> Note:
        columns = asdict(note) | {"id": None, "time": timestamp(note.time)}
        return replace(note, id=await self._database.insert("notes", **columns))

    async def get(self, note: int) -> Note | None:
        row = await self._database.row("SELECT * FROM notes WHERE id = ?", note)
        return _note(row) if row else None

    async def summary(self, dialogue: int) -> Note | None:
        sql = "SELECT * FROM notes WHERE dialogue = ? AND persona IS NULL ORDER BY through DESC LIMIT 1"
        row = await self._database.row(sql, dialogue)
        return _note(row) if row else None


def _note(row: sqlite3.Row) -> Note:
    time = datetime.fromisoformat(row["time"])
    return Note(row["dialogue"], row["through"], row["text"], time, row["persona"], row["id"])
