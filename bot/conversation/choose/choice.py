"""Who takes a turn, and to what end. The force model decides among those whom the talk leaves free."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.embeddings import Vectors
from analysis.live import recent_signals
from analysis.members.bearing import NEAR
from bot.conversation.choose import steering
from bot.conversation.choose.agenda import Speak
from bot.conversation.choose.jobs import Offers, reasons_for
from bot.conversation.dialogue import Chance, Dialogue
from bot.debate.ledger import Job
from bot.forces import Decision, ForceModel, Stakes
from bot.forces.explanation import explain
from personas import Cast, Persona
from storage import Message
from storage.records import Reasons, Steered

NEAREST_TOPICS = 3


@dataclass(frozen=True)
class Choice:
    persona: Persona
    decision: Decision
    why: Reasons
    answering: Message | None = None  # None: the circle's own talk, which alone is steered.
    topic: str | None = None
    steer: steering.Steer | None = None
    rescue: steering.Rescue | None = None
    job: Job | None = None  # From the ledger. A turn without one is an answer, or free talk.

    @property
    def closes(self) -> bool:
        return bool(self.job and self.job.aim == "close")

    @property
    def is_pointless(self) -> bool:
        """Steering has stepped in already, and the talk still goes in circles."""
        return bool(self.rescue and not self.rescue.speaker)


def choose(cast: Cast, forces: ForceModel, dialogue: Dialogue, step: Speak, *, steered: bool) -> Choice:
    chooser, last = _Chooser(cast, forces, dialogue, step), dialogue.last_turn
    asked = step.request.message if step.request else last if last and last.kind == "human" else None
    if asked and not takes_up_the_question(dialogue, step):
        choice = chooser.answer(asked)
    else:
        if passes_over(dialogue, step):
            asked, last = (
                None,
                next((each for each in reversed(dialogue.window) if each.kind == "persona"), None),
            )
        choice = chooser.job() or (
            chooser.answer(asked or dialogue.question) if asked or not last else chooser.talk(last, steered)
        )
    reasons = reasons_for(choice.job, dialogue.running, choice.persona.name)
    steer = Steered(move=choice.steer.move, reason=choice.steer.reason) if choice.steer else None
    return replace(choice, why=choice.why | {"steer": steer} | reasons)


def takes_up_the_question(dialogue: Dialogue, step: Speak) -> bool:
    """Whether the turn is for the ledger to fill. A mention is answered, unless it came with `provoke`."""
    if step.request:
        return bool(dialogue.bought) and step.request.message == dialogue.opening == dialogue.question
    last = dialogue.last_turn
    if not last or last.kind == "persona" or last == dialogue.question:
        return True
    return bool(dialogue.running and dialogue.running.members_point()) or passes_over(dialogue, step)


def passes_over(dialogue: Dialogue, step: Speak) -> bool:
    """Whether the last line is a member's that asks nothing of the circle, and argues nothing."""
    last = dialogue.last_turn
    if step.request or step.direct or not (last and last.kind == "human" and dialogue.is_debating):
        return False
    if last == dialogue.question or last in dialogue.corrections:
        return last != dialogue.question
    if meaning := dialogue.meanings.get(last.id):
        return meaning.role not in ("argument", "compromise", "question")
    return (
        (dialogue.distance(dialogue.vectors[last.id]) or 0) > 1 - NEAR
        if last.id in dialogue.vectors
        else False
    )


