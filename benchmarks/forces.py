"""Measures the force model with the default settings: routing, fairness, stability, liveliness and speed.

python -m benchmarks.forces [--questions FILE.tsv] [--turns N] [--seeds N] [--config FILE]
"""

import argparse
import time
from pathlib import Path

import numpy as np

from analysis.embeddings import Embedder
from bot.config import Config, load_config
from bot.config.loading import assemble_cast
from bot.forces import ForceModel, build_space
from bot.forces.simulation import simulate
from tests.forces.measures import QUESTIONS, dialogue, long_run, read_questions, routing


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=Path, default=QUESTIONS / "held_out.tsv")
    parser.add_argument("--turns", type=int, default=100_000)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--config", type=Path)
    arguments = parser.parse_args()
    config = load_config(arguments.config) if arguments.config else Config()
    cast, embedder = assemble_cast(config.cast), Embedder(config.embedding.model)
    space = build_space(cast, config.forces, embedder.embed, embedder.name)

    def model(**changes):
        return ForceModel(cast, config.forces.model_copy(update=changes), space)

    forces, questions = model(), read_questions(arguments.questions)
    embeddings = embedder.embed([question for _, question in questions])
    print(f"Fitting persona answers, {len(questions)} questions, chance {1 / len(cast):.0%}")
    print(f"  opening a dialogue: {routing(forces, questions, embeddings):.1%}")
    for replies in (1, 2, 7):
        print(
            f"  in one dialogue, {replies} turns apart: {routing(forces, questions, embeddings, replies):.1%}"
        )
    in_order = routing(forces, questions, embeddings, 1, shuffled=False)
    print(f"  1 turn apart, subject by subject: {in_order:.1%}")
    for gravity in (0.01, 0.3, 1.0):
        print(f"  2 turns apart, G = {gravity}: {routing(model(G=gravity), questions, embeddings, 2):.1%}")

    for seed in range(arguments.seeds):
        figures = long_run(forces, cast, arguments.turns, seed)
        print(f"{arguments.turns} turns, seed {seed}:", ", ".join(f"{k} {v:.3g}" for k, v in figures.items()))

    print("Dialogues of 21 turns, 100 seeds")
    parted = sum(dialogue(forces, cast, s)[0] != dialogue(model(G=0), cast, s)[0] for s in range(100))
    print(f"  speaking order differs from G = 0: {parted} of 100")
    quiet = {"position_noise": 0, "tone_noise": 0}
    for name, changes in {"default": {}, "no noise": quiet, "G = 0": {"G": 0}}.items():
        changed = [dialogue(model(**changes), cast, seed)[1] for seed in range(100)]
        print(f"  change subject or mood, {name}: median {np.median(changed)}, least {min(changed)}")

    started = time.perf_counter()
    sum(1 for _ in simulate(forces, cast, 10_000, np.random.default_rng(0)))
    deciding = (time.perf_counter() - started) / 10_000
    started = time.perf_counter()
    for _, question in questions[:50]:
        embedder.embed([question])
    embedding = (time.perf_counter() - started) / len(questions[:50])
    print(f"One decision: {deciding * 1000:.3f} ms, {deciding / embedding:.2%} of embedding one question")


if __name__ == "__main__":
    main()
