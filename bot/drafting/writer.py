"""Has a model write in a persona's voice: traits set the sampling, and a checker judges each draft."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.embeddings import Vectors
from bot.drafting.drafts import DraftChecker, is_looping, rounded_off
from bot.models import Asker, Completion, Finish, Model, Priority, Reply, Unusable
from bot.models.asking import Tally
from bot.models.base import Chat
from bot.models.reasoning import may_be_thinking
from bot.models.replies import unwrapped
from personas import Sampling, Traits, sampling_for
from storage import Message
from storage.prompts import Prompt

# A bad draft mostly shows in its first words and is stopped there, so another try costs little.
ATTEMPTS = 5
LOOK_EVERY = 8  # Characters, and more as a draft grows.

_MARK = re.compile(r"[:：\n?)<>]")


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
    cited: Sequence[Message] = ()  # The documents that it quotes or names, and so is erased with.


@dataclass(frozen=True)
class Writer:
    model: Model
    traits: Traits
    reply_tokens: int
    brief: bool = False  # Stop at the question that completes a turn.
    cooling: float = 1  # Times the temperature that the traits give.
    tally: Tally | None = None  # These two are for the `Asker`.
    patient: bool = False

    @property
    def most_reply_tokens(self) -> int:
        return min(2 * self.reply_tokens, self.model.context_tokens // 4)

    @property
    def prompt_tokens(self) -> int:
        return self.model.context_tokens - self.most_reply_tokens

    def unwritten(self, rng: np.random.Generator, attempts: int = 0) -> Draft:
        """For words that are not the model's."""
        sampling = sampling_for(self.traits, self.reply_tokens, rng)
        return Draft("", Completion("", Finish(False, 0, 0), 0), sampling, attempts, 0)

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
        system, user = prompt.render()
        chat: Chat = [system, {**user, "images": list(prompt.pictures)} if prompt.pictures else user]

        def samplings() -> Iterator[Sampling]:
            while True:
                sampling = sampling_for(self.traits, self.reply_tokens, rng)
                temperature = round(sampling.temperature * self.cooling, 3)
                yield replace(sampling, temperature=temperature, pattern=pattern)

        def read(reply: Reply) -> Draft:
            complete = rounded_off(reply.raw) if self.brief else None
            checked = checker.check(complete or reply.raw, cut_off=reply.cut_off and not complete)
            if checked.fault:
                raise Unusable(checked.fault)
            # The raw reply is stored, and what was trimmed from it may be unfit even for that.
            kept = (
                reply.completion
                if checker.may_say(reply.raw)
                else replace(reply.completion, text=checked.text)
            )
            return Draft(checked.text, kept, reply.sampling, reply.attempts, reply.seconds)

        asker = Asker(self.model, priority=priority, tally=self.tally, patient=self.patient)
        return await asker.ask(
            chat,
            samplings(),
            read,
            attempts=attempts,
            most_tokens=self.most_reply_tokens,
            watch=lambda: _Watch(self, checker, show, shaped=bool(pattern)).has_seen_enough,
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
