"""Reads points out of a model's reply, in whatever dress it has put them."""

import re
from collections.abc import Iterator, Sequence

from bot.debate.subject import stems
from storage.text.sentences import sentences, whole_sentences
from storage.text.words import words

FEWEST_WORDS = 5

# What begins an item: the first of these that the reply uses.
_STARTS = tuple(
    re.compile(each) for each in (r"[\s#*]*\d+[.)]\s", r"#+ |\*\*(?!Sentence)", r"[-•*] ", r"(?!.*:\W*$)\S")
)
_MARK = re.compile(r"^[\s#*]*(?:\d+[.)]|[-•])?\s*")
_LABEL = re.compile(r"(?i)^(?:title|(?:concrete )?sentence|argument|reason|solution|advice)(?: \d)?: *")
_BOLD_TITLE = re.compile(r"^[^*]{0,6}\*\*(?!Title)([^*]{3,70})\*\*(?=\W*(?:$|[A-Z\"“]))")
_TITLE = re.compile(r"([^.!?。:：]{2,70}?)(?:[.!?]?[:：]| [-–—] |$)(.*)", re.DOTALL)
_LEAD_IN = re.compile(
    r"(?i)^(?:[^.]{0,60}?\b(?:reason|drawback|weakness)\b[^.]{0,80}? is(?: that)?|because|"
    r"the (?:\w+ )?trade-off (?:here )?is|the \w+ is that) "
)


def items(reply: str, *, length: int = 1, in_english: bool = True) -> list[str]:
    """Each as "Title: sentence", or without a title if it has none. `length` counts sentences."""
    found = []
    for lines in _blocks(reply):
        title, body = _parts(lines)
        text = _first(body, length)
        if len(words(text)) >= FEWEST_WORDS:
            title = _in_sentence_case(title, text) if in_english else title
            found.append(f"{title}: {text}" if title else text)
    return list(dict.fromkeys(found))


def has(count: int, so_far: str) -> bool:
    """Whether a list that is still being written has so many points."""
    return len(items(so_far.rpartition("\n")[0])) >= count


def single(reply: str, answers: Sequence[str]) -> str:
    """The one sentence of a reply, without what only leads up to it."""
    text = _first(re.sub(r"^[^.!?:：]{1,60}[:：]", "", reply.replace("*", "").lstrip("- ")), 1)
    said, because, reason = text.partition(" because ")
    if because and stems(said) and any(stems(said) <= stems(answer) for answer in answers):
        text = reason
    text = _LEAD_IN.sub("", text)
    return text[:1].upper() + text[1:]


def _blocks(reply: str) -> Iterator[list[str]]:
    lines = [line for line in reply.splitlines() if line.strip()]
    starts = next(
        filter(None, ([row for row, line in enumerate(lines) if each.match(line)] for each in _STARTS)), []
    )
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        yield lines[start:end]


def _parts(lines: Sequence[str]) -> tuple[str, str]:
    first, *rest = [_BOLD_TITLE.sub(r"\1: ", lines[0]), *lines[1:]]
    first, *rest = [_LABEL.sub("", _MARK.sub("", each).replace("*", "")) for each in (first, *rest)]
    found = _TITLE.match(first.strip())
    title, said = (_unquoted(found[1]), found[2].lstrip(":：-–— ")) if found else ("", first)
    said = _LABEL.sub("", said).strip()
    # What follows a whole item at the margin is the model's last word on the list.
    own = [each for each, line in zip(rest, lines[1:], strict=True) if not said or line[0] in " \t-*•"]
    body = " ".join(_unquoted(each) for each in (said, *own) if each)
    return (title, body) if body else ("", first)


def _first(text: str, count: int) -> str:
    """Without a sentence that was cut off."""
    kept = " ".join("".join(sentences(whole_sentences(_unquoted(text)))[:count]).split())
    return kept[:1].upper() + kept[1:] + '"' * (kept.count('"') % 2)


def _unquoted(text: str) -> str:
    return re.sub(r'^["“]([^"“”]*)["”]?$', r"\1", text.strip())


def _in_sentence_case(title: str, text: str) -> str:
    """Models Capitalise Every Word. A name keeps its capital, if the sentence shows that it is one."""
    names = set(re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", text))
    lowered = re.sub(r"\b[A-Z][a-z]+\b|\bA\b", lambda it: it[0] if it[0] in names else it[0].lower(), title)
    return lowered[:1].upper() + lowered[1:]
