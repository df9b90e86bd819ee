"""What can be read from a turn's words alone: phrase counts, sentiment, and whether it is English."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import yaml
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from analysis.series import Flags, Floats, moving_sum

OPENING_TOKENS = 30  # A reply usually takes its side at the start.
MAX_CHARACTERS = 8000  # Of a pasted document only the start is read.
TELLING_BYTES = 40  # A shorter turn says little about its language.

# The fitted models were trained on these patterns, so they do not follow those of `storage.text`.
_NOT_PROSE = re.compile(r"```.*?```|https?://\S+|^>.*?$", re.DOTALL | re.MULTILINE)
_TOKEN = re.compile(r"[^\W\d_]+|[.!?\n…]+")
_ABSTRACT_ENDINGS = ("tion", "tions", "ity", "ness", "ment", "ence", "ance", "ship", "ism")
_VADER_WORDS = 40  # VADER's cost grows with the square of a text's length.


@dataclass(frozen=True, eq=False)
class Wording:
    """One entry for each turn."""

    words: list[list[str]]
    length: Floats
    counts: dict[str, Floats]  # By the kinds of phrases.yaml, and "abstract_noun".
    opening: dict[str, Floats]  # The same, in the first words only.
    questions: Floats
    sentiment: Floats  # VADER's compound score, from -1 to 1.
    english: Flags


def read_wording(texts: Sequence[str], *, sentiment: bool = True) -> Wording:
    """Without `sentiment`, which takes most of the time, that is left at zero."""
    kinds, phrases = _phrases()
    prose = [_NOT_PROSE.sub(" ", text[:MAX_CHARACTERS]) for text in texts]
    counts, opening = np.zeros((2, len(kinds), len(texts)))
    words = []
    for row, text in enumerate(prose):
        found = _TOKEN.findall(text.lower().replace("'", "").replace("’", ""))
        tokens = ["^", *(_shared(token) for token in found), "^"]
        for at, token in enumerate(tokens):
            for rest, kind in phrases.get(token, ()):
                if not rest or tokens[at + 1 : at + 1 + len(rest)] == rest:
                    counts[kind, row] += 1
                    if at < OPENING_TOKENS:
                        opening[kind, row] += 1
        words.append([token for token in tokens if token != "^"])
    by_kind = dict(zip(kinds, counts, strict=True))
    by_kind["abstract_noun"] = np.array(
        [sum(len(word) > 6 and word.endswith(_ABSTRACT_ENDINGS) for word in own) for own in words], float
    )
    length = np.array([len(own) for own in words], float)
    return Wording(
        words=words,
        length=length,
        counts=by_kind,
        opening=dict(zip(kinds, opening, strict=True)),
        questions=np.array([text.count("?") for text in prose], float),
        sentiment=np.array([_sentiment(text) if sentiment else 0 for text in prose], float),
        english=_english(prose),
    )


def _english(prose: Sequence[str]) -> Flags:
    """A turn whose language cannot be told takes that of the turns around it, or else passes for English."""
    from storage.text.language import leaning_to_english  # Loads the store, which few programs need.

    votes = np.array([leaning_to_english(text) * len(text.encode()) for text in prose], float)
    around = moving_sum(np.pad(votes, 3), 7)
    english: Flags = np.where(abs(votes) >= TELLING_BYTES, votes, around) > -TELLING_BYTES
    return english


def _sentiment(text: str) -> float:
    """VADER's compound score. A long text is scored in pieces, whose raw sums are added."""
    # VADER spells out each emoji, which would make one long piece of a row of them.
    words = (text if text.isascii() else text.translate(_emoji_names())[:MAX_CHARACTERS]).split()
    pieces = (" ".join(words[at : at + _VADER_WORDS]) for at in range(0, len(words), _VADER_WORDS))
    scores = (min(max(_vader().polarity_scores(piece)["compound"], -0.9999), 0.9999) for piece in pieces)
    total = sum(score * (15 / (1 - score**2)) ** 0.5 for score in scores)
    return float(total / (total**2 + 15) ** 0.5)


@functools.lru_cache(maxsize=20_000)
def _shared(token: str) -> str:
    """One copy of each common word, however long the transcript."""
    return token if token[0].isalpha() else "^"


@functools.cache
def _vader() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()


@functools.cache
def _emoji_names() -> dict[int, str]:
    return {ord(emoji): f" {name}" for emoji, name in _vader().emojis.items() if len(emoji) == 1}


@functools.cache
def phrase_lists() -> dict[str, list[str]]:
    lists = yaml.safe_load(Path(__file__).with_name("phrases.yaml").read_text(encoding="utf-8"))
    return {kind: [phrase.strip() for phrase in listed.split(",")] for kind, listed in lists.items()}


@functools.cache
def _phrases() -> tuple[list[str], dict[str, list[tuple[list[str], int]]]]:
    """The kinds, and for each first word the rest of every phrase that it starts, with that phrase's kind."""
    lists = phrase_lists()
    by_first_word: dict[str, list[tuple[list[str], int]]] = {}
    for kind, listed in enumerate(lists.values()):
        for phrase in listed:
            for first, *rest in product(*(word.split("/") for word in phrase.split())):
                by_first_word.setdefault(first, []).append((rest, kind))
    return list(lists), by_first_word
