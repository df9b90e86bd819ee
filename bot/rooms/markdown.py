"""Markdown as chat platforms need it."""

import re
from typing import TYPE_CHECKING

from analysis.digest.markup import escaped, units, veiled
from storage.text.markup import pieces

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

_FENCE = re.compile(r"```([\w+#.-]{0,20}(?=\n))?")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_BREAKS = ("\n\n", "\n", ". ", "? ", "! ", "。", " ")


def plain(text: str) -> str:
    """A person's words, escaped so that they show as they were typed."""
    return escaped(text)


def shown(text: str) -> str:
    """The same, but what they hid stays hidden."""
    return veiled(text, escaped)


def printable(text: str) -> str:
    """A model's text must not be able to move a terminal's cursor or retitle its window."""
    return _CONTROL_CHARACTERS.sub("", text)


def split(text: str, limit: int) -> list[str]:
    """Parts of at most `limit` units, cut at the best break. Code and spoilers are closed and reopened."""
    parts = []
    text = text.strip()
    while units(text) > limit:
        end = _best_break(text, limit - len("\n```"))
        part, text = text[:end], text[end:]
        fences = list(_FENCE.finditer(part))
        if len(fences) % 2:
            parts.append(part.removesuffix("\n") + "\n```")
            text = f"{fences[-1][0]}\n{text}"
        elif "||" in part and _is_in_a_spoiler(part + text[: limit * 4], len(part)):
            parts.append(f"{part}||")
            text = f"||{text}"
        else:
            parts.append(part.rstrip())
            text = text.lstrip()
    return [part for part in (*parts, text) if part.strip()]


def _is_in_a_spoiler(text: str, place: int) -> bool:
    for words, hidden in pieces(text):
        if (place := place - len(words) - 4 * hidden) <= 0:
            return hidden and -len(words) - 2 < place < -2
    return False


def _best_break(text: str, limit: int) -> int:
    end = limit
    while (excess := units(text[:end]) - limit) > 0:
        end -= (excess + 1) // 2
    for mark in _BREAKS:
        if (found := text.rfind(mark, end // 2, end)) > 0:
            return found + len(mark)
    # With nowhere to break, at least keep a fence, an accent or a joined emoji in one piece.
    for cut in range(end, max(end - 32, end // 2), -1):
        if not re.match(
            r".[`\u200d\ufe0f\u0300-\u036f\U0001f3fb-\U0001f3ff]|\u200d", text[cut - 1 : cut + 1]
        ):
            return cut
    return end


def line_by_line(parser: "MarkdownIt") -> None:
    """A plugin. CommonMark joins the line under a list or a quotation to it. Chat does not."""

    def ends_it(state: "StateBlock", line: int, _: int, is_asked: bool) -> bool:
        return is_asked and (state.parentType == "blockquote" or state.sCount[line] < state.blkIndent)

    parser.block.ruler.before("paragraph", "line by line", ends_it, {"alt": ["paragraph", "blockquote"]})
