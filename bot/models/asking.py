"""The one way to ask a model.

`Asker.ask` tries again after a passing fault or an unusable reply, counts each call, replays an experiment's
tape, and hands over a reply without its reasoning and without what the child guard forbids.
"""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, cycle
from typing import Any, TypeVar

from bot.errors import ModelError, ModelTooSlow, ModelUnavailable, NoUsableDraft, PromptRefused
from bot.models.base import THINKING_TOKENS, Chat, Completion, Enough, Model
from bot.models.meter import BudgetSpent
from bot.models.queue import Priority
from bot.models.reasoning import after_reasoning, has_closing_tag, without_reasoning
from bot.models.replies import chosen, unwrapped
from bot.models.tokens import estimate_tokens
from bot.safeguard import Guard
from personas import Sampling
from storage.prompts import render
from storage.text.sentences import whole_sentences

ATTEMPTS = 3  # Unless the caller says otherwise. A failing server never gets more.
LABEL_TOKENS = 8
STILL_REASONING = "unfinished reasoning"

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Unusable(Exception):
    """Raised by a reply's reader, to have the model asked again. The message says what was wrong."""


@dataclass(frozen=True)
class Reply:
    completion: Completion
    sampling: Sampling
    attempts: int
    seconds: float  # In the model, over all attempts.
    guard: Guard

    @property
    def cut_off(self) -> bool:
        return self.completion.finish.cut_off

    @property
    def raw(self) -> str:
        """All that the model wrote, unguarded, for a reader with stricter checks of its own."""
        return unwrapped(self.completion.text) if self.sampling.pattern else self.completion.text

    def text(self, *, whole: bool = True) -> str:
        """Without reasoning, or lines that the guard forbids. If `whole`, without a torn sentence."""
        if (text := without_reasoning(unwrapped(self.completion.text))) is None:
            raise Unusable(STILL_REASONING)
        if self.guard.sexualises(text):
            text = "\n".join(line for line in text.splitlines() if not self.guard.sexualises(line))
            text = "" if self.guard.sexualises(text) else text
        return whole_sentences(text) if self.cut_off and whole else text


@dataclass
class Tally:
    """What one piece of work has cost, with the calls that failed and the replies that were dropped."""

    before_call: Callable[[bool], Awaitable[None]]  # It is told whether the call is a retry, and may raise.
    calls: int = 0
    finished: list[Completion] = field(default_factory=list)
    prompt_tokens: int = 0
    reply_tokens: int = 0

    def add(self, chat: Chat, completion: Completion) -> None:
        self.finished.append(completion)
        self.prompt_tokens += completion.finish.prompt_tokens or _tokens_in(chat)
        self.reply_tokens += completion.finish.reply_tokens or estimate_tokens(completion.text)

    @property
    def is_estimated(self) -> bool:
        """A call that broke off reports nothing, and neither do some servers."""
        finishes = [each.finish for each in self.finished]
        return len(finishes) < self.calls or any(
            each.estimated or None in (each.prompt_tokens, each.reply_tokens) for each in finishes
        )


