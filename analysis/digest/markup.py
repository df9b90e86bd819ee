"""Markdown that reads the same on Discord, on Matrix and in a terminal."""

import re
from collections.abc import Sequence
from urllib.parse import quote as percent_encode

from analysis.digest.quotes import LONGEST, UNPRINTABLE, Quote, shorten

_MARKUP = re.compile(r"[\\*_`~|\[\]<>]|&(?=#?\w+;)|:(?=//)")
_MASS_MENTION = re.compile(r"@(?=everyone|here|room)")


def plain(text: str) -> str:
    """Someone's words, kept from becoming markup, a link or a ping. They must not start a line."""
    escaped = _MARKUP.sub(r"\\\g<0>", re.sub(f"[{UNPRINTABLE}]+", " ", text))
    return _MASS_MENTION.sub("@\u200b", escaped)


def linked(label: str, link: str | None) -> str:
    # The angle brackets keep Discord from adding a preview.
    return f"[{label}](<{percent_encode(link, safe=':/?#@!$&=%+,;')}>)" if link else label


def quoted(quote: Quote, most: int = LONGEST) -> str:
    kept = shorten(quote.text, most)
    return f"“{plain(kept)}{'…' if quote.cut or kept != quote.text else ''}”"


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def units(text: str) -> int:
    """Discord counts length in UTF-16."""
    return len(text.encode("utf-16-le", "replace")) // 2
