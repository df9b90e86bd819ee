"""Dialogues, and the answers still owed in them."""

import json
import sqlite3
from datetime import datetime

from storage.database import Database
from storage.messages import message_from
from storage.records import DialogueRecord, DialogueState, Message, Request, timestamp


class Dialogues:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def start(self, room: str, seed: int, time: datetime) -> DialogueRecord:
        number = await self._database.insert("dialogues", room=room, seed=seed, started_at=timestamp(time))
        return DialogueRecord(number, room, seed, time, None, DialogueState())

    async def get(self, dialogue: int) -> DialogueRecord | None:
        row = await self._database.row("SELECT * FROM dialogues WHERE id = ?", dialogue)
        return _dialogue(row) if row else None

    async def latest(self, room: str) -> DialogueRecord | None:
        """The room's open dialogue, or else the one that began last."""
        sql = "SELECT * FROM dialogues WHERE room = ? AND ended_at IS NULL"
        row = await self._database.row(sql, room) or await self._database.row(
            "SELECT * FROM dialogues WHERE room = ? ORDER BY id DESC LIMIT 1", room
        )
        return _dialogue(row) if row else None

    async def save_state(self, dialogue: int, state: DialogueState) -> None:
        sql = "UPDATE dialogues SET state = ? WHERE id = ?"
        await self._database.write(sql, json.dumps(state.to_json()), dialogue)

    async def end(self, dialogue: int, time: datetime) -> None:
        async with self._database.transaction():
            for request in await self.requests(dialogue):
                await self.settle(request)
            sql = "UPDATE dialogues SET ended_at = ? WHERE id = ?"
            await self._database.write(sql, timestamp(time), dialogue)

    async def request(self, message: Message, persona: str | None) -> Request:
        number = await self._database.insert("requests", message=message.id, persona=persona)
        return Request(number, message, persona)

    async def requests(self, dialogue: int) -> list[Request]:
        rows = await self._database.rows(
            "SELECT requests.id AS request, persona, messages.* FROM requests "
            "CROSS JOIN messages ON messages.id = requests.message WHERE dialogue = ? ORDER BY requests.id",
            dialogue,
        )
        return [Request(row["request"], message_from(row), row["persona"]) for row in rows]

    async def settle(self, request: Request) -> None:
        await self._database.write("DELETE FROM requests WHERE id = ?", request.id)


def _dialogue(row: sqlite3.Row) -> DialogueRecord:
    return DialogueRecord(
        id=row["id"],
        room=row["room"],
        seed=row["seed"],
        started_at=datetime.fromisoformat(row["started_at"]),
        ended_at=row["ended_at"] and datetime.fromisoformat(row["ended_at"]),
        state=DialogueState.from_json(json.loads(row["state"])),
    )
