"""Checks a model's draft for hard faults, which are never posted.

What can be mended is mended, and ordinary text comes through untouched.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

import regex

from bot.drafting.labels import Labels
from bot.models.asking import STILL_REASONING
from bot.models.reasoning import after_reasoning, without_reasoning
from storage.prompts import ERASED
from storage.text.markup import mask_code
from storage.text.sentences import sentences, whole_sentences
from storage.text.words import RUN, Run, runs, words

# A draft with this share of its words lifted from earlier turns is a copy.
COPY_SHARE = 0.9
# "Yes, I do." may be said twice.
SHORTEST_COPY = 5
SHORTEST_ORDER = 3
FULL_TURN_WORDS = 30

_STUTTER = re.compile(r"([^\W\d_].{0,59}?)\1{5,}", re.DOTALL)
_ASSISTANT = regex.compile(
    r"\b(?:as an? (?:AI|(?:AI |large )?language model|AI assistant),? I\b|"
    r"I(?:['’]m| am) (?:just |only )?an? (?:AI(?=[,.]| and| assistant)|(?:AI |large )?language model)|"
    r"my (?:system prompt|instructions say))",
    regex.IGNORECASE,
)
# Scraps of the task that are nobody's own words, however short.
_TELLTALE = re.compile(r"(?:in|use) under \d+ words|in your own style", re.IGNORECASE)
_LIST_OR_CODE = re.compile(r"```|^\s*(?:[-*•]|\d+[.)]) ", re.MULTILINE)


@dataclass(frozen=True)
class Checked:
    text: str
    fault: str | None = None  # Why it cannot be posted.


class DraftChecker:
    """Checks the drafts of one turn. Of the `orders`, even one short sentence is a leak.

    `may_say` and `may_show` are the safeguard's word on a finished and an unfinished draft.
    """

    def __init__(
        self,
        names: Collection[str],
        others: Iterable[str],
        earlier: Collection[str],
        instructions: Iterable[str],
        orders: str = "",
        may_say: Callable[[str], bool] = lambda text: True,
        may_show: Callable[[str], bool] = lambda text: True,
    ) -> None:
        self.may_say, self.may_show = may_say, may_show
        self._labels = Labels(names, others)
        self._earlier = [words(text) for text in earlier]
        self._earlier_runs: set[Run] = set().union(*map(runs, earlier))
        self._instructions: set[Run] = set().union(*map(runs, instructions))
        # With and without the first word, which may be the speaker's name.
        asked = [tuple(words(each))[start:] for each in sentences(orders) for start in (0, 1)]
        self._telltales = {scrap.lower() for scrap in _TELLTALE.findall(orders)}
        self._orders = {each for each in asked if len(each) >= SHORTEST_ORDER}

    def check(self, raw: str, *, cut_off: bool) -> Checked:
        text = after_reasoning(raw)
        if text is None:
            return Checked("", STILL_REASONING)
        text, ended = self._labels.own_lines(text)
        if (ended and not text) or self._labels.speaks_for_another(text):
            return Checked("", "lines for someone else")
        text, looped = _before_loop(self._labels.spoken(text))
        if looped or (cut_off and not ended):
            text = whole_sentences(text)
            if not text:
                return Checked("", "a loop" if looped else "cut off")
        if self._labels.narrates(text):
            return Checked("", "narration")
        if any(self._leaks(sentence) for sentence in sentences(text)):
            text = "".join(sentence for sentence in sentences(text) if not self._leaks(sentence)).strip()
            if len(words(text)) < RUN or self._leaks(text):
                return Checked("", "leaked instructions")
        if not regex.search(r"[\w\p{Emoji_Presentation}]", text):
            return Checked("", "empty")
        if self._is_copy(text) or ERASED in text:
            return Checked("", "a copy of an earlier turn")
        return Checked(text) if self.may_say(text) else Checked("", "not fit for a child persona")

    def has_gone_wrong(self, so_far: str) -> bool:
        """Whether a stream can be stopped, because nothing that follows could be posted."""
        text, ended = self._labels.own_lines(after_reasoning(so_far) or "")
        copying = len(words(text)) >= 3 * RUN and self._is_copy(text)
        return ended or copying or is_looping(text) or self._labels.narrates(text)

    def preview(self, so_far: str) -> str:
        """What of an unfinished draft may be shown."""
        return self._labels.own_lines(without_reasoning(so_far) or "")[0]

    def _leaks(self, text: str) -> bool:
        prose = mask_code(text)
        repeated = tuple(words(prose)) in self._orders or not self._instructions.isdisjoint(runs(prose))
        telltale = any(scrap in prose.lower() for scrap in self._telltales)
        return repeated or telltale or bool(_ASSISTANT.search(prose))

    def _is_copy(self, text: str) -> bool:
        own = words(text)
        starts = [start for start in range(len(own)) if tuple(own[start : start + RUN]) in self._earlier_runs]
        lifted = {start + offset for start in starts for offset in range(RUN)}
        return len(own) >= SHORTEST_COPY and (own in self._earlier or len(lifted) >= COPY_SHARE * len(own))


def rounded_off(so_far: str) -> str | None:
    """The draft up to the question that completes a turn, once it has one. Small models ramble on."""
    draft = without_reasoning(so_far) or ""
    for question in re.finditer(r"\?(?=\s)", draft):
        text = draft[: question.end()]
        in_quotation = sum(map(text.count, '"“”')) % 2
        if len(words(text)) >= FULL_TURN_WORDS and not in_quotation and not _LIST_OR_CODE.search(text):
            return text
    return None


def is_looping(text: str) -> bool:
    return _before_loop(text)[1]


def _before_loop(text: str) -> tuple[str, bool]:
    """The text up to where it starts to repeat itself, and whether it does."""
    prose = mask_code(text)
    # The search is slow, and a stutter of 30 characters has some 16 of them twice.
    repeats = len({prose[at : at + 16] for at in range(len(prose))}) < len(prose)
    for stutter in _STUTTER.finditer(prose) if repeats else ():
        if len(stutter[0]) >= 30:
            return text[: stutter.start() + len(stutter[1])], True
    seen: Counter[Run] = Counter()
    position, first_repeat = 0, None
    for piece in (line for sentence in sentences(prose) for line in sentence.splitlines(keepends=True)):
        key = tuple(words(piece))
        seen[key] += 1
        if key and seen[key] > 1:
            first_repeat = first_repeat or position
            # A short refrain may come back; a long sentence may not.
            if len(key) >= RUN or seen[key] > 3:
                return text[:first_repeat], True
        position += len(piece)
    return text, False
