"""Writes a turn that has a job from the ledger, and falls back on the point's own words."""

import re
from collections.abc import Callable
from dataclasses import replace

from bot.conversation.dialogue import Chance
from bot.conversation.write import prompts
from bot.conversation.write.briefing import Briefing
from bot.debate import closing, speech
from bot.debate.ledger import Job, Ledger
from bot.debate.speech import Speech
from bot.documents.citing import inert
from bot.documents.outline import source_of
from bot.drafting.writer import Draft, Writer, Written
from bot.errors import NoUsableDraft
from bot.locale import speaking
from bot.models import Priority
from bot.text import figures
from storage.prompts import Prompt
from storage.text.sentences import sentences

COOLING = 0.5  # At its full temperature, a small model loses the thread of an argument.
ATTEMPTS = 2  # There are plainer words to fall back on.


class Voicing:
    def __init__(self, briefing: Briefing, job: Job, ledger: Ledger, show: Callable[[str], None]) -> None:
        self._briefing, self._job, self._ledger, self._show = briefing, job, ledger, show
        self._services, self._persona = briefing.services, briefing.cue.persona
        self._model = self._services.models.of(self._persona)
        self._writer = Writer(self._model, self._persona.traits, briefing.reply_tokens, cooling=COOLING)
        self._sampling = briefing.dialogue.rng(Chance.SAMPLING)

    async def write(self) -> Written:
        await self._briefing.gather(bare=self._model.is_small)
        with speaking(lambda: self._briefing.language):
            asked = self._speech()
        prompt, sources = self._prompt(asked), self._briefing.sources()

        def show(text: str) -> None:
            self._show(text if sources.bear_out(text) else "")

        draft = await self._draft(asked, prompt, show)
        kept = (each for each in sentences(draft.text) if not self._invents(each, sources))
        own = re.sub(" {2,}", " ", "".join(kept)).strip()
        holds = bool(own) and await self._says_the_point(own)
        if not (text := own if holds else asked.plainly):
            raise NoUsableDraft(f"{self._model.name} wrote only what nobody gave it.")
        faults = ["said plainly"] if asked.task and not holds else []
        embedding, passage = await self._services.embed(text), self._briefing.passage
        if passage and self._job.aim != "grant":
            with speaking(lambda: self._briefing.language):
                text += f" ({inert(source_of(passage))})"
        return Written(prompt, replace(draft, text=text), embedding, faults)

    async def _draft(self, asked: Speech, prompt: Prompt, show: Callable[[str], None]) -> Draft:
        """Without words if none are needed, or none can be had and there are plainer ones."""
        checker, pattern = self._briefing.checker(prompt), asked.pattern if self._model.is_small else None
        try:
            if asked.task:
                return await self._writer.write(
                    prompt, checker, Priority.TALK, self._sampling, show, ATTEMPTS, pattern
                )
        except NoUsableDraft:
            if not asked.plainly:
                raise
        return self._writer.unwritten(self._sampling, attempts=ATTEMPTS if asked.task else 0)

    def _speech(self) -> Speech:
        briefing, persona, is_small = self._briefing, self._persona, self._model.is_small
        if self._job.aim == "close":
            return closing.closing_speech(self._ledger, is_small=is_small)
        dialogue = briefing.dialogue
        has_a_manner = dialogue.injections_for(persona.name) or briefing.settings.reply_words
        said, rng = [turn.text for turn in dialogue.window], dialogue.rng(Chance.OPENING)
        manner = {"is_small": is_small, "has_a_manner": bool(has_a_manner)}
        return speech.speech_for(self._job, self._ledger, persona, briefing.cue.words, said, rng, **manner)

    def _prompt(self, asked: Speech) -> Prompt:
        briefing = self._briefing
        if not self._model.is_small:
            return briefing.prompt(
                self._writer.prompt_tokens, task=[*speech.overview(self._ledger), *asked.task]
            )
        # A side's own words say what the question was.
        question = None if self._ledger.is_two_sided or self._job.aim == "close" else briefing.cue.question
        cue = replace(briefing.cue, task=asked.task, question=question)
        return prompts.bare_prompt(briefing.dialogue, cue, asked.role)

    def _invents(self, sentence: str, sources: figures.Sources) -> bool:
        people = [turn.text for turn in self._briefing.dialogue.window if turn.kind == "human"]
        is_a_tale = figures.bears_witness(sentence) or figures.borrows_a_life(sentence, people)
        return is_a_tale or sources.lack(sentence)

    async def _says_the_point(self, text: str) -> bool:
        """A host's note may have asked for another language or subject, which no cosine would pass."""
        point, is_small = self._job.point, self._model.is_small
        if self._briefing.dialogue.injections_for(self._persona.name):
            return True
        if not point:
            return not is_small or text.endswith(("?", "？"))
        least = speech.KEEPS_THE_POINT if is_small else speech.BEARS_ON_IT
        said, meant = await self._services.embed(text), [point, *([] if is_small else [self._job.target])]
        return any(said @ self._ledger.vectors[each.id] >= least for each in meant if each)
