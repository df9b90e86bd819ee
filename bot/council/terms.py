"""The words that carry an answer, without those that only wrap it. Only English wrapping is known."""

import re

from storage.text.words import words

NOT = "not"
AUXILIARIES = "should shall must ought is are was were am do does did can could will would has have had"
_WRAPPING = f"""{AUXILIARIES} a an the i we you it they he she me us them my our your its their this that
these those one be been being to of for in on at by with from as into and so then now here just let let's
i'd i'm i'll we'd we'll we're it's that's think believe say vote pick choose prefer recommend suggest propose
go need answer verdict choice option best better well really clearly definitely certainly absolutely strongly
firmly honestly personally indeed like"""
WRAPPING = frozenset(_WRAPPING.split())

_NEGATION = re.compile(r"no|not|never|cannot|\w+n't|nicht|keine?[mnrs]?|pas|non|não|niet|nie|не")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<![su])s|e)$")
_DOUBLED = re.compile(r"([^\W\d])\1$")


def stem(word: str) -> str:
    """Equal for "ban", "bans" and "banning". Every negation is NOT."""
    if _NEGATION.fullmatch(word):
        return NOT
    return _DOUBLED.sub(r"\1", _ENDING.sub("", word.removesuffix("'s").strip("'")))


def terms(text: str) -> list[str]:
    return [stem(word) for word in words(text) if word not in WRAPPING]
