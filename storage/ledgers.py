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
    verdicts: dict[int, str]  # On members' lines, by id.
    members: dict[
        int, str
    ]  # The names behind the lines that hold or back a point, as far as they may be read.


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
        entries, verdicts = json.loads(entries), await self.verdicts(question)
        named = {
            line
            for each in entries.get("points", ())
            for line in (each.get("member"), *each.get("backers", ()))
        }
        lines = await Messages(self._database).readable(named & verdicts.keys())
        members = {line.id: line.speaker for line in lines}
        record = LedgerRecord(message, entries, {note.id: note for note in notes}, verdicts, members)
        return record if record.notes.keys() >= {*record.entries.get("answers", ())} else None

    async def verdicts(self, question: int) -> dict[int, str]:
        sql = "SELECT json_group_object(message, verdict) FROM verdicts WHERE question = ?"
        return {
            int(line): each for line, each in json.loads(await self._database.value(sql, question)).items()
        }

    async def add_verdict(self, question: Message, line: Message, verdict: str) -> None:
        """Not if the line or the question was edited or erased while the model read it."""
        await self._database.write(
            "REPLACE INTO verdicts SELECT question, id, ? FROM ledgers, messages "
            "WHERE question = ? AND id = ? AND text = ? AND NOT erased",
            *(verdict, question.id, line.id, line.text),
        )

    async def mark_spoken(self, point: Note, turn: Message) -> None:
        """The point then goes with the turn."""
        await self._database.write("UPDATE notes SET through = ? WHERE id = ?", turn.id, point.id)
        await Links(self._database).bind(point, [turn])
