"""Councils and their replies. A council is erased with the message that holds its task."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime
from typing import Any, Literal

from storage.database import Database
from storage.messages import Messages
from storage.records import Message, timestamp

Step = Literal["answer", "observe", "exchange", "integrate", "signal", "reflect"]
StopReason = Literal["converged", "round_limit", "budget", "error", "cancelled"]


@dataclass(frozen=True)
class CouncilRecord:
    id: int
    task: Message  # Its room, author and time are the council's room, convener and start.
    in_chat: bool
    settings: dict[str, Any]
    seats: dict[str, dict[str, Any]]
    thread: str | None = None
    ended_at: datetime | None = None
    stop_reason: StopReason | None = None
    report: dict[str, Any] | None = None
    announced: bool = False
    calls: int = 0  # To a model, those that were cut off or failed included.


@dataclass(frozen=True)
class CouncilReply:
    """One member's part in one step, with what all the tries for it cost. A failure has no `text`."""

    round: int
    node: str
    step: Step
    text: str | None
    time: datetime
    error: str | None = None
    system: str = ""
    prompt: str = ""
    raw: str = ""
    model: str = ""
    calls: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    estimated: bool = False
    seconds: float = 0
    posted: bool = False
    id: int = 0


class Councils:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._messages = Messages(database)

    async def start(
        self, task: Message, settings: dict[str, Any], seats: dict[str, dict[str, Any]], *, in_chat: bool
    ) -> CouncilRecord:
        """Stores the task too. Its room must be in the store."""
        async with self._database.transaction():
            task = await self._messages.add(task)
            number = await self._database.insert(
                "councils",
                message=task.id,
                in_chat=in_chat,
                settings=json.dumps(settings),
                seats=json.dumps(seats),
            )
        return CouncilRecord(number, task, in_chat, settings, seats)

    async def get(self, council: int) -> CouncilRecord | None:
        return next(iter(await self._select("councils.id = ?", council)), None)

    async def recent(self, room: str | None = None, limit: int = 100) -> list[CouncilRecord]:
        """Newest first."""
        return await self._select("coalesce(room = ?, TRUE) ORDER BY councils.id DESC LIMIT ?", room, limit)

    async def unannounced(self, room: str, *, in_chat: bool) -> list[CouncilRecord]:
        """Those still sitting, or whose outcome has yet to reach whoever asked. Oldest first."""
        condition = "room = ? AND in_chat = ? AND NOT announced ORDER BY councils.id"
        return await self._select(condition, room, in_chat)

    async def answered_between(self, room: str, since: datetime, until: datetime) -> list[CouncilRecord]:
        condition = "+room = ? AND report NOT NULL AND ended_at >= ? AND ended_at < ? ORDER BY councils.id"
        return await self._select(condition, room, timestamp(since), timestamp(until))

    async def in_thread(self, thread: str) -> CouncilRecord | None:
        return next(iter(await self._select("thread = ?", thread)), None)

    async def add_context(self, council: int, messages: Sequence[Message]) -> None:
        for message in messages:
            await self._database.write("REPLACE INTO council_context VALUES (?, ?)", message.id, council)

    async def context(self, council: int) -> list[Message]:
        """What it is shown besides its task. Erasing any of it erases the council."""
        rows = await self._database.rows("SELECT message FROM council_context WHERE council = ?", council)
        return sorted(
            await self._messages.among(row[0] for row in rows), key=lambda each: (each.time, each.id)
        )

    async def set_thread(self, council: int, thread: str) -> None:
        await self._database.write("UPDATE councils SET thread = ? WHERE id = ?", thread, council)

    async def end(
        self, council: int, time: datetime, reason: StopReason, report: dict[str, Any] | None
    ) -> None:
        await self._database.write(
            "UPDATE councils SET ended_at = ?, stop_reason = ?, report = ? WHERE id = ?",
            *(timestamp(time), reason, report and json.dumps(report), council),
        )

    async def cancel(self, council: int, time: datetime) -> None:
        """It is never taken up again. One that has ended keeps its reason."""
        await self._database.write(
            "UPDATE councils SET ended_at = coalesce(ended_at, ?), "
            "stop_reason = coalesce(stop_reason, 'cancelled'), announced = 1 WHERE id = ?",
            *(timestamp(time), council),
        )

    async def count_call(self, council: int) -> None:
        await self._database.write("UPDATE councils SET calls = calls + 1 WHERE id = ?", council)

    async def mark_announced(self, council: int) -> None:
        await self._database.write("UPDATE councils SET announced = 1 WHERE id = ?", council)

    async def add_reply(self, council: int, reply: CouncilReply) -> CouncilReply | None:
        """Returns it as stored, or None if the council has been erased meanwhile."""
        columns = asdict(reply) | {"id": None, "council": council, "time": timestamp(reply.time)}
        async with self._database.transaction():
            if not await self._database.row("SELECT 1 FROM councils WHERE id = ?", council):
                return None
            return replace(reply, id=await self._database.insert("council_replies", **columns))

    async def replies(self, council: int) -> list[CouncilReply]:
        """In the order they arrived."""
        sql = "SELECT * FROM council_replies WHERE council = ? ORDER BY id"
        return [_reply(row) for row in await self._database.rows(sql, council)]

    async def mark_posted(self, reply: int) -> None:
        await self._database.write("UPDATE council_replies SET posted = 1 WHERE id = ?", reply)

    async def _select(self, condition: str, *values: Any) -> list[CouncilRecord]:
        rows = await self._database.rows(
            f"SELECT councils.* FROM councils JOIN messages ON messages.id = message WHERE {condition}",
            *values,
        )
        tasks = {task.id: task for task in await self._messages.among(row["message"] for row in rows)}
        return [_council(row, tasks[row["message"]]) for row in rows if row["message"] in tasks]


def _council(row: sqlite3.Row, task: Message) -> CouncilRecord:
    return CouncilRecord(
        id=row["id"],
        task=task,
        in_chat=bool(row["in_chat"]),
        settings=json.loads(row["settings"]),
        seats=json.loads(row["seats"]),
        thread=row["thread"],
        ended_at=row["ended_at"] and datetime.fromisoformat(row["ended_at"]),
        stop_reason=row["stop_reason"],
        report=row["report"] and json.loads(row["report"]),
        announced=bool(row["announced"]),
        calls=row["calls"],
    )


def _reply(row: sqlite3.Row) -> CouncilReply:
    columns = {field.name: row[field.name] for field in fields(CouncilReply)}
    columns |= {name: bool(row[name]) for name in ("estimated", "posted")}
    columns["time"] = datetime.fromisoformat(row["time"])
    return CouncilReply(**columns)
