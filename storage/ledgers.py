"""Debates' ledgers. One goes whole, with its notes and summaries, when one of its sources does."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from storage.database import Database
from storage.messages import AMONG, Messages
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
        await self.add_sources(question.id, [question.id])

    async def save(self, question: int, entries: dict[str, Any]) -> None:
        """One that has been erased stays so."""
        sql = "UPDATE ledgers SET entries = ? WHERE question = ?"
        await self._database.write(sql, json.dumps(entries), question)

    async def get(self, question: int) -> LedgerRecord | None:
        entries = await self._database.value("SELECT entries FROM ledgers WHERE question = ?", question)
        if not (entries and (message := await Messages(self._database).get(question))):
            return None
        notes = await Notes(self._database).on_question(question)
        return LedgerRecord(message, json.loads(entries), {note.id: note for note in notes})

    async def add_sources(self, question: int, messages: Iterable[int]) -> None:
        sql = "INSERT OR IGNORE INTO ledger_messages SELECT value, ?, 'source' FROM json_each(?)"
        await self._database.write(sql, question, json.dumps(list(messages)))

    async def add_summary(self, question: int, message: int) -> None:
        await self._database.write("INSERT INTO ledger_messages VALUES (?, ?, 'summary')", message, question)

    async def mark_spoken(self, point: Note, turn: Message) -> None:
        """The point then goes with the turn. And the turn may repeat sources that its prompt did not show."""
        await self._database.write("UPDATE notes SET through = ? WHERE id = ?", turn.id, point.id)
        await self._database.write(
            "INSERT OR IGNORE INTO borrowings SELECT 'message', id, ? FROM ledger_messages "
            "JOIN messages ON id = message WHERE question = ? AND role = 'source' AND dialogue IS NOT ?",
            *(turn.id, point.question, turn.dialogue),
        )

    async def summaries_made_from(self, messages: Iterable[int]) -> list[int]:
        """Those of the ledgers that have one of these as a source, or as the turn that spoke a point."""
        rows = await self._database.rows(
            "SELECT message FROM ledger_messages WHERE role = 'summary' AND question IN "
            f"(SELECT question FROM ledger_messages WHERE role = 'source' AND message {AMONG} "
            "UNION SELECT question FROM messages JOIN notes ON notes.dialogue = messages.dialogue "
            f"AND through = messages.id WHERE messages.id {AMONG})",
            *[json.dumps(list(messages))] * 2,
        )
        return [row[0] for row in rows]
