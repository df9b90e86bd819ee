"""What a debate adds to the forces."""

import numpy as np
import pytest

from bot.config import Config
from bot.forces import Stakes
from bot.forces.explanation import explain
from bot.services import force_model


def settled(forces, stakes, turns=30):
    rng = np.random.default_rng(0)
    bodies = forces.start(rng)
    for _ in range(turns):
        decision = forces.decide(bodies, (), forces.names, rng, stakes)
        bodies = decision.bodies
    return decision


def gaps(forces, stakes, positions, accord):
    rows = list(enumerate(forces.names))
    pairs = [(i, j) for i, one in rows for j, other in rows[:i] if stakes.accord(one, other) == accord]
    return np.mean([np.linalg.norm(positions[i] - positions[j]) for i, j in pairs])


@pytest.mark.parametrize("space", ["meaning", "line"])
@pytest.mark.parametrize("seed", range(3))
def test_allies_close_in_and_opponents_part(cast, embedder, space, seed):
    forces = force_model(Config(forces={"space": space}), cast, embedder)
    shuffled = np.random.default_rng(seed).permutation(cast.names).tolist()
    stakes = Stakes(sides={name: row % 2 for row, name in enumerate(shuffled)})
    neutral, divided = (settled(forces, each).bodies.position for each in (Stakes(), stakes))
    allies, opponents = (
        gaps(forces, stakes, divided, accord) / gaps(forces, stakes, neutral, accord) for accord in (1, -1)
    )
    # On a line, an opponent who stands between two allies pushes them apart.
    assert opponents > 1.1 and allies < (1 if space == "meaning" else opponents)
    assert np.abs(divided).max() < 3


def test_the_question_still_pulls_when_any_message_would_have_faded(cast, embedder):
    forces = force_model(Config(), cast, embedder)
    sun = forces.space.place(embedder.embed(["Should our library stop charging late fees?"])[0])
    without, drawn = (settled(forces, stakes, 100) for stakes in (Stakes(), Stakes(sun)))
    before, after = (np.linalg.norm(each.bodies.position - sun, axis=1) for each in (without, drawn))
    assert (after < before).all()
    assert "the question" in explain(cast.names, (), drawn, cast.names, "urge")["pulls"]


def test_an_opponent_of_the_last_speaker_is_the_keenest_to_speak(cast, embedder):
    forces, rng = force_model(Config(), cast, embedder), np.random.default_rng(0)
    bodies = forces.start(rng)
    messages = forces.add_message((), bodies, bodies.position[0], cast.names[0])
    for opponent in cast.names[1:]:
        stakes = Stakes(sides={name: int(name == opponent) for name in cast.names})
        assert forces.decide(bodies, messages, cast.names[1:], rng, stakes).speaker == opponent


def test_the_bare_law_knows_no_debate(cast, embedder):
    forces = force_model(Config(forces={"space": "line", "spring": 0, "drag": 0}), cast, embedder)
    stakes = Stakes(np.array([1.0]), {name: row % 2 for row, name in enumerate(cast.names)})
    assert (settled(forces, stakes).bodies.position == settled(forces, Stakes()).bodies.position).all()
