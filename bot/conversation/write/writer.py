"""Gets one usable reply out of a model: sample, check, and try again a bounded number of times."""

import asyncio
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from analysis.embeddings import Vectors
from bot.conversation.tokens import estimate_tokens
from bot.conversation.write.drafts import STILL_REASONING, DraftChecker, is_looping, rounded_off
from bot.errors import ModelError, ModelTooSlow, ModelUnavailable, NoUsableDraft, PromptRefused
from bot.models import Completion, Model, Priority
from bot.models.base import THINKING_TOKENS, Chat, Finish
from bot.models.reasoning import has_closing_tag, may_be_thinking
from bot.models.replies import unwrapped
from personas import Sampling, Traits, sampling_for
from storage.prompts import Prompt

# A bad draft mostly shows in its first words and is stopped there, so another try costs little.
ATTEMPTS = 5
SERVER_ERRORS = 3
RETRY_SECONDS = 0.5
LOOK_EVERY = 8  # Characters, and more as a draft grows.

_MARK = re.compile(r"[:：\n?)<>]")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Draft:
    text: str
    completion: Completion
    sampling: Sampling
    attempts: int
    seconds: float  # In the model, over all attempts.


@dataclass(frozen=True)
class Written:
    """A turn that is ready to be stored."""

    prompt: Prompt
    draft: Draft
    embedding: Vectors | None  # An answer is judged without one, and embedded once it is posted.
    soft_faults: list[str]
    summary: str = ""  # The whole case, which follows a closing.


@dataclass(frozen=True)
class Writer:
    model: Model
    traits: Traits
    reply_tokens: int
    brief: bool = False  # Stop at the question that completes a turn.
    cooling: float = 1  # Times the temperature that the traits give.

    @property
    def most_reply_tokens(self) -> int:
        return min(2 * self.reply_tokens, self.model.context_tokens // 4)

    @property
    def prompt_tokens(self) -> int:
        return self.model.context_tokens - self.most_reply_tokens

    def unwritten(self, rng: np.random.Generator, text: str = "", attempts: int = 0) -> Draft:
        """For words that are not the model's."""
        sampling = sampling_for(self.traits, self.reply_tokens, rng)
        return Draft(text, Completion("", Finish(False, 0, 0), 0), sampling, attempts, 0)

    async def write(
        self,
        prompt: Prompt,
        checker: DraftChecker,
        priority: Priority,
        rng: np.random.Generator,
        show: Callable[[str], None] = lambda draft: None,
        attempts: int = ATTEMPTS,
        pattern: str | None = None,
    ) -> Draft:
        (system, user), seconds, stretch, thinking = prompt.render(), 0.0, 1, 0
        chat: Chat = [system, {**user, "images": list(prompt.pictures)} if prompt.pictures else user]
        for attempt in range(1, attempts + 1):
            sampling = sampling_for(self.traits, self.reply_tokens, rng)
            most = min(stretch * sampling.max_tokens, self.most_reply_tokens) + thinking
            temperature = round(sampling.temperature * self.cooling, 3)
            sampling = replace(sampling, temperature=temperature, max_tokens=most, pattern=pattern)
            watch = _Watch(self, checker, show, shaped=bool(pattern))
            try:
                completion = await self.model.complete(chat, sampling, priority, watch.has_seen_enough)
            except ModelError as error:
                lasting = isinstance(error, ModelTooSlow | ModelUnavailable | NoUsableDraft | PromptRefused)
                if lasting or attempt >= min(attempts, SERVER_ERRORS):
                    raise
                log.warning("%s Trying again.", error)
                await asyncio.sleep(RETRY_SECONDS * attempt)
                continue
            seconds += completion.seconds
            raw = unwrapped(completion.text) if pattern else completion.text
            self.model.thinks_aloud |= has_closing_tag(raw)
            complete = rounded_off(raw) if self.brief else None
            checked = checker.check(complete or raw, cut_off=completion.finish.cut_off and not complete)
            if not checked.fault:
                # The raw reply is stored, and what was trimmed from it may be unfit even for that.
                kept = completion if checker.may_say(raw) else replace(completion, text=checked.text)
                return Draft(checked.text, kept, sampling, attempt, seconds)
            log.debug("Dropped a draft of %s: %s.", self.model.name, checked.fault)
            if completion.finish.cut_off:  # One long sentence may have used up the budget, or reasoning.
                stretch = 2
                if checked.fault == STILL_REASONING:
                    unused = self.prompt_tokens - estimate_tokens(system["content"] + user["content"])
                    thinking = max(min(THINKING_TOKENS[0], unused), 0)
        raise NoUsableDraft(
            f"{self.model.name} wrote nothing fit to post in {attempts} tries (the last: {checked.fault}). "
            "If this keeps happening, choose a larger model, and one that does not think aloud."
        )


class _Watch:
    """Follows one stream: shows the draft as it grows, and says when to stop."""

    def __init__(self, writer: Writer, checker: DraftChecker, show: Callable[[str], None], *, shaped: bool):
        self._writer, self._checker, self._show, self._shaped = writer, checker, show, shaped
        self._looked_at = 0
        self._preview = ""  # At the last look, if it reached to the end of the draft.

    def has_seen_enough(self, raw: str) -> bool:
        so_far = unwrapped(raw) if self._shaped else raw
        new = so_far[max(self._looked_at - 1, 0) :]
        # Faults show at punctuation, so between marks a look now and then will do.
        if self._looked_at and len(new) <= LOOK_EVERY + self._looked_at / 20 and not _MARK.search(new):
            if self._preview:
                self._offer(self._preview + so_far[self._looked_at :])
            return False
        self._looked_at, self._preview = len(so_far), ""
        if may_be_thinking(so_far, habitually=self._writer.model.thinks_aloud):
            self._show("")
            return is_looping(so_far)
        self._offer(preview := self._checker.preview(so_far))
        if preview and so_far.rstrip().endswith(preview):
            self._preview = preview + so_far[len(so_far.rstrip()) :]
        return self._checker.has_gone_wrong(so_far) or bool(self._writer.brief and rounded_off(so_far))

    def _offer(self, preview: str) -> None:
        self._show(preview if self._checker.may_show(preview) else "")
