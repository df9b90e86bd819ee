"""Gathers what the speaker of one turn is told: its cue, what it recalls, and the form of its reply."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bot.conversation import form, prompts
from bot.conversation.agenda import Speak
from bot.conversation.choice import Choice
from bot.conversation.dialogue import Chance, Dialogue
from bot.conversation.recall import recall
from bot.safeguard import Guard
from bot.services import Services
from storage.prompts import Prompt

TOKENS_A_WORD_ASKED = 4.3  # Models write more than they are asked to, and the budget must hold that.
ANCHOR_WORDS = 15

log = logging.getLogger(__name__)


class Briefing:
    def __init__(
        self, services: Services, dialogue: Dialogue, step: Speak, choice: Choice, body: Mapping[str, Any]
    ) -> None:
        self._services, self._choice = services, choice
        self._guard = Guard(services.cast)
        self._dialogue = dialogue = self._guard.screened(choice.persona, dialogue)
        self._rng = dialogue.rng(Chance.OPENING)
        asked = choice.answering
        provoked = bool(dialogue.bought and not step.request and asked and asked == dialogue.opening)
        self.own_talk = provoked or not asked
        words = round(services.config.model.reply_tokens / TOKENS_A_WORD_ASKED)
        self._cue = prompts.Cue(
            choice.persona,
            body["subject"],
            body["mood"],
            choice.answering,
            choice.steer.move if choice.steer else None,
            opens_the_talk=provoked,
            words=min(words, ANCHOR_WORDS) if choice.persona.anchor else words,
        )
        self._remembered = False

    async def prepare(self, tokens: int, *, guided: bool) -> tuple[Prompt, str | None]:
        """A prompt of at most `tokens`, and the pattern for the reply. `guided` gives it its first words."""
        cast, dialogue = self._services.cast, self._dialogue
        if not self._remembered:
            self._remembered = True
            await self._remember(tokens)
        cue, pattern = self._cue, None
        if formed := self._takes_form():
            # Never a person's name: the opening is stored as our own wording, which nothing erases.
            last = dialogue.last_turn
            to = last.speaker if last and last.kind == "persona" and not cue.answering else None
            earlier = [turn.text for turn in dialogue.window]
            opening = form.opening(cue.persona, cue.move, to, earlier, self._rng, in_voice=guided)
            handle = form.handle(earlier) if to and not cue.persona.anchor else None
            cue = replace(cue, opening=opening, handle=handle)
            hard = form.hard_words(earlier[-1]) if cue.move == "puzzle" and earlier else []
            pattern = form.pattern(opening, self._services.config.model.reply_tokens, hard)
        # An opener holds the voice by itself. With a topic as well, the turn forgets the one before it.
        if cue.move != "puzzle" and not (formed and guided and cue.persona.openers):
            cue = replace(cue, topic=self._choice.topic)
        return prompts.turn_prompt(cast, dialogue, cue, tokens), pattern

    def _takes_form(self) -> bool:
        """A host's note may ask for another shape or language, and then it has the last word."""
        dialogue, persona = self._dialogue, self._cue.persona
        if not (self._services.config.voices.form and self.own_talk) or dialogue.injections_for(persona.name):
            return False
        people = [turn for turn in (dialogue.opening, *dialogue.window) if turn and turn.kind == "human"]
        return form.is_english([persona.voice, *(turn.text for turn in people[-1:] + dialogue.window[-1:])])

    async def _remember(self, tokens: int) -> None:
        services, dialogue, cue = self._services, self._dialogue, self._cue
        voices, name, answering = services.config.voices, cue.persona.name, cue.answering
        # Once in a dialogue is enough: from then on its own turns carry the thought.
        if voices.journals and dialogue.last_turn and all(turn.speaker != name for turn in dialogue.window):
            entries = await services.store.notes.journal(dialogue.last_turn.room, name, 1)
            cue = replace(cue, journal=next((each for each in entries if self._may_read(each.text)), None))
        prompt = prompts.turn_prompt(services.cast, dialogue, cue, tokens)
        shown = prompts.shown(prompt)
        if left_out := len({turn.id for turn in dialogue.window} - shown):
            log.info("%d earlier turns did not fit in %s's prompt and were left out.", left_out, name)
        if answering and len(answering.text) > (limit := prompts.longest_line(prompt)):
            log.warning("A message was too long for %s's prompt and was cut to %d characters.", name, limit)
        if voices.recall and answering and (vector := dialogue.vectors.get(answering.id)) is not None:
            found = await recall(services.store, services.embedder.name, answering, vector, shown)
            cue = replace(
                cue, recalled=[turn for turn in found if self._may_read(f"{turn.speaker}. {turn.text}")]
            )
        self._cue = cue

    def _may_read(self, text: str) -> bool:
        return self._guard.may_read(self._cue.persona, text)
