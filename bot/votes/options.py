"""Reads a poll's options out of its question. Where they cannot be told, it asks for a list."""

import re

from bot.errors import Refusal
from bot.locale import say
from storage.text.markup import in_plain_sight
from storage.text.words import folded

# Discord's limits, which hold everywhere so that a question means the same on each platform.
LONGEST_QUESTION, LONGEST_OPTION, MOST_OPTIONS = 300, 55, 10

Span = tuple[int, int]

_OR = r"(?:or|vs\.?|versus|o|oder|ou)"
_EITHER = re.compile(rf"(?i)\s{_OR}\s")
_BETWEEN = re.compile(rf"(?i)[,;]?\s+{_OR}\s+|[,;]\s+")
_MARKED = re.compile(r"\s*\n\s*(?:(?:[-*•]|\w[.)])\s+)?|\s*(?<!\|)\|(?!\|)\s*|\s+/\s+|\s*(?<!\S)\w\)\s+")
_NO_CHOICE = re.compile(
    rf"(?i),?\s{_OR}\s(?:not|no|nicht|pas|non|nein)\W*$|(?<=[\w%])\sor\s(?:more|less|fewer|over|under|"
    r"above|below|so|older|younger|later|earlier|longer|sooner|two)\b"
)
_OPEN = re.compile(
    r"(?i)(?:^|[.!,:]\s)\W*(?:(?:so|and|to|in|for|at|on|by) )?(?:who|whom|what|which|when|where|why|how|qué|"
    r"quién\w*|cuál\w*|cómo|dónde|cuándo|cuánt\w+|wer|wie|wo|wann|welche\w*|qui|quel\w*|où|quand|combien)\b"
)
_WE_CHOOSE = re.compile(
    r"(?i)(?:^|.*[.!]\s)(?:(?:should|shall|do|would|will) (?:we|you) (?:(?:rather|prefer|want|"
    r"like)(?: to)? )?"
    r"(?:(?:choose|pick|go (?:with|for)) )?)"
)
_ASKS = re.compile(r"(?i)(?:^|[.!]\s)\W*(?:should|shall|is|are|do|does|can|could|will|would|may|must)\b")
# "Should we ban smoking or vaping?" may be about both.
_EITHER_OR_BOTH = re.compile(
    r"(?i)\b(?:ban|allow|permit|forbid|prohibit|let|stop|any\w*|no|without|if|who)\b"
)
_FIGURE = re.compile(r"(?<!\S)[£$€]?\d")
_PREPOSITION = re.compile(r"(?i).*\s(?:on|in|at|to|for|from|with|by|be)\s")


def options_in(question: str) -> list[Span]:
    """Where each option stands. A yes-or-no question or a motion has none. Raises Refusal."""
    if len(question) > LONGEST_QUESTION:
        raise Refusal(
            say(
                "A poll's question may have {most} characters, and this one has {length:,}.",
                most=LONGEST_QUESTION,
                length=len(question),
            )
        )
    spans = _found(question)
    named = [in_plain_sight(question[start:end]) for start, end in spans or ()]
    if spans is None or len(spans) == 1 or len({folded(each) for each in named}) < len(named):
        raise Refusal(
            say(
                "I cannot tell the options. List them after the question: “Where do we meet? The hall | "
                "the pub | online”, or “… Yes | No”."
            )
        )
    if len(named) > MOST_OPTIONS or any(len(each) > LONGEST_OPTION for each in named):
        raise Refusal(
            say(
                "A poll may have {most} options of {longest} characters each. List shorter ones after the "
                "question, with | between them.",
                most=MOST_OPTIONS,
                longest=LONGEST_OPTION,
            )
        )
    return spans


def _found(text: str) -> list[Span] | None:
    end, is_open = len(text.rstrip("?？.! ")), bool(_OPEN.search(text))
    lead = re.search(r"[?？]\s*(?:\w+:\s)?(?=\S)|:\s+|\s*\n", text[:end])
    start = lead.end() if lead else 0
    if len(marked := _cut(text, _MARKED, lead.start() + 1 if lead else 0, end)) > 1:
        return _cut(text, _MARKED, start, end) if "\n" not in text[:end] else marked
    has_choice = bool(_EITHER.search(_NO_CHOICE.sub("", text)))
    if lead and not re.search(r"[.!?]\s", text[start:end]):
        listed, head = _cut(text, _BETWEEN, start, end), text[: lead.start()]
        says_yes = bool(re.match(r"(?i)(?:yes|s[ií]|ja|oui)\b", text[start:]))
        is_a_list = is_open or says_yes or _EITHER.search(head) or (has_choice and ":" in lead[0])
        if is_a_list and len(listed) > 1 and not (_ASKS.match(text[start:]) or _is_a_motion(head)):
            return listed
    if not has_choice or "?" not in text.replace("？", "?"):
        return None if is_open and re.search("[?？]", text) else []
    return _alternatives(text, re.split("[?？]", text)[0], is_open)


def _alternatives(text: str, asked: str, is_open: bool) -> list[Span] | None:
    """Of a question that has its "or" within it."""
    if not _EITHER.search(_NO_CHOICE.sub("", asked)):
        return None if is_open else []
    if is_open:  # "Which is better, tea or coffee?"
        lead = re.search(r"(?:,| [-–—]) ", asked)
        return _cut(text, _BETWEEN, lead.end(), len(asked)) if lead else None
    if _EITHER_OR_BOTH.search(asked):
        return None
    lead = _WE_CHOOSE.match(asked)
    first, *others = _cut(text, _BETWEEN, lead.end() if lead else 0, len(asked))
    sizes = {len(text[start:end].split()) for start, end in others}
    # "Should the meeting be in May or June?" Each takes the place that follows "in".
    if (shared := _PREPOSITION.match(text, *first)) and sizes == {len(text[shared.end() : first[1]].split())}:
        return [(shared.end(), first[1]), *others]
    # "Do we spend £1,000 or £2,500?"
    if lead and all(_FIGURE.match(text, *each) for each in others) and (own := _FIGURE.search(text, *first)):
        return [(own.start(), first[1]), *others]
    is_bare = not _ASKS.search(asked) and len(text[slice(*first)].split()) <= max(sizes, default=0) + 1
    return [first, *others] if lead or is_bare else None


def _is_a_motion(head: str) -> bool:
    return bool(re.fullmatch(r"(?i)\W*(?:motion|proposal|resolution|resolved)\W*", head))


def _cut(text: str, between: re.Pattern[str], start: int, end: int) -> list[Span]:
    edges = [start, *(edge for gap in between.finditer(text, start, end) for edge in gap.span()), end]
    pieces = (
        re.compile(r"[^\s¿].*?(?=[\s,;]*$)").search(text, *each)
        for each in zip(edges[::2], edges[1::2], strict=True)
    )
    return [piece.span() for piece in pieces if piece]
