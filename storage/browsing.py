"""Pages of what is stored, newest first, and search.

A page starts from a key and never counts rows, so its cost does not depend on the size of the store.
Search reads the words where they lie. An index would be a second copy of them, and before SQLite 3.42
FTS5 keeps erased words in its segments.
"""

import json
import re
import sqlite3
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from storage.database import Database
from storage.messages import AMONG, IS_TALK, IS_TURN, Messages, message_from
from storage.records import Message, Note, timestamp
from storage.text.words import searchable

NO_END = 2**63 - 1
SLICE = 250  # Dialogues, notes or councils to one query, so that a search never holds the connection long.
SPEAKERS_FROM = 30  # A list names those who spoke in this many first turns.
_IS_SHOWN = f"({IS_TALK} OR source IN ('file', 'link', 'picture', 'unread', 'forward'))"
_WORDS = "iif(source IS NULL, text, speaker || ' ' || text)"  # A file's name stands as its speaker.


@dataclass(frozen=True)
class Listed:
    """A dialogue, as a list shows it."""

    id: int
    room: str
    started_at: datetime
    ended_at: datetime | None
    turns: int
    opening: str | None
    speakers: list[str]
    basin: str | None  # Of its latest stored analysis.
    match: Message | None = None


def terms_of(query: str) -> list[str]:
    """The words of a search. Those in double quotes count as one."""
    text = unicodedata.normalize("NFC", query.replace("\0", " "))
    found = re.findall(r'["“]([^"”]+)["”]|([^\s"“”]+)', text)
    return [term for phrase, word in found if (term := " ".join((phrase or word).split()))]


