"""Notices when a person corrects a figure, and when a sentence says the wrong one again."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

import regex

from storage.text.markup import openly_meant
from storage.text.sentences import sentences
from storage.text.words import stem, words

READ = 2000  # Characters.

_SCALES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6, "bn": 10**9, "billion": 10**9}
_FIGURE = (
    r"(?<![\w.,:])(?P<money>\p{Sc} ?)?(?P<whole>\d{1,3}(?:[,. ]\d{3}){1,4}(?!\d)|\d{1,15})"
    r"(?:[.,](?P<part>\d{1,2})(?!\d))?"
    r"(?P<scale>(?:k|m|bn)\b| (?:thousand|[mb]illion)\b)?"
    r"(?P<unit> ?(?:%|per ?cent|\p{Sc}|pounds|euros|dollars))?"
)
_ANY = regex.compile(_FIGURE, regex.IGNORECASE)
_DENIED_BEFORE = regex.compile(r"(?i)(?:\b(?:not|nicht|pas|y no)|n['’]t|, no)(?: (?:be|cost|the|about))? $")
_DENIED_AFTER = regex.compile(r"(?i)(?: \w+)? (?:is|was) (?:wrong|incorrect|out of date|a typo|not right)\b")
_WISHES = regex.compile(r"(?i)\b(?:should|could|would|let['’]?s|if|prefer|rather|want)\b|['’]d\b|\?")
_CORRECTS = regex.compile(
    r"(?i)\W*(?:@\w+\W+)?(?:(?P<outright>(?:\w+ )?correction|to correct|for the record)|actually|no,|"
    r"that['’]?s (?:wrong|incorrect|not (?:right|true|correct)))"
)

Figure = tuple[Decimal, str]  # Its value, and whether it is money, a share or a bare number.


@dataclass(frozen=True)
class Correction:
    text: str
    wrong: frozenset[Figure]

    def is_ignored_by(self, sentence: str, given: Iterable[str] = ()) -> bool:
        """Whether it has a wrong figure. It may, of another matter for which the `given` texts have it."""
        if not (repeated := self.wrong & figures_in(sentence)):
            return False
        own, matter = _stems(sentence), _stems(self.text)
        others = (each for text in given for each in sentences(text) if repeated & figures_in(each))
        return bool(own & matter) or not any(
            own & _stems(each) and not matter & _stems(each) for each in others
        )


def figures_in(text: str) -> set[Figure]:
    """£90k and £90,000 are one."""
    return set(map(_figure, _ANY.finditer(text)))


def correction_in(text: str, answered: str = "") -> Correction | None:
    """`answered` is the persona's turn that it follows or replies to."""
    said, wrong = openly_meant(text[:READ]), set[Figure]()
    for sentence in (each for each in sentences(said) if not _WISHES.search(each)):
        for found in _ANY.finditer(sentence):
            is_replaced = _DENIED_BEFORE.search(sentence, 0, found.start()) and len(figures_in(said)) > 1
            if is_replaced or _DENIED_AFTER.match(sentence, found.end()):
                wrong.add(_figure(found))
    opens = _CORRECTS.match(said) if answered else None
    if opens and not wrong and not _WISHES.search(said):
        units = {unit for _, unit in figures_in(said)}
        rivals = {each for each in figures_in(answered) - figures_in(said) if each[1] in units}
        wrong = rivals if len(rivals) == 1 else wrong
    return Correction(text, frozenset(wrong)) if wrong or (opens and opens["outright"]) else None


def _figure(found: regex.Match[str]) -> Figure:
    value = Decimal(f"{regex.sub('[,. ]', '', found['whole'])}.{found['part'] or 0}")
    unit = (found["unit"] or "").strip().casefold()
    kind = "share" if unit.startswith(("%", "per")) else "money" if unit or found["money"] else ""
    return value * _SCALES.get((found["scale"] or "").strip().casefold(), 1), kind


def _stems(text: str) -> set[str]:
    return {stem(word) for word in words(text) if len(word) > 3 and word[0].isalpha()} - _COMMON


_COMMON = {"that", "this", "with", "than", "from", "would", "will", "about", "have", "cost", "costs", "after"}
