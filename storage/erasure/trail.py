"""Follows the links from messages that are erased or edited, to all that must go with them.

What is bound to them goes. What was only shown them goes if it repeats what was particular to them, and
that none of its other sources had. Whatever goes hands on the particulars that it held.
"""

import asyncio
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from storage.database import Database
from storage.erasure import particulars
from storage.messages import AMONG

IMPORTED_WINDOW = 20  # An imported turn has no prompt, so it counts as shown this many messages.

_FOLLOWERS = f"""
SELECT source, made, bound FROM links WHERE source IN (SELECT value FROM json_each(?1))
UNION ALL
SELECT said.id, turn.id, said.kind = 'human' AND turn.id = said.id + 1
FROM json_each(?1) CROSS JOIN messages AS said ON said.id = value
CROSS JOIN messages AS turn ON turn.id BETWEEN said.id + 1 AND said.id + {IMPORTED_WINDOW}
WHERE said.room LIKE 'import:%' AND +turn.dialogue = said.dialogue AND turn.kind = 'persona'
"""
_RECORDS = f"""
SELECT id, dialogue, coalesce(source, kind), speaker, text, raw, iif(source IS NULL, NULL, reply_to)
FROM messages LEFT JOIN generations ON message = id WHERE id {AMONG} AND NOT erased
UNION ALL
SELECT -id, dialogue, iif(persona IS NULL, 'note', 'journal'), '', text, NULL, NULL
FROM notes WHERE id IN (SELECT -value FROM json_each(?))
"""
_LASTING = ("persona", "journal")  # These cannot be made again, so they outlast a small edit.
_MADE_BY_CIRCLE = (*_LASTING, "note", "ours", "notice")


class _Record(NamedTuple):
    node: int
    dialogue: int | None
    kind: str  # Of a message, its source if it has one.
    speaker: str
    text: str
    raw: str | None
    carrier: int | None  # The message that brought a file or the like.

    @property
    def is_a_persons(self) -> bool:
        return self.kind not in _MADE_BY_CIRCLE


class _Particular(NamedTuple):
    since: int  # The message that brought it in.
    weight: float


@dataclass
class _Load:
    """What a source hands on."""

    terms: dict[str, _Particular] = field(default_factory=dict)
    is_whole: bool = False  # It is gone, and not merely mended.

    def take(self, terms: Mapping[str, _Particular], *, is_whole: bool = False) -> bool:
        """Returns whether there was anything new in it."""
        new = {term: terms[term] for term in terms.keys() - self.terms.keys()}
        is_news = bool(new) or is_whole > self.is_whole
        self.terms |= new
        self.is_whole |= is_whole
        return is_news


