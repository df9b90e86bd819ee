"""What people may do about their words: change them, erase them, and not be stored at all."""

import asyncio
import json
from collections.abc import Mapping, Sequence, Set
from datetime import datetime

from storage._shared import Shared
from storage.database import Database
from storage.erasure._councils import erase_reply
from storage.erasure._edits import outdates
from storage.erasure._forgotten import Forgotten
from storage.erasure.echoes import Echoes, keep_trails
from storage.erasure.files import Lost, delete_holders
from storage.erasure.marks import Mark, marks, runs, traces
from storage.erasure.sweeps import Sweeps
from storage.ledgers import Ledgers
from storage.messages import AMONG, PAGE, Messages, message_from
from storage.records import timestamp


class People:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._shared = Shared(database)
        self.sweeps = Sweeps(database)
        self.forgotten = Forgotten(database)

    async def messages_by(self, author: str) -> dict[str, list[int]]:
        """The ids of what a person wrote, by room."""
        return await self._by_room("author = ?", author)

    async def messages_before(self, cutoff: datetime, limit: int) -> dict[str, list[int]]:
        """The ids of the oldest messages of any kind that are still held, by room."""
        return await self._by_room("erased = 0 AND time < ? ORDER BY time LIMIT ?", timestamp(cutoff), limit)

    async def messages_in(self, room: str, limit: int) -> list[int]:
        """The ids of the oldest messages that are still held of one room."""
        return (await self._by_room("room = ? AND NOT erased ORDER BY time LIMIT ?", room, limit)).get(
            room, []
        )

    async def edit(self, message: int, text: str) -> None:
        summaries = await Ledgers(self._database).summaries_made_from([message])
        copies = await self._quoting([message, *summaries])
        await self._change({message: text} | dict.fromkeys([*summaries, *copies]))
        await self.sweeps.sweep_pages()

    async def erase(self, messages: Sequence[int]) -> None:
        parts = [part.id for part in await self._shared.parts_of(messages)]
        made = [*parts, *await Ledgers(self._database).summaries_made_from([*messages, *parts])]
        ordered = sorted({*messages, *made, *await self._quoting([*messages, *made])})
        for start in range(0, len(ordered), PAGE):  # Other rooms write in between.
            await self._change(dict.fromkeys(ordered[start : start + PAGE]))
        await self.sweeps.sweep_pages()

    async def erase_council_replies(self, replies: Sequence[int]) -> None:
        async with self._database.transaction():
            self._database.delete_spare()
            for reply in replies:
                await erase_reply(self._database, reply)
            await self._database.write("REPLACE INTO sweeps_due (place) VALUES ('pages')")
            await self._revise()
        await self.sweeps.sweep_pages()

    async def revision(self) -> int:
        """Rises with each edit or erasure, so that an open page knows to read its words again."""
        return int(await self._database.value("SELECT value FROM platform_state WHERE key = 'revision'") or 0)

    async def has_opted_out(self, author: str) -> bool:
        return bool(await self._database.row("SELECT 1 FROM opt_outs WHERE author = ?", author))

    async def set_opted_out(self, author: str, opted_out: bool) -> None:
        sql = "REPLACE INTO opt_outs VALUES (?)" if opted_out else "DELETE FROM opt_outs WHERE author = ?"
        await self._database.write(sql, author)

    async def _quoting(self, messages: Sequence[int]) -> list[int]:
        """Stored copies of Circle's own posts, such as a digest that someone replied to, which quote them."""
        if not (copies := [each for each in await self._shared.of_source("ours") if each.id not in messages]):
            return []
        said = await Messages(self._database).among(messages)

        def find() -> list[int]:
            telling = [(runs(each.text), marks(each.text)) for each in said]
            found = ((copy.id, traces(copy.text)) for copy in copies)
            return [
                copy
                for copy, has in found
                if any(long & has or (all_ and all_ <= has) for long, all_ in telling)
            ]

        return await asyncio.to_thread(find)

    async def _by_room(self, condition: str, *values: object) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for room, message in await self._database.rows(
            f"SELECT room, id FROM messages WHERE {condition}", *values
        ):
            found.setdefault(room, []).append(message)
        return found

    async def _change(self, changes: Mapping[int, str | None]) -> None:
        """Give messages a new text, or with None erase them."""
        database = self._database
        async with database.transaction():
            echoes = Echoes(database, changes)
            redacted = await echoes.find()
            changed = json.dumps([*changes, *(turn.message for turn in redacted)])
            # Files go first: after a crash, nothing would say any more which words to look for.
            lost = await self._lost(changed)
            database.delete_spare()
            await asyncio.to_thread(delete_holders, database.path.parent, lost, echoes.dialogues)
            erased = [message for message, text in changes.items() if text is None]
            notes = await self._outdated_notes(changed, lost, changes, echoes.taken_out)
            await keep_trails(database, notes, erased)
            for turn in redacted:
                await database.write(
                    "UPDATE generations SET raw = ? WHERE message = ?", turn.raw, turn.message
                )
            for message, text in [*changes.items(), *((turn.message, turn.text) for turn in redacted)]:
                if text is not None:
                    await database.write("UPDATE messages SET text = ? WHERE id = ?", text, message)
            await self._empty(json.dumps(erased))
            await database.write(f"DELETE FROM embeddings WHERE message {AMONG}", changed)
            await database.write(f"DELETE FROM notes WHERE id {AMONG}", json.dumps(notes))
            await self.sweeps.ask(min(changes))
            await self._revise()

    async def _revise(self) -> None:
        await self._database.write(
            "REPLACE INTO platform_state VALUES ('revision', ?)", await self.revision() + 1
        )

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

    async def _outdated_notes(
        self, ids: str, lost: Sequence[Lost], changes: Mapping[int, str | None], taken_out: Set[Mark]
    ) -> list[int]:
        """A note may repeat or reword any message that came before it. Only a small edit spares some.

        A ledger knows its sources, and goes with them. Here its points go with the turns that spoke them.
        """
        rows = await self._database.rows(
            "SELECT DISTINCT notes.id, persona, notes.text FROM messages JOIN notes "
            f"ON notes.dialogue = messages.dialogue AND through >= messages.id WHERE messages.id {AMONG} "
            "AND (question IS NULL OR (through = messages.id AND kind = 'persona'))",
            ids,
        )
        edits = [(each.message.text, changes[each.message.id]) for each in lost if each.message.id in changes]

        def outdated() -> list[int]:
            tests = [outdates(old, new, taken_out) for old, new in edits if new is not None]
            if len(tests) < len(changes):
                return [row["id"] for row in rows]
            return [note for note, persona, text in rows if any(test(text, bool(persona)) for test in tests)]

        return await asyncio.to_thread(outdated)
