"""One persona turn, from the force model's choice to the store."""

import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from analysis.embeddings import Vectors
from bot.conversation import prompts
from bot.conversation.agenda import Speak
from bot.conversation.dialogue import Chance, Dialogue
from bot.conversation.drafts import DraftChecker
from bot.conversation.state import RoomState
from bot.conversation.writer import Draft, Writer
from bot.forces.explanation import explain
from bot.models import Priority
from bot.services import Services
from storage import Generation, Message

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Written:
    draft: Draft
    embedding: Vectors


class Turn:
    """Choosing and writing change nothing, so a turn can be dropped at any point before `store`."""

    def __init__(self, services: Services, dialogue: Dialogue, step: Speak) -> None:
        self._services = services
        self.dialogue = dialogue
        self.request = step.request
        forces, last = services.forces, dialogue.last_turn
        self._decision = forces.decide(
            dialogue.bodies, dialogue.messages, step.candidates, dialogue.rng(Chance.FORCES)
        )
        self.persona = services.cast[self._decision.speaker]
        self._bodies = forces.describe(self._decision.bodies)
        addressed = bool(step.request and step.request.persona)
        self._why = explain(forces.names, dialogue.messages, self._decision, step.candidates, addressed)

        self.answering = (
            step.request.message if step.request else last if last and last.kind == "human" else None
        )
        own = self._bodies[self.persona.name]
        model = services.models.of(self.persona)
        self._writer = Writer(model, self.persona.traits, services.config.model.reply_tokens)
        cue = prompts.Cue(self.persona, own["subject"], own["mood"], self.answering)
        self.prompt = prompts.turn_prompt(services.cast, dialogue, cue, self._writer.prompt_tokens)

    async def write(self, show: Callable[[str], None]) -> Written:
        dialogue = self.dialogue
        if left_out := len(
            {turn.id for turn in dialogue.window} - {t.id for t in prompts.shown(self.prompt)}
        ):
            log.info(
                "%d earlier turns did not fit in %s's prompt and were left out.", left_out, self.persona.name
            )
        checker = DraftChecker(
            names=self.persona.names,
            others=[
                *(name for p in self._services.cast for name in p.names),
                *(t.speaker for t in dialogue.window),
            ],
            earlier=[turn.text for turn in dialogue.window],
            instructions=prompts.instructions(self.prompt),
        )
        priority = Priority.ANSWER if self.answering else Priority.TALK
        draft = await self._writer.write(self.prompt, checker, priority, dialogue.rng(Chance.SAMPLING), show)
        return Written(draft, await self._services.embed(draft.text))

    async def store(self, state: RoomState, written: Written) -> None:
        """Inside `state.changing()`."""
        dialogue, store, own = self.dialogue, self._services.store, self._bodies[self.persona.name]
        dialogue.bodies = self._decision.bodies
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
        await store.generations.add(message.id, self._generation(written.draft), self.prompt)
        await store.messages.queue(message)
        if self.request:
            dialogue.requests.remove(self.request)
            await store.dialogues.settle(self.request)
        else:
            dialogue.bought, dialogue.earned = max(dialogue.bought - 1, 0), max(dialogue.earned - 1, 0)

    def _generation(self, draft: Draft) -> Generation:
        model, bodies = self._writer.model, self._decision.bodies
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
            seconds=draft.seconds,
            attempts=draft.attempts,
            bodies={"personas": personas},
            why=self._why,
        )
