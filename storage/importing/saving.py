"""Adds a transcript to the store: all of it or nothing, and nothing that is there already.

It goes into rooms of its own, which are not enabled, as dialogues that have ended.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any

from storage.importing.lines import Broken, Line, TranscriptError, storable
from storage.importing.times import DateOrder, read_times
from storage.messages import AMONG
from storage.records import RoomRecord, timestamp
from storage.store import Store

PREFIX = "import:"


@dataclass(frozen=True)
class Imported:
    turns: int
    injections: int
    dialogues: int
    known: int  # Messages that the store had already.
    opted_out: int
    rooms: list[str]
    first: datetime | None
    last: datetime | None

    def describe(self, zone: tzinfo) -> str:
        parts = ["Nothing new to import."]
        if self.first and self.last:
            days = " to ".join(
                dict.fromkeys(str(time.astimezone(zone).date()) for time in (self.first, self.last))
            )
            counts = {"turn": self.turns, "injection": self.injections, "dialogue": self.dialogues}
            added = ", ".join(f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items() if n)
            parts = [f"Imported into {', '.join(self.rooms)}: {added}, dated {days}."]
        if self.known:
            parts.append(f"Already in the store: {self.known:,}.")
        if self.opted_out:
            parts.append(f"Left out, since their authors opted out: {self.opted_out:,}.")
        return " ".join(parts)


@dataclass(frozen=True)
class _Entry:
    line: Line
    time: datetime
    fingerprint: str


async def save_transcript(
    store: Store,
    path: Path,
    lines: Sequence[Line],
    *,
    is_persona: Callable[[str], bool],
    zone: tzinfo,
    now: datetime,
    silence: timedelta,
    dates: DateOrder | None = None,
) -> Imported:
    """`is_persona` settles who is one where the file does not say. A file without times is dated `now`."""
    lines = [line for line in lines if line.kind != "notice"]
    try:
        entries = _entries(lines, read_times(lines, zone, dates), now)
    except Broken as error:
        raise TranscriptError(f"{path}, {error}. Nothing was imported.") from None
    async with store.transaction():
        unknown = await _unknown(store, entries)
        refusing = {a for a in {e.line.author for e in unknown} if a and await store.people.has_opted_out(a)}
        new = [entry for entry in unknown if entry.line.author not in refusing]
        dialogues = _dialogues(new, storable(path.stem), silence)
        rooms = {room: own[0].line.room_name or room.removeprefix(PREFIX) for room, own in dialogues}
        for room, name in rooms.items():
            if not await store.rooms.get(room):
                await store.rooms.save(RoomRecord(room, f"{name} (imported)"))
        await _add(store, dialogues, is_persona)
    turns, times = sum(entry.line.is_turn for entry in new), [entry.time for entry in new]
    return Imported(
        turns=turns,
        injections=len(new) - turns,
        dialogues=len(dialogues),
        known=len(entries) - len(unknown),
        opted_out=len(unknown) - len(new),
        rooms=list(rooms),
        first=min(times, default=None),
        last=max(times, default=None),
    )


def _entries(lines: Sequence[Line], times: Sequence[datetime | None], now: datetime) -> list[_Entry]:
    if not (time := next(filter(None, times), None)):
        # With no times one "ok" is like another, so only the file as a whole can be known again.
        whole = _hash([(line.speaker, line.text) for line in lines])
        return [_Entry(line, now, _hash([whole, at])) for at, line in enumerate(lines)]
    filled = [time := written or time for written in times]
    prints = _fingerprints((at, line.speaker, line.text) for at, line in zip(filled, lines, strict=True))
    return [
        _Entry(line, at, _hash([line.room, line.post]) if line.post else by_content)
        for line, at, by_content in zip(lines, filled, prints, strict=True)
    ]


def _fingerprints(said: Iterable[tuple[datetime, str, str]]) -> list[str]:
    """To the minute and without spacing, so that they outlast a spreadsheet and agree across our formats."""
    seen: Counter[str] = Counter()
    prints = []
    for time, speaker, text in said:
        content = _hash([int(time.timestamp() // 60), speaker.strip(), text.split()])
        seen[content] += 1
        prints.append(_hash([content, seen[content]]))
    return prints


def _hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


async def _unknown(store: Store, entries: Sequence[_Entry]) -> list[_Entry]:
    """Neither imported before, nor stored as it was said in a live room."""
    database, minute, times = store.database, timedelta(minutes=1), [entry.time for entry in entries]
    sql = f"SELECT fingerprint FROM imported WHERE fingerprint {AMONG}"
    known = {row[0] for row in await database.rows(sql, json.dumps([e.fingerprint for e in entries]))}
    stored = await database.rows(
        "SELECT time, speaker, text FROM messages "
        "WHERE room IN (SELECT id FROM rooms) AND time BETWEEN ? AND ?",
        *(timestamp(min(times) - minute), timestamp(max(times) + minute)),
    )
    known.update(
        _fingerprints((datetime.fromisoformat(time), speaker, text) for time, speaker, text in stored)
    )
    for room in {entry.line.room for entry in entries if entry.line.post}:
        known.update(
            _hash([room, row[0]])
            for row in await database.rows("SELECT post FROM posts WHERE room = ?", room)
        )
    unknown = []
    for entry in entries:
        if entry.fingerprint not in known:
            known.add(entry.fingerprint)
            unknown.append(entry)
    return unknown


def _dialogues(entries: Sequence[_Entry], name: str, silence: timedelta) -> list[tuple[str, list[_Entry]]]:
    """As the file numbers them, or else split at long silences. Each comes with its room."""
    dialogues: list[tuple[str, list[_Entry]]] = []
    current: dict[tuple[str, str | None], list[_Entry]] = {}
    for entry in entries:
        room = PREFIX + (entry.line.room or name).removeprefix(PREFIX)
        own = current.get((room, entry.line.dialogue))
        if own is None or (entry.line.dialogue is None and abs(entry.time - own[-1].time) > silence):
            own = current[room, entry.line.dialogue] = []
            dialogues.append((room, own))
        own.append(entry)
    return dialogues


async def _add(
    store: Store, dialogues: Sequence[tuple[str, list[_Entry]]], is_persona: Callable[[str], bool]
) -> None:
    dialogue = await store.database.value("SELECT max(id) FROM dialogues") or 0
    message = await store.messages.newest_id()
    tables: dict[str, list[dict[str, Any]]] = {"dialogues": [], "messages": [], "posts": [], "imported": []}
    for room, entries in dialogues:
        dialogue, turn, times = dialogue + 1, 0, [timestamp(entry.time) for entry in entries]
        tables["dialogues"].append(
            {"id": dialogue, "room": room, "seed": 0, "started_at": min(times), "ended_at": max(times)}
        )
        for entry, time in zip(entries, times, strict=True):
            line = replace(
                entry.line, kind=entry.line.kind or ("persona" if is_persona(entry.line.speaker) else "human")
            )
            message, turn = message + 1, turn + line.is_turn
            said = {
                key: getattr(line, key)
                for key in ("kind", "speaker", "text", "author", "topic_interest", "tone")
            }
            place = {
                "id": message,
                "room": room,
                "dialogue": dialogue,
                "turn": turn if line.is_turn else None,
            }
            tables["messages"].append(said | place | {"time": time})
            tables["imported"].append({"fingerprint": entry.fingerprint})
            if line.post:
                tables["posts"].append(
                    {"room": room, "post": line.post, "message": message, "link": line.link}
                )
    # One statement a table, since a running bot waits for the write lock meanwhile.
    for table, rows in tables.items():
        if rows:
            values = ", ".join(f"json_extract(value, '$[{at}]')" for at in range(len(rows[0])))
            sql = f"INSERT INTO {table} ({', '.join(rows[0])}) SELECT {values} FROM json_each(?)"
            await store.database.write(
                sql, json.dumps([list(row.values()) for row in rows], ensure_ascii=False)
            )
