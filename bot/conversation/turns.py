"""One persona turn, from the force model's choice to the store."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from analysis.embeddings import Vectors
from analysis.live import recent_signals
from bot.conversation import prompts, steering
from bot.conversation.agenda import Speak
from bot.conversation.dialogue import Chance, Dialogue
from bot.conversation.drafts import DraftChecker
from bot.conversation.quality import Standard, badness
from bot.conversation.recall import recall
from bot.conversation.state import RoomState
from bot.conversation.writer import Draft, Writer
from bot.errors import ModelError
from bot.forces.explanation import explain
from bot.models import Priority
from bot.services import Services
from personas import Cast, Persona
from storage import Generation, Message
from storage.prompts import Prompt

NEAREST_TOPICS = 3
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
        forces, last = services.forces, dialogue.last_turn
        self.answering = (
            step.request.message if step.request else last if last and last.kind == "human" else None
        )
        steered = (
            services.config.voices.steering and not self.answering and last and last.speaker in forces.names
        )

        self._rescue = self._find_rescue(step.candidates) if steered else None
        candidates = [self._rescue.speaker] if self._rescue and self._rescue.speaker else step.candidates
        self._decision = forces.decide(
            dialogue.bodies, dialogue.messages, candidates, dialogue.rng(Chance.FORCES)
        )
        self.persona = services.cast[self._decision.speaker]
        self._row = forces.names.index(self.persona.name)
        self._bodies = forces.describe(self._decision.bodies)

        self._steer = self._rescue.steer if self._rescue else None
        if steered and last and not self._steer:
            bodies, last_row = self._decision.bodies, forces.names.index(last.speaker)
            self._steer = steering.move_for(
                bodies, self._row, last_row, dialogue.last_move, anchor=self.persona.anchor
            )
        self._topic = None if self.answering else self._choose_topic()
        cause = (
            "addressed" if step.request and step.request.persona else "steering" if self._rescue else "urge"
        )
        self._why = explain(forces.names, dialogue.messages, self._decision, step.candidates, cause)
        model = services.models.of(self.persona)
        self._writer = Writer(
            model, self.persona.traits, services.config.model.reply_tokens, brief=not self.answering
        )

    @property
    def is_pointless(self) -> bool:
        """Steering has stepped in already, and the talk still goes in circles."""
        return bool(self._rescue and not self._rescue.speaker)

    async def write(self, show: Callable[[str], None]) -> Written:
        services, dialogue = self._services, self.dialogue
        prompt = await self._prompt()
        checker = checker_for(services.cast, dialogue, self.persona, prompt)
        standard = Standard([turn.text for turn in dialogue.window], not self.answering, self.persona.anchor)
        priority, rng = Priority.ANSWER if self.answering else Priority.TALK, dialogue.rng(Chance.SAMPLING)

        async def judged(draft: Draft) -> Written:
            embedding = await services.embed(draft.text)
            on_lens = services.forces.space.nearest_lens(embedding) == self._row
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

    def _find_rescue(self, candidates: tuple[str, ...]) -> steering.Rescue | None:
        dialogue, names = self.dialogue, self._services.forces.names
        turns = [turn for turn in dialogue.window if turn.id in dialogue.vectors]
        if not dialogue.messages:
            return None
        signals = recent_signals([turn.text for turn in turns], [dialogue.vectors[turn.id] for turn in turns])
        distances = np.linalg.norm(dialogue.bodies.position - dialogue.messages[-1].position, axis=1)
        anchor = next((persona.name for persona in self._services.cast if persona.anchor), None)
        at, reason = dialogue.last_rescue
        able = {name: float(distances[names.index(name)]) for name in candidates}
        return steering.rescue(signals, able, anchor, dialogue.turn_count - at, reason)

    def _choose_topic(self) -> str | None:
        """One of the speaker's own topics that lies near the last turn and has not been used lately."""
        dialogue, topics = self.dialogue, self.persona.topics
        vector = dialogue.vectors.get(dialogue.last_turn.id) if dialogue.last_turn else None
        if vector is None:
            return None
        nearness = self._services.forces.space.topic_embeddings[self._row][1:] @ vector
        fresh = [topics[i] for i in np.argsort(-nearness).tolist() if topics[i] not in dialogue.used_topics]
        return str(dialogue.rng(Chance.TOPIC).choice(fresh[:NEAREST_TOPICS])) if fresh else None

    async def _prompt(self) -> Prompt:
        services, dialogue, name = self._services, self.dialogue, self.persona.name
        own, voices, tokens = self._bodies[name], services.config.voices, self._writer.prompt_tokens
        move = self._steer.move if self._steer else None
        cue = prompts.Cue(self.persona, own["subject"], own["mood"], self.answering, move, self._topic)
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
        dialogue.bodies = self._decision.bodies
        dialogue.last_move = self._steer.move if self._steer else None
        if self._rescue:
            dialogue.last_rescue = (dialogue.turn_count, self._rescue.steer.reason)
        if self._topic:
            dialogue.used_topics = [*dialogue.used_topics, self._topic][-TOPICS_REMEMBERED:]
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
        draft, model, bodies = written.draft, self._writer.model, self._decision.bodies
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
            why=self._why
            | {"steer": self._steer and asdict(self._steer), "soft_faults": written.soft_faults},
        )
