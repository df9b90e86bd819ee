"""What a back end must do, and one model on one of them."""

import asyncio
import logging
import re
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any, Protocol

from bot.errors import ModelError, ModelTooSlow, ModelUnavailable, NoUsableDraft, RateLimited
from bot.models.meter import metered
from bot.models.queue import Priority, Queue
from personas import Sampling

RUNAWAY = 16  # A server that sends this many times what was asked for is not going to stop.
# Reasoning is paid from a reply's limit, so a model that must think gets more.
THINKING_TOKENS = (1024, 4096)
LONGEST_WAIT_SECONDS = 120
WAITS = (4, 16, 40, 70)  # For a rate limit, times `retry_seconds`. By default they outlast a minute.
PATTERN_TRIES = 3
_LONG_TOKEN = 5  # Characters. Hosted models send several tokens in a piece.

Chat = Sequence[dict[str, Any]]  # Each has a `role` and its `content`, and may have `images` as JPEG bytes.
Enough = Callable[[str], bool]  # Sees a reply as it grows, and stops it by returning True.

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
    unseen_tokens: int = 0  # Of the reply's tokens, reasoning that was not sent.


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


Call = Callable[[], Awaitable[Completion]]


class Recording(Protocol):
    async def play(self, model: "Model", chat: Chat, sampling: Sampling, call: Call) -> Completion:
        """The reply that this request got before, or else that of `call`."""


@dataclass
class Model:
    """One model on one server, and what its replies and refusals have shown of it."""

    backend: Backend
    name: str
    context_tokens: int
    deadline_seconds: float
    retry_seconds: float
    queue: Queue
    sees: bool = False  # It takes pictures.
    is_small: bool = False  # It loses a point when it must reword it, or is shown the whole talk.
    tape: Recording | None = None  # Set in an experiment.
    thinks_aloud: bool = False  # It has been seen to put its reasoning in a reply.
    tokens_per_character: float = 0.25  # Of the last prompt that the server counted.
    takes_patterns: bool | None = None  # Until a call with one has passed or been refused.
    thinking_tokens: int = 0  # Added to each limit, once it has been seen to reason apart from its reply.
    resting_until: float = 0  # By the monotonic clock, as the server asked. It holds for every room.
    replies: int = 0  # Calls that got through.
    unseen_tokens: int = 0  # The reasoning in its last reply that the server counted and did not send.

    async def complete(
        self, chat: Chat, sampling: Sampling, priority: Priority, enough: Enough | None = None
    ) -> Completion:
        """One raw reply, for `Asker`. The request is sent again only to fit it to the server: after the wait
        that it asks for, without a pattern that it refuses, or with room to reason."""
        async with self.queue.slot(priority):
            pattern = None if self.takes_patterns is False else sampling.pattern
            waits, failures = _Waits(self), 0
            while True:
                await waits.until_allowed()
                room = self.thinking_tokens
                try:
                    completion, thought = await self._call(chat, replace(sampling, pattern=pattern), enough)
                except ModelError as error:
                    if waits.is_asked_by(error):
                        continue
                    # Some servers refuse a pattern with a bare 500. Only its coming every time shows that.
                    is_suspect = error.status == 500 and not self.takes_patterns
                    if not (pattern and (error.blames_request or is_suspect)):
                        raise
                    if error.blames_request or (failures := failures + 1) == PATTERN_TRIES:
                        pattern = None
                    else:
                        await asyncio.sleep(self.retry_seconds * failures)
                    continue
                if sampling.max_tokens > 1 and self._makes_room_to_think(completion, thought, room):
                    continue
                if sampling.pattern and self.takes_patterns is None:  # Later, a refusal is of one pattern.
                    self.takes_patterns = bool(pattern)
                    if not pattern:
                        log.info("%s refuses reply patterns, and is asked without.", self.name)
                return completion

    def _makes_room_to_think(self, completion: Completion, thought: bool, had: int) -> bool:
        """Raises `thinking_tokens` if it is too low. True if the reply was lost for that reason."""
        ran_out = completion.finish.cut_off and not completion.finish.estimated
        silent = ran_out and not completion.text.strip()
        if silent or (thought and (ran_out or not had)):
            self.thinking_tokens = next((more for more in THINKING_TOKENS if more > had), had)
        if silent and self.thinking_tokens == had:
            raise NoUsableDraft(
                f"{self.name} was still reasoning after {had:,} tokens. Choose a model that thinks less, "
                "or switch its thinking off in 'model.extra_body'."
            )
        # Reasoning that leaves room for a few words has spoilt the reply as much.
        return ran_out and self.thinking_tokens > had

    async def _call(self, chat: Chat, sampling: Sampling, enough: Enough | None) -> tuple[Completion, bool]:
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
        self.replies += 1
        return Completion(text, finish, time.monotonic() - started), bool(thoughts)

    async def _read(self, chat: Chat, sampling: Sampling, enough: Enough | None) -> tuple[str, Finish, int]:
        text, pieces, thoughts, characters = "", 0, 0, _characters(chat)
        spare = self.thinking_tokens if sampling.max_tokens > 1 else 0
        asked = replace(sampling, max_tokens=sampling.max_tokens + spare)
        async with aclosing(self.backend.stream(self.name, chat, asked)) as stream:
            async for piece in stream:
                if isinstance(piece, Finish):
                    if piece.prompt_tokens:
                        self.tokens_per_character = piece.prompt_tokens / characters
                    self.unseen_tokens = piece.unseen_tokens
                    return text, piece, thoughts + piece.unseen_tokens
                # JSON can carry half a surrogate pair, which nothing after this could encode.
                text += piece.encode(errors="ignore").decode()
                pieces, thoughts = pieces + bool(piece), thoughts + (piece is THOUGHT)
                # What was added for reasoning is not for speech.
                too_long = spare and max(pieces, len(text) / _LONG_TOKEN) > sampling.max_tokens
                if too_long or pieces > RUNAWAY * sampling.max_tokens or (piece and enough and enough(text)):
                    read = round(characters * self.tokens_per_character)
                    written = pieces + thoughts + self.unseen_tokens
                    return text, Finish(True, read, written, estimated=True), thoughts
                await asyncio.sleep(0)  # Pieces that have piled up come without a pause, and would stall all.
        raise ModelError(f"{self.name} at {self.backend.where} broke off its reply. See that server's log.")


