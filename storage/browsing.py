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
from storage.messages import AMONG, IS_TURN, Messages, message_from
from storage.records import Message, Note, timestamp

NO_END = 2**63 - 1
SLICE = 250  # Dialogues, notes or councils to one query, so that a search never holds the connection long.
SPEAKERS_FROM = 30  # A list names those who spoke in this many first turns.
APOSTROPHES = "'\u2019"  # A phone types the second, and a model may write either.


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
        in_room, rooms = ("room = ?", [room]) if room else ("TRUE", [])
        if not terms:
            sql = f"SELECT id FROM dialogues WHERE id < ? AND {in_room} ORDER BY id DESC LIMIT ?"
            rows = await self._database.rows(sql, before or NO_END, *rooms, limit)
            return await self._listed({row[0]: None for row in rows})
        holds, patterns = _holds("text", terms)
        rows = await self._scan(
            "dialogues",
            "SELECT dialogue, min(id) FROM messages INDEXED BY messages_by_dialogue "
            f"WHERE dialogue >= ? AND dialogue < ? AND {in_room} AND kind != 'notice' AND {holds} "
            "GROUP BY dialogue ORDER BY dialogue DESC LIMIT ?",
            [*rooms, *patterns],
            before,
            limit,
        )
        matches = {message.id: message for message in await self._messages.among(row[1] for row in rows)}
        return await self._listed({row[0]: matches.get(row[1]) for row in rows})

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

    async def last_messages(self, dialogue: int, limit: int, before: int | None = None) -> list[Message]:
        """In the order they were stored."""
        sql = "SELECT * FROM messages WHERE dialogue = ? AND id < ? AND NOT erased ORDER BY id DESC LIMIT ?"
        rows = await self._database.rows(sql, dialogue, before or NO_END, limit)
        return [message_from(row) for row in reversed(rows)]

    async def next_messages(self, dialogue: int, limit: int, after: int = 0) -> list[Message]:
        sql = "SELECT * FROM messages WHERE dialogue = ? AND id > ? AND NOT erased ORDER BY id LIMIT ?"
        return [message_from(row) for row in await self._database.rows(sql, dialogue, after, limit)]

    async def last_turn_time(self, room: str, before: datetime | None) -> datetime | None:
        time = await self._database.value(
            f"SELECT time FROM messages WHERE room = ? AND time < ? AND {IS_TURN} AND dialogue NOT NULL "
            "AND NOT erased ORDER BY time DESC LIMIT 1",
            *(room, timestamp(before) if before else "~"),
        )
        return datetime.fromisoformat(time) if time else None

    async def turns_by_speaker(self, dialogue: int) -> dict[str | None, int]:
        """All people count together, as None."""
        rows = await self._database.rows(
            "SELECT iif(kind = 'persona', speaker, NULL) AS who, count(*) FROM messages "
            f"WHERE dialogue = ? AND {IS_TURN} AND NOT erased GROUP BY who",
            dialogue,
        )
        return {row[0]: row[1] for row in rows}

    async def kept_of(self, author: str, through: int) -> int:
        """How many of a person's messages up to this one are not erased."""
        sql = "SELECT count(*) FROM messages WHERE author = ? AND id <= ?"
        return int(await self._database.value(sql, author, through))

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
                (SELECT turn {own} ORDER BY id DESC LIMIT 1) AS turns,
                (SELECT text {own} ORDER BY id LIMIT 1) AS opening,
                (SELECT json_group_array(DISTINCT speaker) FROM
                    (SELECT speaker, kind {own} ORDER BY id LIMIT {SPEAKERS_FROM})
                    WHERE kind = 'persona') AS speakers,
                (SELECT json_extract(result, '$.basin') FROM analyses WHERE dialogue = dialogues.id
                    ORDER BY turns DESC LIMIT 1) AS basin
            FROM dialogues WHERE id {AMONG} ORDER BY id DESC""",
            json.dumps(list(matches)),
        )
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
    """A condition that a column holds every term in any letter case, and the values that it takes."""
    tests, patterns = ["TRUE"], []
    for term in terms:
        if term.isascii() and "'" not in term:
            tests.append(f"{column} LIKE ? ESCAPE '\\'")
            patterns.append("%" + re.sub(r"[\\%_]", r"\\\g<0>", term) + "%")
        else:
            # LIKE knows the cases of ASCII letters only. GLOB is much faster if no set follows its star.
            rest = "".join(_one_of(_cases(character)) for character in term[1:])
            starts = _cases(term[0])
            tests.append(f"({' OR '.join([f'{column} GLOB ?'] * len(starts))})")
            patterns += [f"*{_one_of(start)}{rest}*" for start in starts]
    return " AND ".join(tests), patterns


def _cases(character: str) -> str:
    if character in APOSTROPHES:
        return APOSTROPHES
    upper = character.upper()
    at_the_end = f"a{upper}".lower()[1:]  # Greek has a sigma for that.
    forms = {character, character.lower(), upper, upper.lower(), at_the_end}
    return "".join(sorted(form for form in forms if len(form) == 1))


def _one_of(characters: str) -> str:
    return f"[{characters}]" if len(characters) > 1 or characters in "*?[" else characters


def _note(row: sqlite3.Row) -> Note:
    time = datetime.fromisoformat(row["time"])
    return Note(row["dialogue"], row["through"], row["text"], time, row["persona"], row["id"])
