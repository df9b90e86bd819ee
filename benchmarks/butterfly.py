"""Where twins part, with the force model alone. In place of a reply, each speaker says one of its topics.

python -m benchmarks.butterfly CHART.png
"""

import sys
from dataclasses import replace
from itertools import product

import numpy as np
from matplotlib.figure import Figure

from benchmarks.analysis_cache import RememberingEmbedder
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.forces import ForceModel, Stakes, build_space

GRAVITIES = (0.01, 0.03, 0.1, 0.3, 1, 3)
NUDGES = (0.0001, 0.001, 0.01, 0.1, 0.5)
SEEDS, TURNS = 60, (12, 42)


def speakers(forces, seed, nudge):
    """A debate, in which the sides are dealt by the seed."""
    rng, names, order, messages = np.random.default_rng(seed), forces.names, [None], ()
    sides = {name: number % 2 for number, name in enumerate(rng.permutation(names).tolist())}
    topics = forces.space.topics[rng.integers(len(names))]
    stakes, bodies = Stakes(topics[rng.integers(len(topics))], sides), forces.start(rng)
    position = bodies.position.copy()
    position[0, 0] += nudge
    bodies = replace(bodies, position=position)
    for turn in range(max(TURNS)):
        rng = np.random.default_rng([seed, turn])
        decision = forces.decide(bodies, messages, [name for name in names if name != order[-1]], rng, stakes)
        bodies, topics = decision.bodies, forces.space.topics[names.index(decision.speaker)]
        messages = forces.add_message(messages, bodies, topics[rng.integers(len(topics))], decision.speaker)
        order.append(decision.speaker)
    return order[1:]


def draw(parted, path):
    figure = Figure(figsize=(9, 3.6), dpi=120, layout="constrained")
    for axes, turns, shares in zip(figure.subplots(1, len(TURNS)), TURNS, parted, strict=True):
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, origin="lower", aspect="auto")
        axes.set(title=f"Twins whose speaking order has parted by turn {turns}", xlabel="Nudge", ylabel="G")
        axes.title.set_size(10)
        axes.set_xticks(range(len(NUDGES)), NUDGES)
        axes.set_yticks(range(len(GRAVITIES)), GRAVITIES)
        for (row, column), share in np.ndenumerate(shares):
            axes.text(
                column, row, f"{share:.0%}", ha="center", va="center", color="w" if share > 0.5 else "k"
            )
    figure.savefig(path)


if __name__ == "__main__":
    config = Config()
    cast, embedder = assemble_cast(config.cast), RememberingEmbedder(config.embedding.model)
    space = build_space(cast, config.forces, embedder.embed, embedder.name)
    parted = np.zeros((len(TURNS), len(GRAVITIES), len(NUDGES)))
    for (row, gravity), seed in product(enumerate(GRAVITIES), range(SEEDS)):
        forces = ForceModel(cast, config.forces.model_copy(update={"G": gravity}), space)
        usual = speakers(forces, seed, 0)
        for column, nudge in enumerate(NUDGES):
            twin = speakers(forces, seed, nudge)
            parted[:, row, column] += [(twin[:turns] != usual[:turns]) / SEEDS for turns in TURNS]
    print(
        f"Default G: {config.forces.G}. Rows: G {GRAVITIES}. Columns: nudge {NUDGES}.",
        parted.round(2),
        sep="\n",
    )
    draw(parted, sys.argv[1])
