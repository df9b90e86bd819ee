"""A few words that say what a stretch of English talk was about."""

import functools
import math
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from analysis.talk import Talk
from analysis.wording import phrase_lists
from storage.text.words import stem

# What follows one of these is usually a noun, which is all the grammar that naming a subject needs.
_BEFORE_NOUNS = frozenset(
    ["the", "a", "an", "of", "our", "your", "their", "my", "about", "for", "in", "on", "with"]
)
_LONGEST_WORD = 20


def content_words(words: Iterable[str]) -> list[str]:
    general = _general()
    return [word for word in words if 3 < len(word) <= _LONGEST_WORD and word not in general]


def content_stems(words: Iterable[str]) -> set[str]:
    return set(map(stem, content_words(words)))


class Topics:
    def __init__(self, talk: Talk) -> None:
        # Speakers' names are no subject, and a digest must not single anyone out.
        names = {
            part + s
            for name in {t.speaker for t in talk.turns}
            for part in name.lower().split()
            for s in ("", "s")
        }
        rows = zip(talk.wording.words, talk.wording.english, strict=True)
        self._words = [own if english else [] for own, english in rows]
        self._nouns = {b for own in self._words for a, b in pairwise(own) if a in _BEFORE_NOUNS}
        self._nouns = set(content_words(self._nouns)) - names
        self._overall = self._count(slice(None))

    def of(self, span: slice, most: int = 3) -> list[str]:
        """Words that several of these turns use, and the other turns less."""
        counts = self._count(span)
        ranked = sorted(
            counts, key=lambda w: (-math.sqrt(counts[w]) * counts[w] / self._overall[w], -len(w), w)
        )
        by_stem: dict[str, str] = {}
        for word in ranked:
            if counts[word] > 1:
                by_stem.setdefault(stem(word.removesuffix("s")), word)
        return list(by_stem.values())[:most]

    def _count(self, span: slice) -> Counter[str]:
        return Counter(word for own in self._words[span] for word in self._nouns.intersection(own))


@functools.cache
def _general() -> frozenset[str]:
    return frozenset(ENGLISH_STOP_WORDS).union(phrase_lists()["filler"])
