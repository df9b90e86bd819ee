"""Tells whether people are writing in a language other than that of our prompts."""

import functools

from py3langid.langid import MODEL_FILE, LanguageIdentifier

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


@functools.cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
