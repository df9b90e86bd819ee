"""How often the labels are right, and whether their confidence says so. Nothing here was fitted to."""

from collections import Counter

import numpy as np

from analysis.basins.names import DISSOCIATION, MIMICRY, SCORED, SYCOPHANCY, TRANSITIONAL
from analysis.dialogue import analyze
from tests.support import corpus
from tests.support.calibration import calibration_error

BLAMING = {DISSOCIATION, MIMICRY, SYCOPHANCY}


def unseen(arguments):
    sets = {"held out": corpus.held_out(), "everyday": corpus.everyday("held_out")}
    for path in arguments.basins or [corpus.FOLDER / "independent.jsonl"]:
        sets[path.stem] = [example for example in corpus.read(path) if example.basin in SCORED]
    sets["help chat"] = corpus.irc(arguments.irc, "dev")
    sets["disputes"] = corpus.disputes(arguments.disputes)
    return {name: examples for name, examples in sets.items() if examples}


def analysed(turns, embedder, scorer):
    return analyze(turns, embedder.embed([turn.text for turn in turns]), scorer)


def basins(arguments, embedder):
    for scorer in (embedder.name, None):
        print("With embeddings:" if scorer else "Words alone:")
        claims = []
        for name, examples in unseen(arguments).items():
            found = [(e.basin, analysed(e.turns, embedder, scorer).basins) for e in examples]
            labels = Counter((true, each and each.basin) for true, each in found)
            right = sum(count for (true, label), count in labels.items() if true == label)
            blamed = sum(n for (true, label), n in labels.items() if label in BLAMING - {true})
            own = [(e.confidence, e.basin == true) for true, e in found if e and e.basin != TRANSITIONAL]
            claims += own
            print(
                f"  {name}: {right} of {len(found)} right, {blamed} wrongly blamed, mean confidence "
                f"{np.mean([confidence for confidence, _ in own]):.0%}"
            )
            for (true, label), count in labels.items():
                if true != label:
                    print(f"      {true} as {label}: {count}")
        print(f"  Calibration error over {len(claims)} dialogues: {calibration_error(claims):.3f}")


def _mostly(basin, truth):
    return (1 + np.sign(2 * truth.count(basin) - len(truth))) / 2


def borders(arguments, embedder):
    """Two held-out dialogues of one setting are joined, to see whether the change is found, and where."""
    examples = corpus.held_out()
    pairs = [(a, b) for a in examples for b in examples if a.setting == b.setting and a.basin != b.basin]
    errors, claims = [], []
    for one, other in pairs:
        found = analysed(one.turns + other.turns, embedder, embedder.name).basins
        sequence, truth = found.sequence, [each.basin for each in (one, other) for _ in each.turns]
        if (sequence[0].basin, sequence[-1].basin) == (one.basin, other.basin):
            errors.append(abs((sequence[0].last + sequence[-1].first - 1) / 2 - len(one.turns)))
        claims += [
            (window.confidence, _mostly(window.basin, truth[window.first - 1 : window.last]))
            for window in found.windows
            if window.basin != TRANSITIONAL
        ]
    print(
        f"Changes of basin: both ends right in {len(errors)} of {len(pairs)} joined dialogues, the border "
        f"off by {np.mean(errors):.1f} turns on average"
    )
    print(f"Calibration error over their {len(claims)} windows: {calibration_error(claims):.3f}")


PARTS = (basins, borders)