@dataclass(frozen=True)
class _Chooser:
    cast: Cast
    forces: ForceModel
    dialogue: Dialogue
    step: Speak

    @property
    def _by_forces(self) -> bool:
        """The other schedulers are there for comparison, so nothing in the talk bends their order."""
        return self.forces.settings.scheduler == "forces"

    @property
    def _cause(self) -> str:
        return "addressed" if self.step.request and self.step.request.persona else "urge"

    def answer(self, asked: Message | None) -> Choice:
        dialogue, free = self.dialogue, self.step.candidates
        if self._by_forces and (ledger := dialogue.running):  # One who has no side yet might stumble on one.
            free = tuple(name for name in free if name in ledger.sides) or free
        choice = self._decide(free, self._cause)
        opens = not self.step.request and dialogue.bought and dialogue.subject and asked == dialogue.opening
        return replace(choice, answering=asked, topic=choice.persona.lens if opens else None)

    def job(self) -> Choice | None:
        """None if there is no job for whoever is to speak."""
        cast, dialogue, free = self.cast, self.dialogue, self.step.candidates
        if not self._by_forces:
            choice = self._decide(free, self._cause)
            offers = Offers.to([choice.persona.name], cast, dialogue)
        elif (offers := Offers.to(free, cast, dialogue)).jobs:
            stakes = replace(dialogue.stakes(self.forces), points=offers.bodies(self.forces, dialogue))
            choice = self._decide(tuple(offers.jobs), self._cause, stakes)
        else:
            return None
        if not (job := offers.job_of(choice.persona.name, choice.decision.point)):
            return None
        why = choice.why
        if why["cause"] == "urge" and choice.decision.point:
            why = why | {"cause": "point"}
        elif why["cause"] == "urge" and job.aim == "close" and choice.persona.anchor:
            why = why | {"cause": "closing"}
        return replace(choice, why=why, job=job)

    def talk(self, last: Message, steered: bool) -> Choice:
        cast, forces, dialogue, free = self.cast, self.forces, self.dialogue, self.step.candidates
        if self._by_forces and dialogue.asked in free:
            choice = self._decide((str(dialogue.asked),), "asked")
            return replace(choice, steer=steering.Steer("reply", f"{last.speaker} asked them"))
        if dialogue.running and dialogue.running.kind in ("fact", "personal"):
            steer = steering.Steer("add", "there is nothing to quarrel about")
            return replace(self._decide(free, "urge"), steer=steer)
        rescue = _find_rescue(cast, dialogue, free) if steered else None
        called = rescue and rescue.speaker
        choice = self._decide((called,), "steering") if called else self._decide(free, "urge")
        persona, move = choice.persona, rescue.steer if rescue else None
        if steered and not rescue and last.speaker in forces.names:
            rows = forces.names.index(persona.name), forces.names.index(last.speaker)
            move = steering.move_for(choice.decision.bodies, *rows, dialogue.last_move, anchor=persona.anchor)
        near = dialogue.subject.vector if dialogue.subject else dialogue.vectors.get(last.id)
        return replace(choice, topic=_near_topic(persona, forces, dialogue, near), steer=move, rescue=rescue)

    def _decide(self, among: tuple[str, ...], cause: str, stakes: Stakes | None = None) -> Choice:
        forces, dialogue = self.forces, self.dialogue
        stakes, rng = stakes or dialogue.stakes(forces), dialogue.rng(Chance.FORCES)
        decision = forces.decide(dialogue.bodies, dialogue.messages, among, rng, stakes)
        free = among if stakes.points else self.step.candidates
        why = explain(forces.names, dialogue.messages, decision, free, cause)
        return Choice(self.cast[decision.speaker], decision, why)


def _find_rescue(cast: Cast, dialogue: Dialogue, candidates: tuple[str, ...]) -> steering.Rescue | None:
    if not dialogue.messages:
        return None
    turns = [turn for turn in dialogue.window if turn.id in dialogue.vectors]
    signals = recent_signals([turn.text for turn in turns], [dialogue.vectors[turn.id] for turn in turns])
    distances = np.linalg.norm(dialogue.bodies.position - dialogue.messages[-1].position, axis=1)
    able = {name: float(distances[cast.names.index(name)]) for name in candidates}
    anchor = next((persona.name for persona in cast if persona.anchor), None)
    at, reason = dialogue.last_rescue
    return steering.rescue(signals, able, anchor, dialogue.turn_count - at, reason)


def _near_topic(
    persona: Persona, forces: ForceModel, dialogue: Dialogue, vector: Vectors | None
) -> str | None:
    """One of the speaker's own topics that lies near what is talked of, and has not been used lately."""
    if vector is None:
        return None
    embeddings = forces.space.topic_embeddings[forces.names.index(persona.name)][1:]
    nearness = dict(zip(persona.topics, (embeddings @ vector).tolist(), strict=True))
    nearest = sorted(nearness, key=nearness.__getitem__, reverse=True)
    fresh = [topic for topic in nearest if topic not in dialogue.used_topics]
    return str(dialogue.rng(Chance.TOPIC).choice(fresh[:NEAREST_TOPICS])) if fresh else None
