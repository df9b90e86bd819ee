"""Debates' ledgers. One goes whole, with its notes, when its question is edited or erased."""

import json
from dataclasses import dataclass
from typing import Any

from storage.database import Database
from storage.links import Links
from storage.messages import Messages
from storage.notes import Notes
from storage.records import Message, Note


@dataclass(frozen=True)
class LedgerRecord:
    question: Message
    entries: dict[str, Any]
    notes: dict[int, Note]  # By id.


class Ledgers:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def start(self, question: Message) -> None:
        await self._database.write("DELETE FROM ledgers WHERE question = ?", question.id)
        await self._database.insert("ledgers", question=question.id, entries="{}")

    async def save(self, question: int, entries: dict[str, Any]) -> None:
        """One that has been erased stays so."""
        sql = "UPDATE ledgers SET entries = ? WHERE question = ?"
        await self._database.write(sql, json.dumps(entries), question)

    async def get(self, question: int) -> LedgerRecord | None:
        entries = await self._database.value("SELECT entries FROM ledgers WHERE question = ?", question)
        if not (entries and (message := await Messages(self._database).get(question))):
            return None
        notes = await Notes(self._database).on_question(question)
        record = LedgerRecord(message, json.loads(entries), {note.id: note for note in notes})
        return record if record.notes.keys() >= {*record.entries.get("answers", ())} else None

    async def mark_spoken(self, point: Note, turn: Message) -> None:
        """The point then goes with the turn."""
        await self._database.write("UPDATE notes SET through = ? WHERE id = ?", turn.id, point.id)
        await Links(self._database).bind(point, [turn])
