"""Splits a text into sentences."""

from itertools import pairwise

import regex

from storage.text.markup import CODE, mask_code

_CLOSERS = r"[\"'”’»)\]*_]*"
_STOP = "[.!?…؟।]"
_ABBREVIATION = r"\b(?:Mr|Mrs|Ms|Dr|Prof|St|Sr|vs?|e\.g|i\.e)|(?:^|\n)\s*\d+"
# The stop of an initial, "a.m." or "U.S." ends a sentence only before a word that often opens one.
_INITIAL = r"(?<![\w'’]|(?i:option|plan|answer|choice|is|choose):? )\p{Lu}|\b\p{L}\.\p{L}"
_OPENER = r"(?:The|Th[ai][ts]|The[ynr]e?|It|I|We|You|S?[Hh]e|An?|But|And|So|Because|If|In|Wh\w+|How)\b(?!\.)"
# A row of stops is tried from its start alone, or the cost would grow with the square of its length.
_END = regex.compile(
    rf"(?={_STOP})(?<!{_STOP}{{2}})(?<!{_ABBREVIATION})(?!(?<={_INITIAL})\. ++(?!{_OPENER})\w)"
    rf"{_STOP}++{_CLOSERS}+(?=\s|$)|[。！？]+[」』）]*"
)


def sentence_ends(text: str) -> list[int]:
    ends = [match.end() for match in _END.finditer(mask_code(text))]
    blocks = [match.end() for match in CODE.finditer(text) if match[0].count("```") == 2]
    return sorted(ends + blocks)


def sentences(text: str) -> list[str]:
    """Pieces that join back into the text."""
    cuts = [0, *sentence_ends(text), len(text)]
    return [text[start:end] for start, end in pairwise(cuts) if end > start]


def whole_sentences(text: str) -> str:
    return text[: max(sentence_ends(text), default=0)]
