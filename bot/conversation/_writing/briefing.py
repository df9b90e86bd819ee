"""Gathers what the speaker of one turn is told: its cue, what it recalls, and the form of its reply."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bot.config import RoomSettings
from bot.config._languages import language_name
from bot.conversation._choosing.agenda import Speak
from bot.conversation._choosing.choice import Choice
from bot.conversation._debate import shape
from bot.conversation._debate.arc import DRAWS_ON_A_TOPIC, PEOPLE, whose_view
from bot.conversation._debate.subject import STRAYED
from bot.conversation._needs import Studio
from bot.conversation._writing import form, prompts
from bot.conversation._writing._length import TOKENS_A_WORD, words_asked_for
from bot.conversation._writing._reading import LONG_PASTE, read_for
from bot.conversation._writing.recall import recall
from bot.conversation.dialogue import Chance, Dialogue
from bot.safeguard import Guard
from bot.text.language import is_foreign
from storage import Message
from storage.prompts import Prompt

TOKENS_A_WORD_ASKED = 3.25  # Models write more than they are asked to, and the budget must hold that.
ANCHOR_WORDS = 25
ROUND_WORDS = 18

log = logging.getLogger(__name__)


class Briefing:
    def __init__(
        self,
        services: Studio,
        dialogue: Dialogue,
        step: Speak,
        choice: Choice,
        body: Mapping[str, Any],
        reply_words: int | None = None,
        settings: RoomSettings | None = None,
        brief: int | None = None,
    ) -> None:
        """`settings` are the room's, and `brief` is the id of its standing note."""
        self._settings, self._brief = settings or services.config.room, brief
        self._services, self._choice = services, choice
        self._guard = Guard(services.cast)
        self._dialogue = dialogue = self._guard.screened(choice.persona, dialogue)
        self._rng = dialogue.rng(Chance.OPENING)
        asked, beat = choice.answering, choice.beat
        provoked = bool(dialogue.bought and not step.request and asked and asked == dialogue.opening)
        in_a_round = bool(asked and asked.id in dialogue.rounds)
        wanted = words_asked_for(asked.text[-LONG_PASTE:]) if asked and not in_a_round else None
        self.own_talk = (provoked and not wanted) or not asked
        self.reply_tokens = services.config.model.reply_tokens
        words = wanted or reply_words or round(self.reply_tokens / TOKENS_A_WORD_ASKED)
        if in_a_round:
            words, self.reply_tokens = ROUND_WORDS, round(ROUND_WORDS * TOKENS_A_WORD_ASKED)
        elif wanted or reply_words:
            self.reply_tokens = max(self.reply_tokens, round(words * TOKENS_A_WORD))
        elif choice.persona.anchor and not choice.closes:
            words = min(words, ANCHOR_WORDS)
        self.formed = self._takes_form()
        self._cue = self._with_debate(
            prompts.Cue(
                choice.persona,
                body["subject"],
                body["mood"],
                asked,
                choice.steer.move if choice.steer else None,
                opens_the_talk=provoked,
                words=words,
                at_length=bool(wanted),
                beat=beat,
                formed=self.formed,
            )
        )
        self._remembered = False
        self._prompt: Prompt | None = None

    async def prepare(self, tokens: int, *, guided: bool) -> tuple[Prompt, str | None]:
        """A prompt of at most `tokens`, and the pattern for the reply. `guided` gives it its first words."""
        if not self._remembered:
            self._remembered = True
            await self._remember()
        if self._prompt and not self.formed:
            return self._prompt, self._shape()
        cue, pattern = self._given_form(guided) if self.formed else (self._cue, self._shape())
        # An opener holds the voice by itself. With a topic as well, the turn forgets the one before it.
        led = self.formed and guided and cue.persona.openers
        if cue.move != "puzzle" and not led and (cue.beat is None or cue.beat.aim in DRAWS_ON_A_TOPIC):
            cue = replace(cue, topic=self._choice.topic)
        self._prompt = prompts.turn_prompt(self._services.cast, self._dialogue, cue, tokens)
        self._report_cuts(self._prompt)
        return self._prompt, pattern

    def draw_back(self) -> None:
        """A draft has left the question, so the next is told to keep to it."""
        self._cue, self._prompt = replace(self._cue, strayed=True), None

    def _shape(self) -> str | None:
        cue, beat = self._cue, self._cue.beat
        debating = self._services.config.voices.views and self.own_talk and not (beat and beat.aim == "help")
        if not debating or self._dialogue.injections_for(cue.persona.name):
            return None
        asks = beat.asks if beat else None
        if asks == PEOPLE and cue.person:
            asks = cue.person.speaker
        simple = cue.persona.anchor and not self._choice.closes
        return shape.pattern(cue.words, asks, simple=simple, about=beat.between if beat else ())

    def _with_debate(self, cue: prompts.Cue) -> prompts.Cue:
        dialogue, beat = self._dialogue, cue.beat
        subject, debate, last = dialogue.subject, dialogue.running, dialogue.last_turn
        if beat and beat.asks == PEOPLE:
            people = [turn for turn in (dialogue.opening, *dialogue.window) if turn and turn.kind == "human"]
            cue = replace(cue, person=people[-1] if people else None)
        if debate and not self._choice.closes:
            view = debate.answer_of(whose_view(beat, cue.persona.name))
            cue = replace(cue, view=view if view and self._may_read(view.text) else None)
        # An injection that is no question of a debate stands in the cue as a note.
        if cue.answering or not subject or not (debate or subject.message.kind == "human"):
            return cue
        if beat and beat.aim == "reply":  # Shown two questions, it answers the wrong one.
            return cue
        said = dialogue.vectors.get(last.id) if last and last.kind == "persona" else None
        far = said is not None and subject.distance(said) > STRAYED
        question = subject.message if self._may_read(subject.message.text) and not cue.view else None
        return replace(cue, question=question, strayed=far and (beat is None or beat.aim == "clash"))

    async def _other_language(self) -> Message | None:
        """The words that set the talk's language, unless it is English or a host's note stands."""
        dialogue, subject = self._dialogue, self._dialogue.subject
        said = self._choice.answering or (subject.message if subject else None)
        if not said or dialogue.injections_for(self._choice.persona.name) or not self._may_read(said.text):
            return None
        return said if await asyncio.to_thread(is_foreign, said.text) else None

    def _takes_form(self) -> bool:
        """A host's note may ask for another shape or language, and then it has the last word."""
        dialogue, persona, beat = self._dialogue, self._choice.persona, self._choice.beat
        if not (self._services.config.voices.form and self.own_talk) or dialogue.injections_for(persona.name):
            return False
        if beat and beat.aim not in DRAWS_ON_A_TOPIC:
            return False
        people = [turn for turn in (dialogue.opening, *dialogue.window) if turn and turn.kind == "human"]
        return form.is_english([persona.voice, *(turn.text for turn in people[-1:] + dialogue.window[-1:])])

    def _given_form(self, guided: bool) -> tuple[prompts.Cue, str]:
        cue, last = self._cue, self._dialogue.last_turn
        # Never a person's name: the opening is stored as our own wording, which nothing erases.
        to = last.speaker if last and last.kind == "persona" and not (cue.answering or cue.beat) else None
        earlier = [turn.text for turn in self._dialogue.window]
        opening = form.opening(cue.persona, cue.move, to, earlier, self._rng, in_voice=guided)
        handle = form.handle(earlier) if to and not cue.persona.anchor else None
        hard = form.hard_words(earlier[-1]) if cue.move == "puzzle" and earlier else []
        return replace(cue, opening=opening, handle=handle), form.pattern(opening, self.reply_tokens, hard)

    async def _remember(self) -> None:
        services, dialogue, cue = self._services, self._dialogue, self._cue
        voices, name, answering = services.config.voices, cue.persona.name, cue.answering
        # Once in a dialogue is enough: from then on its own turns carry the thought.
        if voices.journals and dialogue.last_turn and all(turn.speaker != name for turn in dialogue.window):
            entries = await services.store.notes.journal(dialogue.last_turn.room, name, 1)
            cue = replace(cue, journal=next((each for each in entries if self._may_read(each.text)), None))
        if voices.recall and answering and (vector := dialogue.vectors.get(answering.id)) is not None:
            shown = {turn.id for turn in (dialogue.opening, *dialogue.in_context(dialogue.window)) if turn}
            found = await recall(services.store, services.embedder.name, answering, vector, shown)
            await self._guard.read_ahead(turn.text for turn in found)
            cue = replace(
                cue, recalled=[turn for turn in found if self._guard.may_read_turn(cue.persona, turn)]
            )
        brief = await services.store.messages.get(self._brief) if self._brief else None
        language = self._settings.language
        self._cue = replace(
            cue,
            language_of=await self._other_language(),
            language=None if language == "en" or dialogue.injections_for(name) else language_name(language),
            reading=await read_for(cue.persona, services, dialogue, answering or dialogue.question),
            brief=brief if brief and self._may_read(brief.text) else None,
            now=services.clock().astimezone(self._settings.zone),
        )

    def _report_cuts(self, prompt: Prompt) -> None:
        name, answering = self._cue.persona.name, self._cue.answering
        left_out = len({turn.id for turn in self._dialogue.window} - prompts.shown(prompt))
        if left_out and not self._cue.beat:
            log.info("%d earlier turns did not fit in %s's prompt and were left out.", left_out, name)
        if answering and len(answering.text) > (limit := prompts.longest_line(prompt)):
            log.warning("A message was too long for %s's prompt and was cut to %d characters.", name, limit)

    def _may_read(self, text: str) -> bool:
        return self._guard.may_read(self._choice.persona, text)
