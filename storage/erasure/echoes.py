"""Finds where personas repeated words that are being erased.

A mark is the erased message's own if nothing said before had it. It is then taken out of the personas' later
turns, until another person says it too. An answer to someone else keeps a single ordinary word, which it may
well have come by on its own. Recall and journals carry marks into other dialogues.
"""

import asyncio
import json
import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from storage.database import Database
from storage.erasure.marks import Mark, marks, name_marks, ordinary_marks, runs, traces, without
from storage.messages import AMONG

LOOK_BACK = 200  # Messages. More would only spare a few more words.


@dataclass(frozen=True)
class Redacted:
    """A persona's turn without the repeated words."""

    message: int
    text: str
    raw: str | None


class Echoes:
    """`changes` maps the id of each message to its new text, or to None if it is erased."""

    def __init__(self, database: Database, changes: Mapping[int, str | None]) -> None:
        self._database = database
        self._changes = changes
        self._ordinary: set[Mark] = set()
        self._starts: dict[int, int] = {}  # By dialogue still to be read: the first message that is affected.
        self._borrowed: defaultdict[int, set[Mark]] = defaultdict(set)  # By the turn whose prompt had them.
        self._found: list[Redacted] = []
        self.taken_out: set[Mark] = set()  # All that the changed messages lose.
        self.dialogues: set[int] = set()  # All whose prompts had the words.

    async def find(self) -> list[Redacted]:
        """Call before anything is changed."""
        database = self._database
        sql = (
            f"SELECT dialogue, min(id) FROM messages WHERE id {AMONG} AND dialogue NOT NULL GROUP BY dialogue"
        )
        self._starts = {row[0]: row[1] for row in await database.rows(sql, json.dumps(list(self._changes)))}
        # A brief, or a line of a thread's parent, is in no dialogue, and prompts can only have borrowed it.
        sql = f"SELECT id, speaker, text FROM messages WHERE id {AMONG} "
        sql += "AND dialogue IS NULL AND source NOT NULL"
        apart = await database.rows(sql, json.dumps(list(self._changes)))
        await self._follow("message", await asyncio.to_thread(self._read_apart, apart))
        while self._starts:
            dialogue = min(self._starts)
            start = self._starts.pop(dialogue)
            self.dialogues.add(dialogue)
            messages, cast = await self._messages(dialogue, start), await self._cast(dialogue)
            lost = await asyncio.to_thread(self._read, messages, cast)
            await self._follow("message", lost)
            gone: set[Mark] = set().union(*lost.values())
            self.taken_out |= gone
            sql = "SELECT id, text FROM notes WHERE dialogue = ? AND through >= ? AND persona NOT NULL"
            notes = await database.rows(sql, dialogue, start)
            await self._follow("note", {note: traces(text) & gone for note, text in notes})
        return self._found

    async def _messages(self, dialogue: int, start: int) -> list[sqlite3.Row]:
        first = await self._database.value(
            "SELECT id FROM messages WHERE dialogue = ? AND id < ? ORDER BY id DESC LIMIT 1 OFFSET ?",
            *(dialogue, start, LOOK_BACK),
        )
        # With erased turns: what one of them borrowed may have been taken up by the next.
        return await self._database.rows(
            "SELECT id, kind, speaker, text, raw, reply_to FROM messages "
            "LEFT JOIN generations ON message = id "
            "WHERE dialogue = ? AND id > ? AND (kind != 'notice' OR source NOT NULL) ORDER BY id",
            *(dialogue, first or 0),
        )

    async def _cast(self, dialogue: int) -> list[str]:
        """The personas' names, which are nobody's secret."""
        rows = await self._database.rows(
            "SELECT key FROM json_each((SELECT bodies FROM messages CROSS JOIN generations ON message = id "
            "WHERE dialogue = ?1 LIMIT 1), '$.personas') "
            "UNION SELECT speaker FROM messages WHERE dialogue = ?1 AND kind = 'persona'",
            dialogue,
        )
        return [row[0] for row in rows]

    def _read_apart(self, messages: Sequence[sqlite3.Row]) -> dict[int, set[Mark]]:
        return {
            message: marks(text) - traces(new)
            if (new := self._changes[message])
            else marks(text) | name_marks(speaker)
            for message, speaker, text in messages
        }

    def _read(self, messages: Sequence[sqlite3.Row], cast: Sequence[str]) -> dict[int, set[Mark]]:
        """Goes through one dialogue in order. Returns the marks that each message loses."""
        known: set[Mark] = set().union(*map(traces, cast))
        unwanted: set[Mark] = set()
        lost: dict[int, set[Mark]] = {}
        last_said = None  # The latest message by a person.
        for at, (message, kind, speaker, text, raw, reply_to) in enumerate(messages):
            borrowed = self._borrowed.pop(message, set()) - known
            unwanted |= borrowed
            new = self._changes.get(message, text)
            if kind == "persona":
                repeated = (traces(text) | traces(raw or "")) & unwanted if unwanted else set()
                for_another = (reply_to or last_said) not in self._changes and not borrowed
                if for_another and len(repeated) == 1 and repeated <= self._ordinary:
                    repeated = set()
                if new is not None and repeated:
                    new = without(new, repeated)
                    self._found.append(Redacted(message, new, raw and without(raw, repeated)))
                kept = traces(new or "") - unwanted
                # A persona's own words are nobody's secret: only quotations of a deleted turn go with it.
                gone = repeated | (runs(text) if new is None else set())
            else:
                last_said, gone = message, set()
                kept = set() if new is None else traces(new) | name_marks(speaker)
                if new != text:
                    context = " ".join(each["text"][:400] for each in messages[max(at - 2, 0) : at + 3])
                    gone = (marks(text, context) | name_marks(speaker)) - kept
                    self._ordinary |= ordinary_marks(text, context) - name_marks(speaker)
                unwanted -= kept
            if gone:
                lost[message] = gone
                unwanted |= gone - known
            known |= kept
        return lost

    async def _follow(self, kind: str, lost: Mapping[int, set[Mark]]) -> None:
        for source, message, dialogue in await self._database.rows(
            "SELECT borrowings.source, message, dialogue FROM borrowings CROSS JOIN messages ON id = message "
            f"WHERE borrowings.kind = ? AND borrowings.source {AMONG}",
            *(kind, json.dumps([source for source, gone in lost.items() if gone])),
        ):
            self._borrowed[message] |= lost[source]
            self._starts[dialogue] = min(message, self._starts.get(dialogue, message))


