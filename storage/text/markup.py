"""The one form in which words are kept: chat Markdown, with ||spoilers||, ~~struck words~~ and > quotations.

Discord writes it. Matrix's HTML is turned into it as it comes in.
"""

import re
from collections.abc import Callable
from typing import Any

from markdownify import MarkdownConverter

HIDDEN = "||…||"
CODE = re.compile(
    r"```.*?(?:```|\Z)|^~~~++[^~\n]*+$.*?(?:^~~~|\Z)|(?<!`)(`++).+?(?<!`)\1(?!`)", re.DOTALL | re.MULTILINE
)

_QUOTE = r"^[ \t]*>>>.*|^[ \t]*>[^\n]*"
_ADDRESS = r"(?<!\w)(?:[a-z][a-z0-9+.-]{1,20}://|www\.)\S+|(?<![\w.-])[\w-]++(?:\.[\w-]++)++/\S*"
_NOT_SPEECH = re.compile(f"{CODE.pattern}|{_QUOTE}|{_ADDRESS}", re.DOTALL | re.MULTILINE)
_STOPS = r"""\s\x00-\x1f<>"|“”«»。、，！？（）「」"""
# Brackets belong to a link only in pairs: Wikipedia's do, and those of `[words](link)` do not.
_LINK = re.compile(
    rf"(_?)(https?://)((?:[^{_STOPS}`()\[\]]|\([^{_STOPS}()]*+\)|\[[^{_STOPS}\[\]]*+\])++)", re.IGNORECASE
)
_TRAILING = ".,;:!?'’…*~"
# As a file is copied from a chat or a manual.
_FENCED = re.compile(r"\A(\s*+)```\w*+(.*\n)```\s*+\Z", re.DOTALL)
# Only what every platform shows as code, or a spoiler would be taken for code and laid bare.
_SURELY_CODE = r"```.*?```|`[^`\n]+`"
_SPOILER = r"(?<!\\)\|\|(?P<hidden>.+?)\|\|"
_SPOILER_OR_CODE = re.compile(f"{_SURELY_CODE}|{_SPOILER}", re.DOTALL)
_NOT_MEANT = re.compile(rf"```.*?```|{_SPOILER}|~~.+?~~|{_QUOTE}", re.DOTALL | re.MULTILINE)
_MARKED_HTML = re.compile(r"(?i)data-mx-spoiler|<(?:del|s|strike|blockquote)\b")
LONGEST_HTML = 65_536  # Of a whole Matrix event.


def mask_code(text: str) -> str:
    """The text with its code blanked out, character for character, so that positions still agree."""
    return CODE.sub(lambda match: "\0" * len(match[0]), text)


def spoken(text: str) -> str:
    """The text with a neutral word in place of each link, quotation and piece of code."""
    return _NOT_SPEECH.sub(" x ", text)


def links_in(text: str) -> list[str]:
    """The http and https links outside code, each once, in order."""
    links = []
    for emphasis, scheme, rest in _LINK.findall(mask_code(text)):
        # Video IDs can end in an underscore, so one is dropped only where another opened.
        if rest := rest.rstrip(_TRAILING + emphasis):
            links.append(scheme + rest)
    return list(dict.fromkeys(links))


def unfenced(text: str) -> str:
    """A text without the code fence around the whole of it. Line numbers stay as they were."""
    return _FENCED.sub(r"\1\2", text)


def with_spoilers(text: str, change: Callable[[str], str]) -> str:
    """With each spoiler replaced by what `change` makes of its words."""
    return _SPOILER_OR_CODE.sub(lambda found: change(found["hidden"]) if found["hidden"] else found[0], text)


def pieces(text: str) -> list[tuple[str, bool]]:
    """The text in order, each piece with whether it is a spoiler's."""
    found, done = [], 0
    for spoiler in (each for each in _SPOILER_OR_CODE.finditer(text) if each["hidden"]):
        found += [(text[done : spoiler.start()], False), (spoiler["hidden"], True)]
        done = spoiler.end()
    return [*found, (text[done:], False)]


def in_plain_sight(text: str) -> str:
    """For a place that can hide nothing, such as a title."""
    return with_spoilers(text, lambda _: "…")


def masked(text: str) -> str:
    """Its spoilers are still marked, but empty."""
    return with_spoilers(text, lambda _: HIDDEN)


def openly_meant(text: str) -> str:
    """With a line break in place of code blocks, spoilers, struck words and what is quoted from others."""
    return _NOT_MEANT.sub("\n", text)


def from_matrix(body: str, html: str | None) -> str:
    """Some clients leave marked words bare in the plain body, and some leave them out."""
    own = (html or "").rpartition("</mx-reply>")[2][:LONGEST_HTML]
    if not _MARKED_HTML.search(own):
        return body
    try:
        return str(_FROM_HTML.convert(own)).strip()
    except RecursionError:  # No client nests its tags so deep.
        return f"||{body}||"


class _Converter(MarkdownConverter):
    def convert_span(self, element: Any, text: str, parent_tags: Any) -> str:
        return f"||{text}||" if element.has_attr("data-mx-spoiler") and text.strip() else text

    def convert_strike(self, element: Any, text: str, parent_tags: Any) -> str:
        return f"~~{text}~~"

    def convert_a(self, element: Any, text: str, parent_tags: Any) -> str:
        return text if element.get("href") in (None, text) else f"[{text}]({element['href']})"


_FROM_HTML = _Converter(escape_asterisks=False, escape_underscores=False)
