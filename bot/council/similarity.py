"""How alike two texts are, and the thresholds that go with each way of telling."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from analysis.embeddings import Embedder, Vectors
from bot.config.council import Method
from storage.text.sentences import sentences
from storage.text.words import words


@dataclass(frozen=True)
class Thresholds:
    mush: float  # Siblings this alike have collapsed into one voice.
    stability: float  # Members this like their former selves have stopped moving.
    convergence: float  # Two answers this alike are the same answer.
    calibrated: bool = False


JACCARD = Thresholds(0.8, 0.8, 0.85)
UNCALIBRATED = Thresholds(0.97, 0.95, 0.95)  # strange-mca's, for another embedding model.
# By `python -m benchmarks.council ollama`. Cosines differ between models, so each needs its own.
CALIBRATED = {"all-mpnet-base-v2": Thresholds(0.9, 0.84, 0.84, calibrated=True)}

_NEGATION = re.compile(r"not|never|cannot|neither|\w+n't")


def thresholds_for(method: Method, embedding_model: str, convergence: float | None = None) -> Thresholds:
    name = embedding_model.rstrip("/").rpartition("/")[2]
    usual = JACCARD if method == "jaccard" else CALIBRATED.get(name, UNCALIBRATED)
    return usual if convergence is None else replace(usual, convergence=convergence)


class Similarity:
    """From 0 to 1, or for embeddings from -1. It blocks while it embeds, which it does once for a text."""

    def __init__(self, method: Method, embedder: Embedder) -> None:
        self.method = method
        self.embedder = embedder
        self._vectors: dict[str, Vectors] = {}

    def prepare(self, texts: Iterable[str]) -> None:
        """Embedding many at once is faster."""
        new = [text for text in dict.fromkeys(texts) if text.strip() and text not in self._vectors]
        if new and self.method == "embedding":
            self._vectors.update(zip(new, self.embedder.embed(new), strict=True))

    def __call__(self, one: str, other: str) -> float:
        if one == other or not (one.strip() and other.strip()):
            return float(one.strip() == other.strip())
        if self.method == "jaccard":
            first, second = set(one.lower().split()), set(other.lower().split())
            return len(first & second) / len(first | second)
        self.prepare([one, other])
        return min(float(self._vectors[one] @ self._vectors[other]), 1.0)


def reverses(before: str, after: str) -> bool:
    """Whether one opens with a yes where the other has a no, which both similarities miss. English only."""
    return _opens_in_the_negative(before) != _opens_in_the_negative(after)


def change(before: str, after: str) -> float:
    """The share of words that a revision changed."""
    return 1 - SequenceMatcher(None, words(before), words(after), autojunk=False).ratio()


def _opens_in_the_negative(text: str) -> bool:
    opening = words(next(iter(sentences(text)), ""))
    return opening[:1] == ["no"] or any(map(_NEGATION.fullmatch, opening))
