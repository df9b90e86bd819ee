"""Messages, their embeddings, and their way to the platform. No query returns an erased message."""

import json
import sqlite3
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from dataclasses import asdict, fields, replace
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from storage.database import Database
from storage.records import Message, Post, timestamp
from storage.sketches import Sketches

PAGE = 500  # Long reads go page by page, so that they never hold up a live room.
IS_TURN = "kind IN ('persona', 'human')"
IS_TALK = "kind IN ('persona', 'human', 'injection')"
AMONG = "IN (SELECT value FROM json_each(?))"
MAY_BE_READ = "coalesce(author, '') NOT IN (SELECT author FROM opt_outs)"
SKETCHED_ROOMS = 200  # Those that searched last. Each takes 0.3 MB at most.

# Turns' ids, whether a person wrote each, and their vectors.
Embedded = tuple[NDArray[np.int64], NDArray[np.bool_], NDArray[np.float32]]


class Messages:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._sketches: dict[tuple[str, str], Sketches] = {}

    async def add(self, message: Message) -> Message:
        columns = asdict(message) | {"id": None, "time": timestamp(message.time)}
        given = {name: value for name, value in columns.items() if value is not None}
        return replace(message, id=await self._database.insert("messages", **given))

    async def get(self, message: int) -> Message | None:
        return next(iter(await self.among([message])), None)

    async def among(self, ids: Iterable[int]) -> list[Message]:
        return await self._select(f"id {AMONG} ORDER BY id", json.dumps(list(ids)))

    async def readable(self, ids: Iterable[int | None]) -> list[Message]:
        """For a prompt, as `turns` and `injections` are: without what people wrote who have opted out."""
        return await self._select(f"id {AMONG} AND {MAY_BE_READ} ORDER BY id", json.dumps(list(ids)))

    async def read(self, message: int | None) -> Message | None:
        return next(iter(await self.readable([message])), None) if message else None

    async def turns(self, dialogue: int, *, after: int = 0) -> list[Message]:
        condition = f"dialogue = ? AND id > ? AND {IS_TURN} AND {MAY_BE_READ} ORDER BY id"
        return await self._select(condition, dialogue, after)

    async def answered_by(self, turn: Message) -> Message | None:
        """The message that it replies to, or else the turn before it."""
        if turn.reply_to:
            return await self.read(turn.reply_to)
        condition = f"dialogue = ? AND id < ? AND {IS_TURN} AND {MAY_BE_READ} ORDER BY id DESC LIMIT 1"
        return next(iter(await self._select(condition, turn.dialogue, turn.id)), None)

    async def opening(self, dialogue: int) -> Message | None:
        return next(iter(await self._select("dialogue = ? AND turn = 1 ORDER BY id LIMIT 1", dialogue)), None)

    async def injections(self, dialogue: int) -> list[Message]:
        return await self._select(
            f"dialogue = ? AND kind = 'injection' AND {MAY_BE_READ} ORDER BY id", dialogue
        )

    async def last_persona_turn(self, room: str) -> Message | None:
        found = await self._select(  # Not by time, since the clock may have been set back.
            "dialogue IN (SELECT id FROM dialogues WHERE room = ?) AND kind = 'persona' "
            "ORDER BY dialogue DESC, id DESC LIMIT 1",
            room,
        )
        return next(iter(found), None)

    async def last_answer_to(self, room: str, author: str) -> Message | None:
        """The latest turn of the room's last dialogue that answers this person, or their question."""
        found = await self._select(
            "dialogue = (SELECT max(id) FROM dialogues WHERE room = ?) AND kind = 'persona' AND EXISTS "
            "(SELECT 1 FROM messages AS asked WHERE asked.dialogue = messages.dialogue AND asked.author = ? "
            "AND (asked.id = messages.reply_to OR (messages.reply_to IS NULL AND asked.turn = 1))) "
            "ORDER BY reply_to IS NULL, id DESC LIMIT 1",
            *(room, author),
        )
        return next(iter(found), None)

    async def last_time_of(self, room: str, author: str) -> datetime | None:
        sql = "SELECT max(time) FROM messages WHERE author = ? AND +room = ? AND NOT erased"
        return (
            datetime.fromisoformat(time) if (time := await self._database.value(sql, author, room)) else None
        )

    async def has_persona_turn(self, dialogue: int) -> bool:
        return bool(await self._select("dialogue = ? AND kind = 'persona' LIMIT 1", dialogue))

    async def people_joined(self, dialogue: int) -> bool:
        sql = "SELECT 1 FROM messages WHERE dialogue = ? AND kind = 'human' AND turn > 1"
        return bool(await self._database.row(sql, dialogue))

    async def recent_speakers(self, room: str, limit: int) -> list[tuple[str, str]]:
        """The name and id of each person among a room's newest messages."""
        rows = await self._database.rows(
            "SELECT DISTINCT speaker, author FROM (SELECT * FROM messages WHERE room = ? ORDER BY time "
            "DESC LIMIT ?) "
            "WHERE author NOT NULL AND coalesce(source, 'chat') = 'chat'",
            *(room, limit),
        )
        return [(row[0], row[1]) for row in rows]

    async def first_turn_since(self, room: str, since: datetime | None) -> Message | None:
        condition = f"room = ? AND time >= ? AND {IS_TURN} ORDER BY time LIMIT 1"
        return next(iter(await self._select(condition, room, timestamp(since) if since else "")), None)

    async def first_turn_stored_after(self, room: str, message: int) -> Message | None:
        """The earliest in time of the turns that were stored after that message."""
        condition = f"id > ? AND +room = ? AND {IS_TURN} ORDER BY +time LIMIT 1"
        return next(iter(await self._select(condition, message, room)), None)

    async def newest_id(self) -> int:
        return int(await self._database.value("SELECT max(id) FROM messages") or 0)

    async def stream(
        self,
        *,
        room: str | None = None,
        dialogue: int | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> AsyncIterator[Message]:
        """Messages in the order they were stored, from `since` up to but not including `until`."""
        filters = {
            "room = ?": room,
            "dialogue = ?": dialogue,
            "time >= ?": since and timestamp(since),
            "time < ?": until and timestamp(until),
        }
        used = {test: value for test, value in filters.items() if value is not None}
        sql = f"SELECT id FROM messages WHERE {' AND '.join(used) or 'TRUE'}"
        ids = np.sort(await self._ids(sql, *used.values()))
        for start in range(0, len(ids), PAGE):
            for message in await self.among(ids[start : start + PAGE].tolist()):
                yield message

    async def set_embedding(self, message: int, model: str, vector: NDArray[Any]) -> None:
        sql = "REPLACE INTO embeddings VALUES (?, ?, ?)"
        await self._database.write(sql, message, model, vector.astype("<f4").tobytes())

    async def embeddings(self, ids: Sequence[int], model: str) -> dict[int, NDArray[np.float32]]:
        """The stored vectors that `model` made. Those of another model are not comparable."""
        rows = await self._paged(
            f"SELECT message, vector FROM embeddings WHERE message {AMONG} AND model = ?", ids, model
        )
        return {message: np.frombuffer(vector, "<f4") for message, vector in rows}

    async def widths(self, ids: Sequence[int], model: str) -> Counter[int]:
        """How many of these messages have a vector of each width by `model`."""
        sql = f"SELECT length(vector) / 4, count(*) FROM embeddings WHERE message {AMONG} "
        sql += "AND model = ? GROUP BY 1"
        return sum((Counter({row[0]: row[1]}) for row in await self._paged(sql, ids, model)), Counter())

    async def embedded_otherwise(self, room: str, model: str, limit: int) -> list[int]:
        """The turns among a room's newest messages whose vector is another model's, newest first."""
        ids = await self._ids(
            "SELECT id FROM (SELECT id, kind FROM messages WHERE room = ? ORDER BY time DESC LIMIT ?) "
            f"CROSS JOIN embeddings ON message = id WHERE {IS_TURN} AND model != ?",
            *(room, limit, model),
        )
        return sorted(ids.tolist(), reverse=True)

    async def disown_embeddings(self, model: str, *, unless_width: int = 0) -> int:
        """Another model made them under this name. The analyses made from them go. Returns how many."""
        async with self._database.transaction():
            sql = "UPDATE embeddings SET model = '' WHERE model = ? AND length(vector) != ?"
            await self._database.write(sql, model, 4 * unless_width)
            if count := int(await self._database.value("SELECT changes()")):
                await self._database.write("DELETE FROM analyses WHERE model = ?", model)
        self._sketches.clear()
        return count

    async def any_link(self, room: str) -> str | None:
        sql = "SELECT link FROM posts WHERE room = ? AND link NOT NULL LIMIT 1"
        link: str | None = await self._database.value(sql, room)
        return link

    async def near(
        self, room: str, model: str, limit: int, vector: NDArray[Any], without: Collection[int] = ()
    ) -> Embedded:
        """Of the turns among a room's newest messages, those likely to be the nearest to `vector`."""
        ids = await self._newest(room, limit)
        parts = [Sketches.of(*await self._embedded([], model))]
        if known := self._sketches.pop((room, model), None):
            parts, ids = [known.where(np.isin(known.ids, ids))], ids[~np.isin(ids, known.ids)]
        for start in range(0, len(ids), PAGE):
            parts.append(Sketches.of(*await self._embedded(ids[start : start + PAGE].tolist(), model)))
        self._sketches[room, model] = sketches = Sketches.joined(parts)
        if len(self._sketches) > SKETCHED_ROOMS:
            del self._sketches[next(iter(self._sketches))]
        return await self._embedded(sketches.nearest(vector, without), model)

    async def holding(self, room: str, limit: int, words: Sequence[str]) -> list[int]:
        """Among a room's newest messages, the latest few that hold each of these words."""
        if not words:
            return []
        newest = (
            "WITH newest AS MATERIALIZED (SELECT id, text FROM messages WHERE room = ? ORDER BY time DESC "
            "LIMIT ?)"
        )
        each = " UNION ".join(
            ["SELECT * FROM (SELECT id FROM newest WHERE text LIKE ? LIMIT 8)"] * len(words)
        )
        ids: list[int] = (
            await self._ids(f"{newest} {each}", room, limit, *(f"%{word}%" for word in words))
        ).tolist()
        return ids

    def forget_sketches(self, room: str) -> None:
        """After words were edited or erased."""
        self._sketches = {key: kept for key, kept in self._sketches.items() if key[0] != room}

    async def links(self, ids: Sequence[int]) -> dict[int, str]:
        """Where each message can be seen on its platform."""
        sql = f"SELECT message, link FROM posts WHERE message {AMONG} AND link NOT NULL ORDER BY rowid DESC"
        return {row["message"]: row["link"] for row in await self._paged(sql, ids)}

    async def queue(self, message: Message) -> None:
        await self._database.insert("outbox", message=message.id)

    async def unposted(self, room: str) -> list[Message]:
        return await self._select("id IN (SELECT message FROM outbox) AND +room = ? ORDER BY id", room)

    async def mark_posted(self, message: Message, posts: Iterable[Post]) -> None:
        async with self._database.transaction():
            await self._database.write("DELETE FROM outbox WHERE message = ?", message.id)
            for post in posts:
                sql = "REPLACE INTO posts VALUES (?, ?, ?, ?)"
                await self._database.write(sql, message.room, post.id, message.id, post.link)

    async def pass_over(self, room: str, post: Post, time: datetime) -> None:
        """The post counts as erased, and so is never read back."""
        if not await self.knows(room, post.id):
            blank = {"kind": "notice", "speaker": "", "text": "", "erased": 1}
            message = await self._database.insert("messages", room=room, time=timestamp(time), **blank)
            await self._database.insert("posts", room=room, post=post.id, message=message)

    async def posts(self, message: int) -> list[Post]:
        sql = "SELECT post, link FROM posts WHERE message = ? ORDER BY rowid"
        return [Post(*row) for row in await self._database.rows(sql, message)]

    async def posts_before(self, room: str, post: str, limit: int) -> list[Post]:
        """Of messages not erased, in descending order of the posts' ids as text."""
        rows = await self._database.rows(
            "SELECT post, link FROM posts CROSS JOIN messages ON id = message "
            "WHERE posts.room = ? AND post < ? AND NOT erased ORDER BY post DESC LIMIT ?",
            *(room, post, limit),
        )
        return [Post(*row) for row in rows]

    async def knows(self, room: str, post: str) -> bool:
        """Whether this post was ever stored, even if it has been erased since."""
        return bool(await self._database.row("SELECT 1 FROM posts WHERE room = ? AND post = ?", room, post))

    async def by_post(self, room: str, post: str) -> Message | None:
        condition = "id = (SELECT message FROM posts WHERE room = ? AND post = ?)"
        return next(iter(await self._select(condition, room, post)), None)

    async def _newest(self, room: str, limit: int) -> NDArray[np.int64]:
        return await self._ids(
            "SELECT id FROM messages WHERE room = ? ORDER BY time DESC LIMIT ?", room, limit
        )

    async def _ids(self, select: str, *values: Any) -> NDArray[np.int64]:
        # As one value: the driver hands the interpreter's lock back and forth for each row.
        ids = await self._database.value(f"SELECT group_concat(id) FROM ({select})", *values)
        return np.fromstring(ids or "", np.int64, sep=",")

    async def _embedded(self, ids: Sequence[int], model: str) -> Embedded:
        rows = await self._paged(
            "SELECT id, kind = 'human', vector FROM embeddings CROSS JOIN messages ON id = message "
            f"WHERE message {AMONG} AND {IS_TURN} AND model = ?",
            *(ids, model),
        )
        vectors = np.frombuffer(b"".join(row[2] for row in rows), "<f4").reshape(len(rows), -1 if rows else 0)
        return np.array([row[0] for row in rows], np.int64), np.array([row[1] for row in rows], bool), vectors

    async def _select(self, condition: str, *values: Any) -> list[Message]:
        rows = await self._database.rows(f"SELECT * FROM messages WHERE NOT erased AND {condition}", *values)
        return [message_from(row) for row in rows]

    async def _paged(self, sql: str, ids: Sequence[int], *values: Any) -> list[sqlite3.Row]:
        rows = []
        for start in range(0, len(ids), PAGE):
            rows += await self._database.rows(sql, json.dumps(ids[start : start + PAGE]), *values)
        return rows


def message_from(row: sqlite3.Row) -> Message:
    columns = {field.name: row[field.name] for field in fields(Message)}
    columns["time"] = datetime.fromisoformat(row["time"])
    return Message(**columns)
