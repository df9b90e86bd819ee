"""Groups the verdicts on an open task. In doubt two stay apart, and the reader sees both."""

import re
from collections.abc import Callable, Mapping

from bot.council.terms import NOT, terms

ALIKE = 0.7  # The cosine between two wordings of one verdict, by all-mpnet-base-v2.

Alike = Callable[[str, str], float]

_IDLE = frozenset(terms("buy purchase get use put make some new money"))
_SYNONYMS = {
    term: terms(each)[0]
    for each in (
        "repair fix mend",
        "raise increase",
        "lower reduce cut decrease",
        "hold host organise organize",
    )
    for term in terms(each)
}
# Embeddings put opposites close together. So two verdicts differ if only one has any of these.
_AGAINST = frozenset(
    terms(
        """avoid skip stop end ban forbid cancel close drop remove reject abolish scrap without against fire
        less fewer lower shorten shorter shrink smaller cheaper earlier before sell except too bad worst
        oppose keep leave unchanged"""
    )
)
# The same goes for words of one sort.
_EXACT = re.compile(
    r"(?<=\s)[A-Z]\w+|\d+|(?i:\b(?:two|three|four|five|six|seven|eight|nine|ten|twice|\w+day|morning|afternoon|"
    r"evening|night|weekend|spring|summer|autumn|winter|daily|weekly|monthly|yearly|"
    r"red|green|blue|yellow|black|white)s?\b)"
)


def grouped(question: str, verdicts: Mapping[str, str], alike: Alike) -> dict[str, str]:
    """For each verdict, the barest one that it is like, which names its group."""
    names: list[str] = []
    found = {}
    for node in sorted(verdicts, key=lambda each: (len(_own(question, verdicts[each])), len(verdicts[each]))):
        like = [name for name in names if _says(question, verdicts[node], name, alike)]
        # "Dune and Emma" is a vote for neither.
        found[node] = like[0] if len(like) == 1 else verdicts[node]
        if found[node] not in names:
            names.append(found[node])
    return {node: found[node] for node in verdicts}


def _says(question: str, verdict: str, barer: str, alike: Alike) -> bool:
    whole, core = _terms(verdict), _terms(barer)
    if (NOT in whole, bool(whole & _AGAINST)) != (NOT in core, bool(core & _AGAINST)):
        return False
    if whole == core:
        return True
    # Where the question has options that were not made out, its words are what tells two votes apart.
    named, barely = whole & _terms(question), core & _terms(question)
    if not (named <= barely or barely <= named):
        return False
    if not _own(question, barer):
        return bool(barely) and named == barely
    # What repeats the question would make any two answers alike.
    whole, core = _own(question, verdict), _own(question, barer)
    if core <= whole:
        return True
    # One word in place of another is more often a contrast than a synonym, and a cosine cannot tell.
    if len(core - whole) < 2 or _exact(verdict) != _exact(barer):
        return False
    return alike(_only(whole, verdict), _only(core, barer)) >= ALIKE


def _terms(text: str) -> set[str]:
    return {_SYNONYMS.get(term, term) for term in terms(text)}


def _own(question: str, verdict: str) -> set[str]:
    return _terms(verdict) - _IDLE - _terms(question)


def _exact(text: str) -> set[str]:
    return {each.casefold() for each in _EXACT.findall(text)}


def _only(wanted: set[str], text: str) -> str:
    return " ".join(word for word in text.split() if wanted & _terms(word))
