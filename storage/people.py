"""What people may do about their words: change them, erase them, and not be stored at all."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from datetime import datetime

from storage.database import Database
from storage.erasure.councils import erase_context, erase_reply
from storage.erasure.files import Lost, delete_holders, delete_replaced
from storage.erasure.forgotten import Forgotten, pseudonym
from storage.erasure.sweeps import Sweeps
from storage.erasure.trail import Trail
from storage.messages import AMONG, PAGE, message_from
from storage.records import SETTINGS, Message, timestamp


class People:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.sweeps = Sweeps(database)
        self.forgotten = Forgotten(database)

    async def messages_by(self, author: str) -> dict[str, list[int]]:
        """The ids of what a person wrote, by room."""
        return await self._by_room("author = ?", author)

    async def messages_before(self, cutoff: datetime, limit: int) -> dict[str, list[int]]:
        """The ids of the oldest messages that are still held, by room. A brief and a queue are settings."""
        condition = f"erased = 0 AND time < ? AND coalesce(source, '') NOT {AMONG} "
        condition += "AND id NOT IN (SELECT question FROM followed WHERE NOT ended)"
        return await self._by_room(
            f"{condition} ORDER BY time LIMIT ?", timestamp(cutoff), json.dumps(SETTINGS), limit
        )

    async def messages_in(self, room: str, limit: int) -> list[int]:
        """The ids of the oldest messages that are still held of one room."""
        return (await self._by_room("room = ? AND NOT erased ORDER BY time LIMIT ?", room, limit)).get(
            room, []
        )

    async def edit(self, message: int, text: str) -> list[Message]:
        """Returns it as it was, and all that went with its old words."""
        lost = await self._change({message: text})
        await self.sweeps.sweep_pages()
        return lost

    async def erase(self, messages: Sequence[int]) -> list[Message]:
        """Returns them as they were, and all that went with them."""
        ordered, lost = sorted(messages), []
        for start in range(0, len(ordered), PAGE):  # Other rooms write in between.
            lost += await self._change(dict.fromkeys(ordered[start : start + PAGE]))
        await self.sweeps.sweep_pages()
        return lost

    async def discard(self, setting: Message) -> None:
        """A brief or a queued question that has served. What was said under it stays."""
        await self._empty(json.dumps([setting.id]))
        await self._finish(setting.id)

    async def unname(self, author: str) -> set[str]:
        """Take a person's id and name out of rooms' roles and state. Returns the rooms that had them."""
        database, rooms = self._database, []
        async with database.transaction():
            for column, place in (("setup", "$"), ("own", "$.setup")):
                for role in ("users", "hosts"):  # The role stays theirs.
                    rooms += await database.write(
                        f"UPDATE rooms SET {column} = json_set(json_remove({column}, ?1), ?2, '?') "
                        f"WHERE json_type({column}, ?1) NOT NULL RETURNING id",
                        *(f'{place}.{role}."{each}"' for each in (author, pseudonym(author))),
                    )
            rooms += await database.write(
                "UPDATE dialogues SET state = replace(state, ?1, 'null') "
                "WHERE instr(state, ?1) RETURNING room",
                json.dumps(author),
            )
            await database.write(
                "DELETE FROM platform_state WHERE (key LIKE 'inviter %' AND value = ?1) "
                "OR (key LIKE 'undecryptable %' AND substr(key, -length(?1) - 1) = ' ' || ?1)",
                author.partition(":")[2],
            )
            await self._finish()
        return {row[0] for row in rooms}

    async def erase_wording(self, rooms: Sequence[str], texts: Sequence[str]) -> None:
        """A persona's lens, voice and topics, from the stored prompts of the rooms that could cast it."""
        database, places = self._database, json.dumps(rooms)
        councils = (
            f"SELECT councils.id FROM councils JOIN messages ON messages.id = message WHERE room {AMONG}"
        )
        async with database.transaction():
            for text in texts:
                await database.write(
                    "UPDATE wordings SET text = replace(text, ?1, '[erased ' || id || ']') "
                    "WHERE text = ?1 OR instr(text, ': ' || ?1 || char(10))",
                    text,
                )
                await database.write(
                    "UPDATE council_replies SET system = replace(system, ?, '[erased]') "
                    f"WHERE council IN ({councils})",
                    *(text, places),
                )
                await database.write(
                    f"UPDATE councils SET seats = replace(seats, ?, ?) WHERE id IN ({councils})",
                    *(f": {json.dumps(text)}", ': "[erased]"', places),
                )
            await database.write(
                "UPDATE dialogues SET state = json_set(state, '$.used_topics', json('[]')) "
                f"WHERE room {AMONG} "
                f"AND EXISTS (SELECT 1 FROM json_each(state, '$.used_topics') WHERE value {AMONG})",
                *(places, json.dumps(texts)),
            )
            await self._finish(0)

    async def erase_council_replies(self, replies: Sequence[int]) -> None:
        async with self._database.transaction():
            for reply in replies:
                await erase_reply(self._database, reply)
            await self._finish()
        await self.sweeps.sweep_pages()

    async def revision(self) -> int:
        """Rises with each edit or erasure, so that an open page knows to read its words again."""
        return int(await self._database.value("SELECT value FROM platform_state WHERE key = 'revision'") or 0)

    async def has_opted_out(self, author: str) -> bool:
        return bool(await self._database.row("SELECT 1 FROM opt_outs WHERE author = ?", author))

    async def set_opted_out(self, author: str, opted_out: bool) -> None:
        sql = "REPLACE INTO opt_outs VALUES (?)" if opted_out else "DELETE FROM opt_outs WHERE author = ?"
        async with self._database.transaction():
            await self._database.write(sql, author)
            await self._database.write(  # A summary is made again, from what may be read now.
                "DELETE FROM notes WHERE id IN (SELECT summaries.id FROM summaries "
                "JOIN messages USING (dialogue) WHERE author = ? AND messages.id <= through)",
                author,
            )

    async def _by_room(self, condition: str, *values: object) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for room, message in await self._database.rows(
            f"SELECT room, id FROM messages WHERE {condition}", *values
        ):
            found.setdefault(room, []).append(message)
        return found

    async def _change(self, changes: Mapping[int, str | None]) -> list[Message]:
        """Give messages a new text, or with None erase them."""
        database, trail = self._database, Trail(self._database, changes)
        async with database.transaction():
            await trail.follow()
            gone = json.dumps(list(trail.gone))
            lost = await self._lost(json.dumps([*changes, *trail.gone]))
            # Files go first: after a crash, nothing would say any more which they were.
            await asyncio.to_thread(delete_holders, database.path.parent, lost)
            await erase_context(database, {*changes, *trail.gone}, trail.weights_of)
            for message, text in changes.items():
                if text is not None:
                    await database.write("UPDATE messages SET text = ? WHERE id = ?", text, message)
            await self._empty(gone)
            await database.write("DELETE FROM notes WHERE id IN (SELECT -value FROM json_each(?))", gone)
            await self._finish(min([*changes, *(each.message.id for each in lost)]))
        return [each.message for each in lost]

    async def _finish(self, first_changed: int | None = None) -> None:
        """Notes what is left to do outside the transaction. The logs are due from `first_changed` on."""
        database = self._database
        database.delete_spare()
        await asyncio.to_thread(delete_replaced, database.path.parent)
        await self.sweeps.ask(first_changed)
        await database.write("REPLACE INTO platform_state VALUES ('revision', ?)", await self.revision() + 1)

    async def _lost(self, ids: str) -> list[Lost]:
        rows = await self._database.rows(
            "SELECT *, (SELECT time FROM messages WHERE dialogue = own.dialogue ORDER BY id DESC LIMIT 1) "
            f"AS last FROM messages AS own WHERE id {AMONG} AND NOT erased",
            ids,
        )
        return [
            Lost(message_from(row), datetime.fromisoformat(max(row["time"], row["last"] or "")))
            for row in rows
        ]

    async def _empty(self, ids: str) -> None:
        await self._database.write(
            f"UPDATE messages SET text = '', speaker = '', author = NULL, erased = 1 WHERE id {AMONG}", ids
        )
        for table in ("generations", "requests", "outbox"):
            await self._database.write(f"DELETE FROM {table} WHERE message {AMONG}", ids)
