"""Reads points out of a model's reply, in whatever dress it has put them."""

import re
from collections.abc import Sequence

from bot.debate.subject import stems
from storage.text.sentences import sentences, whole_sentences
from storage.text.words import words

FEWEST_WORDS = 5

_MARK = re.compile(r"^\s*(?:[-•#]+|\*(?= )|\W*\d+[.):])\s*")
_HEADING = re.compile(r'^[^:]{0,30} view: ".*"\W*$')  # As in: The opposing view: "We should stay."
_KEYWORD = re.compile(r"^(?:[^.!?:：]{1,60}[:：]\s*)+")
# Where a small model, having given its reason, trails off: ", fostering a sense of community".
_TRAILS_OFF = re.compile(
    r"^((?:\S+ ){11,}?\S+), (?:\w+ly |thereby |thus )?(?!(?:includ|dur)ing)[a-z]{3,}ing\b"
)
_LEANS_ON_ITS_KEYWORD = re.compile(r"(?:They|Their|It|This|These)\b")
_LEAD_IN = re.compile(
    r"(?i)^(?:(?:one|an?|another|the)(?: \w+)? (?:reason|drawback)\b[^.]{0,80}? is that|because|"
    r"the (?:\w+ )?trade-off (?:here )?is|the \w+ is that) "
)


def first_sentence(text: str) -> str:
    """Nothing, if it was cut off."""
    return " ".join(next(iter(sentences(whole_sentences(text.strip()))), "").split()).strip('"“”')


def items(reply: str, *, named: bool) -> list[str]:
    """The sentence of each. Its keyword may stand before it, or on a line of its own."""
    lines = [line for line in reply.splitlines() if line.strip() and not _HEADING.search(line)]
    marked = [row for row, line in enumerate(lines) if _MARK.match(line) or line.lstrip().startswith("**")]
    found = []
    for line in lines[marked[0] if marked else 0 :]:
        item = _MARK.sub("", line.replace("*", "")).strip()
        text = _trimmed(first_sentence(_KEYWORD.sub("", item)))
        name = _KEYWORD.match(item) if named or _LEANS_ON_ITS_KEYWORD.match(text) else None
        if len(words(text)) >= FEWEST_WORDS:
            found.append(f"{name[0] if name else ''}{text[:1].upper()}{text[1:]}")
    return list(dict.fromkeys(found))


def single(reply: str, answers: Sequence[str]) -> str:
    """The one point of a reply, without what only leads up to it."""
    text = _trimmed(first_sentence(_KEYWORD.sub("", reply.replace("*", "").lstrip("- "))))
    said, because, reason = text.partition(" because ")
    if because and stems(said) and any(stems(said) <= stems(answer) for answer in answers):
        text = reason
    text = _LEAD_IN.sub("", text)
    return text[:1].upper() + text[1:]


def name_of(option: str) -> set[str]:
    """The stems of its keyword."""
    return stems(found[0]) if (found := _KEYWORD.match(option)) else set()


def has_one(so_far: str) -> bool:
    """Whether a list that is still being written has its first point."""
    return bool(items(so_far.rpartition("\n")[0], named=False))


def _trimmed(sentence: str) -> str:
    return f"{found[1]}." if (found := _TRAILS_OFF.match(sentence)) else sentence
