"""How common a word is, in the 42 languages of wordfreq. On the Zipf scale, 6 is once in a thousand words."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping

EVERYDAY = 5.0  # About a thousand words of each language. They give nobody away.
ORDINARY = 4.5  # Two thousand more, which anyone may happen to use.


def frequencies(words: Iterable[str], context: Iterable[str] = ()) -> dict[str, float]:
    """Of those words that are at least ordinary, in their own language or in that of the `context`.

    One word shows no language: in some language or other, most short names are common words.
    """
    own = set(words)
    languages = {_language(own) or "en", _language(set(context))}
    table = _table()
    found = {word: max(table[word].get(each or "", 0) for each in languages) for word in own if word in table}
    return {word: zipf for word, zipf in found.items() if zipf}


def _language(words: set[str]) -> str | None:
    table, scores, evidence = _table(), Counter[str](), Counter[str]()
    for word in words:
        for language, zipf in table.get(word, {}).items():
            scores[language] += round(100 * zipf)
            evidence[language] += 1
    return max((each for each in sorted(scores) if evidence[each] > 1), key=scores.__getitem__, default=None)


@functools.cache
def _table() -> Mapping[str, Mapping[str, float]]:
    """By word, then by language. Only the top of each list is kept: all of them would take 300 MB."""
    import wordfreq

    table: dict[str, dict[str, float]] = {}
    for language, path in wordfreq.available_languages("small").items():
        # The words come in bands, each a hundredth of a Zipf point rarer than the last, from 9 down.
        for band, words in enumerate(wordfreq.read_cBpack(path)[: round(100 * (9 - ORDINARY)) + 1]):
            for word in words:
                table.setdefault(word, {})[language] = 9 - band / 100
    return table
