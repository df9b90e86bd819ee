"""Hides the sentences in which a model repeats a spoiler in the open."""

from collections.abc import Iterable

from storage.text.markup import in_plain_sight, pieces
from storage.text.sentences import sentences
from storage.text.words import stem, words

SHORTEST = 4


def keep_hidden(text: str, read: Iterable[str]) -> str:
    """`read` is what the writer was given. A word counts if it stands there in spoilers alone."""
    given = [piece for each in read for piece in (pieces(each) if "||" in each else [(each, False)])]
    if not (secret := _stems(said for said, hidden in given if hidden)):
        return text
    secret -= _stems(said for said, hidden in given if not hidden)
    if not secret & _stems([in_plain_sight(text)]):
        return text

    def hide(sentence: str) -> str:
        said = sentence.strip()
        return sentence.replace(said, f"||{said}||") if secret & _stems([said]) else sentence

    # The model's own spoilers stay, and could not lie inside one of ours.
    return "".join(
        f"||{said}||" if hidden else "".join(map(hide, sentences(said))) or said
        for said, hidden in pieces(text)
    )


def _stems(texts: Iterable[str]) -> set[str]:
    return {
        stem(word) for text in texts for word in words(text) if len(word) >= SHORTEST or not word.isascii()
    }
