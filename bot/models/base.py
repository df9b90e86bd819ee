"""What a back end must do, and the model that the rest of the program calls."""

import asyncio
import re
import time
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Protocol

from bot.errors import ModelError, ModelTooSlow
from bot.models.meter import metered
from bot.models.queue import Priority, Queue
from personas import Sampling

RUNAWAY = 16  # A server that sends this many times what was asked for is not going to stop.

Chat = Sequence[dict[str, Any]]  # Each has a `role` and its `content`, and may have `images` as JPEG bytes.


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

    async def complete(
        self, chat: Chat, sampling: Sampling, priority: Priority, enough: Callable[[str], bool] | None = None
    ) -> Completion:
        """Wait for a slot, then stream a reply. `enough` sees the text so far, and may stop it."""
        async with self.queue.slot(priority):
            started = time.monotonic()
            prompt_tokens = round(_characters(chat) * self.tokens_per_character)
            try:
                with metered(prompt_tokens) as bill:
                    async with asyncio.timeout(self.deadline_seconds):
                        text, finish = await self._read(chat, sampling, enough)
                    reply_tokens = finish.reply_tokens or round(len(text) * self.tokens_per_character)
                    bill.tokens = (finish.prompt_tokens or prompt_tokens) + reply_tokens
            except TimeoutError:
                raise ModelTooSlow(
                    f"{self.name} at {self.backend.where} did not finish a reply in "
                    f"{self.deadline_seconds:g} s. Choose a smaller model or raise 'model.deadline_seconds'."
                ) from None
            return Completion(text, finish, time.monotonic() - started)

    async def _read(
        self, chat: Chat, sampling: Sampling, enough: Callable[[str], bool] | None
    ) -> tuple[str, Finish]:
        text, pieces, characters = "", 0, _characters(chat)
        async with aclosing(self.backend.stream(self.name, chat, sampling)) as stream:
            async for piece in stream:
                if isinstance(piece, Finish):
                    if piece.prompt_tokens:
                        self.tokens_per_character = piece.prompt_tokens / characters
                    return text, piece
                # JSON can carry half a surrogate pair, which nothing after this could encode.
                text += piece.encode(errors="ignore").decode()
                pieces += bool(piece)
                if pieces > RUNAWAY * sampling.max_tokens or (piece and enough and enough(text)):
                    return text, Finish(
                        True, round(characters * self.tokens_per_character), pieces, estimated=True
                    )
                await asyncio.sleep(0)  # Pieces that have piled up come without a pause, and would stall all.
        raise ModelError(f"{self.name} at {self.backend.where} broke off its reply. See that server's log.")


def _characters(chat: Chat) -> int:
    return max(sum(len(message["content"]) for message in chat), 1)


def reply_schema(sampling: Sampling) -> dict[str, str] | None:
    """Servers take a pattern as the JSON schema of one string."""
    return {"type": "string", "pattern": sampling.pattern} if sampling.pattern else None


def without_password(url: str) -> str:
    return re.sub(r"[^/@]*@", "", url, count=1)
