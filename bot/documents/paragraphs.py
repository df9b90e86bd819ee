"""Rebuilds paragraphs from a PDF's lines."""

import re
from collections.abc import Iterator
from itertools import pairwise

from bot.documents.layout import Line

_WIDE_GAP = 1.25  # Of the usual step from line to line.
_SHORT_LINE = 0.8  # Of a full line.
_COMMON, _RARE = 3.0, 2.0  # Zipf frequencies: once in a million words, and once in ten million.
_ITEM = re.compile(r"[•◦▪●]|(?:\d{1,2}[.)]|\d+(?:\.\d+)+) [A-Z]")
_LABELLED = re.compile(r"[^:.]{2,40}:(?: |$)")
_SENTENCE_END = re.compile(r"""[.!?:。]["'”’)]?$""")
_BROKEN_WORD = re.compile(r"\b([^\W\d_]++)[-\u2010]\n(?=([^\W\d_]+))")
# No space belongs after a dash that clings to its word, or in scripts that are written without them.
_TIGHT_BREAK = re.compile(r"(?<=\S[-\u2010–—\xad])\n|(?<=[\u3000-\u9fff])\n(?=[\u3000-\u9fff])")


def paragraphs(pages: list[list[Line]]) -> str:
    """With a form feed between pages, even in the middle of a sentence."""
    texts = ("".join(_with_breaks(lines)) if lines else "" for lines in pages)
    texts = (_TIGHT_BREAK.sub("", _BROKEN_WORD.sub(_mend, text).replace("\n\n", "\v\v")) for text in texts)
    return "\f".join(text.replace("\n", " ").replace("\v", "\n") for text in texts)


def _with_breaks(lines: list[Line]) -> Iterator[str]:
    """Each line, with one line end if its paragraph goes on and two if it does not.

    A table's own line ends are kept as vertical tabs.
    """
    lengths = sorted(len(line.text) for line in lines if not line.is_block) or [0]
    short = _SHORT_LINE * lengths[len(lengths) * 3 // 4]
    steps = sorted(step for above, below in pairwise(lines) if (step := below.depth - above.depth) > 1)
    wide = _WIDE_GAP * steps[len(steps) // 4] if steps else float("inf")
    for line, following in pairwise(lines):
        word = following.text.partition(" ")[0]
        had_room = len(line.text) + len(word) < short
        # A narrow column has short lines too, but there the sentence carries on.
        stopped = had_room and (_SENTENCE_END.search(line.text) or not word[:1].islower())
        is_apart = line.is_block or following.is_block or following.depth - line.depth > wide
        ends_a_column = following.depth < line.depth and _SENTENCE_END.search(line.text)
        is_a_form = _LABELLED.match(line.text) and _LABELLED.match(following.text)
        ends = stopped or is_apart or ends_a_column or is_a_form or _ITEM.match(following.text)
        yield line.text.replace("\n", "\v") + ("\n\n" if ends else "\n")
    last = lines[-1]
    ends = last.is_block or len(last.text) < short or _SENTENCE_END.search(last.text)
    yield last.text.replace("\n", "\v") + ("\n\n" if ends else "\n")


def _mend(broken: re.Match[str]) -> str:
    """Drops the hyphen of "exam-ple", and keeps that of "well-known"."""
    from wordfreq import zipf_frequency

    head, tail = broken.groups()
    halves = min(zipf_frequency(head, "en"), zipf_frequency(tail, "en"))
    compound = halves >= _COMMON and zipf_frequency(head + tail, "en") < _RARE
    return head + "-" if compound or (tail[0].isupper() and not head.isupper()) else head
