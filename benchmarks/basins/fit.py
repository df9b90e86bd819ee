"""Fits and calibrates the basin scorers, and fits the direction of agreement.

python -m benchmarks.basins.fit [--irc chat_irc.jsonl] [--model NAME]... [--dry-run]

The shipped weights use the training split of the #ubuntu corpus of Kummerfeld et al. (ACL 2019, CC BY 4.0),
which is not part of Circle. Without it, more real chat is given a basin that it does not have.
"""

import argparse
import json
from dataclasses import dataclass
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold

from analysis.basins.features import turn_features
from analysis.basins.names import CONFLICT, QUARREL, SCORED
from analysis.basins.scorer import STRIDE
from analysis.fitted import FOLDER, WORDS_ONLY, project
from analysis.series import Floats, moving_mean, unit
from analysis.talk import WINDOW, read_talk
from benchmarks.analysis_cache import MINILM, MPNET, RememberingEmbedder
from tests.support import corpus

RIDGE = 3.0
# Strong shrinkage spreads the weight over many features, which carries over to other writers.
STRENGTH = 0.03
PART = 6  # Fitting on half windows as well teaches the scorer fainter cases.
FOLDS = 8
IRC_WEIGHT = 0.3  # Of a turn. At full weight, Ordinary would come to mean talk about Linux.
SOURED = 3  # A dispute is a quarrel once one turn in this many is personal.
TAUNT = (
    15  # Words. A quarrel's longer turns are mostly argument, and would teach its direction their subject.
)


@dataclass(frozen=True, eq=False)
class Case:
    label: int
    setting: str
    weight: float
    vectors: Floats | None
    sounds: list[int]  # For each turn, the basin whose direction learns from it.
    fixed: Floats  # Turns by the features that need no directions.

    def values(self, directions):
        return (
            self.fixed if directions is None else np.hstack([self.fixed, project(self.vectors, directions)])
        )


def read_cases(examples, embedder, with_vectors):
    """The names of the features, and the cases."""
    cases = []
    for example in examples:
        talk = read_talk(example.turns, embedder.embed([turn.text for turn in example.turns]))
        blank = np.zeros((len(SCORED), talk.vectors.shape[1] + 1)) if with_vectors else None
        features = turn_features(talk, blank)
        fixed = np.column_stack(list(features.values()))[:, : -len(SCORED) if with_vectors else None]
        weight = IRC_WEIGHT if example.setting.startswith("irc") else 1
        vectors = talk.vectors if with_vectors else None
        sounds = [
            SCORED.index(CONFLICT if example.basin == QUARREL and words > TAUNT else example.basin)
            for words in talk.wording.length
        ]
        cases.append(Case(SCORED.index(example.basin), example.setting, weight, vectors, sounds, fixed))
    return list(features), cases


def folds(cases):
    """The cases to fit to and those to try, with no setting on both sides."""
    for sides in GroupKFold(FOLDS).split(cases, groups=[case.setting for case in cases]):
        yield [[cases[i] for i in side] for side in sides]


def basin_directions(cases):
    """For each basin, the direction in which its turns lie apart from the rest."""
    if cases[0].vectors is None:
        return None
    ridge = Ridge(RIDGE).fit(
        np.vstack([case.vectors for case in cases]),
        np.eye(len(SCORED))[[label for case in cases for label in case.sounds]],
        [case.weight for case in cases for _ in case.sounds],
    )
    return np.column_stack([ridge.coef_, ridge.intercept_])


def agreement_direction(embedder):
    """From disagreeing replies to agreeing ones, scaled to a standard deviation of one among them."""
    agree, disagree = (embedder.embed(replies) for replies in corpus.stances())
    direction = unit(agree.mean(axis=0) - disagree.mean(axis=0))
    along = np.vstack([agree, disagree]) @ direction
    return np.append(direction, -along.mean()) / along.std()


def soured(found):
    """Each fruitful dispute with some turns of a quarrel. Real quarrels are not all spite."""
    disputes, quarrels = ([each for each in found if SCORED[each[0].label] == b] for b in (CONFLICT, QUARREL))
    for (_, dispute), (case, quarrel) in zip(disputes, cycle(quarrels)):
        mixed = dispute[:WINDOW].copy()
        mixed[1::SOURED] = quarrel[1:WINDOW:SOURED]
        yield case, mixed


