"""Finds the direction that tells a line on a question from small talk in the same field.

python -m benchmarks.members.fit

bearing.txt is model-written and model-labelled: a is an argument, q a question on the subject, and a stop is
small talk.
"""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from analysis.members.bearing import DIRECTION, NEAR
from benchmarks.analysis_cache import MPNET, RememberingEmbedder

STRETCH = 2  # Of the cosine, so that its weight is held back less than the others.


def fit():
    embedder, rows, bears = RememberingEmbedder(MPNET), [], []
    for block in f"\n{Path(__file__).with_name('bearing.txt').read_text('utf-8')}".split("\n# ")[1:]:
        question, *lines = block.strip().splitlines()
        labels, texts = zip(*(line.split("|", 1) for line in lines), strict=True)
        asked, *said = embedder.embed([question, *texts])
        rows += [[*each, STRETCH * each @ asked] for each in said]
        bears += [label != "." for label in labels]
    model = LogisticRegression(C=2, max_iter=500).fit(rows, bears)
    *direction, cosine = model.coef_[0]
    scaled = np.append(direction, model.intercept_) / (STRETCH * cosine)
    scaled[-1] += NEAR
    np.save(DIRECTION, scaled.astype(np.float16))


if __name__ == "__main__":
    fit()
