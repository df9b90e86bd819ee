"""Asks a model for a label or a few plain sentences, with no persona in the prompt."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from bot.models import Model, Priority
from bot.models.reasoning import without_reasoning
from bot.models.replies import chosen, unwrapped
from bot.text.sentences import whole_sentences
from personas import Sampling
from storage.prompts import render

LABEL_TOKENS = 8


@dataclass(frozen=True)
class Asker:
    """What is asked here is never stored, so it may hold people's words as plain text.

    Each `role` is fixed and comes first, so that a server reads it once.
    """

    model: Model
    seed: int = 0
    priority: Priority = Priority.TALK

    async def text(
        self,
        role: str,
        task: str,
        tokens: int,
        *,
        temperature: float = 0.3,
        pattern: str | None = None,
        pictures: Sequence[bytes] = (),
        before: Sequence[str] = (),
        enough: Callable[[str], bool] | None = None,
        whole: bool = True,
    ) -> str:
        """`before` are earlier tasks and their replies, in turn. `enough` may stop the reply.

        If it is to be `whole`, a sentence that was cut off is dropped.
        """
        turns = zip(cycle(("user", "assistant")), (*before, task))
        chat: list[dict[str, Any]] = [
            {"role": speaker, "content": render([text])} for speaker, text in (("system", role), *turns)
        ]
        chat[1] |= {"images": list(pictures)} if pictures else {}
        sampling = Sampling(temperature, 0.9, tokens, self.seed, pattern)
        completion = await self.model.complete(chat, sampling, self.priority, enough)
        text = without_reasoning(unwrapped(completion.text)) or ""
        return whole_sentences(text) if completion.finish.cut_off and whole else text

    async def pick(self, role: str, task: str, labels: Sequence[str]) -> str | None:
        """None if the reply is none of the labels. A pattern would skew a small model's choice."""

        def begun(reply: str) -> str | None:
            first = re.match(r"\W*(\w{3,})", reply.casefold())
            return next((each for each in labels if first and each.startswith(first[1])), None)

        def has_chosen(so_far: str) -> bool:
            return "<" not in so_far and bool(begun(so_far))

        reply = await self.text(role, task, LABEL_TOKENS, temperature=0, enough=has_chosen, whole=False)
        return begun(reply) or chosen(reply, labels)