class Browsing:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._messages = Messages(database)

    async def version(self) -> int:
        """Changes whenever another connection commits."""
        return int(await self._database.value("PRAGMA data_version"))

    async def dialogues(
        self, terms: list[str], room: str | None, before: int | None, limit: int
    ) -> list[Listed]:
        """With `terms`, those in which one message holds them all."""
        holds, patterns = _holds(_WORDS, terms)
        matches: dict[int, int | None] = {}
        size = limit
        while len(matches) < limit and (ids := await self._begun_before(before, room, size)):
            if not terms:
                return await self._listed(dict.fromkeys(ids))
            rows = await self._database.rows(
                "SELECT dialogue, min(id) FROM messages INDEXED BY messages_by_dialogue "
                f"WHERE dialogue {AMONG} AND {_IS_SHOWN} AND {holds} GROUP BY dialogue",
                *(json.dumps(ids), *patterns),
            )
            found = {row[0]: row[1] for row in rows}
            matches |= {each: found[each] for each in ids if each in found}
            before, size = ids[-1], min(4 * size, SLICE)
        said = {each.dialogue: each for each in await self._messages.among(filter(None, matches.values()))}
        return await self._listed({each: said.get(each) for each in list(matches)[:limit]})

    async def dialogue(self, dialogue: int) -> Listed | None:
        return next(iter(await self._listed({dialogue: None})), None)

    async def journals(
        self, terms: list[str], room: str | None, persona: str | None, before: int | None, limit: int
    ) -> list[tuple[str, Note]]:
        """Entries, each with its room."""
        holds, patterns = _holds("text", terms)
        rows = await self._scan(
            "notes",
            "SELECT * FROM notes WHERE id >= ? AND id < ? AND persona = coalesce(?, persona) "
            f"AND room = coalesce(?, room) AND {holds} ORDER BY id DESC LIMIT ?",
            [persona, room, *patterns],
            before,
            limit,
        )
        return [(row["room"], _note(row)) for row in rows]

    async def councils(self, terms: list[str], room: str | None, before: int | None, limit: int) -> list[int]:
        """With `terms`, those whose task or one of whose replies holds them all."""
        in_task, patterns = _holds("messages.text", terms)
        in_reply, _ = _holds("council_replies.text", terms)
        rows = await self._scan(
            "councils",
            "SELECT councils.id FROM councils CROSS JOIN messages ON messages.id = message "
            f"WHERE councils.id >= ? AND councils.id < ? AND room = coalesce(?, room) AND ({in_task} OR "
            f"EXISTS (SELECT 1 FROM council_replies WHERE council = councils.id AND {in_reply})) "
            "ORDER BY councils.id DESC LIMIT ?",
            [room, *patterns, *patterns],
            before,
            limit,
        )
        return [row[0] for row in rows]

    async def shelved(
        self, terms: list[str], room: str | None, before: int | None, limit: int
    ) -> list[Message]:
        holds, patterns = _holds(_WORDS, terms)
        rows = await self._database.rows(
            "SELECT * FROM messages WHERE source = 'shelf' AND source IS NOT NULL "
            f"AND erased = 0 AND id < ? AND room = coalesce(?, room) AND {holds} ORDER BY id DESC LIMIT ?",
            *(before or NO_END, room, *patterns, limit),
        )
        return [message_from(row) for row in rows]

    async def last_messages(self, dialogue: int, limit: int, before: int | None = None) -> list[Message]:
        """In the order they were stored."""
        sql = "SELECT * FROM messages WHERE dialogue = ? AND id < ? AND NOT erased ORDER BY id DESC LIMIT ?"
        rows = await self._database.rows(sql, dialogue, before or NO_END, limit)
        return [message_from(row) for row in reversed(rows)]

    async def next_messages(self, dialogue: int, limit: int, after: int = 0) -> list[Message]:
        sql = "SELECT * FROM messages WHERE dialogue = ? AND id > ? AND NOT erased ORDER BY id LIMIT ?"
        return [message_from(row) for row in await self._database.rows(sql, dialogue, after, limit)]

    async def last_said(
        self, room: str, before: datetime | None, terms: list[str], since: datetime | None = None
    ) -> Message | None:
        """The latest turn, or with `terms` the latest turn or injection that holds them all."""
        holds, patterns = _holds(_WORDS, terms)
        wanted = f"{_IS_SHOWN} AND {holds}" if terms else IS_TURN
        row = await self._database.row(
            f"SELECT * FROM messages WHERE room = ? AND time >= ? AND time < ? AND {wanted} "
            "AND dialogue NOT NULL AND NOT erased ORDER BY time DESC LIMIT 1",
            *(room, timestamp(since) if since else "", timestamp(before) if before else "~", *patterns),
        )
        return message_from(row) if row else None

    async def latest_in(self, room: str, limit: int) -> list[Message]:
        """A room's turns and injections: the latest dialogue's first, each in its order."""
        rows = await self._database.rows(
            f"SELECT * FROM (SELECT * FROM messages WHERE room = ? AND {IS_TALK} AND NOT erased "
            "AND dialogue NOT NULL ORDER BY time DESC LIMIT ?) ORDER BY dialogue DESC, id",
            *(room, limit),
        )
        return [message_from(row) for row in rows]

    async def questions(self, dialogue: int) -> list[int]:
        """Those that have a ledger, the latest first."""
        sql = (
            "SELECT id FROM messages CROSS JOIN ledgers ON question = id WHERE dialogue = ? ORDER BY id DESC"
        )
        return [row[0] for row in await self._database.rows(sql, dialogue)]

    async def persona_turns(self, dialogue: int) -> list[int]:
        sql = "SELECT id FROM messages WHERE dialogue = ? AND kind = 'persona' AND NOT erased ORDER BY id"
        return [row[0] for row in await self._database.rows(sql, dialogue)]

    async def documents(self, dialogue: int) -> list[dict[str, Any]]:
        """What was shared in a dialogue, without its text."""
        rows = await self._database.rows(
            "SELECT id, source, speaker AS name, length(text) AS characters FROM messages WHERE dialogue = ? "
            "AND source IN ('file', 'link', 'picture', 'unread') AND NOT erased ORDER BY id",
            dialogue,
        )
        return [dict(row) for row in rows]

    async def turns_by_speaker(self, dialogue: int) -> dict[str | None, int]:
        """All people count together, as None."""
        rows = await self._database.rows(
            "SELECT iif(kind = 'persona', speaker, NULL) AS who, count(*) FROM messages "
            f"WHERE dialogue = ? AND {IS_TURN} AND NOT erased GROUP BY who",
            dialogue,
        )
        return {row[0]: row[1] for row in rows}

    async def erased_in(self, room: str) -> int:
        return int(
            await self._database.value("SELECT count(*) FROM messages WHERE room = ? AND erased", room)
        )

    async def _begun_before(self, dialogue: int | None, room: str | None, limit: int) -> list[int]:
        """By the time of the first turn that each still has, since an import's ids say nothing of its age.

        Only messages have an index by time.
        """
        first = f"FROM messages WHERE dialogue = {{}} AND {IS_TURN} AND NOT erased ORDER BY id LIMIT 1"
        edge = await self._database.row(f"SELECT time, id {first.format('?')}", dialogue)
        edge = edge or await self._database.row("SELECT started_at, 0 FROM dialogues WHERE id = ?", dialogue)
        index, rooms = (
            ("messages_by_time WHERE room = ? AND", [room]) if room else ("messages_kept WHERE", [])
        )
        rows = await self._database.rows(
            f"SELECT dialogue FROM messages AS own INDEXED BY {index} erased = 0 AND (time, id) < (?, ?) "
            f"AND id = (SELECT id {first.format('own.dialogue')}) ORDER BY time DESC, id DESC LIMIT ?",
            *(*rooms, *(edge or ("~", 0)), limit),
        )
        return [row[0] for row in rows]

    async def _scan(
        self, table: str, sql: str, values: list[Any], before: int | None, limit: int
    ) -> list[sqlite3.Row]:
        """Run `sql` on ever older ranges of the table's ids. It takes the range first and a limit last."""
        found: list[sqlite3.Row] = []
        newest = f"SELECT max(id) FROM {table} WHERE id < ?"
        end = before or NO_END
        while len(found) < limit and (last := await self._database.value(newest, end)):
            end = last + 1 - SLICE
            found += await self._database.rows(sql, end, last + 1, *values, limit - len(found))
        return found

    async def _listed(self, matches: dict[int, Message | None]) -> list[Listed]:
        own = f"FROM messages WHERE dialogue = dialogues.id AND {IS_TURN} AND NOT erased"
        rows = await self._database.rows(
            f"""SELECT id, room, started_at, ended_at,
                (SELECT count(*) {own}) AS turns,
                (SELECT text {own} ORDER BY id LIMIT 1) AS opening,
                (SELECT json_group_array(DISTINCT speaker) FROM
                    (SELECT speaker, kind {own} ORDER BY id LIMIT {SPEAKERS_FROM})
                    WHERE kind = 'persona') AS speakers,
                (SELECT json_extract(result, '$.basin') FROM analyses WHERE dialogue = dialogues.id
                    ORDER BY turns DESC LIMIT 1) AS basin
            FROM dialogues WHERE id {AMONG}""",
            json.dumps(list(matches)),
        )
        rows.sort(key=lambda row: list(matches).index(row["id"]))
        return [
            Listed(
                id=row["id"],
                room=row["room"],
                started_at=datetime.fromisoformat(row["started_at"]),
                ended_at=row["ended_at"] and datetime.fromisoformat(row["ended_at"]),
                turns=row["turns"] or 0,
                opening=row["opening"],
                speakers=json.loads(row["speakers"]),
                basin=row["basin"],
                match=matches[row["id"]],
            )
            for row in rows
        ]


def _holds(column: str, terms: list[str]) -> tuple[str, list[str]]:
    """A condition that a column holds every term, in any case, accents or spacing, and its values."""
    # Folding calls Python. ASCII, whose cases LIKE knows, is spared it until it has a phrase's words.
    text = f"iif(length({column}) = length(CAST({column} AS BLOB)), {column}, searchable({column}))"
    conditions, patterns = ["TRUE"], []
    for term in terms:
        words = re.sub(r"[\\%_]", r"\\\g<0>", searchable(term)).split()
        for looked_at, gap in [(text, "%"), (f"searchable({column})", " ")][: min(len(words), 2)]:
            conditions.append(f"{looked_at} LIKE ? ESCAPE '\\'")
            patterns.append(f"%{gap.join(words)}%")
    return " AND ".join(conditions), patterns


def _note(row: sqlite3.Row) -> Note:
    time = datetime.fromisoformat(row["time"])
    return Note(row["dialogue"], row["through"], row["text"], time, row["persona"], row["id"])
