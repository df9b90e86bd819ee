"""What a back end must do, and the model that the rest of the program calls."""

import asyncio
import logging
import re
import time
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any, Protocol

from bot.errors import ModelError, ModelTooSlow, ModelUnavailable, NoUsableDraft
from bot.models.meter import metered
from bot.models.queue import Priority, Queue
from personas import Sampling

RUNAWAY = 16  # A server that sends this many times what was asked for is not going to stop.
THINKING_TOKENS = (
    1024,
    4096,
)  # Reasoning is paid from a reply's limit, so a model that must think gets more.
LONGEST_WAIT_SECONDS, WAITS = 120, 3  # In one call, at a server's request.
PATTERN_TRIES, RETRY_SECONDS = 3, 0.5
_LONG_TOKEN = 5  # Characters. Hosted models send several tokens in a piece.

Chat = Sequence[dict[str, Any]]  # Each has a `role` and its `content`, and may have `images` as JPEG bytes.

log = logging.getLogger(__name__)


class _Thought(str):
    """Empty, so that whoever only joins the pieces of a stream needs no word of it."""


THOUGHT = _Thought()  # Stands in a stream for a piece of reasoning.


@dataclass(frozen=True)
class Finish:
    """The last item of a stream that ended properly."""

    cut_off: bool
    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    estimated: bool = False  # A server reports counts only at the end, so a stream that we stop has none.


class Backend(Protocol):
    kind: str
    where: str
    sizes: dict[str, int]  # In parameters, of those prepared models whose size it was told.

    async def installed(self) -> list[str]:
        """The names of the models that it can serve now."""

    async def prepare(self, model: str) -> int:
        """Check that a model can be used, fetching it if need be. Returns its context window in tokens."""

    def stream(self, model: str, chat: Chat, sampling: Sampling) -> AsyncGenerator[str | Finish]:
        """Pieces of the reply, then a Finish. Closing the generator stops the work."""

    async def close(self) -> None: ...


@dataclass(frozen=True)
class Completion:
    text: str
    finish: Finish
    seconds: float


