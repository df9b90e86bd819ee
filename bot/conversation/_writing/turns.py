"""One persona turn, from the force model's choice to the store."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from typing import Any

from analysis.embeddings import Vectors
from bot.config import RoomSettings
from bot.conversation._choosing.agenda import Speak
from bot.conversation._choosing.choice import choose
from bot.conversation._debate import arc, questions, shape
from bot.conversation._debate.subject import STRAYED
from bot.conversation._needs import Studio
from bot.conversation._writing import prompts
from bot.conversation._writing.briefing import Briefing
from bot.conversation._writing.drafts import DraftChecker
from bot.conversation._writing.quality import Standard, badness
from bot.conversation._writing.writer import ATTEMPTS, Draft, Writer
from bot.conversation.dialogue import Chance, Dialogue
from bot.conversation.state import RoomState
from bot.errors import ModelError
from bot.models import Priority
from bot.safeguard import Guard
from personas import Cast, Persona
from storage import Generation, Message
from storage.prompts import Prompt

TOPICS_REMEMBERED = 40
RETRIES = 2  # The second only for a fault of substance.
OF_SUBSTANCE = {"no answer", "off the question", "nothing new"}
DEBATE_COOLING = 0.75  # At its full temperature, a small model loses the thread of an argument.
SAID_BEFORE = 0.75  # At this cosine to an earlier turn, a draft makes that turn's point again.
GUIDED_TURNS = 7  # After a weak draft, this many speakers are given their first words.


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


@dataclass(frozen=True)
class Written:
    prompt: Prompt
    draft: Draft
    embedding: Vectors | None  # An answer is judged without one, and embedded once it is posted.
    soft_faults: list[str]
    strayed: bool = False  # Left to find its own first words, the model wrote a weak draft.


class Turn:
    """Choosing and writing change nothing, so a turn can be dropped at any point before `store`."""

    def __init__(
        self,
        services: Studio,
        dialogue: Dialogue,
        step: Speak,
        reply_words: int | None = None,
        settings: RoomSettings | None = None,
        brief: int | None = None,
    ) -> None:
        self._services = services
        self.dialogue = dialogue
        self.request = step.request
        steered = services.config.voices.steering
        self.choice = choice = choose(services.cast, services.forces, dialogue, step, steered=steered)
        self.persona, self.answering = choice.persona, choice.answering
        self._bodies = services.forces.describe(choice.decision.bodies)
        body = self._bodies[self.persona.name]
        self._briefing = briefing = Briefing(
            services, dialogue, step, choice, body, reply_words, settings, brief
        )
        model, beat = services.models.of(self.persona), choice.beat
        asks = briefing.formed or bool(beat and beat.asks)
        stops = briefing.own_talk and not (beat and beat.asks)
        opens = services.config.voices.views and briefing.own_talk and bool(self.answering)
        self._debates = bool(beat) or opens
        cooling = DEBATE_COOLING if self._debates else 1
        self._writer = Writer(model, self.persona.traits, briefing.reply_tokens, stops, cooling)
        self._sampling = dialogue.rng(Chance.SAMPLING)
        earlier = [turn.text for turn in dialogue.window]
        simple = self.persona.anchor or self.choice.closes
        answers, argues = bool(beat and beat.aim == "reply"), self._debates and not reply_words
        self._standard = Standard(earlier, opens or not self.answering, simple, asks, answers, argues)

    async def write(self, show: Callable[[str], None]) -> Written:
        guided = self.dialogue.turn_count < self.dialogue.guided_until
        best = await self._draft(show, guided, ATTEMPTS)
        strayed = bool(best.soft_faults) and not guided and self._briefing.own_talk
        for retry in range(RETRIES if self._services.config.voices.soft_retries else 0):
            if not (OF_SUBSTANCE.intersection(best.soft_faults) if retry else best.soft_faults):
                break
            best = await self._bettered(best, show)
        return replace(best, strayed=strayed)

    async def _bettered(self, best: Written, show: Callable[[str], None]) -> Written:
        if "off the question" in best.soft_faults:
            self._briefing.draw_back()
        with suppress(ModelError):
            other = await self._draft(show, True, 1)
            attempts, seconds = best.draft.attempts + 1, best.draft.seconds + other.draft.seconds
            best = min(best, other, key=lambda written: badness(written.soft_faults))
            best = replace(best, draft=replace(best.draft, attempts=attempts, seconds=seconds))
        text = best.draft.text
        if "repeats" in best.soft_faults and (shorter := self._standard.without_repeats(text)) != text:
            return await self._judged(best.prompt, replace(best.draft, text=shorter))
        return best

    async def _draft(self, show: Callable[[str], None], guided: bool, attempts: int) -> Written:
        prompt, pattern = await self._briefing.prepare(self._writer.prompt_tokens, guided=guided)
        checker = checker_for(self._services.cast, self.dialogue, self.persona, prompt, self.answering)
        priority = Priority.ANSWER if self.answering else Priority.TALK
        tidied: Callable[[str], str] = shape.tidied if pattern else str
        draft = await self._writer.write(
            prompt, checker, priority, self._sampling, lambda text: show(tidied(text)), attempts, pattern
        )
        text = tidied(draft.text)
        if self.choice.beat and not self._briefing.formed:
            text = questions.shaped(text, self.choice.beat, self._services.addressing)
        return await self._judged(prompt, replace(draft, text=text))

    async def _judged(self, prompt: Prompt, draft: Draft) -> Written:
        services = self._services
        if not self._standard.own_talk:
            return Written(prompt, draft, None, self._standard.faults(draft.text, on_lens=True))
        embedding = await services.embed(draft.text)
        beat, subject = self.choice.beat, self.dialogue.subject
        nearest_lens = services.cast.names[services.forces.space.nearest_lens(embedding)]
        needs_its_lens = beat.aim in arc.DRAWS_ON_A_TOPIC if beat else not self.answering
        said = [self.dialogue.vectors.get(turn.id) for turn in self.dialogue.window if turn.kind == "persona"]
        said_before = any(each is not None and each @ embedding >= SAID_BEFORE for each in said)
        faults = self._standard.faults(
            draft.text,
            on_lens=nearest_lens == self.persona.name or not needs_its_lens,
            on_question=not (self._debates and subject and subject.distance(embedding) > STRAYED),
            is_new=not (beat and said_before and not self.choice.closes),
        )
        return Written(prompt, draft, embedding, faults)

    async def store(self, state: RoomState, written: Written) -> None:
        """Inside `state.changing()`."""
        dialogue, store, own = self.dialogue, self._services.store, self._bodies[self.persona.name]
        dialogue.bodies = self.choice.decision.bodies
        dialogue.last_move = self.choice.steer.move if self.choice.steer else None
        if self.choice.rescue:
            dialogue.last_rescue = (dialogue.turn_count, self.choice.rescue.steer.reason)
        if written.strayed:
            dialogue.guided_until = dialogue.turn_count + 1 + GUIDED_TURNS
        if self.choice.topic:
            dialogue.used_topics = [*dialogue.used_topics, self.choice.topic][-TOPICS_REMEMBERED:]
        message = Message(
            room=state.room.id,
            dialogue=dialogue.id,
            kind="persona",
            speaker=self.persona.name,
            text=written.draft.text,
            time=self._services.clock(),
            reply_to=self.request.message.id if self.request else None,
            topic_interest=own["topic_interest"],
            tone=own["tone"],
        )
        message = await state.add(dialogue, message, written.embedding)
        await store.generations.add(message.id, self._generation(written), written.prompt)
        await state.outbox.queue(message)
        if self.request:
            await state.budget.settle(self.request)
        else:
            state.budget.spend_turn()
            arc.record(dialogue, self.choice.beat, message)
        dialogue.closing = message.id if self.choice.closes else dialogue.closing
        if self.choice.closes and state.exact_turns is None:  # A talk that goes in circles closes early.
            state.budget.stop_talk()
        dialogue.asked = questions.who_is_asked(dialogue.window, self.choice.beat, self._services.addressing)
        if dialogue.asked == arc.PEOPLE and dialogue.turns_left:
            state.people.invited_until = message.time + timedelta(seconds=state.settings.answer_seconds)

    def _generation(self, written: Written) -> Generation:
        draft, model, bodies = written.draft, self._writer.model, self.choice.decision.bodies
        personas: dict[str, Any] = {
            name: labels
            | {
                "position": bodies.position[row].round(6).tolist(),
                "velocity": bodies.velocity[row].round(6).tolist(),
                "urge": round(float(bodies.urge[row]), 6),
            }
            for row, (name, labels) in enumerate(self._bodies.items())
        }
        distance = None if written.embedding is None else self.dialogue.distance(written.embedding)
        return Generation(
            raw=draft.completion.text,
            backend=model.backend.kind,
            model=model.name,
            # The pattern may hold words of another turn, which erasing would not find here.
            sampling=asdict(draft.sampling) | {"pattern": bool(draft.sampling.pattern)},
            prompt_tokens=draft.completion.finish.prompt_tokens,
            reply_tokens=draft.completion.finish.reply_tokens,
            estimated=draft.completion.finish.estimated,
            seconds=draft.seconds,
            attempts=draft.attempts,
            bodies={"personas": personas},
            why=self.choice.why | {"soft_faults": written.soft_faults, "distance": distance},
        )
