"""Circle's own words in a room's language.

The English is in the code, and each `.po` file here is another.
"""

import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from babel.messages.pofile import read_po

FOLDER = Path(__file__).parent
ENGLISH = "en"

_language: ContextVar[Callable[[], str]] = ContextVar("language")


def say(english: str, /, **values: object) -> str:
    """`values` fill the text's braces."""
    text = catalogue(language()).get(english, english)
    return text.format(**values) if values else text


def later(english: str) -> str:
    """Marks a text for the catalogues. Whoever shows it calls `say`."""
    return english


def is_translated() -> bool:
    """Whether `say` speaks the language in force, and does not fall back on English."""
    return language() == ENGLISH or bool(catalogue(language()))


def language() -> str:
    return _language.get(lambda: ENGLISH)()


@contextmanager
def speaking(language_now: Callable[[], str]) -> Iterator[None]:
    """In here, and in tasks that start here. It takes a function, since a room's language may change."""
    token = _language.set(language_now)
    try:
        yield
    finally:
        _language.reset(token)


@functools.cache
def catalogue(code: str) -> Mapping[str, str]:
    if not (path := FOLDER / f"{code}.po").is_file():
        return {}
    with path.open("rb") as file:
        return {str(each.id): str(each.string) for each in read_po(file) if each.id and each.string}
