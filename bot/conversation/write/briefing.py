"""Gathers what the speaker of one turn is told: its cue, and what it recalls and reads."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bot.config import RoomSettings
from bot.config.languages import language_name
from bot.conversation.choose.agenda import Speak
from bot.conversation.choose.choice import Choice
from bot.conversation.dialogue import Dialogue
from bot.conversation.write import prompts
from bot.conversation.write.cue import Cue
from bot.conversation.write.length import TOKENS_A_WORD, words_asked_for
from bot.conversation.write.reading import LONG_PASTE, read_for
from bot.conversation.write.recall import recall
from bot.debate.subject import STRAYED
from bot.documents.search import LONGEST_READING
from bot.drafting.drafts import DraftChecker
from bot.safeguard import Guard
from bot.services import Services
from bot.text.addressing import without_call
from bot.text.figures import Sources
from personas import Cast, Persona
from storage import Message
from storage.prompts import Passage, Prompt
from storage.text.language import foreign_language

TOKENS_A_WORD_ASKED = 3.25  # Models write more than they are asked to, and the budget must hold that.
ANCHOR_WORDS = 25
ROUND_WORDS = 18

log = logging.getLogger(__name__)


def checker_for(
    cast: Cast, dialogue: Dialogue, persona: Persona, prompt: Prompt, answering: Message | None = None
) -> DraftChecker:
    guard = Guard(cast)
    after = [*dialogue.window, *([answering] if answering and answering != dialogue.last_turn else [])]
    return DraftChecker(
        names=persona.names,
        others=[
            *(name for other in cast for name in other.names),
            *(turn.speaker for turn in dialogue.window),
        ],
        earlier=[turn.text for turn in dialogue.window],
        instructions=prompts.instructions(cast, prompt),
        orders=prompts.orders(prompt),
        may_say=lambda text: guard.may_say(persona, text, after),
        may_show=lambda text: bool(guard.preview(persona, text)),
    )


async def language_of(said: Message | None, room: RoomSettings) -> str:
    """The code of the language to write in: the person's, or else the room's."""
    found = await asyncio.to_thread(foreign_language, without_call(said.text)) if said else None
    return found or room.language


def name_of(language: str) -> str | None:
    """For a prompt, which need not ask for English."""
    return None if language == "en" else language_name(language)


class Briefing:
    def __init__(
        self,
        services: Services,
        dialogue: Dialogue,
        step: Speak,
        choice: Choice,
        body: Mapping[str, Any],
        settings: RoomSettings,
        brief: int | None,
    ) -> None:
        """`settings` are the room's, and `brief` is the id of its standing note."""
        self.services, self.choice, self.settings, self._brief = services, choice, settings, brief
        self._guard = Guard(services.cast)
        self.dialogue = dialogue = self._guard.screened(choice.persona, dialogue)
        self.language = settings.language
        self.passage: Passage | None = None  # That the job's point comes from.
        asked, ledger = choice.answering, dialogue.running
        provoked = bool(dialogue.bought and not step.request and asked and asked == dialogue.opening)
        provoked &= not (ledger and ledger.kind == "fact")
        in_a_round = bool(asked and asked.id in dialogue.rounds)
        wanted = words_asked_for(asked.text[-LONG_PASTE:]) if asked and not in_a_round else None
        self.own_talk = (provoked and not wanted) or not asked
        self.reply_tokens = services.config.model.reply_tokens
        words = wanted or settings.reply_words or round(self.reply_tokens / TOKENS_A_WORD_ASKED)
        if in_a_round:
            words, self.reply_tokens = ROUND_WORDS, round(ROUND_WORDS * TOKENS_A_WORD_ASKED)
        elif wanted or settings.reply_words:
            self.reply_tokens = max(self.reply_tokens, round(words * TOKENS_A_WORD))
        elif choice.persona.anchor and not choice.closes:
            words = min(words, ANCHOR_WORDS)
        move = choice.steer.move if choice.steer else None
        self.cue = Cue(
            choice.persona,
            body["subject"],
            body["mood"],
            asked,
            move,
            None if move == "puzzle" else choice.topic,
            opens_the_talk=provoked,
            words=words,
            at_length=bool(wanted),
            plainly=services.config.voices.views and not self.own_talk,
        )

    async def gather(self, *, bare: bool = False) -> None:
        """Fills in the cue. A `bare` prompt has no room for what is recalled or read."""
        services, dialogue, cue = self.services, self.dialogue, self._on_the_question(self.cue)
        about = cue.answering or dialogue.question
        self.language = await language_of(about, self.settings)
        brief = await services.store.messages.read(self._brief)
        job = self.choice.job
        self.passage = await services.store.shared.passage(job.point.passage if job and job.point else None)
        self.cue = replace(
            cue if bare else await self._remembered(cue),
            # A host's note may ask for another language, and then it has the last word.
            language=None if dialogue.injections_for(cue.persona.name) else name_of(self.language),
            brief=brief if brief and self._may_read(brief.text) else None,
            corrections=[each for each in dialogue.corrections if self._may_read(each.text)],
            now=services.clock().astimezone(self.settings.zone),
        )

    def prompt(self, tokens: int, **changes: Any) -> Prompt:
        """In at most `tokens`, with `changes` to the cue."""
        prompt = prompts.turn_prompt(self.services.cast, self.dialogue, replace(self.cue, **changes), tokens)
        name, answering = self.cue.persona.name, self.cue.answering
        if left_out := len({turn.id for turn in self.dialogue.window} - prompts.shown(prompt)):
            log.info("%d earlier turns did not fit in %s's prompt and were left out.", left_out, name)
        if answering and len(answering.text) > (limit := prompts.longest_line(prompt)):
            log.warning("A message was too long for %s's prompt and was cut to %d characters.", name, limit)
        return prompt

    def checker(self, prompt: Prompt) -> DraftChecker:
        return checker_for(self.services.cast, self.dialogue, self.cue.persona, prompt, self.cue.answering)

    def sources(self) -> Sources:
        """The room's talk, and what people gave with it. Personas' turns have been checked."""
        dialogue, cue = self.dialogue, self.cue
        said = [dialogue.opening, dialogue.question, *dialogue.in_context(dialogue.window), *cue.recalled]
        said += [each for each in dialogue.shared if len(each.text) <= LONGEST_READING]
        said += [*dialogue.injections, *dialogue.corrections, cue.brief, cue.reading.target]
        asked = cue.answering or dialogue.question
        given = [each for each in said if each and (each != asked or len(each.text) > LONG_PASTE)]
        texts = [each.text for each in (*given, dialogue.summary) if each]
        job = self.choice.job  # Its points were checked against what was read for them.
        texts += [
            each.text for each in (*cue.reading.passages, job and job.point, job and job.target) if each
        ]
        texts += [each.text for each in dialogue.ledger.points if each.member] if dialogue.ledger else []
        speakers = [*self.services.cast.names, *(each.speaker for each in said if each)]
        return Sources(texts, speakers, without_call(asked.text) if asked else "", dialogue.corrected)

    def _on_the_question(self, cue: Cue) -> Cue:
        dialogue = self.dialogue
        subject, ledger, last = dialogue.subject, dialogue.running, dialogue.last_turn
        is_a_fact = cue.answering and dialogue.needs.get(cue.answering.id) == "fact"
        view = ledger.answer_of(cue.persona.name) if ledger and not (is_a_fact or self.choice.job) else None
        cue = replace(cue, view=view if view and self._may_read(view.text) else None)
        # An injection that is no question of a debate stands in the cue as a note.
        if cue.answering or not subject or not (ledger or subject.message.kind == "human"):
            return cue
        if cue.move == "reply":  # Shown two questions, it answers the wrong one.
            return cue
        said = dialogue.vectors.get(last.id) if last and last.kind == "persona" else None
        question = subject.message if self._may_read(subject.message.text) and not cue.view else None
        return replace(cue, question=question, strayed=said is not None and subject.distance(said) > STRAYED)

    async def _remembered(self, cue: Cue) -> Cue:
        services, dialogue = self.services, self.dialogue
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
        reading = await read_for(cue.persona, services, dialogue, answering or dialogue.question)
        return replace(cue, reading=reading)

    def _may_read(self, text: str) -> bool:
        return self._guard.may_read(self.choice.persona, text)
