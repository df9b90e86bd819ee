"""Rebuilds paragraphs from a PDF's lines. The file records only where each was drawn."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

_WIDE_GAP = 1.25  # Of the usual step from line to line.
_SHORT_LINE = 0.8  # Of a full line.
_COMMON, _RARE = 3.0, 2.0  # Zipf frequencies: once in a million words, and once in ten million.
_ITEM = re.compile(r"[•◦▪●\uf0b7]|\d{1,2}[.)] [A-Z]")
_SENTENCE_END = re.compile(r"""[.!?:。]["'”’)]?$""")
_BROKEN_WORD = re.compile(r"\b([^\W\d_]++)[-\u2010]\n(?=([^\W\d_]+))")
# No space belongs after a dash that clings to its word, or in scripts that are written without them.
_TIGHT_BREAK = re.compile(r"(?<=\S[-\u2010–—\xad])\n|(?<=[\u3000-\u9fff])\n(?=[\u3000-\u9fff])")


@dataclass(frozen=True)
class Line:
    text: str
    height: float  # Above the foot of the page.


def paragraphs(pages: list[list[Line]]) -> str:
    text = "".join(piece for lines in pages if lines for piece in _with_breaks(lines))
    text = _TIGHT_BREAK.sub("", _BROKEN_WORD.sub(_mend, text).replace("\n\n", "\f"))
    return text.replace("\n", " ").replace("\f", "\n\n")


def _with_breaks(lines: list[Line]) -> Iterator[str]:
    """Each line, with one line end if its paragraph goes on and two if it does not."""
    lengths = sorted(len(line.text) for line in lines)
    short = _SHORT_LINE * lengths[len(lengths) * 3 // 4]
    steps = sorted(step for above, below in pairwise(lines) if (step := above.height - below.height) > 1)
    wide = _WIDE_GAP * steps[len(steps) // 4] if steps else float("inf")
    for line, following in pairwise(lines):
        word = following.text.partition(" ")[0]
        had_room = len(line.text) + len(word) < short
        # A narrow column has short lines too, but there the sentence carries on.
        stopped = had_room and (_SENTENCE_END.search(line.text) or not word[0].islower())
        ends = stopped or line.height - following.height > wide or _ITEM.match(following.text)
        yield line.text + ("\n\n" if ends else "\n")
    last = lines[-1].text
    yield last + ("\n\n" if len(last) < short or _SENTENCE_END.search(last) else "\n")


def _mend(broken: re.Match[str]) -> str:
    """Drops the hyphen of "exam-ple", and keeps that of "well-known"."""
    from wordfreq import zipf_frequency

    head, tail = broken.groups()
    halves = min(zipf_frequency(head, "en"), zipf_frequency(tail, "en"))
    compound = halves >= _COMMON and zipf_frequency(head + tail, "en") < _RARE
    return head + "-" if compound or (tail[0].isupper() and not head.isupper()) else head
