"""Checks a model's answer against the passages that it read, and quotes them in their own characters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby, permutations

from analysis.digest.markup import plain
from bot.documents.outline import piece_at, sentences_in, source_of
from bot.documents.search import telling_terms, terms
from bot.text.figures import SMALL, amounts
from storage.prompts import Passage
from storage.text.sentences import sentences
from storage.text.words import words

MOST_QUOTED, MOST_TERMS = 4, 8
COPIED = 0.7  # The share of a model's quotation that a sentence must hold to be the one meant.
BORNE_OUT = 0.5  # The same, of what an answer adds to the question.

_LABEL = re.compile(r"(?im)(?:^|(?<=\s))[*_#> -]*(quote|answer)s?[*_]*:[*_]*")
_DECLINES = re.compile(
    r"(?i)^\W*(?:none|n/a|unknown)\W*$|\bnot (?:\w+ly )?(?:stated|specified|mentioned)\b"
    r"|\b(?:does ?n[o'’]t|do ?n[o'’]t|no) (?:\w+ly )?"
    r"(?:say|state|specif|mention|information|provide (?:any |the )?inf)"
)
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_SPELT = {
    word: value
    for value, word in enumerate(
        ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"), 2
    )
}
_QUOTED = re.compile(r'["“«]([^"“”«»]{12,})["”»]')
_QUOTES_AGAIN = re.compile(r"(?<=[.!]) (?:The \w+|It) (?:states|says|reads)[:,]? [\"“].*")
_WOULD_ACT = re.compile(r"[`~<\[@\\]|\|\||://|\w[*_]")  # As markup, a link or a ping.


@dataclass(frozen=True)
class Cited:
    answer: str  # Empty if the model's words were not borne out.
    quotes: Sequence[Passage]
    declines: bool = False  # The passages do not say. Any quotes only come nearest.


def checked(reply: str, question: str, passages: Sequence[Passage]) -> Cited | None:
    """None if the reply neither declines nor rests on the passages."""
    lead, *rest = _LABEL.split(reply)
    fields = [(label.lower(), text.strip()) for label, text in zip(rest[::2], rest[1::2], strict=True)]
    answer = " ".join(next((text for label, text in fields if label == "answer"), lead).split())
    answer = _QUOTES_AGAIN.sub("", answer)
    copied = [line for label, text in fields if label == "quote" for line in text.splitlines()] or [lead]
    said = [each for each in sentences(answer) if not _DECLINES.search(each)]
    own = [sentence for passage in passages for sentence in sentences_in(passage)]
    meant = (_holding(terms(each), own, COPIED) for line in copied for each in sentences(line))
    quotes = [each for each in meant if each and not each.text.startswith("#")][:MOST_QUOTED]
    if (answer and not said) or (not (answer and quotes) and _DECLINES.search(copied[-1])):
        return Cited("", quotes[:1], declines=True)
    asked = terms(question)
    for sentence in said:  # The model may have copied too little, or the wrong thing.
        for claim in [*(terms(each) for each in _NUMBER.findall(sentence)), telling_terms(sentence)]:
            least = BORNE_OUT if len(claim) > 3 else 1
            lacking = claim - asked - terms(_joined(quotes))
            if len(lacking) > (1 - least) * len(claim - asked):
                quotes += filter(None, [_holding(lacking, own, least, terms(sentence) | asked)])
    if not quotes:
        return None
    quotes = sorted({*quotes}, key=own.index)[: 2 * MOST_QUOTED]
    stands = is_borne_out(answer, _joined(_with_headers(quotes)), question)
    return Cited(answer if stands else "", quotes)


def in_context(quotes: Sequence[Passage]) -> str:
    """A row comes with those around it, and each cell with its heading: a small model miscounts columns."""
    lines = []
    for each in quotes:
        piece = piece_at(each.message.text, each.start) if each.message else None
        if not (piece and piece.header):
            lines.append(each.text)
            continue
        spans = [piece.header, *(span for span in piece.blocks if span != piece.header)]
        names, *rows = (re.split(r" *(?<!\\)\| *", Passage(each.message, *span).text)[1:-1] for span in spans)
        lines += [
            "; ".join(": ".join(filter(None, pair)) for pair in zip(names, row, strict=False)) for row in rows
        ]
    return "\n".join(dict.fromkeys(lines))


def is_borne_out(sentence: str, source: str, question: str = "") -> bool:
    """Whether its figures and quotations are the source's. Sums and differences are worked out."""
    given, known = _numbers(f"{source} {question}"), f"{source} {question}"
    # Among many amounts, or small ones, almost any figure is the sum of some two.
    if len(large := [each for each in given if each >= SMALL]) <= MOST_TERMS:
        given |= {each for a, b in permutations(large, 2) for each in (a + b, a - b)}
    spelt = {each for each in amounts(sentence) if each.isalpha()} - _SPELT.keys()
    quoted = [" ".join(each.split()).strip(".,").casefold() for each in _QUOTED.findall(sentence)]
    return (
        _numbers(sentence) <= given
        and spelt <= amounts(known)
        and all(each in source.casefold() for each in quoted)
    )


def quotation(quotes: Sequence[Passage]) -> str:
    """In Markdown, each under its source. A row comes with its header."""
    lines = []
    for source, own in groupby(quotes, source_of):
        lines += [*(f"> {inert(each.text)}" for each in _with_headers(list(own))), f"> — {inert(source)}", ""]
    return "\n".join(lines).strip()


def inert(text: str) -> str:
    """Escaped only where it must be, since a terminal shows the backslashes."""
    return plain(text) if _WOULD_ACT.search(text) else text


def _with_headers(quotes: Sequence[Passage]) -> list[Passage]:
    found: list[Passage] = []
    for each in quotes:
        header = piece_at(each.message.text, each.start).header if each.message else None
        found += [Passage(each.message, *header), each] if header else [each]
    return list(dict.fromkeys(found))


def _holding(
    wanted: set[str], among: Sequence[Passage], least: float, near: set[str] | None = None
) -> Passage | None:
    """The sentence that has most of these terms. Of equals, the one that is most like `near`."""

    def rank(each: Passage) -> tuple[int, int, int]:
        own = terms(each.text)
        return len(wanted & own), len((near or set()) & own), -len(own)

    best = max(among, key=rank, default=None)
    return best if best and wanted and rank(best)[0] >= least * len(wanted) else None


def _joined(passages: Sequence[Passage]) -> str:
    return " ".join(each.text for each in passages)


def _numbers(text: str) -> set[Decimal]:
    spelt = {Decimal(_SPELT[word]) for word in words(text) if word in _SPELT}
    return spelt | {Decimal(each.replace(",", "")) for each in _NUMBER.findall(text)}