class Trail:
    """`changes` maps the id of each message to its new text, or to None if it is erased."""

    def __init__(self, database: Database, changes: Mapping[int, str | None]) -> None:
        self._database, self._changes = database, changes
        self._loads: defaultdict[int, _Load] = defaultdict(_Load)
        self._terms: dict[int, set[str]] = {}
        self._casts: dict[int | None, set[str]] = {}
        self.gone = {message for message, text in changes.items() if text is None}

    def weights_of(self, node: int) -> dict[str, float]:
        """What it loses, once the trail has been followed."""
        return {term: each.weight for term, each in self._loads[node].terms.items()}

    async def follow(self) -> None:
        """Call before anything is changed."""
        changed = await self._records(self._changes)
        for record in changed.values():
            await self._start_at(record, self._changes[record.node])
        wave = set(changed)
        while wave:
            wave = await self._step(wave)

    async def _start_at(self, record: _Record, new: str | None) -> None:
        if record.is_a_persons:
            around = await self._database.value(
                "SELECT group_concat(substr(text, 1, 300), ' ') FROM messages "
                "WHERE id BETWEEN ?1 - 2 AND ?1 + 2 AND +dialogue = ?2",
                *(record.node, record.dialogue),
            )
            name = record.speaker if new is None and record.text != record.speaker else ""
            weights = await asyncio.to_thread(particulars.particulars, record.text, name, around or "")
        else:  # A persona's own words are nobody's secret: only what quotes them goes along.
            weights = dict.fromkeys(particulars.runs(record.text), particulars.IN_A_LONG_TEXT)
        kept = await asyncio.to_thread(particulars.terms, new or "")
        lost = {term: _Particular(record.node, weights[term]) for term in weights.keys() - kept}
        self._loads[record.node].take(lost, is_whole=new is None or _is_rewritten(record.text, new))

    async def _step(self, wave: set[int]) -> set[int]:
        """Returns those that have more to hand on."""
        sources: defaultdict[int, list[tuple[int, bool]]] = defaultdict(list)
        for source, made, bound in await self._database.rows(_FOLLOWERS, json.dumps(list(wave))):
            sources[made].append((source, bound))
        records, further = await self._records(sources), set()
        for made in sorted(sources.keys() - self._changes.keys()):
            offer, record = _Load(), records.get(made)
            for source, bound in sources[made]:
                offer.take(self._loads[source].terms, is_whole=bound and self._loads[source].is_whole)
            if not record:  # It went earlier, and may have passed any of it on.
                further |= {made} if self._loads[made].take(offer.terms) else set()
            elif record.carrier in self._changes and record.carrier not in self.gone:
                continue  # An edit of the words leaves the files.
            elif await self._takes(record, offer, is_bound=any(bound for _, bound in sources[made])):
                further.add(made)
        return further

    async def _takes(self, record: _Record, offer: _Load, *, is_bound: bool) -> bool:
        """Whether it goes, and has more to hand on than before."""
        own = await asyncio.to_thread(self._terms_of, record)
        held = {term: offer.terms[term] for term in own & offer.terms.keys()}
        is_new = record.node not in self.gone
        is_made_again = is_bound and record.kind not in _LASTING and not record.is_a_persons
        if is_new and not (offer.is_whole or is_made_again):
            if not await self._repeats(record, held):
                return False
            offer.is_whole = True
        self.gone.add(record.node)
        if is_new and record.is_a_persons:
            await self._start_at(record, None)
        return self._loads[record.node].take(held, is_whole=offer.is_whole) or is_new

    async def _repeats(self, record: _Record, held: dict[str, _Particular]) -> bool:
        if not particulars.is_enough(each.weight for each in held.values()):
            return False
        rows = await self._database.rows("SELECT source FROM links WHERE made = ?", record.node)
        others = await self._records({row[0] for row in rows} - self.gone)
        cast = await self._cast(record.dialogue)

        def weigh() -> bool:
            left = {term: each for term, each in held.items() if term not in cast}
            for other in others.values():
                said, named = self._terms_of(other), particulars.names([other.speaker])
                for term in [each for each in left if each in said or each in named]:
                    # A persona that said it afterwards may have had it from the same place.
                    if other.is_a_persons or 0 < other.node < left[term].since:
                        del left[term]
            return particulars.is_enough(each.weight for each in left.values())

        return await asyncio.to_thread(weigh)

    def _terms_of(self, record: _Record) -> set[str]:
        """As it will stand. A document is the source of many turns, and is read once."""
        if record.node not in self._terms:
            text = self._changes.get(record.node) or record.text
            self._terms[record.node] = particulars.terms(f"{text}\n{record.raw or ''}")
        return self._terms[record.node]

    async def _cast(self, dialogue: int | None) -> set[str]:
        """The personas' names, which are nobody's secret."""
        if dialogue not in self._casts:
            rows = await self._database.rows(
                "SELECT key FROM json_each((SELECT bodies FROM messages "
                "CROSS JOIN generations ON message = id WHERE dialogue = ?1 LIMIT 1), '$.personas') "
                "UNION SELECT speaker FROM messages WHERE dialogue = ?1 AND kind = 'persona'",
                dialogue,
            )
            self._casts[dialogue] = particulars.names(row[0] for row in rows)
        return self._casts[dialogue]

    async def _records(self, nodes: Iterable[int]) -> dict[int, _Record]:
        listed = json.dumps(list(nodes))
        return {row[0]: _Record(*row) for row in await self._database.rows(_RECORDS, listed, listed)}


def _is_rewritten(old: str, new: str) -> bool:
    """An edit that removes most of a message is as good as deleting it."""
    before = set(particulars.words(old))
    return len(before - set(particulars.words(new))) > max(len(before) / 2, 1)
