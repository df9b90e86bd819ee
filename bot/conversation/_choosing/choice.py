"""Who takes a turn, and to what end. The force model decides among those whom the talk leaves free."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from analysis.embeddings import Vectors
from analysis.live import recent_signals
from bot.conversation._choosing import steering
from bot.conversation._choosing.agenda import Speak
from bot.conversation._debate import arc
from bot.conversation.dialogue import Chance, Dialogue
from bot.forces import Decision, ForceModel
from bot.forces.explanation import explain
from personas import Cast, Persona
from storage import Message

NEAREST_TOPICS = 3
RELATED = 0.2  # The cosine below which a topic would lead a debate astray, so that the lens does better.


@dataclass(frozen=True)
class Choice:
    persona: Persona
    decision: Decision
    why: dict[str, Any]
    answering: Message | None = None  # None: the circle's own talk, which alone is steered.
    topic: str | None = None
    steer: steering.Steer | None = None
    rescue: steering.Rescue | None = None
    beat: arc.Beat | None = None

    @property
    def closes(self) -> bool:
        return bool(self.beat and self.beat.aim == "close")

    @property
    def is_pointless(self) -> bool:
        """Steering has stepped in already, and the talk still goes in circles."""
        return bool(self.rescue and not self.rescue.speaker and not self.beat)


def choose(cast: Cast, forces: ForceModel, dialogue: Dialogue, step: Speak, *, steered: bool) -> Choice:
    subject, debate, last = dialogue.subject, dialogue.running, dialogue.last_turn
    stakes = dialogue.stakes(forces)

    def decide(candidates: tuple[str, ...], cause: str) -> tuple[Decision, dict[str, Any]]:
        rng = dialogue.rng(Chance.FORCES)
        decision = forces.decide(dialogue.bodies, dialogue.messages, candidates, rng, stakes)
        why = explain(forces.names, dialogue.messages, decision, step.candidates, cause)
        return decision, why | {"steer": None}

    if step.request or last is None or last.kind == "human":
        decision, why = decide(
            step.candidates, "addressed" if step.request and step.request.persona else "urge"
        )
        persona, topic = cast[decision.speaker], None
        if not step.request and dialogue.bought and subject and last == dialogue.opening:
            topic = _near_topic(persona, forces, dialogue, subject.vector, debating=True)
        return Choice(persona, decision, why, step.request.message if step.request else last, topic)

    # The other schedulers are there for comparison, so neither a question nor the arc bends their order.
    by_forces = forces.settings.scheduler == "forces"
    floor, cause = arc.floor(cast, dialogue, step.candidates) if by_forces else (step.candidates, "urge")
    open_floor = cause == "urge" and not arc.is_ending(dialogue)
    rescue = _find_rescue(cast, dialogue, floor) if steered and open_floor else None
    called = rescue and rescue.speaker
    decision, why = decide((called,), "steering") if called else decide(floor, cause)
    persona, row = cast[decision.speaker], forces.names.index(decision.speaker)
    beat = arc.beat_for(persona, cast, dialogue, step.candidates, by_name=by_forces)
    steer = rescue.steer if rescue else None
    if rescue:
        beat = arc.closing(persona, dialogue) if beat and beat.aim != "help" and not called else None
    elif steered and not beat and last.speaker in forces.names:
        last_row = forces.names.index(last.speaker)
        steer = steering.move_for(decision.bodies, row, last_row, dialogue.last_move, anchor=persona.anchor)
    near = subject.vector if subject else dialogue.vectors.get(last.id)
    topic = _near_topic(persona, forces, dialogue, near, debating=bool(debate))
    why |= {"steer": steer and asdict(steer), "beat": beat and asdict(beat)}
    if debate and debate.kind == "sides":
        why["question"] = debate.question.message.id
        why["side"] = debate.sides.get(arc.whose_view(beat, persona.name))
    return Choice(persona, decision, why, None, topic, steer, rescue, beat)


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
    persona: Persona, forces: ForceModel, dialogue: Dialogue, vector: Vectors | None, *, debating: bool
) -> str | None:
    """One of the speaker's own topics that lies near what is talked of, and has not been used lately."""
    if vector is None:
        return None
    embeddings = forces.space.topic_embeddings[forces.names.index(persona.name)][1:]
    nearness = dict(zip(persona.topics, (embeddings @ vector).tolist(), strict=True))
    nearest = sorted(nearness, key=nearness.__getitem__, reverse=True)
    fresh = [topic for topic in nearest if topic not in dialogue.used_topics]
    if debating:
        return fresh[0] if fresh and nearness[fresh[0]] >= RELATED else persona.lens
    return str(dialogue.rng(Chance.TOPIC).choice(fresh[:NEAREST_TOPICS])) if fresh else None
