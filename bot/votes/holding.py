"""Holds a room's votes: one poll, or one before a debate and one after it.

Each step is saved, so a restart goes on with the same polls. The ballots are read from the platform when the
last poll closes, and only their totals are kept.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from bot.conversation.coordinator import Coordinator
from bot.errors import RoomError, RoomUnreachable
from bot.locale import say
from bot.reports.votes import Count
from bot.retries import retrying
from bot.rooms.base import Notice, Polls
from bot.tasks import Backoff
from bot.votes.options import LONGEST_QUESTION
from storage import Message, Post, StoreError
from storage.sent import SentPost
from storage.text.markup import in_plain_sight
from storage.votes import Vote

LONGEST_BEFORE = 600  # Seconds. The debate waits for its first poll.

log = logging.getLogger(__name__)


class Votes:
    def __init__(self) -> None:
        self._held: dict[str, asyncio.Task[None]] = {}
        self._changed: dict[str, asyncio.Event] = {}

    def take_up(self, coordinator: Coordinator) -> None:
        """Go on with the votes that the room has in the store. Call it again when they may have changed."""
        room = coordinator.room
        if room.id in self._held:
            self._changed[room.id].set()
        elif room.polls:
            self._changed[room.id] = asyncio.Event()
            self._held[room.id] = asyncio.create_task(self._hold_all(coordinator, room.polls))

    async def call_off(self, coordinator: Coordinator, vote: Vote) -> None:
        await coordinator.services.store.votes.change(vote.id, "open", state="withdrawn")
        self.take_up(coordinator)

    async def post_deleted(self, coordinator: Coordinator, sent: SentPost) -> None:
        for vote in await coordinator.services.store.votes.unfinished(sent.room):
            if sent.post.id in vote.posts:
                await self.call_off(coordinator, vote)

    def is_held_in(self, room: str) -> bool:
        return room in self._held

    async def close(self) -> None:
        for task in self._held.values():
            task.cancel()
        await asyncio.gather(*self._held.values(), return_exceptions=True)

    async def _hold_all(self, coordinator: Coordinator, polls: Polls) -> None:
        """Moves each vote on when it is due. In between it only looks at the clock and the dialogue."""
        room, changed = coordinator.room, self._changed[coordinator.room.id]
        try:
            with coordinator.in_its_language():
                while True:
                    changed.clear()
                    async for attempt in retrying((StoreError, RoomUnreachable), Backoff(), room.name):
                        with attempt:
                            votes = await coordinator.services.store.votes.unfinished(room.id)
                            waits = [await _Step(coordinator, polls, vote).take() for vote in votes]
                    if not (votes or changed.is_set()):
                        return
                    while all(wait and wait() for wait in waits) and not changed.is_set():
                        with suppress(TimeoutError):
                            await asyncio.wait_for(changed.wait(), coordinator.services.timings.look_at_votes)
        finally:
            del self._held[room.id], self._changed[room.id]


class _Step:
    """What one vote needs next."""

    def __init__(self, coordinator: Coordinator, polls: Polls, vote: Vote) -> None:
        self._coordinator, self._polls, self._vote = coordinator, polls, vote
        self._store, self._clock = coordinator.services.store, coordinator.services.clock

    async def take(self) -> Callable[[], bool] | None:
        """If there is nothing to do yet, returns a test of whether that is still so."""
        try:
            return await self._take()
        except (RoomUnreachable, StoreError):
            raise
        except Exception as error:  # Such as a poll that was deleted while Circle was down.
            name, explained = self._coordinator.room.name, isinstance(error, RoomError)
            log.warning("%s: a vote was given up. %s", name, error, exc_info=not explained)
            await self._save(state={"open": "withdrawn", "counted": "done"}.get(self._vote.state, "off"))
            return None

    async def _take(self) -> Callable[[], bool] | None:
        vote = self._vote
        question = await self._store.messages.get(vote.question)
        if vote.state == "withdrawn":
            await self._wind_up()
        elif not (question and self._coordinator.record.enabled):
            await self._save(state="withdrawn")
        elif vote.state == "counted":
            await self._announce(Count(vote, question))
        elif vote.closes:
            if self._stays_open():
                return self._stays_open
            await self._close(Count(vote, question))
        elif not vote.totals:
            await self._open(question)
        elif self._is_debated():
            return self._is_debated
        elif await self._coordinator.has_more_to_say() and self._is_on:  # Its last turn is on its way.
            await asyncio.sleep(self._coordinator.services.timings.look_at_votes)
        elif await self._store.messages.has_persona_turn(vote.dialogue or 0):
            await self._open(question)
        else:  # With no debate there is no "after", and the first poll is the result.
            await self._save(state="counted", ended_at=self._clock())
        return None

    @property
    def _is_on(self) -> bool:
        dialogue = self._coordinator.dialogue
        return bool(dialogue and dialogue.id == self._vote.dialogue)

    @property
    def _is_before(self) -> bool:
        return bool(self._vote.dialogue and not self._vote.totals)

    @property
    def _lasts(self) -> timedelta:
        if not self._is_before:
            return timedelta(seconds=self._vote.seconds)
        settings = self._coordinator.settings
        half_a_silence = settings.silence_minutes * 30
        return timedelta(
            seconds=min(self._vote.seconds, settings.vote_seconds, LONGEST_BEFORE, half_a_silence)
        )

    def _is_debated(self) -> bool:
        dialogue = self._coordinator.dialogue
        return bool(self._is_on and dialogue and dialogue.bought)

    def _stays_open(self) -> bool:
        closes = self._vote.closes or self._clock()
        if self._is_before and self._is_on:
            self._coordinator.wait_for_people(closes)
        return self._clock() < closes

    async def _open(self, question: Message) -> None:
        vote, room = self._vote, self._coordinator.room
        key, motion = f"poll {room.id} {vote.id} {len(vote.totals)}", Count(vote, question).motion
        when = say("Before the debate") if self._is_before else say("After the debate")
        title = f"{when}: {motion}" if vote.dialogue else motion
        title = in_plain_sight(title if len(title) <= LONGEST_QUESTION else motion)

        async def post(again: bool) -> list[Post]:
            return [await self._polls.open(title, Count(vote, question).options, self._lasts, key)]

        sent = [each.post for each in await self._store.sent.under(room.id, key)]
        posts = sent or await self._coordinator.outbox.send(key, post, [question.id])
        # Whatever its state by now, so that a poll that is called off is closed too.
        for state in ("open", "withdrawn"):
            await self._store.votes.change(
                vote.id, state, posts=[*vote.posts, posts[0].id], closes=self._clock() + self._lasts
            )

    async def _close(self, count: Count) -> None:
        vote = self._vote
        await self._polls.close(vote.posts[-1])
        ballots = await self._polls.ballots(vote.posts[-1])
        chosen = Counter(ballots.values())
        totals = [*vote.totals, [chosen[option] for option in range(len(count.options))]]
        if self._is_before:
            await self._save(closes=None, totals=totals)
            self._coordinator.wake()
            return
        moves = None
        if len(vote.posts) == 2:
            before, options = await self._polls.ballots(vote.posts[0]), range(len(count.options))
            both = Counter((before[voter], ballots[voter]) for voter in before.keys() & ballots.keys())
            moves = [
                [old, new, n] for (old, new), n in sorted(both.items()) if old in options and new in options
            ]
        await self._save(closes=None, totals=totals, moves=moves, state="counted", ended_at=self._clock())

    async def _announce(self, count: Count) -> None:
        key = f"vote {self._coordinator.room.id} {self._vote.id}"
        if not await self._store.sent.has(self._coordinator.room.id, key):
            notice = Notice(count.announcement(), key=key, made_from=[self._vote.question])
            await self._coordinator.outbox.notify(notice, again=True)
        await self._save(state="done")

    async def _wind_up(self) -> None:
        vote = self._vote
        if vote.closes:
            with suppress(RoomError):  # It may be the poll itself that is gone.
                await self._polls.close(vote.posts[-1])
        if self._is_on:
            self._coordinator.wait_for_people(self._clock())
            self._coordinator.wake()
        if self._coordinator.record.enabled:
            await self._coordinator.tell(say("The vote is called off."), key=f"vote {vote.id} off")
        await self._save(state="off", closes=None, totals=[])

    async def _save(self, **changes: Any) -> None:
        await self._store.votes.change(self._vote.id, self._vote.state, **changes)
