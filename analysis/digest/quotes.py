"""Quotations. Each is an unbroken run of a message's characters, so that it can be checked against it."""

from dataclasses import dataclass

from analysis.turns import Injection, Turn
from storage.text.characters import unbroken_runs
from storage.text.markup import openly_meant
from storage.text.sentences import sentence_ends, sentences

LONGEST = 280


@dataclass(frozen=True)
class Quote:
    text: str
    source: int  # The id of its message.
    link: str | None
    persona: str | None  # People are not named.
    turn: int | None = None
    cut: bool = False
    number: int | None = None  # Its turn's in the transcript, where that differs from its place here.


def lines(text: str) -> list[str]:
    return [line.strip() for line in unbroken_runs(openly_meant(text)) if line.strip()]


def quotable(text: str) -> list[str]:
    """The sentences that its author openly means."""
    return [each.strip() for line in lines(text) for each in sentences(line)]


def opening_words(text: str) -> str:
    """The first sentence, and the next ones too while that is too short to say much."""
    line = next(iter(lines(text)), "")
    return next((line[:end] for end in sentence_ends(line) if end >= 60), line)


def quote(said: Turn | Injection, words: str, turn: int | None = None) -> Quote:
    persona = said.speaker if isinstance(said, Turn) and said.persona else None
    kept = shorten(words, LONGEST)
    return Quote(
        kept,
        said.id,
        said.link,
        persona,
        turn,
        cut=kept != words,
        number=said.number if isinstance(said, Turn) else None,
    )


def shorten(text: str, most: int) -> str:
    """A start of the text that ends with a whole word, where its script has spaces."""
    if len(text) <= most:
        return text
    space = text.rfind(" ", most // 2, most + 1)
    return text[: space if space > 0 else most].rstrip(" ,;:")
