"""Carries a persona's new name into the open dialogues and journals that know it by the old one."""

import json
from collections.abc import Sequence
from typing import Any

from storage.database import Database
from storage.messages import AMONG

# The fields of stored JSON that hold personas' names, as their values or as their keys.
_NAMING = {"holder", "granted_by", "lens", "asked", "speaker", "barred", "allies", "opponents", "unplaced"}
_BY_NAME = {"personas", "urges", "pulls", "sides"}


async def rename_persona(database: Database, rooms: Sequence[str], old: str, new: str) -> None:
    """Ended dialogues stay as they were."""
    places = json.dumps(rooms)
    dialogues = f"(SELECT id FROM dialogues WHERE ended_at IS NULL AND room {AMONG})"
    messages = f"(SELECT id FROM messages WHERE dialogue IN {dialogues})"

    def renamed(value: Any, field: str = "") -> Any:
        if isinstance(value, dict):
            return {
                new if key == old and field in _BY_NAME else key: renamed(each, key)
                for key, each in value.items()
            }
        if isinstance(value, list):
            return [renamed(each, field) for each in value]
        return new if value == old and field in _NAMING else value

    async with database.transaction():
        for table, column, condition in (
            ("messages", "speaker", f"kind = 'persona' AND dialogue IN {dialogues}"),
            ("requests", "persona", f"message IN {messages}"),
            ("notes", "persona", f"room {AMONG}"),
        ):
            sql = f"UPDATE {table} SET {column} = ? WHERE {column} = ? AND {condition}"
            await database.write(sql, new, old, places)
        await database.write(
            "UPDATE messages SET target = trim(replace(char(10) || target || char(10), ?, ?), char(10)) "
            f"WHERE kind = 'injection' AND dialogue IN {dialogues}",
            *(f"\n{old}\n", f"\n{new}\n", places),
        )
        for table, key, column, among in (
            ("generations", "message", "bodies", messages),
            ("generations", "message", "why", messages),
            ("ledgers", "question", "entries", messages),
            ("dialogues", "id", "state", dialogues),
        ):
            for row, saved in await database.rows(
                f"SELECT {key}, {column} FROM {table} WHERE {key} IN {among}", places
            ):
                changed = json.dumps(renamed(json.loads(saved)))
                await database.write(f"UPDATE {table} SET {column} = ? WHERE {key} = ?", changed, row)
        await database.write(f"DELETE FROM readings WHERE dialogue IN {dialogues}", places)
        await database.write("UPDATE platform_state SET value = value + 1 WHERE key = 'revision'")
