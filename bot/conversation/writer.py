"""Gets one usable reply out of a model: sample, check, and try again a bounded number of times."""

import asyncio
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bot.conversation.drafts import DraftChecker, is_looping, rounded_off
from bot.conversation.reasoning import has_closing_tag, may_be_thinking
from bot.errors import ModelError, ModelTooSlow, ModelUnavailable, NoUsableDraft
from bot.models import Completion, Model, Priority
from personas import Sampling, Traits, sampling_for
from storage.prompts import Prompt

# A bad draft mostly shows in its first words and is stopped there, so another try costs little.
ATTEMPTS = 5
SERVER_ERRORS = 3
RETRY_SECONDS = 0.5
LOOK_EVERY = 8  # Characters, and more as a draft grows.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Draft:
    text: str
    completion: Completion
    sampling: Sampling
    attempts: int
    seconds: float  # In the model, over all attempts.


@dataclass(frozen=True)
class Writer:
    model: Model
    traits: Traits
    reply_tokens: int
    brief: bool = False  # Stop at the question that completes a turn.

    @property
    def most_reply_tokens(self) -> int:
        return min(2 * self.reply_tokens, self.model.context_tokens // 4)

    @property
    def prompt_tokens(self) -> int:
        return self.model.context_tokens - self.most_reply_tokens

    async def write(
        self,
        prompt: Prompt,
        checker: DraftChecker,
        priority: Priority,
        rng: np.random.Generator,
        show: Callable[[str], None] = lambda draft: None,
        attempts: int = ATTEMPTS,
    ) -> Draft:
        looked_at = 0

        def enough(so_far: str) -> bool:
            # Faults show at punctuation, so between marks a look now and then will do.
            nonlocal looked_at
            if (
                looked_at
                and len(so_far) - looked_at < LOOK_EVERY + looked_at / 20
                and not re.search(r"[:：\n?)>]", so_far[looked_at - 1 :])
            ):
                return False
            looked_at = len(so_far)
            if may_be_thinking(so_far, habitually=self.model.thinks_aloud):
                show("")
                return is_looping(so_far)
            show(checker.preview(so_far))
            return checker.has_gone_wrong(so_far) or bool(self.brief and rounded_off(so_far))

        chat, seconds, stretch = prompt.render(), 0.0, 1
        for attempt in range(1, attempts + 1):
            sampling = sampling_for(self.traits, self.reply_tokens, rng)
            sampling = replace(
                sampling, max_tokens=min(stretch * sampling.max_tokens, self.most_reply_tokens)
            )
            looked_at = 0
            try:
                completion = await self.model.complete(chat, sampling, priority, enough)
            except ModelError as error:
                if isinstance(error, ModelUnavailable | ModelTooSlow) or attempt >= min(
                    attempts, SERVER_ERRORS
                ):
                    raise
                log.warning("%s Trying again.", error)
                await asyncio.sleep(RETRY_SECONDS * attempt)
                continue
            seconds += completion.seconds
            self.model.thinks_aloud |= has_closing_tag(completion.text)
            complete = rounded_off(completion.text) if self.brief else None
            checked = checker.check(
                complete or completion.text, cut_off=completion.finish.cut_off and not complete
            )
            if not checked.fault:
                return Draft(checked.text, completion, sampling, attempt, seconds)
            log.debug("Dropped a draft of %s: %s.", self.model.name, checked.fault)
            # Hidden reasoning, or one long sentence, may have used up the budget.
            stretch = 2 if completion.finish.cut_off else stretch
        raise NoUsableDraft(
            f"{self.model.name} wrote nothing fit to post in {attempts} tries (the last: {checked.fault}). "
            "If this keeps happening, choose a larger model, and one that does not think aloud."
        )
