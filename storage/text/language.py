"""Tells which language a text is in."""

import functools
from typing import Any

SURE = 0.7  # A few words, such as "lol no", are in no language that can be told.
ENGLISH = ("en", "pcm")  # Chat English is often taken for Nigerian Pidgin.
SAMPLE = 400


def foreign_language(text: str) -> str | None:
    """Its code, unless it is English or cannot be told. The first call takes about a second."""
    return None if (language := language_code_of(text)) == "en" else language


def language_code_of(text: str) -> str | None:
    """None if it cannot be told."""
    language, chance = _identifier().classify(text[:SAMPLE])
    return None if chance < SURE else "en" if language in ENGLISH else str(language)


def is_foreign(text: str) -> bool:
    return foreign_language(text) is not None


def leaning_to_english(text: str) -> int:
    """1 if it is English, -1 if it is not, and 0 if that cannot be told."""
    if language := language_code_of(text):
        return 1 if language == "en" else -1
    # Russian may not be told from Bulgarian, but neither is English.
    return -1 if 2 * sum(each.isalpha() and not each.isascii() for each in text) > len(text) else 0


def likeliest_language(text: str) -> str:
    """The best guess, however unsure."""
    return str(_identifier().classify(text)[0])


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # Loads NumPy, which storage does not need.

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
