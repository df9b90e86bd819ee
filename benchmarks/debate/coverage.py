"""How many of people's own points a text makes, by the nearest wording of each."""

import random

import numpy as np

from bot.debate.subject import apart_from
from storage.text.sentences import sentences
from storage.text.words import words

CHECKED_CLAIMS = 12
FEWEST_WORDS = 5


class Matcher:
    """Its threshold best tells paraphrases from other points, on claims that are not scored."""

    def __init__(self, embedder, other_claims):
        self._embedder = embedder
        sample = random.Random(0).sample(other_claims, 2 * CHECKED_CLAIMS)
        fitted, checked = (self._paraphrases(sample[start::2]) for start in (0, 1))
        self.threshold = max(np.arange(0.3, 0.9, 0.01), key=lambda at: np.subtract(*self._rates(fitted, at)))
        self.found, self.false_alarms = self._rates(checked, self.threshold)

    def covered(self, claim, text):
        """A sentence counts for one point at most."""
        said = [
            each for line in text.splitlines() for each in sentences(line) if len(words(each)) >= FEWEST_WORDS
        ]
        vectors = self._apart(claim, said)
        nearness = np.array([(vectors @ own.T).max(axis=1) for own in self._points(claim)]).T
        return len({int(row.argmax()) for row in nearness if row.max() >= self.threshold})

    def _apart(self, claim, texts):
        question, *vectors = self._embedder.embed([claim["claim"], *texts])
        return np.array([apart_from(question, each) for each in vectors])

    def _points(self, claim):
        return [self._apart(claim, point["wordings"]) for point in claim["points"]]

    def _paraphrases(self, claims):
        """For each wording: how near its point's other wordings are, and the nearest other point."""
        rows = []
        for points in map(self._points, claims):
            for number, own in enumerate(points):
                others = np.vstack([each for row, each in enumerate(points) if row != number])
                for row, wording in enumerate(own if len(own) > 1 else ()):
                    rows.append(((np.delete(own, row, 0) @ wording).max(), (others @ wording).max()))
        return np.array(rows)

    @staticmethod
    def _rates(rows, threshold):
        """Paraphrases given to their point; and, with their point left out, given to another."""
        own, other = rows.T
        return float(np.mean((own >= threshold) & (own > other))), float(np.mean(other >= threshold))
