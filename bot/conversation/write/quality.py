"""Soft faults of free talk: a draft that has them may be posted, but earns one try at a better one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from storage.text.language import is_foreign
from storage.text.markup import mask_code
from storage.text.sentences import sentences
from storage.text.words import runs, words

ANCHOR_GRADE = 4
OPENING_WORDS = 3
FEWEST_WORDS = 5
LONGEST_SENTENCE = 45  # Words. Past this, a small model is going round in clauses.

# How much each counts when two drafts are compared.
WEIGHTS = {
    "a fragment": 4.0,
    "repeats": 6.0,
    "no answer": 3.5,
    "rambles": 2.5,
    "too hard": 2.0,
    "same opening": 1.2,
    "a stock question": 0.5,
    "off its lens": 1.0,
}

_STOCK_QUESTION = re.compile(
    r"(?:what do you (?:all )?think|what(?: are|['’]s| is) your (?:thoughts|take|view)"
    r"|do(?:n['’]t)? you agree)"
    r"(?: (?:about|of|on) (?:this|that|it))?(?:, \w+)?\?\s*$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Standard:
    """What is expected of one turn."""

    earlier: Sequence[str]
    own_talk: bool  # A direct answer may be brief, plain and without a question.
    anchor: bool
    answers: bool = False  # It owes another persona an answer.

    def faults(self, text: str, *, on_lens: bool) -> list[str]:
        opening, own = words(text)[:OPENING_WORDS], runs(text)
        found = {
            "a fragment": self.own_talk and len(words(text)) < OPENING_WORDS,
            "repeats": any(not own.isdisjoint(runs(earlier)) for earlier in self.earlier),
            "rambles": self.own_talk and any(len(s.split()) > LONGEST_SENTENCE for s in sentences(text)),
            "too hard": self.anchor and reading_grade(text) > ANCHOR_GRADE and not is_foreign(text),
            "no answer": self.answers and bool(re.search(r"[?？؟]", "".join(sentences(text)[:1]))),
            "a stock question": self.own_talk and bool(_STOCK_QUESTION.search(text)),
            "same opening": self.own_talk and any(words(e)[:OPENING_WORDS] == opening for e in self.earlier),
            "off its lens": self.own_talk and not on_lens,
        }
        return [fault for fault, present in found.items() if present]

    def without_repeats(self, text: str) -> str:
        """Drops the sentences lifted from earlier turns, if a turn's worth remains and nobody asked."""
        said = set().union(*map(runs, self.earlier))
        own = "".join(sentence for sentence in sentences(text) if said.isdisjoint(runs(mask_code(sentence))))
        return own.strip() if self.own_talk and len(words(own)) >= FEWEST_WORDS else text


def badness(faults: Sequence[str]) -> float:
    return sum(WEIGHTS[fault] for fault in faults)


def reading_grade(text: str) -> float:
    """Flesch-Kincaid, for English, with syllables counted by groups of vowels."""
    found = words(text) or [""]
    syllables = sum(
        max(len(re.findall(r"[aeiouy]+", re.sub(r"(?<=[^l])e[sd]?$", "", word))), 1) for word in found
    )
    return 0.39 * len(found) / max(len(sentences(text.strip())), 1) + 11.8 * syllables / len(found) - 15.59
