"""Markdown that reads the same on Discord, on Matrix and in a terminal."""

import re
from collections.abc import Callable, Sequence
from urllib.parse import quote as percent_encode

from markdownify import MarkdownConverter

from analysis.digest.quotes import LONGEST, Quote, shorten
from storage.text.characters import one_line
from storage.text.markup import pieces

_MARKDOWN = MarkdownConverter(escape_misc=True)
_MASS_MENTION = re.compile(r"@(?=everyone|here|room)")


def escaped(text: str) -> str:
    """So that it shows as it was typed."""
    return str(_MARKDOWN.escape(text, ()))  # type: ignore[attr-defined]


def plain(text: str) -> str:
    """Someone's words on one line, kept from becoming markup, a link or a ping."""
    line = escaped(one_line(text)).replace("://", "\\://")
    return _MASS_MENTION.sub("@\u200b", line)


def veiled(text: str, escape: Callable[[str], str] = plain) -> str:
    """Escaped, with its spoilers still hidden."""
    return "".join(f"||{escape(words)}||" if hidden else escape(words) for words, hidden in pieces(text))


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


def units_seen(text: str) -> int:
    """Without the addresses of its links."""
    return units(re.sub(r"\(<[^>]*>\)", "", text))
