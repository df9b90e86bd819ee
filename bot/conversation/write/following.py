"""What a room does for the question that it follows. It says nothing, but that it has stopped listening.

Each line is read once, when the room is idle, so a digest has no model to wait for.
"""

import logging
from datetime import datetime, timedelta
from itertools import chain, cycle

from bot.conversation.dialogue import Dialogue, subject_of
from bot.conversation.state import RoomState
from bot.conversation.write.casework import Casework
from bot.conversation.write.chores import Interruptibly
from bot.conversation.write.members import Members
from bot.debate.hearing import compare
from bot.debate.ledger import Ledger
from bot.debate.phases import ARGUED
from bot.debate.searches import Search
from bot.errors import ModelError, NoUsableDraft
from bot.locale import say
from bot.models import Priority
from storage.followed import Followed

RETRY_AFTER = timedelta(minutes=5)
AT_ONCE, REMEMBERED = 20, 30  # New lines in one comparison, and the reasons that they are compared with.
REASONS = ("first", "second", "point", "compromise")  # The verdicts on lines that give one.
WITNESSES = 3  # Lines kept for a point that members made, in case one is erased.

log = logging.getLogger(__name__)


class Following:
    """As with `Chores`, each method does its work if that is due, and returns whether it was."""

    def __init__(
        self, state: RoomState, interruptibly: Interruptibly, casework: Casework, members: Members
    ) -> None:
        self._state, self._interruptibly = state, interruptibly
        self._casework, self._members = casework, members
        self._failed_at: datetime | None = None

    @property
    def due_at(self) -> datetime | None:
        """When there will be work, even if nobody writes."""
        followed, retry_at = self._state.followed, self._failed_at and self._failed_at + RETRY_AFTER
        times = [followed and followed.until, followed and retry_at]
        return min((each for each in times if each and each > self._state.clock()), default=None)

    async def work(self) -> bool:
        state = self._state
        followed, now = await state.store.followed.current(state.room.id), state.clock()
        is_resting = self._failed_at and abs(now - self._failed_at) < RETRY_AFTER
        try:
            if followed and not is_resting and await self._step(followed):
                return True
        except ModelError as error:
            log.warning("%s: the talk on its followed question waits to be read. %s", state.room.name, error)
            self._failed_at = now
        return await self._end()

    async def _step(self, followed: Followed) -> bool:
        """In order: the sides, the members' lines, the circle's points, and which of all those are alike."""
        state, store, question = self._state, self._state.store, followed.question
        if not (record := await store.ledgers.get(question.id)):
            await self._casework.frame_apart(await self._dialogue_of(followed), question)
            return True
        ledger = Ledger.from_record(record)
        if line := await store.followed.first_unread(followed):
            if line.id in ledger.compared:  # It has been edited.
                ledger.compare_again(line.id)
                await store.ledgers.save(question.id, ledger.to_json())
            said, asked = [await subject_of(each.id, state.services) for each in (line, question)]
            if said and asked:
                bearing = self._members.bearing(said, asked)
                reading = self._members.verdict(line, bearing, ledger, Priority.CHORE)
                await store.ledgers.add_verdict(question, line, await self._interruptibly(reading))
            return True
        if search := next((each for each in self._searches(ledger) if each.key not in ledger.searched), None):
            await self._casework.search_apart(await self._dialogue_of(followed), ledger, search)
            return True
        return await self._compare(ledger)

    def _searches(self, ledger: Ledger) -> list[Search]:
        """Members find the obvious points themselves, so the lenses look too, unless the model is small."""
        sides = ([0, 1] if ledger.is_two_sided else [None]) if ledger.kind in ARGUED else []
        lenses = [] if self._state.models.main.is_small else list(self._state.cast)
        return [
            *(Search("list", side) for side in sides),
            *(Search("lens", side, lens) for side, lens in zip(cycle(sides), lenses, strict=False)),
        ]

    async def _compare(self, ledger: Ledger) -> bool:
        state, due = self._state, ledger.uncompared()[:AT_ONCE]
        if state.models.main.is_small or ledger.kind not in ARGUED or not due:
            return False
        # A line that was edited or erased has lost its verdict.
        firsts = [[each for each in own if each in ledger.verdicts][:1] for own in ledger.alike[-REMEMBERED:]]
        lines = await state.store.messages.readable([*chain(*firsts), *due])
        earlier, new = ([each for each in lines if (each.id in due) == is_new] for is_new in (False, True))
        asker = state.models.asker(priority=Priority.CHORE)
        try:
            compared = await self._interruptibly(compare(new, earlier, ledger.points, asker)) if new else []
        except NoUsableDraft:  # It would do no better later. The embedding groups these.
            compared = []
        for found in compared:
            if ledger.verdicts[found.line.id] in REASONS:
                ledger.group(found.line.id, found.repeats.id if found.repeats else None)
            for point in found.points:
                point.backers = [*point.backers, found.line.id][:WITNESSES]
        ledger.compared += due
        await state.store.ledgers.save(ledger.question.id, ledger.to_json())
        return True

    async def _dialogue_of(self, followed: Followed) -> Dialogue:
        """It holds the question alone, with what came along with that."""
        record = await self._state.store.dialogues.get(followed.question.dialogue or 0)
        assert record, "A followed question opened a dialogue."
        dialogue = await Dialogue.load(record, self._state.services)
        dialogue.framed, dialogue.raised = dialogue.raised, None
        return dialogue

    async def _end(self) -> bool:
        state = self._state
        if not await state.store.followed.is_over(state.room.id, state.clock()):
            return False
        async with state.changing():
            if await state.store.followed.is_over(state.room.id, state.clock()):
                await state.stop_following()
                await state.queue_notice(
                    say(
                        "Circle has stopped following the question here. It reads again only "
                        "while a dialogue is open."
                    )
                )
        return True
