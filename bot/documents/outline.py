"""Divides a text into pieces that can be read alone, and says where in it a passage stands."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from threading import Lock

from cachetools import LRUCache, cached

from bot.documents.remarks import UNREAD
from bot.locale import say
from storage.prompts import Passage
from storage.text.sentences import sentence_ends

LENGTH = 450  # Characters in a piece, about.
SHORT_LINE, LONGEST_HEADING = 50, 80

Span = tuple[int, int]

_LINE = re.compile(r"\S[^\n]*")
_ITEM = re.compile(r"[-*•|#]|\(?\w{1,3}[.)] |\d+(?:\.\d+)+\.? ")
_RULE = re.compile(r"[-|:=*_ ]{3,}")
_MARKED_HEADING = re.compile(r"#{1,6} ")
_PLAIN_HEADING = re.compile(r"(?:[\d.]+ )?[^\W\d_a-z][^.,:;!?。\d\n]*")


@dataclass(frozen=True)
class Piece:
    """Whole paragraphs or rows, with the heading and the table's header that they stand under."""

    blocks: tuple[Span, ...]
    heading: Span | None
    header: Span | None

    @property
    def spans(self) -> list[Span]:
        return sorted({*filter(None, [self.heading, self.header]), *self.blocks})


@cached(LRUCache(256), key=hash, lock=Lock())  # By the text's hash, so that no words are kept here.
def pieces_of(text: str) -> list[Piece]:
    pieces: list[Piece] = []
    heading = header = None
    for start, end in _blocks(text):
        block, last = text[start:end], pieces[-1] if pieces else None
        if not block.startswith("|"):
            header = None
        elif not (header and last and _goes_on(text, header, last.blocks[-1], (start, end))):
            header = start, end
        is_plain_heading = len(block) < SHORT_LINE and _PLAIN_HEADING.fullmatch(block) and end < len(text)
        if _MARKED_HEADING.match(block) or is_plain_heading:
            heading = start, min(end, start + LENGTH)
        for span in [(start, end)] if header and end - start < 4 * LENGTH else _shortened(text, start, end):
            last = pieces[-1] if pieces else None
            if (
                last
                and (last.heading, last.header) == (heading, header)
                and span[1] - last.blocks[0][0] <= LENGTH
            ):
                pieces[-1] = Piece((*last.blocks, span), heading, header)
            else:
                pieces.append(Piece((span,), heading, header))
    return pieces


def piece_at(text: str, start: int) -> Piece:
    pieces = pieces_of(text)
    return pieces[max(bisect(pieces, start, key=lambda piece: piece.blocks[0][0]) - 1, 0)]


def source_of(passage: Passage) -> str:
    """Its file, with its page or else its heading."""
    assert passage.message, "An erased text has no passages."
    name, text = passage.message.speaker, passage.message.text
    if "\f" in text:
        return say("{name}, page {page}", name=name, page=text.count("\f", 0, passage.start) + 1)
    if heading := piece_at(text, passage.start).heading:
        title = " ".join(text[slice(*heading)].strip("#* ").split())[:LONGEST_HEADING]
        return say("{name}, under “{heading}”", name=name, heading=title)
    return name


def sentences_in(passage: Passage) -> list[Passage]:
    """A table's row counts as one."""
    text = passage.message.text[passage.start : passage.end] if passage.message else ""
    ends = [] if text.startswith("|") else [end for end in sentence_ends(text) if end > 12]
    found = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if own := text[start:end].lstrip():
            found.append(Passage(passage.message, passage.start + end - len(own), passage.start + end))
    return found


def _blocks(text: str) -> Iterator[Span]:
    """Paragraphs, items and rows. Lines that were wrapped by hand are one paragraph."""
    notice, block, before = UNREAD.match(text), None, ""
    for line in _LINE.finditer(text, notice.end() if notice else 0):
        if _RULE.fullmatch(line[0]):
            continue
        has_stopped = before.startswith(("#", "|")) or (len(before) < SHORT_LINE and not line[0][0].islower())
        if block and not (
            has_stopped or _ITEM.match(line[0]) or text.count("\n", block[1], line.start()) > 1
        ):
            block = block[0], line.end()
        else:
            yield from [block] if block else []
            block = line.span()
        before = line[0]
    yield from [block] if block else []


def _goes_on(text: str, header: Span, above: Span, row: Span) -> bool:
    """Whether a row belongs to the table above it, perhaps over a page's end."""
    between = text[above[1] : row[0]]
    return text.count("|", *header) == text.count("|", *row) if "\f" in between else "\n\n" not in between


def _shortened(text: str, start: int, end: int) -> Iterator[Span]:
    """Cut after a sentence, or else at a space."""
    while end - start > 1.5 * LENGTH:
        window = text[start : start + LENGTH + 100]
        ends = [each for each in sentence_ends(window) if LENGTH // 3 < each < len(window)]
        cut = start + (ends[-1] if ends else max(window.rfind("\n"), window.rfind(" "), 0) or LENGTH)
        yield start, cut
        start = cut + text[cut].isspace()
    yield start, end
