"""What gives a text away when someone repeats it: its less common words, and its runs of words."""

import re
import unicodedata
from collections.abc import Iterator, Set

from storage.prompts import ERASED

Mark = tuple[str, ...]

RUN = 5

# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, and Korean joins particles to its words.
# So each character is a word, and a pair of them a mark.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
# Accents, and the vowels of Hebrew, Arabic and the Indian scripts, which are no letters to `\w`.
_SIGNS = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
_WORD = re.compile(
    rf"{re.escape(ERASED)}|(?P<unspaced>[{_UNSPACED}])|(?:(?![{_UNSPACED}])[^\W_]|[{_SIGNS}])+"
)
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")
_SEVERAL_ERASED = re.compile(rf"{re.escape(ERASED)}(?:[ ,.'’@_-]{{0,2}}{re.escape(ERASED)})+")
_COMMON_WORDS = """
    about after again against all almost also always and another answer any anyone anything are aren around
    ask away back bad because been before being best better between big both but came can cannot come could
    couldn day did didn does doesn doing don done down each else enough even ever every everyone everything
    fact far feel few find first for from get getting give going good got had has have hello her here hers hey
    him his how idea into isn its just keep kind know last least less let like little long look lot made make
    many matter may maybe mean might more most much must myself need never new next nobody none nor not
    nothing now off okay old once one only other our out over own part people perhaps place please point put
    question quite rather real really right said same say see seem she should shouldn since some someone
    something still such sure take talk tell than thank that the their them then there these they thing think
    this those though thought through time too true try two under until use very want was wasn way well went
    were what when where whether which while who whole whom whose why will with within without won word would
    wouldn wrong yes yet you your yourself
    ah am an as at be by do go he hi if in is it me my no of oh ok on or so to up us we
"""


def _stem(word: str) -> str:
    return _ENDING.sub("", unicodedata.normalize("NFKC", word).casefold())


_COMMON = frozenset(map(_stem, _COMMON_WORDS.split()))


def marks(text: str) -> set[Mark]:
    return {mark for mark, _, _ in _placed(text)}


def name_marks(name: str) -> set[Mark]:
    """A persona gives a name its capital, however its owner writes it."""
    return marks(name) | marks(name.title())


def runs(text: str) -> set[Mark]:
    return {mark for mark in marks(text) if len(mark) == RUN}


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


def _placed(text: str) -> Iterator[tuple[Mark, int, int]]:
    found = list(_WORD.finditer(text))
    stems = [_stem(word[0]) for word in found]
    for at, word in enumerate(found):
        if word["unspaced"]:
            sizes = [2] if at + 1 < len(found) and found[at + 1]["unspaced"] else []
        else:
            shortest = 3 if word[0].isascii() and word[0].isalpha() and word[0].islower() else 2
            sizes = [1] if len(word[0]) >= shortest and stems[at] not in _COMMON else []
        for size in (*sizes, RUN):
            if len(mark := tuple(stems[at : at + size])) == size and ERASED not in mark:
                yield mark, word.start(), found[at + size - 1].end()
