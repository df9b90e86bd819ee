"""What people may do about their words: change them, erase them, and not be stored at all."""

import json
from collections.abc import Sequence

from storage.database import Database
from storage.messages import AMONG


class People:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def messages_by(self, author: str) -> dict[str, list[int]]:
        """The ids of what a person wrote, by room."""
        found: dict[str, list[int]] = {}
        for room, message in await self._database.rows(
            "SELECT room, id FROM messages WHERE author = ?", author
        ):
            found.setdefault(room, []).append(message)
        return found

    async def edit(self, message: int, text: str) -> None:
        async with self._database.transaction():
            await self._database.write("UPDATE messages SET text = ? WHERE id = ?", text, message)
            await self._drop_derived(json.dumps([message]))
        await self._database.flush_log()

    async def erase(self, messages: Sequence[int]) -> None:
        ids = json.dumps(messages)
        async with self._database.transaction():
            await self._database.write(
                f"UPDATE messages SET text = '', speaker = '', author = NULL, erased = 1 WHERE id {AMONG}",
                ids,
            )
            for table in ("generations", "requests", "outbox"):
                await self._database.write(f"DELETE FROM {table} WHERE message {AMONG}", ids)
            await self._drop_derived(ids)
        await self._database.flush_log()

    async def _drop_derived(self, ids: str) -> None:
        await self._database.write(f"DELETE FROM embeddings WHERE message {AMONG}", ids)
        # A note may repeat any message that came before it.
        await self._database.write(
            "DELETE FROM notes WHERE id IN (SELECT notes.id FROM messages JOIN notes "
            f"ON notes.dialogue = messages.dialogue AND through >= messages.id WHERE messages.id {AMONG})",
            ids,
        )

    async def has_opted_out(self, author: str) -> bool:
        return bool(await self._database.row("SELECT 1 FROM opt_outs WHERE author = ?", author))

    async def set_opted_out(self, author: str, opted_out: bool) -> None:
        sql = "REPLACE INTO opt_outs VALUES (?)" if opted_out else "DELETE FROM opt_outs WHERE author = ?"
        await self._database.write(sql, author)