def fit_scorer(cases):
    """The centre and spread of each feature, and the weights and biases for standardised features."""
    found = []
    for known, new in folds(cases):  # Directions fit their own turns better than they will fit new talk.
        directions = basin_directions(known)
        found += [(case, case.values(directions)) for case in new]
    rows = [
        (case, row)
        for case, values in [*found, *soured(found)]
        for row in [*moving_mean(values, PART)[::2], values.mean(axis=0)]
    ]
    table = np.array([row for _, row in rows])
    centre, spread = table.mean(axis=0), table.std(axis=0)
    model = LogisticRegression(C=STRENGTH, max_iter=1000)
    model.fit((table - centre) / spread, [case.label for case, _ in rows], [case.weight for case, _ in rows])
    return centre, spread, model.coef_.T, model.intercept_


def scores_unseen(cases):
    """Each case with the log-odds of its turns, from a scorer that has not seen its setting."""
    for known, new in folds(cases):
        centre, spread, weights, bias = fit_scorer(known)
        directions = basin_directions(known)
        yield from ((case, (case.values(directions) - centre) / spread @ weights + bias) for case in new)


def sharpness(scored):
    """The factor on log-odds that best makes a probability the chance that most of a window is in that basin.

    Real talk changes its manner, so the dialogues of a setting are joined, and windows span the joins too.
    """
    scores, shares = [], []
    for (one, first), (other, second) in pairwise(scored):
        turns = np.vstack([first, second[: WINDOW - 1]]) if one.setting == other.setting else first
        labels = np.where(np.arange(len(turns)) < len(first), one.label, other.label)
        scores += [*moving_mean(turns, WINDOW)[::STRIDE]]
        shares += [*moving_mean(np.eye(len(SCORED))[labels], WINDOW)[::STRIDE]]
    scores, truth = np.array(scores), (1 + np.sign(np.array(shares) - 0.5)) / 2  # A tie counts half.
    return minimize_scalar(lambda factor: -(truth * log_softmax(factor * scores, 1)).sum(), bounds=(0.2, 5)).x


def save(name, features, centre, spread, weights, bias):
    rows = np.column_stack([centre.round(4), spread.round(4), weights.round(2)]).tolist()
    lines = ",\n".join(
        f"    {json.dumps(feature)}: {row}" for feature, row in zip(features, rows, strict=True)
    )
    columns = json.dumps(["centre", "spread", *SCORED])
    head = f'  "columns": {columns},\n  "bias": {bias.round(2).tolist()}'
    text = f'{{\n{head},\n  "features": {{\n{lines}\n  }}\n}}\n'
    (FOLDER / f"{name}.json").write_text(text, encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--irc", type=Path, metavar="FILE", help="Logs of real chat.")
    parser.add_argument(
        "--model", action="append", help="Default: both models that Circle ships weights for."
    )
    parser.add_argument("--dry-run", action="store_true", help="Cross-validate, and write nothing.")
    arguments = parser.parse_args()
    examples = corpus.tuning() + corpus.everyday("tuning") + corpus.irc(arguments.irc, "train")
    models = arguments.model or [MPNET, MINILM]
    for name, model in [(WORDS_ONLY, models[0]), *((Path(model).name, model) for model in models)]:
        embedder = RememberingEmbedder(model)
        features, cases = read_cases(examples, embedder, name != WORDS_ONLY)
        scored = list(scores_unseen(cases))
        missed = [
            f"{SCORED[case.label]} as {SCORED[best]} in {case.setting}"
            for case, scores in scored
            if (best := scores.mean(axis=0).argmax()) != case.label
        ]
        factor = sharpness(scored)
        print(f"{name}: {len(cases) - len(missed)} of {len(cases)} right unseen, sharpness {factor:.2f}")
        if arguments.dry_run:
            print(*missed, sep="\n")
            continue
        centre, spread, weights, bias = fit_scorer(cases)
        save(name, features, centre, spread, factor * weights, factor * bias)
        if name != WORDS_ONLY:
            directions = np.vstack([basin_directions(cases), agreement_direction(embedder)])
            np.save(FOLDER / f"{name}.npy", directions.astype(np.float16))


if __name__ == "__main__":
    main()
