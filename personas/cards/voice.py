"""Fits a card into a voice. Cards run to thousands of words, and a model reads the voice on every turn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from personas.cards.prose import shortened

# Sentences on how a character talks are worth the most in a chat, and those on its looks the least.
_MANNER = re.compile(r"\b(?:speak|speech|talk|voice|accent|tone\b|say|swear|joke|personalit|believ)", re.I)
LOOKS = re.compile(
    r"\b(?:hair(?:ed)?|eyes|skin|height|tall|weight|wear(?:s|ing)|outfit|cloth(?:es|ing)|appearance|body)\b",
    re.I,
)


@dataclass(frozen=True)
class Passage:
    label: str
    sentences: Sequence[str]
    weight: float  # Its share of the room, when there is not enough for all.

    @property
    def size(self) -> int:
        return _size(self.label) + sum(map(_size, self.sentences))


def fitted(opening: str, passages: Sequence[Passage], size: int) -> tuple[str, bool]:
    """The voice, of `size` bytes at most, and whether anything was left out."""
    room = size - _size(opening)
    waiting = sorted((each for each in passages if each.sentences), key=lambda each: each.size / each.weight)
    whole = sum(each.size for each in waiting) <= room
    kept = {}
    # What a short passage does not need goes to the longer ones.
    for at, passage in enumerate(waiting):
        share = room if whole else int(room * passage.weight / sum(each.weight for each in waiting[at:]))
        if chosen := _best(passage.sentences, share - _size(passage.label)):
            kept[id(passage)] = f"{passage.label} {' '.join(chosen)}".strip()
            room -= _size(kept[id(passage)])
    return "\n".join([opening, *(kept[id(each)] for each in passages if id(each) in kept)]), not whole


def _best(sentences: Sequence[str], room: int) -> list[str]:
    def worth(at: int) -> tuple[bool, bool, bool, int]:
        return at > 0, not _MANNER.search(sentences[at]), bool(LOOKS.search(sentences[at])), at

    chosen: dict[int, str] = {}
    for at in sorted(range(len(sentences)), key=worth):
        sentence = sentences[at]
        if not chosen and _size(sentence) > room > 40:
            sentence = f"{shortened(sentence, room - 2)}."
        if _size(sentence) <= room:
            chosen[at] = sentence
            room -= _size(sentence)
    return [chosen[at] for at in sorted(chosen)]


def _size(text: str) -> int:
    return len(text.encode()) + 1
