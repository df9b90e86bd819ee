"""Digests of days and dialogues as notices, and live metrics."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from analysis.digest.contents import Digest
from analysis.digest.note import write_note
from analysis.digest.report import write_report
from analysis.digest.status import write_status
from analysis.embeddings import Embedder
from analysis.map.judge import DEFAULT_JUDGE, Judge
from analysis.talk import WINDOW
from bot.errors import CircleError
from bot.locale import language, say
from bot.models import Models
from bot.process.responsiveness import short_lived
from bot.reports.decisions import Decision, as_turn
from bot.reports.editions import Editions
from bot.reports.outcomes import MOST_IN_FULL, decisions_notice
from bot.reports.translation import labels_in
from bot.reports.vectors import vectors_of
from bot.rooms.base import Attachment, Notice
from personas import Cast
from storage import RoomRecord, Store
from storage.redaction import redact

ATTEMPTS = 3


class Reports:
    def __init__(
        self,
        store: Store,
        cast: Cast,
        embedder: Embedder,
        judge: Judge | None = DEFAULT_JUDGE,
        models: Models | None = None,
    ) -> None:
        """With `models`, a chat model translates the headings for a language that has no catalogue."""
        self._models = models
        self._store = store
        self._embedder = embedder
        self.judge = judge
        self.editions = Editions(store, cast, embedder, judge)
        # More threads would be no faster, and would crowd out the event loop and the embeddings.
        self._drawing, self._measuring = asyncio.Lock(), asyncio.Lock()

    async def digest(
        self, room: RoomRecord, first: date, last: date, zone: ZoneInfo, *, unasked: bool = False
    ) -> Notice | None:
        """For local dates from `first` to `last`, inclusive. None if the room was quiet.

        One that is `unasked` does not repeat a standing to which the period added nothing.
        """

        async def gather() -> Digest | None:
            digest = await self.editions.of_days(room, first, last, zone)
            return digest.only_news() if digest and unasked else digest

        if not (made := await self._checked(gather, f"digest-{last}")):
            return None
        # The chart is of a dialogue, and says nothing of a standing.
        return made[0] if made[1].told_apart else replace(made[0], attachments=made[0].attachments[-1:])

    async def digest_with_contents(
        self, room: RoomRecord, first: date, last: date, zone: ZoneInfo
    ) -> tuple[Notice, Digest] | None:
        return await self._checked(lambda: self.editions.of_days(room, first, last, zone), f"digest-{last}")

    async def dialogue(self, dialogue_id: int, zone: ZoneInfo) -> Notice:
        name = f"dialogue-{dialogue_id}"
        made = await self._checked(lambda: self.editions.of_dialogue(dialogue_id, zone), name)
        return made[0] if made else Notice(say("This dialogue is too short to analyse: it has no turns."))

    async def recap(self, room: RoomRecord, since: datetime, now: datetime, zone: ZoneInfo) -> Notice | None:
        """The note alone. None if the room was quiet."""
        until = now + timedelta(seconds=1)
        made = await self._checked(lambda: self.editions.of_span(room, since, until, zone), None)
        return made[0] if made else None

    async def decisions(self, found: Sequence[Decision], zone: ZoneInfo) -> Notice:
        """A few in full, with the members' own points, or else a list."""
        if len(found) <= MOST_IN_FULL:
            found = [await self.editions.standings.with_members_points(each) for each in found]
        return decisions_notice(found, zone)

    async def live(self, dialogue_id: int) -> str:
        messages = await self._store.analyses.recent_turns(dialogue_id, WINDOW)
        vectors = await vectors_of(messages, self._store, self._embedder)
        turns = [as_turn(message) for message in messages]
        async with self._measuring:
            return await asyncio.to_thread(write_status, turns, vectors, self._embedder.name)

    async def _checked(
        self, gather: Callable[[], Awaitable[Digest | None]], name: str | None
    ) -> tuple[Notice, Digest] | None:
        """Someone may edit or erase their words while the digest is made. Then it is made again."""
        for _ in range(ATTEMPTS):
            if not (digest := await gather()):
                return None
            digest = replace(digest, translations=await labels_in(language(), self._store, self._models))
            if name is None:
                notice = Notice(redact(write_note(digest)))
            else:
                async with self._drawing:
                    with short_lived():
                        notice = await asyncio.to_thread(notice_of, digest, name)
            if await self.editions.is_true_to_the_store(digest):
                return replace(notice, made_from=digest.made_from), digest
        raise CircleError("Quoted messages kept changing while the digest was made. Try again in a moment.")


def notice_of(digest: Digest, name: str) -> Notice:
    """Its files are a chart, if there was a dialogue, and last the report."""
    from analysis.digest.chart import describe_chart, draw_chart  # Matplotlib would slow every start.

    chart = [Attachment(f"{name}.png", draw_chart(digest), describe_chart(digest))] if digest.stories else []
    report = Attachment(f"{name}.md", redact(write_report(digest)).encode(), "The full report.")
    return Notice(redact(write_note(digest)), (*chart, report))
