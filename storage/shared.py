"""What people shared or said around the circle: material, and their pictures."""

import json
from collections.abc import Iterable, Sequence

from storage.database import Database
from storage.messages import AMONG, MAY_BE_READ, message_from
from storage.prompts import Passage
from storage.records import Message, Source


class Shared:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def parts_of(self, messages: Iterable[int]) -> list[Message]:
        """The files, forwards and the like that came with them."""
        return await self._select(f"reply_to {AMONG} AND source IS NOT NULL", json.dumps(list(messages)))

    async def of_source(self, source: Source, room: str | None = None) -> list[Message]:
        condition = "source = ? AND source IS NOT NULL AND coalesce(room = ?, TRUE)"
        return await self._select(condition, source, room)

    async def shelf(self, room: str) -> list[Message]:
        """The documents that a room keeps. A thread has its channel's too."""
        places = "room IN (?1, (SELECT parent FROM rooms WHERE id = ?1))"
        return await self._select(
            f"source = 'shelf' AND source IS NOT NULL AND {places} AND {MAY_BE_READ}", room
        )

    async def passage(self, place: Sequence[int] | None) -> Passage | None:
        """`place` is a document's id, and a start and an end in it. None if the document is gone."""
        found = await self._select(f"id = ? AND {MAY_BE_READ}", place[0]) if place else []
        return Passage(found[0], place[1], place[2]) if place and found else None

    async def hand_over_posts(self, old: Message, new: Message) -> None:
        """Editing or deleting them then reaches the new message."""
        await self._database.write("UPDATE posts SET message = ? WHERE message = ?", new.id, old.id)

    async def add_picture(self, message: int, jpeg: bytes) -> None:
        await self._database.insert("pictures", message=message, jpeg=jpeg)

    async def picture(self, message: int) -> bytes | None:
        jpeg: bytes | None = await self._database.value(
            "SELECT jpeg FROM pictures WHERE message = ?", message
        )
        return jpeg

    async def _select(self, condition: str, *values: object) -> list[Message]:
        rows = await self._database.rows(f"SELECT * FROM messages WHERE erased = 0 AND {condition}", *values)
        return sorted(map(message_from, rows), key=lambda message: message.id)
