"""Cheap talk and embeddings, for when their meaning plays no part."""

import random
import re
import zlib

import numpy as np

from analysis.embeddings import Embedder
from tests.support import corpus

DIMENSIONS = 768  # As mpnet has.


class Prose:
    """Turns of the usual length in everyday words, no two alike."""

    def __init__(self, seed=0):
        text = " ".join(turn.text for example in corpus.tuning() for turn in example.turns)
        self._words = sorted(set(re.findall(r"(?<=[a-z] )[a-z]{3,6}\b", text)))
        self._random = random.Random(seed)

    def question(self):
        return f"Is the {self._some(9)}?"

    def turn(self):
        return " ".join([*(f"{self._some(12).capitalize()}." for _ in range(3)), self.question()])

    def _some(self, count):
        return " ".join(self._random.choices(self._words, k=count))


class HashingEmbedder(Embedder):
    """The sum of a fixed random vector for each word. It knows shared words, and nothing of meaning."""

    def __init__(self):
        super().__init__("hashing")
        self._table = np.random.default_rng(0).normal(size=(4096, DIMENSIONS)).astype(np.float32)

    def load(self):
        pass

    def embed(self, texts):
        rows = [[zlib.crc32(word.encode()) % len(self._table) for word in text.split()] for text in texts]
        sums = np.array([self._table[row].sum(axis=0) for row in rows])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)
