"""Records what each message and note was made from, for erasing to follow."""

import json
from collections.abc import Iterable

from storage.database import Database
from storage.records import Message, Note

Linked = Message | Note


def node_of(record: Linked) -> int:
    """Its number in the table of links."""
    return -record.id if isinstance(record, Note) else record.id


class Links:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def bind(self, made: Linked, sources: Iterable[Linked | None]) -> None:
        """It goes when any of them does."""
        await self.add(node_of(made), map(node_of, filter(None, sources)), bound=True)

    async def show(self, made: Linked, sources: Iterable[Linked | None]) -> None:
        """It goes with one of them only if it repeats what was particular to that."""
        await self.add(node_of(made), map(node_of, filter(None, sources)), bound=False)

    async def add(self, made: int, sources: Iterable[int], *, bound: bool) -> None:
        if listed := list(sources):
            sql = "INSERT OR IGNORE INTO links SELECT value, ?, ? FROM json_each(?)"
            await self._database.write(sql, made, bound, json.dumps(listed))
