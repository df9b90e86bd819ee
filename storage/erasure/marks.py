"""What gives a text away when someone repeats it: its less common words, its names, and its runs of words."""

import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise

from storage.erasure._frequencies import EVERYDAY, frequencies
from storage.prompts import ERASED

Mark = tuple[str, ...]

RUN = 5
_PARTICLE = 5.7  # Two characters this common are no name, though no list has them as one word.

# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, and Korean joins particles to its words.
# So each character is a word, and a pair of them a mark.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
# Accents, and the vowels of Hebrew, Arabic and the Indian scripts, which are no letters to `\w`.
_SIGNS = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
_WORD = re.compile(
    rf"{re.escape(ERASED)}|(?P<unspaced>[{_UNSPACED}])|(?:(?![{_UNSPACED}])[^\W_]|[{_SIGNS}])+"
)
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")
_CONTRACTED = re.compile(r"['’][^\W\d_]{1,2}\b")
_SEVERAL_ERASED = re.compile(rf"{re.escape(ERASED)}(?:[ ,.'’@_-]{{0,2}}{re.escape(ERASED)})+")
_GERMAN = frozenset({"der", "das", "ein", "eine", "und", "ist", "nicht", "ich", "mit", "guten", "vielen"})


def marks(text: str, context: str = "") -> set[Mark]:
    """The `context` is what was said around the text, which tells the language of a short one."""
    return set(_graded(text, context))


def name_marks(name: str) -> set[Mark]:
    """However common a name is. One that is also a word, such as Will, counts only with its capital."""
    parts = [word[0] for word in _WORD.finditer(name) if len(word[0]) > 1]
    pairs = {mark for mark in traces(name) if len(mark) == 2}
    return marks(name) | marks(name.title()) | pairs | {(_folded(part).title(),) for part in parts}


def runs(text: str) -> set[Mark]:
    return {mark for mark in traces(text) if len(mark) == RUN}


def traces(text: str) -> set[Mark]:
    """Every mark that could be found in the text, common or not."""
    return {mark for mark, _, _ in _placed(text)}


def ordinary_marks(text: str, context: str = "") -> set[Mark]:
    """Those of its marks that another person's talk could well bring up too."""
    return {mark for mark, zipf in _graded(text, context).items() if zipf}


def words(text: str) -> list[str]:
    return [_stem(word[0]) for word in _WORD.finditer(text)]


def without(text: str, unwanted: Set[Mark]) -> str:
    """The text with each stretch that bears one of the marks replaced."""
    spans = sorted((start, end) for mark, start, end in _placed(text) if mark in unwanted)
    kept, done = [], 0
    for start, end in spans:
        if start >= done:
            kept += [text[done:start], ERASED]
        done = max(done, end)
    return _SEVERAL_ERASED.sub(ERASED, "".join([*kept, text[done:]])) if spans else text


def _graded(text: str, context: str) -> dict[Mark, float]:
    """Each mark with its frequency, which is 0 for a rare word, a name and a run."""
    found = list(_WORD.finditer(text))
    listed = [_as_listed(text, word) for word in found]
    zipfs = frequencies(_terms(found, listed), _terms(around := list(_WORD.finditer(context)), None))
    capitals_tell = _GERMAN.isdisjoint([*listed, *(word[0] for word in around)]) and not text.istitle()
    graded: dict[Mark, float] = dict.fromkeys(runs(text), 0)
    for at, word in enumerate(found):
        written, zipf = word[0], zipfs.get(listed[at], 0)
        if _is_joined(text, found, at):
            graded[_stem(written), _stem(found[at + 1][0])] = 0
        if word["unspaced"]:
            if at + 1 < len(found) and found[at + 1]["unspaced"] and not _is_everyday(listed, at, zipfs):
                graded[listed[at], listed[at + 1]] = 0
        elif written == ERASED or len(written) < (3 if _is_small_letters(written) else 2):
            continue
        elif capitals_tell and at and written.istitle() and _is_mid_sentence(text, found[at - 1], word):
            graded[(_stem(written),) if zipf < EVERYDAY else (_folded(written).title(),)] = 0
        elif zipf < EVERYDAY:
            graded.setdefault((_stem(written),), zipf)
    return graded


def _as_listed(text: str, word: re.Match[str]) -> str:
    """The lists have "doesn't", and no "doesn"."""
    rest = _CONTRACTED.match(text, word.end())
    return _folded(word[0]) + ("'t" if rest and rest[0][1:].lower() == "t" else "")


def _terms(found: Sequence[re.Match[str]], listed: Sequence[str] | None) -> Iterator[str]:
    """What to look up: the words, and in a script without spaces each two and three characters."""
    listed = listed or [_folded(word[0]) for word in found]
    yield from listed
    for at, (first, second) in enumerate(pairwise(found)):
        if first["unspaced"] and second["unspaced"]:
            yield from ("".join(listed[at : at + size]) for size in (2, 3))


def _is_everyday(listed: Sequence[str], at: int, zipfs: dict[str, float]) -> bool:
    """Of the pair of characters that starts there."""
    holders = ("".join(listed[start:end]) for start, end in ((at, at + 2), (at, at + 3), (at - 1, at + 2)))
    particles = all(zipfs.get(each, 0) >= _PARTICLE for each in listed[at : at + 2])
    return particles or any(zipfs.get(each, 0) >= EVERYDAY for each in holders)


def _is_joined(text: str, found: Sequence[re.Match[str]], at: int) -> bool:
    """To the next word, as in an address or a user name."""
    return at + 1 < len(found) and text[found[at].end() : found[at + 1].start()] in ("_", ".", "@", "/")


def _is_small_letters(word: str) -> bool:
    return word.isascii() and word.isalpha() and word.islower()


def _is_mid_sentence(text: str, before: re.Match[str], word: re.Match[str]) -> bool:
    """And not just after a mention, where a sentence begins as well."""
    gap = text[before.end() : word.start()]
    return (
        gap.strip() in ("", ",", "@") and "\n" not in gap and text[before.start() - 1 : before.start()] != "@"
    )


def _folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold()


def _stem(word: str) -> str:
    return _ENDING.sub("", _folded(word))


def _placed(text: str) -> Iterator[tuple[Mark, int, int]]:
    found = list(_WORD.finditer(text))
    stems = [_stem(word[0]) for word in found]
    for at, word in enumerate(found):
        if word["unspaced"]:
            sizes = [2] if at + 1 < len(found) and found[at + 1]["unspaced"] else []
        else:
            sizes = [1, 2] if _is_joined(text, found, at) else [1]
            if word[0][0].isupper():
                yield (_folded(word[0]).title(),), word.start(), word.end()
        for size in (*sizes, RUN):
            if len(mark := tuple(stems[at : at + size])) == size and ERASED not in mark:
                yield mark, word.start(), found[at + size - 1].end()