class _Waits:
    """The waits for a rate limit during one call. They do not count towards the deadline."""

    def __init__(self, model: Model) -> None:
        self._model, self._count, self._replies = model, 0, model.replies
        self._said = f"{model.name} at {model.backend.where} is resting."

    def is_asked_by(self, error: ModelError) -> bool:
        model = self._model
        if error.retry_after is None and (error.status != 429 or isinstance(error, ModelUnavailable)):
            return False
        if self._replies != model.replies:  # Other calls get through, so this one's turn will come.
            self._count, self._replies = 0, model.replies
        if self._count == len(WAITS):
            raise (RateLimited if error.status == 429 else ModelUnavailable)(str(error))
        # The server's word is taken the first time. After that it has been wrong once.
        own = model.retry_seconds * WAITS[self._count] if self._count or error.retry_after is None else 0
        seconds = max(error.retry_after or 0, min(own, LONGEST_WAIT_SECONDS))
        model.resting_until = max(model.resting_until, time.monotonic() + seconds)
        self._said, self._count = str(error), self._count + 1
        log.warning("%s Waiting %.0f s.", error, seconds)
        return True

    async def until_allowed(self) -> None:
        if (left := max(self._model.resting_until - time.monotonic(), 0)) > LONGEST_WAIT_SECONDS:
            raise RateLimited(f"{self._said} It takes no calls for another {left:,.0f} s.")
        await asyncio.sleep(left)


def _characters(chat: Chat) -> int:
    return max(sum(len(message["content"]) for message in chat), 1)


def reply_schema(sampling: Sampling) -> dict[str, str] | None:
    """Servers take a pattern as the JSON schema of one string."""
    return {"type": "string", "pattern": sampling.pattern} if sampling.pattern else None


def without_password(url: str) -> str:
    return re.sub(r"[^/@]*@", "", url, count=1)
