"""Members' votes before and after a debate, in totals only."""

import json
from dataclasses import dataclass, field
from datetime import datetime

from storage.database import Database
from storage.records import timestamp


@dataclass(frozen=True)
class Vote:
    dialogue: int
    totals: list[list[int]] = field(default_factory=list)  # Before, then after: yes, no and unsure.
    post: str | None = None  # The poll that is open.
    closes: datetime | None = None


class Votes:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def save(self, vote: Vote) -> None:
        """Not if its dialogue has been removed."""
        sql = "REPLACE INTO votes SELECT id, ?, ?, ?, 0 FROM dialogues WHERE id = ?"
        closes = vote.closes and timestamp(vote.closes)
        await self._database.write(sql, json.dumps(vote.totals), vote.post, closes, vote.dialogue)

    async def finish(self, dialogue: int) -> None:
        await self._database.write("UPDATE votes SET finished = 1 WHERE dialogue = ?", dialogue)

    async def unfinished(self, room: str) -> Vote | None:
        row = await self._database.row(
            "SELECT dialogue, totals, post, closes FROM votes CROSS JOIN dialogues ON id = dialogue "
            "WHERE NOT finished AND room = ? ORDER BY dialogue",
            room,
        )
        return (
            Vote(row[0], json.loads(row[1]), row[2], row[3] and datetime.fromisoformat(row[3]))
            if row
            else None
        )

    async def totals(self, dialogue: int) -> list[list[int]]:
        saved = await self._database.value("SELECT totals FROM votes WHERE dialogue = ?", dialogue)
        return list(json.loads(saved or "[]"))
