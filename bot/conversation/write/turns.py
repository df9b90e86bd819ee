"""One persona turn, from the force model's choice to the store."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from bot.config import RoomSettings
from bot.conversation.choose import questions
from bot.conversation.choose.agenda import Speak
from bot.conversation.choose.choice import choose
from bot.conversation.dialogue import Dialogue
from bot.conversation.state import RoomState
from bot.conversation.write.briefing import Briefing
from bot.conversation.write.talking import Talking
from bot.conversation.write.voicing import Voicing
from bot.debate.ledger import Ledger
from bot.debate.subject import STRAYED
from bot.drafting.writer import Written
from bot.services import Services
from storage import Generation, Message, Note

TOPICS_REMEMBERED = 40
SAID_BEFORE = 0.8  # At this cosine to an answer, a follow-up only says it again.


class Turn:
    """Choosing and writing change nothing, so a turn can be dropped at any point before `store`."""

    def __init__(
        self, services: Services, dialogue: Dialogue, step: Speak, settings: RoomSettings, brief: int | None
    ) -> None:
        self._services = services
        self.dialogue = dialogue
        self.request = step.request
        steered = services.config.voices.steering
        self.choice = choice = choose(services.cast, services.forces, dialogue, step, steered=steered)
        self.persona, self.answering = choice.persona, choice.answering
        self._bodies = services.forces.describe(choice.decision.bodies)
        body = self._bodies[self.persona.name]
        self._briefing = Briefing(services, dialogue, step, choice, body, settings, brief)

    async def write(self, show: Callable[[str], None]) -> Written:
        if self.choice.job and (ledger := self.dialogue.running):
            return await Voicing(self._briefing, self.choice.job, ledger, show).write()
        return await Talking(self._briefing, show).write()

    def adds_nothing(self, written: Written) -> bool:
        """Whether it follows an answer only to repeat it, or to talk of something else."""
        dialogue, own, last = self.dialogue, written.embedding, self.dialogue.last_turn
        if own is None or not (last and dialogue.is_following_up and self._services.config.voices.views):
            return False
        answers = [
            dialogue.vectors.get(each.id) for each in dialogue.window if each.reply_to == last.reply_to
        ]
        strays = not self.choice.job and (dialogue.distance(own) or 0) > STRAYED
        return strays or any(each is not None and each @ own >= SAID_BEFORE for each in answers)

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
            text=dialogue.keeping_spoilers(written.draft.text),
            time=self._services.clock(),
            reply_to=self.request.message.id if self.request else None,
            topic_interest=own["topic_interest"],
            tone=own["tone"],
        )
        message = await state.add(dialogue, message, written.embedding)
        await store.generations.add(message.id, self._generation(written), written.prompt)
        await store.links.bind(message, [*self._answers(), *written.cited])
        await state.outbox.queue(message)
        if self.request:
            await state.budget.settle(self.request)
        else:
            state.budget.spend_turn()
        if ledger := dialogue.running:
            await self._record(state, ledger, message, written.summary)
        dialogue.closing = message.id if self.choice.closes else dialogue.closing
        if not (job := self.choice.job):
            dialogue.asked = questions.who_is_asked(dialogue.window, self._services.addressing)
        elif job.aim in ("ask", "close") and dialogue.turns_left:
            state.people.invited_until = message.time + timedelta(seconds=state.settings.answer_seconds)

    async def _record(self, state: RoomState, ledger: Ledger, turn: Message, summary: str) -> None:
        job, ledgers, asked = self.choice.job, state.store.ledgers, self.answering
        if job or not self.request:
            ledger.record(job, turn)
        if job and job.point and job.aim != "grant":
            await ledgers.mark_spoken(job.point.note, turn)
        is_a_fact = asked and self.dialogue.needs.get(asked.id) in ("fact", "chat")
        if not (job or is_a_fact or turn.speaker in (*ledger.sides, *ledger.unplaced)):
            ledger.unplaced.append(turn.speaker)
        if summary:
            notice = await state.outbox.queue_notice(summary, self.dialogue.id)
            await state.store.links.bind(notice, [ledger.question, *(each.note for each in ledger.points)])
            await state.store.links.show(
                notice, self.dialogue.in_context([ledger.question]) + self.dialogue.shared
            )

    def _answers(self) -> list[Message | Note | None]:
        """What it is a reply to, and so is erased with."""
        if job := self.choice.job:
            return [self.dialogue.question, *(each.note for each in (job.point, job.target) if each)]
        return [self.answering or self.dialogue.question]

    def _points(self) -> list[dict[str, Any]]:
        """Those that were on offer, so that the console can draw what pulled the speaker."""
        decision = self.choice.decision
        return [
            {
                "id": each.id,
                "position": each.position.round(4).tolist(),
                "pull": round(decision.point_pull, 3) if each.id == decision.point else 0,
            }
            for each in decision.stakes.points
        ]

    def _generation(self, written: Written) -> Generation:
        draft, model, bodies = (
            written.draft,
            self._services.models.of(self.persona),
            self.choice.decision.bodies,
        )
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
            bodies={"personas": personas, "points": self._points()},
            why=self.choice.why | {"soft_faults": written.soft_faults, "distance": distance},
        )