@dataclass
class Model:
    backend: Backend
    name: str
    context_tokens: int
    deadline_seconds: float
    queue: Queue
    thinks_aloud: bool = False  # It has been seen to put its reasoning in a reply.
    tokens_per_character: float = 0.25  # Of the last prompt that the server counted.
    sees: bool = False  # It takes pictures.
    is_small: bool = False  # It loses a point when it must reword it, or is shown the whole talk.
    takes_patterns: bool | None = None  # Until a call with one has passed or been refused.
    thinking_tokens: int = 0  # Added to each limit, once it has been seen to reason apart from its reply.
    resting_until: float = 0  # By the monotonic clock, as the server asked with Retry-After.

    async def complete(
        self, chat: Chat, sampling: Sampling, priority: Priority, enough: Callable[[str], bool] | None = None
    ) -> Completion:
        """Wait for a slot, then stream a reply. `enough` sees the text so far, and may stop it."""
        async with self.queue.slot(priority):
            unshaped = replace(sampling, pattern=None)
            if sampling.pattern and self.takes_patterns is not False:
                if completion := await self._unless_refused(chat, sampling, enough):
                    self.takes_patterns = True
                    return completion
                completion = await self._past_thinking(chat, unshaped, enough)
                if self.takes_patterns is None:  # Otherwise it minds only this one.
                    log.info("%s refuses reply patterns, and is asked without.", self.name)
                    self.takes_patterns = False
                return completion
            return await self._past_thinking(chat, unshaped, enough)

    async def _unless_refused(
        self, chat: Chat, sampling: Sampling, enough: Callable[[str], bool] | None
    ) -> Completion | None:
        """None if the pattern is to blame. A passing fault is raised, and costs no later try its pattern."""
        for attempt in range(PATTERN_TRIES):
            await asyncio.sleep(RETRY_SECONDS * attempt)
            try:
                return await self._past_thinking(chat, sampling, enough)
            except ModelError as error:
                if error.blames_request:
                    break
                # Some servers refuse with a bare 500, which only its coming every time tells from a fault.
                if error.status != 500 or self.takes_patterns:
                    raise
        return None

    async def _past_thinking(
        self, chat: Chat, sampling: Sampling, enough: Callable[[str], bool] | None
    ) -> Completion:
        """A reply whose whole limit went on reasoning is no silence: it is asked for again, with more."""
        while True:
            had = self.thinking_tokens
            completion, thought = await self._when_allowed(chat, sampling, enough)
            if sampling.max_tokens == 1:  # A warm-up wants no reply.
                return completion
            ran_out = completion.finish.cut_off and not completion.finish.estimated
            silent = ran_out and not completion.text.strip()
            if silent or (thought and (ran_out or not had)):
                self.thinking_tokens = next((more for more in THINKING_TOKENS if more > had), had)
            if not silent:
                return completion
            if self.thinking_tokens == had:
                raise NoUsableDraft(
                    f"{self.name} was still reasoning after {had:,} tokens. Choose a model that thinks less, "
                    "or switch its thinking off in 'model.extra_body'."
                )

    async def _when_allowed(
        self, chat: Chat, sampling: Sampling, enough: Callable[[str], bool] | None
    ) -> tuple[Completion, bool]:
        """Retry-After holds for every room. The wait does not count towards the deadline."""
        patience = time.monotonic() + min(LONGEST_WAIT_SECONDS, self.deadline_seconds)
        said = f"{self.name} at {self.backend.where} is resting."
        for _ in range(WAITS + 1):
            if self.resting_until > patience:
                break
            await asyncio.sleep(self.resting_until - time.monotonic())
            try:
                return await self._call(chat, sampling, enough)
            except ModelError as error:
                if error.retry_after is None:
                    raise
                said, self.resting_until = str(error), time.monotonic() + error.retry_after
                log.warning("%s It asks us to wait %.0f s.", said, error.retry_after)
        left = max(self.resting_until - time.monotonic(), 0)
        raise ModelUnavailable(f"{said} It takes no calls for another {left:,.0f} s.")

    async def _call(
        self, chat: Chat, sampling: Sampling, enough: Callable[[str], bool] | None
    ) -> tuple[Completion, bool]:
        """Also says whether the model reasoned."""
        started = time.monotonic()
        prompt_tokens = round(_characters(chat) * self.tokens_per_character)
        try:
            with metered(prompt_tokens) as bill:
                async with asyncio.timeout(self.deadline_seconds):
                    text, finish, thoughts = await self._read(chat, sampling, enough)
                reply_tokens = finish.reply_tokens or round(len(text) * self.tokens_per_character) + thoughts
                bill.tokens = (finish.prompt_tokens or prompt_tokens) + reply_tokens
        except TimeoutError:
            raise ModelTooSlow(
                f"{self.name} at {self.backend.where} did not finish a reply in "
                f"{self.deadline_seconds:g} s. Choose a smaller model or raise 'model.deadline_seconds'."
            ) from None
        return Completion(text, finish, time.monotonic() - started), bool(thoughts)

    async def _read(
        self, chat: Chat, sampling: Sampling, enough: Callable[[str], bool] | None
    ) -> tuple[str, Finish, int]:
        text, pieces, thoughts, characters = "", 0, 0, _characters(chat)
        spare = self.thinking_tokens if sampling.max_tokens > 1 else 0
        asked = replace(sampling, max_tokens=sampling.max_tokens + spare)
        async with aclosing(self.backend.stream(self.name, chat, asked)) as stream:
            async for piece in stream:
                if isinstance(piece, Finish):
                    if piece.prompt_tokens:
                        self.tokens_per_character = piece.prompt_tokens / characters
                    return text, piece, thoughts
                # JSON can carry half a surrogate pair, which nothing after this could encode.
                text += piece.encode(errors="ignore").decode()
                pieces, thoughts = pieces + bool(piece), thoughts + (piece is THOUGHT)
                # What was added for reasoning is not for speech.
                too_long = spare and max(pieces, len(text) / _LONG_TOKEN) > sampling.max_tokens
                if too_long or pieces > RUNAWAY * sampling.max_tokens or (piece and enough and enough(text)):
                    read = round(characters * self.tokens_per_character)
                    return text, Finish(True, read, pieces + thoughts, estimated=True), thoughts
                await asyncio.sleep(0)  # Pieces that have piled up come without a pause, and would stall all.
        raise ModelError(f"{self.name} at {self.backend.where} broke off its reply. See that server's log.")


def _characters(chat: Chat) -> int:
    return max(sum(len(message["content"]) for message in chat), 1)


def reply_schema(sampling: Sampling) -> dict[str, str] | None:
    """Servers take a pattern as the JSON schema of one string."""
    return {"type": "string", "pattern": sampling.pattern} if sampling.pattern else None


def without_password(url: str) -> str:
    return re.sub(r"[^/@]*@", "", url, count=1)
