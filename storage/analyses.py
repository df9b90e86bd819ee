"""Stored results of analysis, and the reads that feed it. Long reads go page by page."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from datetime import datetime
from typing import Any

from numpy.typing import NDArray

from storage.database import Database
from storage.messages import AMONG, IS_TURN, PAGE, message_from
from storage.records import Message, Reasons, timestamp


@dataclass(frozen=True)
class Span:
    """A run of one dialogue's turns."""

    dialogue: int
    first_message: int
    last_message: int
    turns: int


@dataclass(frozen=True)
class Snapshot:
    """The force model as one turn was made."""

    turn: int  # Its message's id.
    speaker: str
    personas: dict[str, dict[str, Any]]
    points: list[
        dict[str, Any]
    ]  # Those on offer: a note's `id`, its `position` and its `pull` on the speaker.
    why: Reasons


def is_one_space(snapshots: Sequence[Snapshot]) -> bool:
    """Whether their positions share a plane. A line has none, and a change of cast changes the space."""
    spaces = {
        tuple((name, len(body.get("position", ()))) for name, body in each.personas.items())
        for each in snapshots
    }
    return len(spaces) == 1 and spaces.pop()[0][1] > 1


def orbits_in(snapshots: Sequence[Snapshot]) -> dict[str, list[list[float]]]:
    """Where each persona was. Outside one space, tone is the second coordinate."""
    orbits: dict[str, list[list[float]]] = {}
    in_space = is_one_space(snapshots)
    for name, body in (persona for each in snapshots for persona in each.personas.items()):
        rest = body["position"][1:] if in_space else [body["tone"]]
        orbits.setdefault(name, []).append([body["topic_interest"], *rest])
    return orbits


class Analyses:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def save(self, span: Span, method: int, model: str, result: dict[str, Any]) -> None:
        sql = "REPLACE INTO analyses VALUES (?, ?, ?, ?, ?, ?, ?)"
        await self._database.write(sql, *astuple(span), method, model, json.dumps(result))

    async def get(self, span: Span, method: int, model: str) -> dict[str, Any] | None:
        """A result for just these turns, by this method and model."""
        result = await self._database.value(
            "SELECT result FROM analyses WHERE (dialogue, first_message, last_message, turns, method, model) "
            "= (?, ?, ?, ?, ?, ?)",
            *(*astuple(span), method, model),
        )
        return json.loads(result) if result else None

    async def spans(self, room: str, since: datetime, until: datetime) -> list[Span]:
        """The part of each dialogue from `since` up to but not including `until`, the earliest first."""
        rows = await self._database.rows(
            "SELECT dialogue, min(id), max(id), count(*) FROM messages "
            f"WHERE room = ? AND time >= ? AND time < ? AND {IS_TURN} AND dialogue NOT NULL AND NOT erased "
            "GROUP BY dialogue ORDER BY min(time), dialogue",
            *(room, timestamp(since), timestamp(until)),
        )
        return [Span(*row) for row in rows]

    async def recent_turns(self, dialogue: int, count: int) -> list[Message]:
        sql = (
            f"SELECT * FROM messages WHERE dialogue = ? AND {IS_TURN} AND NOT erased ORDER BY id DESC LIMIT ?"
        )
        return [message_from(row) for row in reversed(await self._database.rows(sql, dialogue, count))]

    async def tokens(self, messages: Sequence[int]) -> tuple[int, int]:
        """Prompt and reply tokens."""
        sql = f"SELECT total(prompt_tokens), total(reply_tokens) FROM generations WHERE message {AMONG}"
        read = written = 0
        for start in range(0, len(messages), PAGE):
            [row] = await self._database.rows(sql, json.dumps(messages[start : start + PAGE]))
            read, written = read + int(row[0]), written + int(row[1])
        return read, written

    async def dealt_sides(self, messages: Sequence[int]) -> dict[int, tuple[int, int | None]]:
        """For personas' turns in a debate: 1 for yes, -1 for no or 0 for a closing, and the question's id."""
        aim = (
            "coalesce(json_extract(why, '$.job.aim'), json_extract(why, '$.beat.aim'))"  # Format 8 had beats.
        )
        side = f"iif({aim} = 'close', 0, 1 - 2 * json_extract(why, '$.side'))"
        sql = f"SELECT message, {side}, json_extract(why, '$.question') FROM generations "
        sql += f"WHERE message {AMONG} AND abs({side}) <= 1"
        pages = (json.dumps(messages[start : start + PAGE]) for start in range(0, len(messages), PAGE))
        return {row[0]: (row[1], row[2]) for page in pages for row in await self._database.rows(sql, page)}

    async def jobs(self, dialogue: int, question: int) -> dict[int, dict[str, Any]]:
        """What each turn was to do for the ledger of one question."""
        rows = await self._database.rows(
            "SELECT message, json_extract(why, '$.job') AS job FROM messages "
            "JOIN generations ON message = id "
            "WHERE dialogue = ? AND json_extract(why, '$.question') = ? AND job NOT NULL",
            *(dialogue, question),
        )
        return {message: json.loads(job) for message, job in rows}

    async def snapshots(self, messages: Sequence[int]) -> list[Snapshot]:
        rows = await self._database.rows(
            "SELECT id, speaker, bodies, why FROM generations JOIN messages ON id = message "
            f"WHERE message {AMONG} ORDER BY message",
            json.dumps(messages),
        )
        return [
            Snapshot(turn, speaker, stored["personas"], stored.get("points", []), json.loads(why))
            for turn, speaker, bodies, why in rows
            if "personas" in (stored := json.loads(bodies))
        ]

    async def reading(self, dialogue: int, part: str, basis: str) -> dict[str, Any] | None:
        sql = "SELECT result FROM readings WHERE (dialogue, part, basis) = (?, ?, ?)"
        result = await self._database.value(sql, dialogue, part, basis)
        return json.loads(result) if result else None

    async def keep_reading(
        self, dialogue: int, part: str, basis: str, result: dict[str, Any], revision: int
    ) -> None:
        """Not if words were edited or erased after the store's `revision` that it was made from."""
        await self._database.write(
            "REPLACE INTO readings SELECT ?, ?, ?, ? WHERE ? = "
            "coalesce((SELECT CAST(value AS INTEGER) FROM platform_state WHERE key = 'revision'), 0)",
            *(dialogue, part, basis, json.dumps(result), revision),
        )

    async def keep_embeddings(self, model: str, embedded: Sequence[tuple[Message, NDArray[Any]]]) -> None:
        """Not for a message that was edited or erased while its old words were being embedded."""
        sql = "REPLACE INTO embeddings SELECT id, ?, ? FROM messages WHERE id = ? AND text = ? AND NOT erased"
        async with self._database.transaction():
            for message, vector in embedded:
                await self._database.write(
                    sql, model, vector.astype("<f4").tobytes(), message.id, message.text
                )
