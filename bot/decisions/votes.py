"""A vote of the members before a debate and after it, as the platform's own polls.

Only totals are kept. Each step is saved, so a restart goes on with the same polls.
"""

import asyncio
import logging
from dataclasses import replace
from datetime import timedelta

from bot.conversation.coordinator import Coordinator
from bot.errors import RoomError, RoomUnreachable
from bot.locale import say, speaking
from bot.retries import retrying
from bot.rooms.base import Polls
from bot.tasks import Backoff
from storage import Post, StoreError
from storage.votes import Vote

LOOK_EVERY_SECONDS = 0.5

log = logging.getLogger(__name__)


class Votes:
    def __init__(self) -> None:
        self._held: dict[str, asyncio.Task[None]] = {}

    def take_up(self, coordinator: Coordinator) -> None:
        """Go on with whatever votes the room has in the store."""
        room, earlier = coordinator.room, self._held.get(coordinator.room.id)
        if polls := room.polls:
            self._held[room.id] = task = asyncio.create_task(_hold_all(coordinator, polls, earlier))
            task.add_done_callback(lambda _: self._held.get(room.id) is task and self._held.pop(room.id))

    def is_held_in(self, room: str) -> bool:
        return room in self._held

    async def close(self) -> None:
        for task in self._held.values():
            task.cancel()
        await asyncio.gather(*self._held.values(), return_exceptions=True)


async def _hold_all(coordinator: Coordinator, polls: Polls, earlier: asyncio.Task[None] | None) -> None:
    votes = coordinator.services.store.votes
    if earlier:
        await asyncio.wait([earlier])
    with speaking(lambda: coordinator.settings.language):
        async for attempt in retrying((StoreError, RoomUnreachable), Backoff(), coordinator.room.name):
            with attempt:
                while vote := await votes.unfinished(coordinator.room.id):
                    try:
                        await _Ballot(coordinator, polls, vote).hold()
                    except (RoomUnreachable, StoreError):
                        raise
                    except RoomError as error:  # Such as a poll that a moderator deleted.
                        log.warning("%s: a vote was given up. %s", coordinator.room.name, error)
                    except Exception:
                        log.exception("%s: a vote failed.", coordinator.room.name)
                    await votes.finish(vote.dialogue)


class _Ballot:
    def __init__(self, coordinator: Coordinator, polls: Polls, vote: Vote) -> None:
        self._coordinator, self._polls, self._vote = coordinator, polls, vote
        self._clock = coordinator.services.clock

    async def hold(self) -> None:
        if not self._vote.totals:
            await self._poll(say("Before the debate: where do you stand?"))
        while not self._vote.post and len(self._vote.totals) == 1 and self._is_on:
            if not await self._coordinator.has_more_to_say():
                break
            await asyncio.sleep(LOOK_EVERY_SECONDS)
        if len(self._vote.totals) == 1 and (self._vote.post or self._is_on):
            await self._poll(say("After the debate: where do you stand now?"))
        if (
            len(totals := self._vote.totals) == 2
            and any(map(any, totals))
            and self._coordinator.record.enabled
        ):
            moves = (
                f"{answer} {before} → {after}"
                for answer, before, after in zip(_answers(), *totals, strict=True)
            )
            text = say("**How the room moved:** {moves}.", moves=", ".join(moves))
            await self._coordinator.tell(text, key=f"vote {self._vote.dialogue}")

    @property
    def _is_on(self) -> bool:
        dialogue = self._coordinator.dialogue
        return bool(dialogue and dialogue.id == self._vote.dialogue)

    async def _poll(self, question: str) -> None:
        """The question names nobody's words, so there is nothing in it to erase."""
        coordinator, vote = self._coordinator, self._vote
        key, is_first = f"poll {coordinator.room.id} {vote.dialogue} {len(vote.totals)}", not vote.totals
        lasts = timedelta(seconds=coordinator.settings.vote_seconds)

        async def post(again: bool) -> list[Post]:
            return [await self._polls.open(question, _answers(), key)]

        if not (vote.post and vote.closes):
            posts = await coordinator.outbox.send(key, post)
            await self._save(post=posts[0].id, closes=self._clock() + lasts)
        closes = min(self._vote.closes or self._clock(), self._clock() + lasts)  # The clock may be set back.
        while self._is_on and self._clock() < closes:
            if is_first:
                coordinator.wait_for_people(closes)
            await asyncio.sleep(LOOK_EVERY_SECONDS)
        totals = await self._polls.close(self._vote.post or "", len(_answers()))
        await self._save(post=None, closes=None, totals=[*vote.totals, totals])
        coordinator.wake()

    async def _save(self, **changes: object) -> None:
        self._vote = replace(self._vote, **changes)  # type: ignore[arg-type]
        await self._coordinator.services.store.votes.save(self._vote)


def _answers() -> list[str]:
    return [say("Yes"), say("No"), say("Unsure")]
