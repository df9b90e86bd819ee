"""The force model alone. In place of a reply, each speaker says one of its topics, drawn by chance."""

from collections.abc import Iterator

import numpy as np

from bot.forces.engine import Decision, ForceModel, Messages
from personas import Cast

MOST_TURNS_DRAWN = 300  # More would be a smear.


def simulate(forces: ForceModel, cast: Cast, turns: int, rng: np.random.Generator) -> Iterator[Decision]:
    talkers = [persona.name for persona in cast if persona.talkativeness > 0] or cast.names
    topics = dict(zip(cast.names, forces.space.topics, strict=True))
    bodies = forces.start(rng)
    messages: Messages = ()
    last = None
    for _ in range(turns):
        decision = forces.decide(bodies, messages, [name for name in talkers if name != last] or talkers, rng)
        bodies, last = decision.bodies, decision.speaker
        messages = forces.add_message(messages, bodies, topics[last][rng.integers(len(topics[last]))], last)
        yield decision
