"""What the tests and the benchmarks measure of the force model."""

from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np

from bot.forces.simulation import simulate

QUESTIONS = Path(__file__).parent / "questions"


def read_questions(path):
    """(persona, question) pairs."""
    return [tuple(line.split("\t")) for line in path.read_text(encoding="utf-8").splitlines()[1:]]


def routing(forces, questions, embeddings, replies=None, shuffled=True):
    """The share of questions that go to the fitting persona.

    With `replies`, all are asked in one dialogue, that many turns apart. Without, each opens its own.
    """
    rng = np.random.default_rng(0)
    bodies, messages, right = forces.start(rng), (), 0
    for index in rng.permutation(len(questions)) if shuffled else range(len(questions)):
        if replies is None:
            bodies, messages = forces.start(rng), ()
        messages, last = forces.hear(messages, bodies, embeddings[index], None), None
        for turn in range(replies or 1):
            decision = forces.decide(bodies, messages, set(forces.names) - {last}, rng)
            bodies, last = decision.bodies, decision.speaker
            right += turn == 0 and last == questions[index][0]
            topics = forces.space.topics[forces.names.index(last)]
            messages = forces.add_message(messages, bodies, topics[rng.integers(len(topics))], last)
    return right / len(questions)


def long_run(forces, cast, turns, seed):
    order, farthest, closest = [], 0.0, np.inf
    pairs = np.triu_indices(len(cast), 1)
    for decision in simulate(forces, cast, turns, np.random.default_rng(seed)):
        order.append(decision.speaker)
        position = decision.bodies.position
        farthest = max(farthest, np.linalg.norm(position - forces.space.homes, axis=1).max())
        closest = min(closest, np.linalg.norm(position[pairs[0]] - position[pairs[1]], axis=1).min())
    spoke = {name: [-1, *(t for t, who in enumerate(order) if who == name), turns] for name in cast.names}
    shares = [Counter(order)[name] / turns for name in cast.names]
    speakers = np.array(order)
    return {
        "least share": min(shares),
        "greatest share": max(shares),
        "longest silence": max(b - a - 1 for own in spoke.values() for a, b in pairwise(own)),
        "farthest from home": float(farthest),
        "closest two bodies": float(closest),
        # 1 for a fixed cycle of any length up to 100.
        "strongest repeat": max(float(np.mean(speakers[lag:] == speakers[:-lag])) for lag in range(1, 101)),
    }


def dialogue(forces, cast, seed):
    """The speaking order of 21 turns, and how many personas change subject or mood in them."""
    decisions = list(simulate(forces, cast, 21, np.random.default_rng(seed)))
    states = [forces.describe(decision.bodies) for decision in decisions]
    labels = [{(state[name]["subject"], state[name]["mood"]) for state in states} for name in cast.names]
    return [decision.speaker for decision in decisions], sum(len(own) > 1 for own in labels)
