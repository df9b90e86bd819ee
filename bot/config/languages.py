"""Languages by their codes and names."""

from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError


@cache
def language_code(written: str) -> str:
    """Of `es`, `es-MX`, `Spanish` or `español`. Raises ValueError."""
    with suppress(ValueError, UnknownLocaleError):
        return Locale.parse(written.replace("-", "_")).language
    for code, name in Locale("en").languages.items():
        with suppress(ValueError, UnknownLocaleError):
            own_name = Locale(code).language_name if len(code) == 2 else None
            if written.casefold() in (name.casefold(), (own_name or "").casefold()) and written:
                return Locale.parse(code).language
    raise ValueError("no such language. Use a code such as en, es, de or fr")


def language_name(code: str) -> str:
    """In English, for a prompt."""
    return str(Locale("en").languages.get(code, code))
