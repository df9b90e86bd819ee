"""What a room does when a turn cannot be written, stored or posted: whom it tells, and when it gives up."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from bot.conversation.dialogue import Dialogue
from bot.conversation.outbox import Excuse
from bot.conversation.state import RoomState
from bot.conversation.write.turns import Turn
from bot.errors import (
    ModelError,
    ModelTooSlow,
    ModelUnavailable,
    NoUsableDraft,
    PromptRefused,
    RateLimited,
    RoomError,
)
from bot.locale import later, say
from bot.models.meter import BudgetSpent
from storage import Message, Request, StoreError

FAILURES_BEFORE_REST = 3
SURPRISES_BEFORE_GIVING_UP = 3
_SEE_LOG = later("Something went wrong; Circle's log says what.")
_CAUSES = {
    NoUsableDraft: later("The model wrote nothing fit to post."),
    PromptRefused: later("The model's host refused the prompt."),
    ModelTooSlow: later("The model took too long."),
    RateLimited: later(
        "The model's host takes no more calls for now: its rate limit or its daily quota is reached."
    ),
    ModelUnavailable: later("The model server is down or refusing; Circle's log says why."),
    ModelError: later("The model server failed; Circle's log says why."),
}

log = logging.getLogger(__name__)


def _cause_of(error: ModelError) -> str:
    return next(text for kind, text in _CAUSES.items() if isinstance(error, kind))


class Setbacks:
    def __init__(self, state: RoomState) -> None:
        self._state = state
        self._excuse = Excuse(state.outbox, state.services.timings)
        self._excused: set[str] = set()
        self._surprises = 0  # Errors in a row that are neither the store's, the room's nor the model's.
        self.passed_over: set[str] = set()  # Who found no words for the turn that is due.
        self.failure: Exception | None = None
        self._untold: tuple[Message, ModelError] | None = None  # A question, and why it has no debate.
        self._undebated: int | None = None  # The last question of which the room was told so.

    def turn_was_had(self) -> None:
        self.passed_over.clear()
        self.failure = None

    def step_went_well(self) -> None:
        self._surprises = 0
        self._excuse.store_works()

    def step_failed(self, error: Exception) -> None:
        explained = isinstance(error, StoreError | RoomError)
        log.error("%s: %s", self._state.room.name, error, exc_info=not explained)
        self._surprises += not explained
        self.failure = error

    async def excuse_the_wait(self) -> None:
        if (dialogue := self._state.dialogue) and dialogue.requests:
            with suppress(StoreError):
                await self._excuse.store_failed(await self._state.post_of(dialogue.requests[0].message.id))

    async def excuse_the_model(self, dialogue: Dialogue, waiting: Sequence[Request]) -> None:
        """Say once, for each question or else for the dialogue, that it waits for the model server."""
        text = say("The model server is not up yet. The circle will go on by itself when it is.")
        for message in dict.fromkeys(request.message.id for request in waiting) or [None]:
            key = f"no model {dialogue.id} {message}"
            if key not in self._excused:
                await self._state.tell(text, reply_to=await self._state.post_of(message), key=key)
                self._excused.add(key)

    def is_hopeless(self, error: Exception) -> bool:
        """Whether to give up on a turn after repeated unexpected errors, so that later ones can be taken."""
        expected = isinstance(error, StoreError | RoomError)
        if expected or self._surprises < SURPRISES_BEFORE_GIVING_UP - 1:
            return False
        log.error("%s: given up. %s", self._state.room.name, error, exc_info=error)
        self.failure, self._surprises = error, 0
        return True

    async def cannot_post(self, message: Message, reason: str = _SEE_LOG) -> None:
        async with self._state.changing():
            await self._state.store.messages.mark_posted(message, [])
            if message.kind == "persona":
                await self._halt(
                    say(
                        "{speaker}'s turn could not be posted. {reason}",
                        speaker=message.speaker,
                        reason=say(reason),
                    ),
                    message.reply_to,
                )

    async def failed(self, turn: Turn, error: ModelError) -> None:
        """The operator's log gets the details. The room gets the kind of trouble, and no addresses."""
        if isinstance(error, BudgetSpent):
            await self._state.halt(error)
            return
        self.failure = error
        if isinstance(error, NoUsableDraft) and not turn.request:
            self.passed_over.add(turn.persona.name)
            if len(self.passed_over) < FAILURES_BEFORE_REST:
                return
        log.error("%s", error)
        await self.cannot_speak(turn, _cause_of(error))

    def debate_failed(self, question: Message, error: ModelError) -> None:
        log.warning("The circle talks freely for now. %s", error)
        if question.id != self._undebated:
            self._untold = question, error

    async def excuse_free_talk(self, dialogue: Dialogue) -> None:
        """Inside `state.changing()`, with a turn in hand. Without one, the room is told of that failure."""
        untold, self._untold = self._untold, None
        if untold and untold[0].dialogue == dialogue.id and dialogue.bought:
            self._undebated = untold[0].id
            text = later("The circle could not prepare the debate, and talks freely for now. {cause}")
            await self._state.queue_notice(say(text, cause=say(_cause_of(untold[1]))))

    async def cannot_speak(self, turn: Turn, cause: str = _SEE_LOG) -> None:
        if turn.request:
            await self.give_up(
                turn.request,
                say(
                    "{name} could not answer. {cause} Please ask again.",
                    name=turn.persona.name,
                    cause=say(cause),
                ),
            )
        else:
            await self.stop_talking(say(cause))

    async def give_up(self, request: Request, reason: str) -> None:
        state = self._state
        async with state.changing():
            dialogue = state.dialogue
            if not dialogue or all(each.id != request.id for each in dialogue.requests):
                return  # It was erased, or the dialogue ended with an apology of its own.
            await state.queue_notice(reason, request.message.id)
            await state.budget.settle(request)
            state.budget.answer_failed(
                model_works=not isinstance(self.failure, ModelUnavailable | ModelTooSlow)
            )

    async def stop_talking(self, reason: str) -> None:
        async with self._state.changing():
            await self._halt(reason)

    async def _halt(self, reason: str, about: int | None = None) -> None:
        """Inside `state.changing()`."""
        state = self._state
        self.passed_over.clear()
        state.budget.stop_talk()
        if state.dialogue:
            state.dialogue.last_rescue = (state.dialogue.turn_count, None)
        prefix = state.room.command_prefix
        await state.queue_notice(
            say("{reason} The circle rests; `{prefix}continue` goes on.", reason=reason, prefix=prefix), about
        )
