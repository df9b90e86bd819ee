"""Writes a turn that has no job from the ledger: an answer to a person, or free talk."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from bot.conversation.dialogue import Chance
from bot.conversation.write.briefing import Briefing
from bot.conversation.write.consulting import Consulting
from bot.conversation.write.quality import Standard, badness
from bot.debate.knowing import Doubts, admission
from bot.drafting.writer import ATTEMPTS, Draft, Writer, Written
from bot.errors import ModelError, NoUsableDraft
from bot.locale import speaking
from bot.models import Priority
from bot.text.addressing import without_call
from storage.prompts import Prompt
from storage.text.sentences import sentences
from storage.text.words import words

ANSWER_COOLING = 0.6  # At its full temperature, a small model gets facts wrong that it knows.

_CALL = re.compile(r"^(?:@\w+[,:!]?\s+)+")


class Talking:
    def __init__(self, briefing: Briefing, show: Callable[[str], None]) -> None:
        self._briefing, self._show = briefing, show
        self._services, cue, dialogue = briefing.services, briefing.cue, briefing.dialogue
        self._asked, self._priority = cue.answering, Priority.ANSWER if cue.answering else Priority.TALK
        model, cooling = self._services.models.of(cue.persona), ANSWER_COOLING if cue.plainly else 1
        self._writer = Writer(model, cue.persona.traits, briefing.reply_tokens, briefing.own_talk, cooling)
        self._sampling = dialogue.rng(Chance.SAMPLING)
        earlier = [turn.text for turn in dialogue.window]
        self._standard = Standard(earlier, not cue.answering, cue.persona.anchor, cue.move == "reply")

    async def write(self) -> Written:
        await self._briefing.gather()
        if self._services.config.voices.views:
            return await Consulting(self._briefing).write() or await self._with_sources()
        return await self._best(self._show)

    async def _best(self, show: Callable[[str], None]) -> Written:
        """A weak draft of free talk gets one more try. A person would only wait longer for it."""
        prompt = self._briefing.prompt(self._writer.prompt_tokens)
        best = await self._judged(prompt, await self._draft(prompt, show, ATTEMPTS))
        if not (best.soft_faults and self._services.config.voices.soft_retries) or self._briefing.cue.plainly:
            return best
        with suppress(ModelError):
            other = await self._judged(prompt, await self._draft(prompt, show, 1))
            attempts, seconds = best.draft.attempts + 1, best.draft.seconds + other.draft.seconds
            best = min(best, other, key=lambda written: badness(written.soft_faults))
            best = replace(best, draft=replace(best.draft, attempts=attempts, seconds=seconds))
        text = best.draft.text
        if "repeats" in best.soft_faults and (shorter := self._standard.without_repeats(text)) != text:
            return await self._judged(prompt, replace(best.draft, text=shorter))
        return best

    async def _with_sources(self) -> Written:
        """No source, no figure. An answer that rested on one gives way to saying that it does not know."""
        briefing, asked = self._briefing, self._asked
        people = [turn.text for turn in briefing.dialogue.window if turn.kind == "human"]
        question = without_call(asked.text) if asked else ""
        has_reading = bool(briefing.dialogue.shared or briefing.cue.reading.passages or briefing.cue.recalled)
        doubts = Doubts(briefing.sources(), question, people, has_reading)

        def show(draft: str) -> None:
            self._show("" if doubts.about(draft) else draft)

        asker = self._services.models.asker(briefing.cue.persona, self._priority)
        if doubts.wants_a_source:
            prompt, draft = (
                briefing.prompt(self._writer.prompt_tokens),
                self._writer.unwritten(self._sampling),
            )
        else:
            written = await self._best(show)
            prompt, draft = written.prompt, written.draft
            if not doubts.about(draft.text) or await doubts.is_known(draft.text, asker):
                return written
            if kept := doubts.what_stands_of(draft.text):
                return await self._judged(prompt, replace(draft, text=kept))
            if not asked:
                raise NoUsableDraft(f"{self._writer.model.name} wrote only figures that nobody gave it.")
        with speaking(lambda: briefing.language):
            return Written(prompt, replace(draft, text=await admission(asker)), None, ["no source"])

    async def _draft(self, prompt: Prompt, show: Callable[[str], None], attempts: int) -> Draft:
        checker = self._briefing.checker(prompt)
        draft = await self._writer.write(prompt, checker, self._priority, self._sampling, show, attempts)
        return replace(draft, text=self._without_echo(draft.text)) if self._briefing.cue.plainly else draft

    def _without_echo(self, text: str) -> str:
        """A small model begins with the asker's name, whom it was called as, or what it was asked."""
        if not self._asked:
            return text
        asked, text = words(without_call(self._asked.text)), text.removeprefix(f"{self._asked.speaker}, ")
        first, *rest = sentences(_CALL.sub("", text) or text)
        text = "".join(rest if rest and words(first) == asked else [first, *rest]).strip()
        return text[:1].upper() + text[1:] if text[1:2].islower() and "://" not in text[:9] else text

    async def _judged(self, prompt: Prompt, draft: Draft) -> Written:
        services, cue = self._services, self._briefing.cue
        if cue.answering:
            return Written(prompt, draft, None, self._standard.faults(draft.text, on_lens=True))
        embedding = await services.embed(draft.text)
        nearest_lens = services.cast.names[services.forces.space.nearest_lens(embedding)]
        on_lens = nearest_lens == cue.persona.name or cue.move in ("reply", "add")
        return Written(prompt, draft, embedding, self._standard.faults(draft.text, on_lens=on_lens))