async def keep_trails(database: Database, notes: Sequence[int], erased: Sequence[int]) -> None:
    """Call before these notes and messages go.

    A journal entry or a persona's turn may be all that shows where someone else's words went. So the turns
    that borrowed it are noted as having borrowed the messages that it repeats, for a later erasure to follow.
    """
    is_borrowed = "EXISTS (SELECT 1 FROM borrowings WHERE borrowings.kind = '{}' AND borrowings.source = id)"
    carriers: defaultdict[int, list[sqlite3.Row]] = defaultdict(list)
    for carrier in await database.rows(
        "SELECT 'note' AS kind, id, dialogue, through, text FROM notes "
        f"WHERE id {AMONG} AND {is_borrowed.format('note')} "
        "UNION ALL SELECT 'message', id, dialogue, id, text FROM messages "
        f"WHERE id {AMONG} AND kind = 'persona' AND {is_borrowed.format('message')}",
        *(json.dumps(notes), json.dumps(erased)),
    ):
        carriers[carrier["dialogue"]].append(carrier)
    for dialogue, own in carriers.items():
        staying = await database.rows(
            "SELECT id, kind, speaker, text FROM messages "
            f"WHERE dialogue = ? AND kind != 'notice' AND NOT erased AND id NOT {AMONG}",
            *(dialogue, json.dumps(erased)),
        )
        said = await asyncio.to_thread(_marks_by_id, staying)
        for kind, source, _, through, text in own:
            carried = traces(text)
            repeated = [message for message, its in said.items() if message <= through and its & carried]
            await database.write(
                "INSERT OR IGNORE INTO borrowings SELECT 'message', value, message "
                "FROM borrowings CROSS JOIN json_each(?) WHERE kind = ? AND source = ?",
                *(json.dumps(repeated), kind, source),
            )


def _marks_by_id(messages: Sequence[sqlite3.Row]) -> dict[int, set[Mark]]:
    return {
        message: marks(text) | (set() if kind == "persona" else name_marks(speaker))
        for message, kind, speaker, text in messages
    }
