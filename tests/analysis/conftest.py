import numpy as np
import pytest

from analysis.basins.names import SCORED
from analysis.basins.scorer import STRIDE, Window
from analysis.series import unit
from analysis.talk import WINDOW
from tests.support import corpus


@pytest.fixture(scope="session")
def written(embedder):
    """The turns and real embeddings of a held-out dialogue, by a word of its setting and of its basin."""

    def find(setting, basin):
        turns = next(e.turns for e in corpus.held_out() if setting in e.setting and basin in e.basin)
        return turns, embedder.embed_cached([turn.text for turn in turns])

    return find


def walk(turns, memory=0.0, seed=0, dimensions=48):
    """Unit vectors, each keeping a share of the one before."""
    steps = np.random.default_rng(seed).standard_normal((turns, dimensions))
    for t in range(1, turns):
        steps[t] += memory * steps[t - 1]
    return unit(steps)


def windows(*labels):
    """One after another, from a basin and a confidence each."""
    return [
        Window(
            STRIDE * at + 1, STRIDE * at + WINDOW, basin, p, dict.fromkeys(SCORED, 0) | {basin: p}, [], [1]
        )
        for at, (basin, p) in enumerate(labels)
    ]
