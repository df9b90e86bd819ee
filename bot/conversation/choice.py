"""Who takes a turn, and with what move and topic. The force model decides, unless steering steps in."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from analysis.live import recent_signals
from bot.conversation import steering
from bot.conversation.agenda import Speak
from bot.conversation.dialogue import Chance, Dialogue
from bot.forces import Decision, ForceModel
from bot.forces.explanation import explain
from bot.forces.state import Floats
from personas import Cast, Persona
from storage import Message

NEAREST_TOPICS = 3


@dataclass(frozen=True)
class Choice:
    persona: Persona
    decision: Decision
    why: dict[str, Any]
    answering: Message | None = None  # None: the circle's own talk, which alone has the rest.
    topic: str | None = None
    steer: steering.Steer | None = None
    rescue: steering.Rescue | None = None

    @property
    def is_pointless(self) -> bool:
        """Steering has stepped in already, and the talk still goes in circles."""
        return bool(self.rescue and not self.rescue.speaker)


def choose(cast: Cast, forces: ForceModel, dialogue: Dialogue, step: Speak, *, steered: bool) -> Choice:
    def decide(candidates: tuple[str, ...], cause: str) -> tuple[Decision, dict[str, Any]]:
        decision = forces.decide(dialogue.bodies, dialogue.messages, candidates, dialogue.rng(Chance.FORCES))
        why = explain(forces.names, dialogue.messages, decision, step.candidates, cause)
        return decision, why | {"steer": None}

    last = dialogue.last_turn
    if step.request or last is None or last.kind == "human":
        decision, why = decide(
            step.candidates, "addressed" if step.request and step.request.persona else "urge"
        )
        return Choice(cast[decision.speaker], decision, why, step.request.message if step.request else last)

    rescue = _find_rescue(cast, dialogue, step.candidates) if steered else None
    called = rescue and rescue.speaker
    decision, why = decide((called,), "steering") if called else decide(step.candidates, "urge")
    persona, row = cast[decision.speaker], forces.names.index(decision.speaker)
    steer = rescue.steer if rescue else None
    if steered and not steer and last.speaker in forces.names:
        last_row = forces.names.index(last.speaker)
        steer = steering.move_for(decision.bodies, row, last_row, dialogue.last_move, anchor=persona.anchor)
    topic = _near_topic(persona, forces.space.topic_embeddings[row][1:], dialogue, last)
    return Choice(persona, decision, why | {"steer": steer and asdict(steer)}, None, topic, steer, rescue)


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


def _near_topic(persona: Persona, embeddings: Floats, dialogue: Dialogue, last: Message) -> str | None:
    """One of the speaker's own topics that lies near the last turn and has not been used lately."""
    if (vector := dialogue.vectors.get(last.id)) is None:
        return None
    nearest = (persona.topics[index] for index in np.argsort(-(embeddings @ vector)).tolist())
    fresh = [topic for topic in nearest if topic not in dialogue.used_topics][:NEAREST_TOPICS]
    return str(dialogue.rng(Chance.TOPIC).choice(fresh)) if fresh else None
