"""Prints every figure that the analysis is held to: accuracy, false alarms and cost.

python -m benchmarks.analysis [PART]... [--disputes FILE] [--stances FILE] [--irc FILE] [--model NAME]

The disputes ({"id", "turns": [{"speaker", "text"}]} a line), the help chat (the same, with "split") and the
stances ({"quote", "reply", "label"} a line) are other people's data and are not part of Circle. Without them
those figures are left out.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.linalg import toeplitz
from sklearn.metrics import roc_auc_score

from analysis import order
from analysis.fitted import fitted_for
from analysis.persistence import persistence
from analysis.stance import stances
from analysis.talk import read_talk
from analysis.turns import Turn
from benchmarks import analysis_cost
from benchmarks.analysis_cache import MPNET, RememberingEmbedder
from benchmarks.basins import labels
from tests.support import corpus

SHUFFLES = 25


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def read_disputes(arguments):
    found = rows(arguments.disputes) if arguments.disputes else []
    return [[Turn(turn["speaker"], turn["text"]) for turn in row["turns"]] for row in found]


def embedded(turns, embedder):
    return embedder.embed([turn.text for turn in turns])


def shuffles(arguments, embedder):
    sets = {"held out": [example.turns for example in corpus.held_out()]}
    if arguments.disputes:
        sets["disputes"] = read_disputes(arguments)
    rng = np.random.default_rng(0)
    for name, dialogues in sets.items():
        real, shuffled, alarms = [], [], {"uptake": [], "drift": [], "voice": []}
        for turns in dialogues:
            talk = read_talk(turns, embedded(turns, embedder))
            real.append(order.uptake(talk.vectors, talk.speakers))
            for _ in range(SHUFFLES):
                mixed = rng.permutation(len(turns))
                shuffled.append(order.uptake(talk.vectors[mixed], talk.speakers[mixed]))
                alarms["uptake"].append(shuffled[-1])
                alarms["drift"].append(order.drift(talk.vectors[mixed]))
                # Shuffling whole turns leaves voices as they were, so here the words change owner.
                alarms["voice"].append(order.voice(talk.vectors[mixed], talk.speakers))
        real, shuffled = ([effect.z for effect in effects if effect] for effects in (real, shuffled))
        auc = roc_auc_score([1] * len(real) + [0] * len(shuffled), real + shuffled)
        print(
            f"Real order against shuffled, {name}: AUC {auc:.3f} on {len(real)} of {len(dialogues)} dialogues"
        )
        rates = (f"{key} {np.mean([e.p <= 0.05 for e in each if e]):.1%}" for key, each in alarms.items())
        print(f"False alarms at the 5% level, {name}: {', '.join(rates)} (target 8% at most)")


def stance(arguments, embedder):
    if not arguments.stances:
        print("Stance: not measured without --stances.")
        return
    pairs = [row for row in rows(arguments.stances) if row["label"] != "neutral"]
    vectors = embedder.embed([row["reply"] for row in pairs])
    # The quote is there for telling the language. A turn's stance does not use the vectors of other turns.
    talks = [
        read_talk([Turn("A", row["quote"]), Turn("B", row["reply"])], np.array([vector, vector]))
        for row, vector in zip(pairs, vectors, strict=True)
    ]
    for scorer in (embedder.name, None):
        directions = fitted_for(scorer, vectors.shape[1]).directions
        scores = np.array([stances(talk, directions)[1] for talk in talks])
        auc = roc_auc_score([row["label"] == "agree" for row in pairs], np.nan_to_num(scores))
        print(
            f"Agree against disagree, {'with embeddings' if scorer else 'words alone'}: AUC {auc:.3f} "
            f"(target 0.75) on {len(pairs)} replies; {np.isnan(scores).sum()} abstentions count as 0"
        )


def hurst(arguments, embedder):
    rng = np.random.default_rng(0)
    for turns, series in ((100, 500), (200, 300), (2000, 100)):
        errors, coverage = [], []
        for true in (0.3, 0.5, 0.7, 0.9):
            lags, power = np.arange(turns - 1), 2 * true
            root = np.linalg.cholesky(
                toeplitz((lags + 1) ** power - 2 * lags**power + abs(lags - 1) ** power)
            )
            found = [persistence(root @ rng.standard_normal(turns - 1)) for _ in range(series)]
            errors += [each.hurst - true for each in found]
            coverage.append(f"{np.mean([each.low <= true <= each.high for each in found]):.0%}")
        print(
            f"Persistence at {turns} turns: RMS error {np.sqrt(np.mean(np.square(errors))):.3f}; the "
            f"interval covers H = 0.3, 0.5, 0.7, 0.9 in {', '.join(coverage)} of {series} series each"
        )


PARTS = {part.__name__: part for part in (*labels.PARTS, shuffles, stance, hurst, *analysis_cost.PARTS)}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"Default: all of {', '.join(PARTS)}.")
    parser.add_argument("--disputes", type=Path, metavar="FILE")
    parser.add_argument("--stances", type=Path, metavar="FILE")
    parser.add_argument("--irc", type=Path, metavar="FILE")
    parser.add_argument("--basins", type=Path, action="append", metavar="FILE", help="Labelled dialogues.")
    parser.add_argument("--model", default=MPNET)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}; choose from {', '.join(PARTS)}")
    print(f"Embeddings: {arguments.model}")
    for name in arguments.parts or PARTS:
        PARTS[name](arguments, RememberingEmbedder(arguments.model))


if __name__ == "__main__":
    main()
