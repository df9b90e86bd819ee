"""Reads what a council wrote: the dissent under an answer, and the answer inside a self-critique."""

import re

from storage.text.sentences import sentence_ends
from storage.text.words import words


def _label(names: str) -> re.Pattern[str]:
    """At the start of a line or sentence, with a colon, or else alone on its line as a heading."""
    return re.compile(
        rf"(?:^|(?<=[.!?] ))[ \t#>-]*[*_]{{0,3}}(?:{names})[*_]{{0,3}}"
        r"[ \t]*(?:[:：](?:[*_]{1,3}(?![*\w]))?|$)",
        re.IGNORECASE | re.MULTILINE,
    )


_DISSENT = _label(r"(?:remaining )?dissent")
_FINAL = _label(r"(?:my |the )?final (?:answer|response)")
_REASON = _label(r"reason(?:s|ing)?|explanation|why")
_RULE = re.compile(r"^[ \t]*(?:\*{5,}|-{5,}|={5,})[ \t]*$", re.MULTILINE)
_ABOUT_THE_DRAFT = re.compile(
    r"\n\s*(?:I(?: have|['’]ve)? (?:kept|changed|revised|improved)|(?:The|My|This) (?:draft|revision))\b"
)
_NO_DISSENT = re.compile(
    r"\W*(?:none|nobody|no one|n/a|(?:there is )?no dissent|there is none)(?: remains| disagrees)?\W*", re.I
)


def split_dissent(text: str) -> tuple[str, str | None]:
    """The answer, and the dissent under it: empty if there is said to be none, None if nothing is said."""
    text = _with_the_dissent_last(text)
    label = _DISSENT.search(text)
    if not label or not (answer := text[: label.start()].strip()):
        return text, None
    # Small models may write the line more than once.
    said = dict.fromkeys(filter(None, map(str.strip, _DISSENT.split(text)[1:])))
    return answer, "\n".join(each for each in said if not _NO_DISSENT.fullmatch(each)) if said else None


def _with_the_dissent_last(text: str) -> str:
    """Small models may open with it. Without a colon, the word may be the answer's title."""
    label = _DISSENT.match(opening := text.lstrip())
    if not (label and re.search("[:：]", label[0])):
        return text
    rest = opening[label.end() :].strip()
    ends = [*sentence_ends(rest)[:1], rest.find("\n")]
    nobody = [end for end in ends if end > 0 and _NO_DISSENT.fullmatch(rest[:end])]
    end = nobody[0] if nobody else rest.find("\n\n" if "\n\n" in rest else "\n")
    if end < 0 or not (answer := rest[end:].strip()):
        return text
    return answer if _DISSENT.search(answer) else f"{answer}\nDissent: {rest[:end]}"


def final_answer(reply: str, draft: str = "") -> str | None:
    """What a self-critique marks as its answer. Unmarked text may be the critique, so it is never taken."""
    if labels := list(_FINAL.finditer(reply)):
        blocks = [block for block in _RULE.split(reply[labels[-1].end() :]) if block.strip()]
    else:
        blocks = _RULE.split(reply)[1:-1]
    answer = _ABOUT_THE_DRAFT.split(_before_the_reason(blocks[0], draft))[0].strip() if blocks else ""
    return answer if words(answer) else None


def keeps(draft: str, answer: str) -> bool:
    """Whether a pass gave the draft back. To leave out the dissent line is no change."""
    (before, stated), (after, restated) = (split_dissent(text) for text in (draft, answer))
    same_dissent = restated is None or restated.split() == (stated or "").split()
    return before.split() == after.split() and same_dissent


def _before_the_reason(text: str, draft: str) -> str:
    """An answer may have "Reasons:" or "Why:" of its own. What was asked for is a last "Reason:"."""
    labels, own = list(_REASON.finditer(text)), [words(label[0]) for label in _REASON.finditer(draft)]
    asked = [label for label in labels if words(label[0]) == ["reason"]][-1:]
    ends = asked or [label for label in labels if words(label[0]) not in own]
    return (text[: ends[0].start()] if ends else text).strip()


def shortened(text: str, most_words: int) -> str:
    """The whole sentences that fit, and at least the first. The dissent has an allowance of its own."""
    text = _with_the_dissent_last(text)
    answer = split_dissent(text)[0]
    if answer != text:
        start = text.index(answer) + len(answer)
        return _sentences_within(answer, most_words) + _sentences_within(text[start:], most_words)
    return _sentences_within(text, most_words)


def _sentences_within(text: str, most_words: int) -> str:
    if len(words(text)) <= most_words or not (ends := sentence_ends(text)):
        return text
    return text[: max((end for end in ends if len(words(text[:end])) <= most_words), default=ends[0])]