@dataclass(frozen=True)
class Asker:
    """Asks one model. `Models.asker` makes one whose guard knows the cast."""

    model: Model
    seed: int = 0
    priority: Priority = Priority.TALK
    guard: Guard = field(default_factory=lambda: Guard(()))
    tally: Tally | None = None
    patient: bool = False  # A server that is down or slow gets a second try, since nobody is waiting.

    async def ask(
        self,
        chat: Chat,
        samplings: Iterable[Sampling],
        read: Callable[[Reply], Result],
        *,
        attempts: int = ATTEMPTS,
        most_tokens: int | None = None,
        watch: Callable[[], Enough | None] = lambda: None,
    ) -> Result:
        """What `read` makes of the first reply that it can use. Raises ModelError if there is none.

        Each attempt takes the next of `samplings`, and a new `watch`. After a reply that was cut off and
        unusable, the limit doubles, up to `most_tokens`.
        """
        seconds, stretch, thinking, patient, fault = 0.0, 1, 0, self.patient, ""
        for attempt, sampling in zip(range(1, attempts + 1), samplings, strict=False):
            most = most_tokens or sampling.max_tokens
            sampling = replace(sampling, max_tokens=min(stretch * sampling.max_tokens, most) + thinking)
            try:
                completion = await self._complete(chat, sampling, watch)
            except (BudgetSpent, NoUsableDraft, PromptRefused):
                raise
            except ModelError as error:
                is_outage = isinstance(error, ModelUnavailable | ModelTooSlow)
                if (is_outage and not patient) or attempt >= min(attempts, ATTEMPTS):
                    raise
                patient = patient and not is_outage
                log.warning("%s Trying again.", error)
                await asyncio.sleep(self.model.retry_seconds * attempt)
                continue
            seconds += completion.seconds
            reply = Reply(completion, sampling, attempt, seconds, self.guard)
            self.model.thinks_aloud |= has_closing_tag(reply.raw)
            try:
                return read(reply)
            except Unusable as unusable:
                fault = str(unusable)
            log.debug("Dropped a reply of %s: %s.", self.model.name, fault)
            if reply.cut_off:  # One long sentence may have used up the limit, or reasoning.
                stretch = 2
                if fault == STILL_REASONING:
                    unused = self.model.context_tokens - most - _tokens_in(chat)
                    thinking = max(min(THINKING_TOKENS[0], unused), 0)
        raise NoUsableDraft(
            f"{self.model.name} wrote nothing usable in {attempts} tries (the last: {fault}). "
            "If this keeps happening, choose a larger model, and one that does not think aloud."
        )

    async def read(
        self,
        role: str,
        task: str,
        tokens: int,
        read: Callable[[Reply], Result],
        *,
        temperature: float = 0.3,
        pattern: str | None = None,
        pictures: Sequence[bytes] = (),
        before: Sequence[str] = (),
        enough: Enough | None = None,
    ) -> Result:
        """As `ask`, for a prompt of plain text. It is never stored, so it may hold people's words.

        The `role` is fixed and comes first, so that a server reads it once. `before` are earlier tasks and
        their replies, in turn.
        """
        turns = zip(cycle(("user", "assistant")), (*before, task))
        chat: list[dict[str, Any]] = [
            {"role": speaker, "content": render([text])} for speaker, text in (("system", role), *turns)
        ]
        chat[1] |= {"images": list(pictures)} if pictures else {}
        samplings = (Sampling(temperature, 0.9, tokens, seed, pattern) for seed in count(self.seed))
        return await self.ask(chat, samplings, read, watch=lambda: enough and _past_reasoning(enough))

    async def text(self, role: str, task: str, tokens: int, *, whole: bool = True, **options: Any) -> str:
        """The reply's words, as `Reply.text` gives them. The `options` are those of `read`."""
        return await self.read(role, task, tokens, lambda reply: reply.text(whole=whole), **options)

    async def pick(self, role: str, task: str, labels: Sequence[str]) -> str | None:
        """None if the reply is none of the labels. A pattern would skew a small model's choice."""

        def begun(reply: str) -> str | None:
            first = re.match(r"\W*(\w{3,})", reply.casefold())
            return next((each for each in labels if first and each.startswith(first[1])), None)

        def has_chosen(so_far: str) -> bool:
            return "<" not in so_far and bool(begun(so_far))

        reply = await self.text(role, task, LABEL_TOKENS, temperature=0, enough=has_chosen, whole=False)
        return begun(reply) or chosen(reply, labels)

    async def warm_up(self, chat: Chat) -> None:
        """Has the server load the model and read a prompt."""
        # One token, since Ollama takes zero to mean no limit.
        await self.ask(chat, [Sampling(1, 1, max_tokens=1, seed=0)], lambda reply: None, attempts=1)

    async def _complete(
        self, chat: Chat, sampling: Sampling, watch: Callable[[], Enough | None]
    ) -> Completion:
        model, tally = self.model, self.tally

        def call() -> Awaitable[Completion]:
            return model.complete(chat, sampling, self.priority, watch())

        if tally:
            await tally.before_call(bool(tally.calls))
            tally.calls += 1
        completion = await (model.tape.play(model, chat, sampling, call) if model.tape else call())
        if tally:
            tally.add(chat, completion)
        return completion


def _tokens_in(chat: Chat) -> int:
    return sum(estimate_tokens(message["content"]) for message in chat)


def _past_reasoning(enough: Enough) -> Enough:
    def has_enough(so_far: str) -> bool:
        text = after_reasoning(so_far)
        return bool(text and enough(text + so_far[len(so_far.rstrip()) :]))

    return has_enough
