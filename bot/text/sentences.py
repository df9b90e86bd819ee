"""Sentences and words, as the draft checks need them."""

from itertools import pairwise

import regex

RUN = 8  # This many words in a row are no coincidence.

CODE = regex.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", regex.DOTALL)

_CLOSERS = r"[\"'”’»)\]*_]*"
_STOP = "[.!?…؟।]"
# A row of stops is tried from its start alone, or the cost would grow with the square of its length.
_END = regex.compile(
    rf"(?={_STOP})(?<!{_STOP}{{2}})(?<!\b(?:Mr|Mrs|Ms|Dr|St|vs?|e\.g|i\.e)|(?:^|\n)\s*\d+)"
    rf"{_STOP}++{_CLOSERS}+(?=\s|$)|[。！？]+[」』）]*"
)
# A character counts as a word in the scripts that have no spaces.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\w'’--\p{Han}--\p{Hiragana}--\p{Katakana}]+", regex.V1
)

Run = tuple[str, ...]


def mask_code(text: str) -> str:
    """The text with its code blanked out, character for character, so that positions still agree."""
    return CODE.sub(lambda match: "\0" * len(match[0]), text)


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


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("’", "'"))


def runs(text: str) -> set[Run]:
    found = words(text)
    return {tuple(found[start : start + RUN]) for start in range(len(found) - RUN + 1)}
