"""Words, their stems, and the forms in which they are compared."""

import unicodedata

import regex

RUN = 8  # This many words in a row are no coincidence.
STEM = 5  # Letters.

# A character counts as a word in the scripts that have no spaces.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\w'’--\p{Han}--\p{Hiragana}--\p{Katakana}]+", regex.V1
)
# Only the accents that alphabets share. Other scripts' marks are vowels, and tell words apart.
_PLAIN = dict.fromkeys(range(0x300, 0x370)) | {0x2019: "'"}
# Letters whose stroke Unicode does not count as an accent, as people type them without.
_PLAIN |= str.maketrans(dict(zip("ıłøđðħŧ", "iloddht", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"})

Run = tuple[str, ...]


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("’", "'"))


def stem(word: str) -> str:
    """The start of a word, which its other forms mostly share, in any language."""
    return word[:STEM]


def runs(text: str) -> set[Run]:
    """Every stretch of `RUN` words."""
    found = words(text)
    return {tuple(found[start : start + RUN]) for start in range(len(found) - RUN + 1)}


def folded(text: str) -> str:
    """The text as a search compares it: without case or accents, and with one apostrophe."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN))


def searchable(text: str) -> str:
    """Folded, and with one space for each run of spaces and line breaks. SQL has it too."""
    return " ".join(folded(text).split())
