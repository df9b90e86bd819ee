"""Digests of days and dialogues, and live metrics."""

from collections import Counter
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from analysis.embeddings import Embedder
from bot.rooms.base import Notice
from personas import Cast
from storage import Message, RoomRecord, Store


class Reports:
    def __init__(self, store: Store, cast: Cast, embedder: Embedder) -> None:
        self._store = store
        self._cast = cast
        self._embedder = embedder

    async def digest(self, room: RoomRecord, first: date, last: date, zone: ZoneInfo) -> Notice | None:
        since, until = (datetime.combine(day, time(), zone) for day in (first, last + timedelta(1)))
        stream = self._store.messages.stream(room=room.id, since=since, until=until)
        turns = [message async for message in stream if message.is_turn]
        return Notice(f"**Digest for {last}**\n{_shares(turns)}") if turns else None

    async def dialogue(self, dialogue_id: int, zone: ZoneInfo) -> Notice:
        return Notice(_shares(await self._store.messages.turns(dialogue_id)))

    async def live(self, dialogue_id: int) -> str:
        return _shares(await self._store.messages.turns(dialogue_id))


def _shares(turns: list[Message]) -> str:
    counts = Counter(turn.speaker if turn.kind == "persona" else "people" for turn in turns)
    return f"{len(turns)} turns: " + ", ".join(f"{name} {count}" for name, count in counts.most_common())
