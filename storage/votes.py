"""Members' votes, in totals only. Who voted how stays with the platform, and is never stored."""

import json
import sqlite3
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from storage.database import Database
from storage.records import timestamp

# The room has yet to be told of one that is counted or withdrawn. It is then done, or off.
State = Literal["open", "counted", "withdrawn", "done", "off"]

_AS_JSON = ("options", "posts", "totals", "moves")
_AS_TIME = ("closes", "ended_at")


@dataclass(frozen=True)
class Vote:
    options: list[list[int]]  # Where each starts and ends in the question. None stand for yes, no and unsure.
    seconds: float  # How long its last poll stays open.
    question: int = 0
    dialogue: int | None = None  # The debate between its two polls. Unset: it has one poll.
    posts: list[str] = field(default_factory=list)  # Of its polls so far.
    closes: datetime | None = None  # Set while a poll is open.
    totals: list[list[int]] = field(default_factory=list)  # For each poll that has closed, by option.
    moves: list[list[int]] | None = None  # From, to and how many, of those who voted both times.
    state: State = "open"
    ended_at: datetime | None = None
    id: int = 0


class Votes:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, vote: Vote) -> Vote:
        return replace(vote, id=await self._database.insert("votes", **_columns(vars(vote)) | {"id": None}))

    async def change(self, vote: int, was: State, **changes: Any) -> None:
        """Only if it is still as it `was`: it may be withdrawn at any moment."""
        columns = _columns(changes)
        sql = f"UPDATE votes SET {', '.join(f'{name} = ?' for name in columns)} WHERE id = ? AND state = ?"
        await self._database.write(sql, *columns.values(), vote, was)

    async def get(self, vote: int) -> Vote | None:
        return next(iter(await self._select("votes.id = ?", vote)), None)

    async def unfinished(self, room: str) -> list[Vote]:
        return await self._select("state NOT IN ('done', 'off') AND +room = ?", room)

    async def counted_on(self, question: int) -> Vote | None:
        return next(iter(await self._select("state = 'done' AND question = ?", question)), None)

    async def counted_between(self, room: str, since: datetime, until: datetime) -> list[Vote]:
        condition = "state = 'done' AND +room = ? AND ended_at >= ? AND ended_at < ? AND NOT erased"
        return await self._select(condition, room, timestamp(since), timestamp(until))

    async def _select(self, condition: str, *values: object) -> list[Vote]:
        sql = f"SELECT votes.* FROM votes CROSS JOIN messages ON messages.id = question WHERE {condition}"
        return [_vote(row) for row in await self._database.rows(f"{sql} ORDER BY votes.id", *values)]


def _columns(fields: dict[str, Any]) -> dict[str, Any]:
    as_json = {name: json.dumps(fields[name]) for name in _AS_JSON if fields.get(name) is not None}
    return fields | as_json | {name: timestamp(fields[name]) for name in _AS_TIME if fields.get(name)}


def _vote(row: sqlite3.Row) -> Vote:
    columns: dict[str, Any] = dict(row) | {name: json.loads(row[name]) for name in _AS_JSON if row[name]}
    columns |= {name: datetime.fromisoformat(row[name]) for name in _AS_TIME if row[name]}
    return Vote(**columns)
