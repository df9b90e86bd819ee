"""Quotations. Each is an unbroken run of a message's characters, so that it can be checked against it."""

import re
from dataclasses import dataclass

from analysis.turns import Injection, Turn
from storage.text.markup import openly_meant

LONGEST = 280
# Control characters, and those that turn the direction of writing, would garble the lines around a quote.
UNPRINTABLE = "\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069"

_BREAK = re.compile(f"[{UNPRINTABLE}]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Za-z]\.)(?<!\b[DM]r\.)\s+|(?<=[。！？])")


@dataclass(frozen=True)
class Quote:
    text: str
    source: int  # The id of its message.
    link: str | None
    persona: str | None  # People are not named.
    turn: int | None = None
    cut: bool = False


def lines(text: str) -> list[str]:
    return [line.strip() for line in _BREAK.split(openly_meant(text)) if line.strip()]


def sentences(text: str) -> list[str]:
    return [each for line in lines(text) for each in _SENTENCE_END.split(line) if each]


def opening_words(text: str) -> str:
    """The first sentence, and the next ones too while that is too short to say much."""
    line = next(iter(lines(text)), "")
    return next((line[: end.start()] for end in _SENTENCE_END.finditer(line) if end.start() >= 60), line)


def quote(said: Turn | Injection, words: str, turn: int | None = None) -> Quote:
    persona = said.speaker if isinstance(said, Turn) and said.persona else None
    kept = shorten(words, LONGEST)
    return Quote(kept, said.id, said.link, persona, turn, cut=kept != words)


def shorten(text: str, most: int) -> str:
    """A start of the text that ends with a whole word, where its script has spaces."""
    if len(text) <= most:
        return text
    space = text.rfind(" ", most // 2, most + 1)
    return text[: space if space > 0 else most].rstrip(" ,;:")
