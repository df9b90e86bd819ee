"""What is particular to a text: its rarer words, its names and its runs of words.

Each is a term with a weight. Another text repeats it if the terms that they share weigh enough together.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from storage.text.language import likeliest_language

RUN = 5  # Words.
ENOUGH = 0.8
# On the Zipf scale, where 6 is once in a thousand words. The lists end at 3.
GRAMMAR, UNLISTED = 5.5, 2
TELLING = 6.2  # A word weighs as much as it lies below this, less what chance would give.
# The longer a text, the more of its words another has by chance. Nobody is shown more than this at once.
SHORT, LONGEST = 60, 300
IN_A_LONG_TEXT = 0.4  # The weight of a name or a run there.

# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, and Korean joins particles to its words.
# So each character counts as a word, and a pair of them as a term.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
# Accents, and the vowels of Hebrew, Arabic and the Indian scripts, which are no letters to `\w`.
_SIGNS = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
_WORD = re.compile(rf"(?P<unspaced>[{_UNSPACED}])|(?:(?![{_UNSPACED}])[^\W_]|[{_SIGNS}])+(?:['’]t\b)?")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")
_CAPITALISED, _CALLED = "^", "@"  # Before a word with a capital; and before one that is plainly a name.


def terms(text: str) -> set[str]:
    """All that could be particular to some text."""
    found = list(_WORD.finditer(text))
    own = {*map(_stem, _units(found)), *runs(text)}
    for before, word in pairwise([None, *found]):
        if word and word[0][0].isupper():
            is_called = _is_mid_sentence(text, before, word) or text.startswith((",", ":"), word.end())
            own |= {mark + _folded(word[0]) for mark in (_CAPITALISED, _CALLED)[: 1 + is_called]}
    return own


def particulars(text: str, name: str = "", around: str = "") -> dict[str, float]:
    """With its author's `name`. What was said `around` it tells the language of a short text."""
    found, language = list(_WORD.finditer(text)), _language(f"{text[:1000]} {around[:1000]}")
    by_chance = math.log10(min(len(found) + 1, LONGEST))
    whole = 1 if len(found) <= SHORT else IN_A_LONG_TEXT
    weights: dict[str, float] = dict.fromkeys(runs(text), whole)

    def weigh(term: str, weight: float) -> None:
        if weight > weights.get(term, 0):
            weights[term] = weight

    def weigh_name(word: str, weight: float) -> None:
        """One that is also a common word, such as Will or You, must be used as a name."""
        weigh((_CAPITALISED if _zipf(word, language) < GRAMMAR else _CALLED) + word, weight)

    named = _units(list(_WORD.finditer(name)))
    for unit in {*_units(found), *named}:
        if len(unit) > (2 if unit.isascii() else 1):
            weigh(_stem(unit), TELLING - _zipf(unit, language) - by_chance)
    for before, word in pairwise(found):
        # German gives every noun a capital.
        if (
            language != "de"
            and len(word[0]) > 1
            and word[0].istitle()
            and _is_mid_sentence(text, before, word)
        ):
            weigh_name(_folded(word[0]), whole)
    for unit in named:
        weigh_name(unit, len(unit) > 1)
    return weights


def names(speakers: Iterable[str]) -> set[str]:
    """The terms by which a text could name them."""
    return {term for name in speakers for term in terms(f"Yes, {name.title()}")}


def is_enough(weights: Iterable[float]) -> bool:
    return sum(weights) >= ENOUGH


def repeats(text: str, weights: Mapping[str, float]) -> bool:
    return is_enough(weights[term] for term in terms(text) & weights.keys())


def runs(text: str) -> set[str]:
    said = words(text)
    return {" ".join(said[at : at + RUN]) for at in range(len(said) - RUN + 1)}


def words(text: str) -> list[str]:
    return [_stem(_folded(word[0])) for word in _WORD.finditer(text)]


def _units(found: list[re.Match[str]]) -> list[str]:
    def each() -> Iterator[str]:
        for word, after in pairwise([*found, None]):
            if word and not word["unspaced"]:
                yield word[0]
            elif word and after and after["unspaced"] and word.end() == after.start():
                yield word[0] + after[0]

    return list(map(_folded, each()))


def _is_mid_sentence(text: str, before: re.Match[str] | None, word: re.Match[str]) -> bool:
    """And not just after a mention, where a sentence begins as well."""
    if not before or text[before.start() - 1 : before.start()] == "@":
        return False
    return text[before.end() : word.start()].strip(" ") in ("", ",", "@")


def _language(text: str) -> str:
    import wordfreq

    found = likeliest_language(text)
    return found if found in wordfreq.available_languages("small") else "en"


def _zipf(word: str, language: str) -> float:
    """Or in English, if it is commoner there: every language borrows from it."""
    import wordfreq

    often = max(wordfreq.get_frequency_dict(each, "small").get(word, 0) for each in (language, "en"))
    if not often and re.fullmatch(f"[{_UNSPACED}]{{2}}", word):  # The pair may span two words.
        often = min(wordfreq.get_frequency_dict(language, "small").get(each, 0) for each in word) / 10
    return float(math.log10(often) + 9) if often else UNLISTED


def _folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold().replace("’", "'")


def _stem(word: str) -> str:
    return _ENDING.sub("", word)
