"""What kind of answer a task asks for, told from its English wording."""

import re
from dataclasses import dataclass
from typing import Literal

from bot.council.terms import AUXILIARIES, WRAPPING, terms
from storage.text.sentences import sentences
from storage.text.words import words

Kind = Literal["yes_no", "choice", "number", "open"]

MOST_OPTIONS = 20
LONGEST_OPTION = 12  # Words.
LONGEST_SENTENCE = 400  # Characters. A longer one is material, and no question.

_AUXILIARY = rf"(?:{'|'.join(AUXILIARIES.split())})(?:n['’]t)?"
_LEAD = r"(?:^|[,:;] )\W*(?:(?:so|and|but|now|in|on|at|for|to|by) )?"
_POLAR = re.compile(rf"{_LEAD}(?P<asked>{_AUXILIARY} .*)|\b(?:whether|decide if) (?P<told>.*)", re.I)
_OPEN = re.compile(
    rf"{_LEAD}(?:what|which|who|whom|whose|where|when {_AUXILIARY}|why|how|(?:can|could|would|will) you)\b",
    re.I,
)
_NUMBER = re.compile(
    r"\bhow (?:many|much|long|old|far|big|large|high|tall)\b|^(?:estimate|calculate)\b|\d ?[+*×÷^] ?\d|"
    r"\b(?:what|which) (?:is the |should the )?(?:year|age|price|number|percent|percentage|amount)\b",
    re.I,
)
_OR_NOT = re.compile(r",? (?:or not|yes or no|why or why not)\b|^yes or no\b", re.I)
_OR = re.compile(r",? (?:or|vs\.?|versus) ", re.I)
_BETWEEN = re.compile(r"\b(?:(?i:choose|pick|decide) between|[Ww]hich of(?= [A-Z])) (.+) and (.+)")
_LISTED = re.compile(r"(?:^|(?<=\s))(?:\(?([A-Ha-h1-9])\)|^([A-H1-9])[.:]|^[-*•]) +", re.M)
_CHOOSING = re.compile(r"\b(?:which|choose|pick|options?|between)\b", re.I)
# In "What should we do about spam or abuse?" the two are no options.
_ABOUT = re.compile(r"(?:what|how|why)\b(?!.*(?::|[–—]| - |\bbetter\b|\bbest\b))", re.I)
_SUBJECT = re.compile(rf"^.*?\b{_AUXILIARY} (?:(?:the|our|my|this|an?) )?\S+ ", re.I)
_VERB_FIRST = re.compile(r"(?!an? |the |to |on |in |at |by )\S+ (?:it|them|an?|the|our|more|up|out)\b")
_TAIL = re.compile(r" (?:for|in|at|on|as|to|when|if|this|next|with|first|instead)\b.*")


@dataclass(frozen=True)
class Option:
    name: str
    mark: str = ""  # Its letter or number in a list.


@dataclass(frozen=True)
class Question:
    task: str
    asked: str  # The sentence that asks.
    kind: Kind | None  # None: the wording does not tell, as in another language.
    claim: str = ""  # What a yes would affirm, with the question's verb first.
    options: tuple[Option, ...] = ()


def question_in(task: str) -> Question:
    """Of several questions, the first counts."""
    said = [
        _OR_NOT.sub("", " ".join(each.split()))
        for line in task.splitlines()
        for each in sentences(line)
        if len(each) <= LONGEST_SENTENCE
    ]
    at = next((at for at, each in enumerate(said) if each.endswith("?")), max(len(said) - 1, 0))
    asked, following = [*said[at : at + 2], "", ""][:2]
    is_open, polar = _OPEN.search(asked), _POLAR.search(asked)
    claim = polar["asked"] or f"should {polar['told']}" if polar and not is_open else ""
    options = _listed(task) if _CHOOSING.search(task) and not claim else ()
    if not options and (_CHOOSING.search(asked) or (asked.endswith("?") and not _ABOUT.match(asked))):
        options = _alternatives(asked)
    if not options and is_open and following.endswith("?") and not _opens(following):
        options = _alternatives(following)
    if _NUMBER.search(asked) and not claim:
        return Question(task, asked, "number")
    if options:
        return Question(task, asked, "choice", claim, options)
    return Question(task, asked, "yes_no" if claim else "open" if is_open else None, claim)


def _listed(task: str) -> tuple[Option, ...]:
    marks = list(_LISTED.finditer(task))
    ends = [*(each.start() for each in marks[1:]), len(task)]
    names = [task[mark.end() : end].partition("\n")[0] for mark, end in zip(marks, ends, strict=False)]
    options = [
        Option(_trimmed(re.sub(r" or\s*$", "", name)), (mark[1] or mark[2] or "").lower())
        for mark, name in zip(marks, names, strict=True)
    ]
    return _usable(options)


def _alternatives(sentence: str) -> tuple[Option, ...]:
    """Those of "A, B or C". The first comes with the question's opening, and the last with its ending."""
    if between := _BETWEEN.search(sentence):
        sentence = f": {between[1]} or {re.split(f' {_AUXILIARY} ', between[2])[0]}"
    *before, last = _OR.split(sentence)
    if not before:
        return ()
    *lead, listed = re.split(r": | [-–—] |—", ", ".join(before))
    parts = listed.split(", ")
    # Up to the question's own opening, a comma parts no options.
    start = max((at for at, part in enumerate(parts) if _opens(part)), default=None)
    if start is not None and len(parts) > start + 1 and _OPEN.match(parts[start]):
        lead, parts, start = parts[: start + 1], parts[start + 1 :], None
    first, *middle = parts[start:]
    last = re.split(r"[,:;] ", last)[0].rstrip("?.! ")
    if _opens(last):
        first, last = _SUBJECT.sub("", first), _SUBJECT.sub("", last)
    elif start is not None or (not lead and sentence.startswith(first) and _CHOOSING.match(first)):
        last = last if _VERB_FIRST.match(last) else _without_tail(last)
        first = _like(first, [*middle, last][0])
    return _usable([Option(_trimmed(each)) for each in (first, *middle, last)])


def _opens(part: str) -> bool:
    return bool(_OPEN.match(part) or re.match(rf"{_AUXILIARY} ", part, re.I))


def _without_tail(last: str) -> str:
    tail = next((each for each in _TAIL.finditer(last) if terms(last[: each.start()])), None)
    return last[: tail.start()] if tail else last


def _like(first: str, second: str) -> str:
    """The end of the first part that is built as the second option is."""
    said, opening = first.split(), second.partition(" ")[0].lower()
    if opening in WRAPPING and opening in said[1:]:
        return " ".join(said[len(said) - 1 - said[::-1].index(opening) :])
    rest = _SUBJECT.sub("", first)
    if _VERB_FIRST.match(second):
        return rest
    said = rest.split()
    start = max((at for at in range(len(said)) if _size(said[at:]) >= _size([second])), default=0)
    while start and said[start][0].isupper() and said[start - 1][0].isupper():  # A name of several words.
        start -= 1
    return " ".join(said[start:])


def _size(said: list[str]) -> int:
    return len(terms(" ".join(said)))


def _trimmed(name: str) -> str:
    return re.sub(r"^(?:to|either) ", "", name.strip(' ?.!,;"“”*_'))


def _usable(options: list[Option]) -> tuple[Option, ...]:
    fits = all(0 < len(words(each.name)) <= LONGEST_OPTION for each in options)
    return tuple(options) if fits and 1 < len(options) <= MOST_OPTIONS else ()
