"""What models wrote about dialogues: rolling summaries, the words of ledgers, and the personas' journals."""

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

    async def on_question(self, question: int) -> list[Note]:
        rows = await self._database.rows("SELECT * FROM notes WHERE question = ?", question)
        return [_note(row) for row in rows]

    async def summary(self, dialogue: int) -> Note | None:
        sql = (
            "SELECT * FROM notes WHERE dialogue = ? AND persona IS NULL AND side IS NULL "
            "ORDER BY through DESC LIMIT 1"
        )
        row = await self._database.row(sql, dialogue)
        return _note(row) if row else None

    async def journal(self, room: str, persona: str, limit: int) -> list[Note]:
        """A persona's entries in one room, newest first."""
        rows = await self._database.rows(
            "SELECT * FROM notes WHERE room = ? AND persona = ? ORDER BY dialogue DESC LIMIT ?",
            *(room, persona, limit),
        )
        return [_note(row) for row in rows]

    async def ask_for_journals(self, dialogue: int) -> None:
        """An entry becomes due from each persona who spoke."""
        await self._database.write(
            "INSERT INTO journals_due SELECT DISTINCT dialogue, speaker FROM messages "
            "WHERE dialogue = ? AND kind = 'persona' AND NOT erased",
            dialogue,
        )

    async def journal_due(self, room: str) -> tuple[int, str] | None:
        """The dialogue and persona of the next entry to write."""
        row = await self._database.row(
            "SELECT dialogue, persona FROM journals_due CROSS JOIN dialogues ON dialogues.id = dialogue "
            "WHERE room = ? ORDER BY dialogue LIMIT 1",
            room,
        )
        return (row["dialogue"], row["persona"]) if row else None

    async def settle_journal(self, dialogue: int, persona: str, entry: Note | None) -> None:
        async with self._database.transaction():
            sql = "DELETE FROM journals_due WHERE dialogue = ? AND persona = ?"
            await self._database.write(sql, dialogue, persona)
            if entry:
                await self.add(entry)


def _note(row: sqlite3.Row) -> Note:
    time, place = datetime.fromisoformat(row["time"]), (row["side"], row["question"])
    return Note(row["dialogue"], row["through"], row["text"], time, row["persona"], row["id"], *place)
