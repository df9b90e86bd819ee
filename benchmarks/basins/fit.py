"""Fits the basin scorers and the direction of agreement to the tuning dialogues, and nothing else.

python -m benchmarks.basins.fit [--model NAME]... [--dry-run]
"""

import argparse
import json
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from analysis.basins.features import turn_features
from analysis.basins.names import SCORED
from analysis.fitted import FOLDER, WORDS_ONLY
from analysis.series import moving_mean, unit
from analysis.talk import read_talk
from benchmarks.analysis_cache import MINILM, MPNET, RememberingEmbedder
from benchmarks.basins import corpus

RIDGE = 3.0
STRENGTH = (
    0.03  # Strong shrinkage spreads the weight over many features, which carries over to other writers.
)
PART = 6  # Fitting on half windows as well teaches the scorer fainter cases.


def basin_directions(talks, labels):
    """For each basin, the direction in which its turns lie apart from the rest."""
    targets = np.repeat(np.eye(len(SCORED))[labels], [len(talk.turns) for talk in talks], axis=0)
    ridge = Ridge(RIDGE).fit(np.vstack([talk.vectors for talk in talks]), targets)
    return np.column_stack([ridge.coef_, ridge.intercept_])


def agreement_direction(embedder):
    """From disagreeing replies to agreeing ones, scaled to a standard deviation of one among them."""
    agree, disagree = (embedder.embed(replies) for replies in corpus.stances())
    direction = unit(agree.mean(axis=0) - disagree.mean(axis=0))
    along = np.vstack([agree, disagree]) @ direction
    return np.append(direction, -along.mean()) / along.std()


def features_unseen(talks, labels, settings, with_vectors):
    """Each dialogue's features, by directions fitted without its setting, as they will be for new talk."""
    found = [None] * len(talks)
    for setting in set(settings):
        others = np.flatnonzero(settings != setting)
        directions = basin_directions([talks[i] for i in others], labels[others]) if with_vectors else None
        for i in np.flatnonzero(settings == setting):
            found[i] = turn_features(talks[i], directions)
    return list(found[0]), [np.column_stack(list(each.values())) for each in found]


def fit_scorer(values, labels):
    """The centre and spread of each feature, and the weights and biases for standardised features."""
    rows = [np.vstack([moving_mean(each, PART)[::2], each.mean(axis=0)]) for each in values]
    table = np.vstack(rows)
    centre, spread = table.mean(axis=0), table.std(axis=0)
    model = LogisticRegression(C=STRENGTH, max_iter=1000)
    model.fit((table - centre) / spread, np.repeat(labels, [len(each) for each in rows]))
    return centre, spread, model.coef_.T, model.intercept_


def accuracy_by_setting(talks, labels, settings, with_vectors):
    """Leave one setting out. Neither the directions nor the weights have seen the dialogues they label."""
    right = {}
    for setting in sorted(set(settings)):
        others = np.flatnonzero(settings != setting)
        known = [talks[i] for i in others]
        _, values = features_unseen(known, labels[others], settings[others], with_vectors)
        centre, spread, weights, bias = fit_scorer(values, labels[others])
        directions = basin_directions(known, labels[others]) if with_vectors else None
        own = np.flatnonzero(settings == setting)
        means = np.array([[f.mean() for f in turn_features(talks[i], directions).values()] for i in own])
        right[str(setting)] = ((means - centre) / spread @ weights + bias).argmax(axis=1) == labels[own]
    return right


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
    parser.add_argument(
        "--model", action="append", help="Default: both models that Circle ships weights for."
    )
    parser.add_argument("--dry-run", action="store_true", help="Cross-validate, and write nothing.")
    arguments = parser.parse_args()
    examples = corpus.tuning()
    labels = np.array([SCORED.index(example.basin) for example in examples])
    settings = np.array([example.setting for example in examples])
    models = arguments.model or [MPNET, MINILM]
    for name, model in [(WORDS_ONLY, models[0]), *((Path(model).name, model) for model in models)]:
        embedder, with_vectors = RememberingEmbedder(model), name != WORDS_ONLY
        talks = [read_talk(e.turns, embedder.embed([turn.text for turn in e.turns])) for e in examples]
        if arguments.dry_run:
            right = accuracy_by_setting(talks, labels, settings, with_vectors)
            missed = {setting: int((~each).sum()) for setting, each in right.items() if not each.all()}
            print(f"{name}: {len(talks) - sum(missed.values())} of {len(talks)} right; missed in {missed}")
            continue
        features, values = features_unseen(talks, labels, settings, with_vectors)
        save(name, features, *fit_scorer(values, labels))
        if with_vectors:
            directions = np.vstack([basin_directions(talks, labels), agreement_direction(embedder)])
            np.save(FOLDER / f"{name}.npy", directions.astype(np.float16))
        print(f"Wrote the weights '{name}', fitted to {len(talks)} dialogues.")


if __name__ == "__main__":
    main()
