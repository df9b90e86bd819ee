"""Makes a room's personas speak: one task that follows the agenda, a step at a time.

Work on a model runs in a child task, which `interrupt` cancels. Storing and posting are never cancelled
that way, so a turn is either dropped whole or said once.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, TypeVar

from bot.conversation.choose import agenda
from bot.conversation.choose.choice import passes_over, takes_up_the_question
from bot.conversation.choose.jobs import Offers
from bot.conversation.dialogue import Dialogue
from bot.conversation.setbacks import Setbacks
from bot.conversation.state import RoomState
from bot.conversation.write.casework import Casework
from bot.conversation.write.chores import Chores
from bot.conversation.write.following import Following
from bot.conversation.write.members import Members
from bot.conversation.write.turns import Turn
from bot.debate import phases
from bot.drafting.writer import Written
from bot.errors import ModelError, RoomError, RoomUnreachable
from bot.locale import later, say
from bot.models import Priority
from bot.tasks import Backoff
from storage import Request, StoreError

NOBODY_FREE = later("Nobody is free to speak: no persona takes two turns running, or one while muted.")

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Interrupted(Exception):
    """A person did something that makes the work in hand pointless."""


class Conductor:
    def __init__(self, state: RoomState, *, paced: bool) -> None:
        self._state = state
        self._paced = paced
        self._woken = asyncio.Event()
        self._resting = asyncio.Event()
        self._work: asyncio.Task[Any] | None = None
        self._interrupted = False
        self._setbacks = Setbacks(state)
        self._chores = Chores(state, self._interruptibly)
        self._casework = Casework(state, self._for_the_next_turn, self._setbacks.debate_failed)
        self._members = Members(state, self._interruptibly)
        apart = Casework(state, self._interruptibly, self._setbacks.debate_failed)  # No turn pays for it.
        self._following = Following(state, self._interruptibly, apart, self._members)
        self._preparing: agenda.Speak | None = None
        self._posted_at: datetime | None = None
        self._declined: tuple[int, int, str | None] | None = None  # Where and why, so as to say it once.
        self._stalled: int | None = None  # The dialogue that has been told why its turns wait.
        self.turn: Turn | None = None  # The one being written.
        state.outbox.on_waiting = self.wake

    @property
    def failure(self) -> Exception | None:
        """Why the latest turn failed, if it did."""
        return self._setbacks.failure

    @property
    def has_turns_to_take(self) -> bool:
        dialogue = self._state.dialogue
        return bool(dialogue and (dialogue.turns_left or dialogue.requests)) and not self._resting.is_set()

    @property
    def is_resting(self) -> bool:
        return self._resting.is_set()

    def wake(self) -> None:
        self._resting.clear()
        self._woken.set()

    def interrupt(self, *, answers_too: bool = False) -> None:
        """Drop the work in hand. An answer to a person goes on, unless `answers_too`."""
        if answers_too or not (self.turn and self.turn.request):
            self._interrupted = True
            if self._work:
                self._work.cancel()
        self.wake()

    async def rested(self) -> None:
        """Wait until there is nothing more to do."""
        await self._resting.wait()

    async def run(self) -> None:
        store_failed, backoff = False, Backoff(1, self._state.services.timings.recovery)
        while True:
            try:
                if store_failed:  # Reading memory back from it may have failed as well.
                    async with self._state.steady():
                        await self._state.load()
                self._woken.clear()
                all_posted = await self._post_stored()
                self._interrupted = store_failed = False
                await (self._step() if all_posted else self._rest(None))
            except Interrupted:
                continue
            except Exception as error:
                # One room's trouble must not end the others' talk, and a full disk may be cleared.
                self._setbacks.step_failed(error)
                store_failed = isinstance(error, StoreError)
                self._resting.set()
                if store_failed:
                    await self._setbacks.excuse_the_wait()
                await asyncio.sleep(backoff.pause())
            else:
                self._setbacks.step_went_well()
                backoff.reset()

    async def _step(self) -> None:
        state = self._state
        if await state.place_answer():  # The next choice depends on it.
            return
        async with state.steady():
            now, dialogue, silent_at = state.clock(), state.dialogue, state.silent_at
        if state.record.paused or not state.record.enabled:
            await self._rest(None)
            return
        if dialogue is None or silent_at is None:
            if not await self._idle_chore():
                await self._rest(None)
            return
        # Until its model server has come up, a persona is left out and the answers that it owes wait.
        absent = state.models.absent
        waiting = [
            each for each in dialogue.requests if each.persona in absent or absent >= {*state.cast.names}
        ]
        step = agenda.next_step(
            replace(dialogue, requests=[each for each in dialogue.requests if each not in waiting]),
            state.cast,
            muted={*state.record.muted, *absent},
            passed_over=self._setbacks.passed_over,
            exact=state.exact_turns is not None,
            direct=state.room.direct,
            quiet_at=state.people.quiet_at if self._paced else None,
            silent_at=silent_at,
            now=now,
        )
        match step:
            case agenda.Speak(request=Request()):
                await self._speak(dialogue, step)
            case agenda.Decline(request, reason):
                who = request.persona
                away = (
                    say("{who} is muted or has left the cast.", who=who)
                    if who
                    else say("Everyone is muted or has left the cast.")
                )
                await self._setbacks.give_up(request, reason or away)
                self._declined = dialogue.id, dialogue.turn_count, reason
            case agenda.Refuse(reason):
                async with state.changing():
                    state.budget.stop_talk()
                    if self._declined != (dialogue.id, dialogue.turn_count, reason):
                        await state.queue_notice(reason)
                self._declined = None
            case agenda.End() | agenda.Rest() if waiting or (absent and dialogue.turns_left):
                await self._setbacks.excuse_the_model(dialogue, waiting)
                await self._rest(None)
            case agenda.End():
                async with state.changing():
                    if state.dialogue is dialogue and state.silent_at == silent_at:
                        await state.close_dialogue(dialogue.active_at)
            case agenda.Speak() if await self._members.read_in(dialogue, Priority.TALK):
                pass
            case agenda.Wait() | agenda.Rest() if await self._members.read_in(dialogue, Priority.CHORE):
                pass
            case agenda.Speak() if (
                not dialogue.bought and state.exact_turns is None and _is_for_nothing(dialogue, step)
            ):
                async with state.changing():
                    if state.dialogue is dialogue and not self._interrupted:
                        state.budget.drop_earned()
            case _ if not _person_waits(dialogue) and await self._chores.summarise(dialogue):
                pass
            case agenda.Speak():
                await self._speak(dialogue, step)
            case agenda.Wait() if state.people.invited_until and await self._chores.warm(dialogue):
                pass
            case agenda.Wait(until):
                await self._sleep(until)
            case agenda.Rest() if dialogue.turns_left and self._setbacks.passed_over:
                await self._setbacks.stop_talking(say("Nobody could find the words."))
            case agenda.Rest() if dialogue.bought and self._stalled != dialogue.id:
                self._stalled = dialogue.id
                await state.tell(say(NOBODY_FREE), key=f"nobody free {dialogue.id}")
            case agenda.Rest() if await self._idle_chore():
                pass
            case agenda.Rest() if self._paced and await self._chores.warm(dialogue):
                pass
            case agenda.Rest(until):
                await self._rest(until)

    async def _idle_chore(self) -> bool:
        return (
            await self._chores.embed_missing()
            or await self._following.work()
            or await self._chores.write_journal()
        )

    async def _speak(self, dialogue: Dialogue, step: agenda.Speak) -> None:
        state = self._state
        if await self._prepare(dialogue, step) or await self._wind_up(dialogue, step):
            return
        turn = Turn(state.services, dialogue, step, state.settings, state.record.setup.brief)
        if turn.choice.is_pointless and state.exact_turns is None:
            await self._setbacks.stop_talking(say("The talk is going in circles."))
            return
        self.turn = turn
        try:
            async with state.room.composing(turn.persona) as show:
                written = await self._interruptibly(self._write(turn, show))
            async with state.changing():
                stale = self._interrupted or state.dialogue is not dialogue
                if not stale and state.exact_turns is None and turn.adds_nothing(written):
                    state.budget.drop_earned()
                elif not stale:
                    await self._setbacks.excuse_free_talk(dialogue)
                    await turn.store(state, written)
        except ModelError as error:
            await self._setbacks.failed(turn, error)
            return
        except Exception as error:
            if isinstance(error, Interrupted) or not self._setbacks.is_hopeless(error):
                raise
            await self._setbacks.cannot_speak(turn)
            return
        finally:
            self.turn = None
        self._setbacks.turn_was_had()

    async def _prepare(self, dialogue: Dialogue, step: agenda.Speak) -> bool:
        """Does one step of the work that the turn must wait for. False if none is left."""
        self._preparing = step
        if takes_up_the_question(dialogue, step):
            return await self._casework.prepare(dialogue)
        asked = step.request.message if step.request else dialogue.last_turn
        return bool(asked and await self._casework.hear_out(dialogue, asked))

    async def _wind_up(self, dialogue: Dialogue, step: agenda.Speak) -> bool:
        """A debate that has no point left goes to its closing, or rests. False if it goes on."""
        state, ledger, last = self._state, dialogue.running, dialogue.last_turn
        if not (ledger and ledger.points and last) or step.request:
            return False
        if last.kind != "persona" and not _is_for_nothing(dialogue, step):
            return False
        if state.exact_turns is not None or self._casework.has_failed(dialogue):
            return False
        if Offers.to(step.candidates, state.cast, dialogue).jobs:
            return False
        async with state.changing():
            if state.dialogue is dialogue and dialogue.last_turn is last:
                if dialogue.bought > 1 and ledger.turns >= phases.FEWEST_BEFORE_CLOSING:
                    state.budget.drop_earned()
                    state.budget.shorten(1)
                    return True
                if dialogue.bought and ledger.kind != "personal":  # Advice has ended in its question.
                    await state.queue_notice(
                        say("The circle has made every point that it found. Add one of your own?")
                    )
                state.budget.stop_talk()
        return True

    async def _write(self, turn: Turn, show: Callable[[str], None]) -> Written:
        """The circle's own turn is written during the pause before it, and held until that is over."""
        written = await turn.write(show)
        if turn.choice.closes and (ledger := turn.dialogue.running):
            written = replace(written, summary=await self._casework.summary(turn.dialogue, ledger))
        while self._paced and not turn.request and (due := self._due(turn)) and self._state.clock() < due:
            await self._sleep(due)
        return written

    def _due(self, turn: Turn) -> datetime | None:
        pace = timedelta(seconds=self._state.settings.pace_seconds)
        self._posted_at = self._posted_at and min(self._posted_at, self._state.clock())  # If set back.
        read_at = self._posted_at + pace if self._posted_at and not turn.answering else None
        return max(filter(None, [read_at, self._state.people.quiet_at]), default=None)

    async def _post_stored(self) -> bool:
        """False if a turn is held back. No new one is written until that is posted or withdrawn."""
        held: set[int] = set()
        while waiting := [each for each in await self._state.unposted() if each.id not in held]:
            message = waiting[0]
            try:
                if not await self._state.deliver(message):
                    held.add(message.id)
                    continue
            except RoomUnreachable:
                raise  # It stays in the outbox, and `run` tries again.
            except RoomError as error:
                log.error("%s", error)
                await self._setbacks.cannot_post(message, str(error))
            except Exception as error:
                if not self._setbacks.is_hopeless(error):
                    raise
                await self._setbacks.cannot_post(message)
            else:
                if message.kind == "persona":
                    self._posted_at = self._state.clock()
        return not held

    async def _for_the_next_turn(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Whoever pays for a turn pays for finding its point."""
        return await self._interruptibly(work, self._preparing)

    async def _interruptibly(
        self, work: Coroutine[Any, Any, Result], step: agenda.Speak | None = None
    ) -> Result:
        if self._interrupted:
            work.close()
            raise Interrupted
        with self._state.paying(self.turn or step):  # The task inherits who pays for its model calls.
            self._work = task = asyncio.create_task(work)
        try:
            await asyncio.wait([task])
        finally:
            self._work = None
            if task.cancel():  # We are being shut down.
                await asyncio.wait([task])
        if task.cancelled():
            raise Interrupted
        return task.result()

    async def _rest(self, until: datetime | None) -> None:
        if not self._woken.is_set():
            self._resting.set()
        await self._sleep(min(filter(None, [until, self._following.due_at]), default=None))

    async def _sleep(self, until: datetime | None) -> None:
        """Until then, or until something happens."""
        seconds = (until - self._state.clock()).total_seconds() if until else None
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._woken.wait()
        self._woken.clear()


def _is_for_nothing(dialogue: Dialogue, step: agenda.Speak) -> bool:
    return passes_over(dialogue, step) and not (dialogue.running and dialogue.running.members_point())


def _person_waits(dialogue: Dialogue) -> bool:
    return bool(dialogue.turns_left and dialogue.last_turn and dialogue.last_turn.kind == "human")
