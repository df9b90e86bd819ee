"""One persona turn, from the force model's choice to the store."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from analysis.embeddings import Vectors
from bot.conversation import prompts
from bot.conversation.agenda import Speak
from bot.conversation.choice import choose
from bot.conversation.dialogue import Chance, Dialogue
from bot.conversation.drafts import DraftChecker
from bot.conversation.quality import Standard, badness
from bot.conversation.recall import recall
from bot.conversation.state import RoomState
from bot.conversation.writer import Draft, Writer
from bot.errors import ModelError
from bot.models import Priority
from bot.services import Services
from personas import Cast, Persona
from storage import Generation, Message
from storage.prompts import Prompt

TOPICS_REMEMBERED = 40

log = logging.getLogger(__name__)


def checker_for(cast: Cast, dialogue: Dialogue, persona: Persona, prompt: Prompt) -> DraftChecker:
    return DraftChecker(
        names=persona.names,
        others=[
            *(name for other in cast for name in other.names),
            *(turn.speaker for turn in dialogue.window),
        ],
        earlier=[turn.text for turn in dialogue.window],
        instructions=prompts.instructions(cast, prompt),
        orders=prompts.orders(prompt),
    )


@dataclass(frozen=True)
class Written:
    prompt: Prompt
    draft: Draft
    embedding: Vectors
    soft_faults: list[str]


class Turn:
    """Choosing and writing change nothing, so a turn can be dropped at any point before `store`."""

    def __init__(self, services: Services, dialogue: Dialogue, step: Speak) -> None:
        self._services = services
        self.dialogue = dialogue
        self.request = step.request
        steered = services.config.voices.steering
        self.choice = choice = choose(services.cast, services.forces, dialogue, step, steered=steered)
        self.persona, self.answering = choice.persona, choice.answering
        self._bodies = services.forces.describe(choice.decision.bodies)
        model, reply_tokens = services.models.of(self.persona), services.config.model.reply_tokens
        self._writer = Writer(model, self.persona.traits, reply_tokens, brief=not self.answering)

    async def write(self, show: Callable[[str], None]) -> Written:
        services, dialogue = self._services, self.dialogue
        prompt = await self._prompt()
        checker = checker_for(services.cast, dialogue, self.persona, prompt)
        standard = Standard([turn.text for turn in dialogue.window], not self.answering, self.persona.anchor)
        priority, rng = Priority.ANSWER if self.answering else Priority.TALK, dialogue.rng(Chance.SAMPLING)

        async def judged(draft: Draft) -> Written:
            embedding = await services.embed(draft.text)
            on_lens = services.cast.names[services.forces.space.nearest_lens(embedding)] == self.persona.name
            return Written(prompt, draft, embedding, standard.faults(draft.text, on_lens=on_lens))

        best = await judged(await self._writer.write(prompt, checker, priority, rng, show))
        if not (best.soft_faults and services.config.voices.soft_retries):
            return best
        with suppress(ModelError):
            other = await judged(await self._writer.write(prompt, checker, priority, rng, show, attempts=1))
            attempts, seconds = best.draft.attempts + 1, best.draft.seconds + other.draft.seconds
            best = min(best, other, key=lambda written: badness(written.soft_faults))
            best = replace(best, draft=replace(best.draft, attempts=attempts, seconds=seconds))
        if "repeats" in best.soft_faults:
            best = await judged(replace(best.draft, text=standard.without_repeats(best.draft.text)))
        return best

    async def _prompt(self) -> Prompt:
        services, dialogue, name = self._services, self.dialogue, self.persona.name
        own, voices, tokens = self._bodies[name], services.config.voices, self._writer.prompt_tokens
        move = self.choice.steer.move if self.choice.steer else None
        cue = prompts.Cue(self.persona, own["subject"], own["mood"], self.answering, move, self.choice.topic)
        # Once in a dialogue is enough: from then on its own turns carry the thought.
        if voices.journals and dialogue.last_turn and all(turn.speaker != name for turn in dialogue.window):
            entries = await services.store.notes.journal(dialogue.last_turn.room, name, 1)
            cue = replace(cue, journal=next(iter(entries), None))
        prompt = prompts.turn_prompt(services.cast, dialogue, cue, tokens)
        if (
            voices.recall
            and self.answering
            and (vector := dialogue.vectors.get(self.answering.id)) is not None
        ):
            model = services.embedder.name
            if found := await recall(services.store, model, self.answering, vector, prompts.shown(prompt)):
                prompt = prompts.turn_prompt(services.cast, dialogue, replace(cue, recalled=found), tokens)
        if left_out := len({turn.id for turn in dialogue.window} - prompts.shown(prompt)):
            log.info("%d earlier turns did not fit in %s's prompt and were left out.", left_out, name)
        if self.answering and len(self.answering.text) > (limit := prompts.longest_line(prompt)):
            log.warning("A message was too long for %s's prompt and was cut to %d characters.", name, limit)
        return prompt

    async def store(self, state: RoomState, written: Written) -> None:
        """Inside `state.changing()`."""
        dialogue, store, own = self.dialogue, self._services.store, self._bodies[self.persona.name]
        dialogue.bodies = self.choice.decision.bodies
        dialogue.last_move = self.choice.steer.move if self.choice.steer else None
        if self.choice.rescue:
            dialogue.last_rescue = (dialogue.turn_count, self.choice.rescue.steer.reason)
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
        await store.messages.queue(message)
        if self.request:
            dialogue.requests.remove(self.request)
            await store.dialogues.settle(self.request)
        else:
            dialogue.bought, dialogue.earned = max(dialogue.bought - 1, 0), max(dialogue.earned - 1, 0)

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
        return Generation(
            raw=draft.completion.text,
            backend=model.backend.kind,
            model=model.name,
            sampling=asdict(draft.sampling),
            prompt_tokens=draft.completion.finish.prompt_tokens,
            reply_tokens=draft.completion.finish.reply_tokens,
            estimated=draft.completion.finish.estimated,
            seconds=draft.seconds,
            attempts=draft.attempts,
            bodies={"personas": personas},
            why=self.choice.why | {"soft_faults": written.soft_faults},
        )
