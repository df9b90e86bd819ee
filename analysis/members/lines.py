"""What one member's line does for a question: by a model's verdict, and by what its wording says outright.

The wordings are English. A line in another language has the verdict alone.
"""

import re
from dataclasses import dataclass
from typing import Literal

from analysis.digest.quotes import lines
from analysis.members.bearing import FAR, NEAR
from storage.text.words import words

# `first` and `second` are the question's two answers. A `point` bears on it, and has no side that is sure.
Verdict = Literal["first", "second", "point", "compromise", "neutral", "unrelated"]
# A `stand` takes a side and gives no reason. A `remark` is on the subject, and argues nothing.
Role = Literal["argument", "stand", "backing", "compromise", "question", "remark", "chat"]

SIDES: dict[str | None, int] = {"first": 0, "second": 1}
FEWEST_WORDS = 5  # Of an argument.
READ = 600  # Characters.

_STILL = r"(?:(?:still|now|very much|totally|firmly|strongly|dead|all|also|definitely) )*"
_IT = r"(?: (?:it|this|that|the (?:idea|proposal|motion|plan|change)))?"
_CLAUSE_ENDS = r"(?=\s*(?:$|[^\w\s'])| (?:because|since|but|as|too|now|though|without|unless|if)\b)"
_I_AM = r"(?:^|\bi'?m |\bi am |\bi'?ll be |\bi will be )"
_MY_VOTE = r"(?:\b{0}(?: please)? (?:from|for) me\b|\bi(?:'?ll| will|'?m)? vot(?:e|ing) {0}\b|{1}a {0}{2})"
_DECLARES = (
    re.compile(
        rf"{_I_AM}{_STILL}(?:voting )?(?:for(?= it| this)|in favou?r(?: of)?|on board){_IT}{_CLAUSE_ENDS}|"
        rf"\bi(?:'ll| will)? {_STILL}(?:support|back)(?= ){_IT}{_CLAUSE_ENDS}|"
        + _MY_VOTE.format("yes", _I_AM + _STILL, _CLAUSE_ENDS)
    ),
    re.compile(
        rf"{_I_AM}{_STILL}(?:voting )?(?:against|opposed(?: to)?|not in favou?r(?: of)?){_IT}{_CLAUSE_ENDS}|"
        rf"\bi (?:can'?t|cannot|won'?t|don'?t|do not) (?:support|back|vote for){_IT}{_CLAUSE_ENDS}|"
        + _MY_VOTE.format("no", _I_AM + _STILL, _CLAUSE_ENDS)
    ),
)
_CHANGES = re.compile(
    r"\bchange[ds] my (?:mind|view|vote|position)|\b(?:convinced|persuaded) me\b|\b(?:won|talked) me (?:over|"
    r"round|around)|\bi'?m (?:now )?(?:convinced|persuaded) now|\bi(?:'ve| have) (?:come a?round|switched"
    r"(?=\W*$|,| sides))|\bi was wrong\b|\bi take (?:it|that) (?:all )?back\b"
)
_NOT_YET = re.compile(r"(?:n't|\b(?:not|never|nothing|nobody|none|would|might|could|will|if)\b)[^,.;!]*$")
_PROPOSES = re.compile(
    r"(?:^|[.!?] )\W*(?:(?:so|ok|or|maybe|perhaps),? )?(?:what if we|(?:how|what) about (?:we|\w+ing)\b|"
    r"how about|could we|couldn't we|why (?:not|don't we)|we could)|"
    r"\b(?:as a compromise|middle (?:ground|way)|meet halfway)\b"
)
_AGREES = re.compile(
    r"(?:\W*(?:\+1|i agree|agreed?|seconded|hear,? hear|well said|exactly|this|same here|good point))+\W*"
)
_ARRANGES = re.compile(
    r"\W*(?:i(?:'ll| will|'ve| have)? (?:ask|ring|call|e-?mail|put|write|check|look|chase|send|count)\w*|"
    r"let's (?:vote|do|take)|decided\b|we(?:'ve| have) (?:agreed|decided)|"
    r"\w+ will (?:ask|ring|call|sign|chase))"
)
_CONCEDES = re.compile(r"\b(?:to be fair|tbf|fair (?:enough|point)|granted|admittedly|i admit|although)\b")


@dataclass(frozen=True)
class Meaning:
    role: Role
    side: int | None = None
    changes: bool = False  # Its writer says that they have changed their mind.
    declares: bool = False  # Its writer says outright where they stand.
    concedes: bool = False  # So it may be for the side that its writer is not on.


def declared_side(text: str) -> int | None:
    """On a motion: 0 for "I'm in favour", and 1 for "still a no from me"."""
    said = _own_words(text)
    found = [side for side, wording in enumerate(_DECLARES) if wording.search(said)]
    return found[0] if len(found) == 1 else None


def is_on_the_question(text: str, bearing: float, *, is_motion: bool) -> bool:
    """Where no model can say. "A no from me" is about nothing by itself, so its bearing does not count."""
    said, declared = _own_words(text), declared_side(text) if is_motion else None
    if declared is not None and _is_bare(said, declared):
        return True
    return bearing >= (FAR if declared is not None or _CHANGES.search(said) else NEAR)


def meaning_of(text: str, verdict: str | None, bearing: float, *, is_motion: bool) -> Meaning:
    """Without a verdict, a line has only a side that it declares."""
    said, declared = _own_words(text), declared_side(text) if is_motion else None
    if _AGREES.fullmatch(said):
        return Meaning("backing")
    change = _CHANGES.search(said)
    changes = bool(change and not _NOT_YET.search(said[: change.start()]))
    if verdict == "unrelated" or not (verdict or is_on_the_question(text, bearing, is_motion=is_motion)):
        return Meaning("chat")
    side = SIDES.get(verdict, declared)
    if verdict == "compromise" or (_PROPOSES.search(said) and declared is None and not changes):
        return Meaning("compromise")
    if declared is None and not changes and _ARRANGES.match(said):
        return Meaning("remark")
    if said.endswith(("?", "？", "؟")) or _opens_with_a_question(said):
        if side is None:
            return Meaning("question")
    elif declared is None and not changes and verdict == "neutral":
        return Meaning("remark")
    if changes or _is_bare(said, declared):
        role: Role = "stand" if changes or side is not None else "remark"
    else:
        role = "argument"
    declares = declared is not None and declared == side
    return Meaning(role, side, changes, declares, bool(_CONCEDES.search(said)))


def _is_bare(said: str, declared: int | None) -> bool:
    """It has too few words for a reason, besides those that declare its side."""
    return len(words(said if declared is None else _DECLARES[declared].sub("", said))) < FEWEST_WORDS


def _opens_with_a_question(said: str) -> bool:
    return bool(re.match(r"(?:has|have|does|do|did|is|are|can|will|wh\w+|how)\b[^.!?]*\?", said))


def _own_words(text: str) -> str:
    return " ".join(lines(text[:READ])).casefold().replace("’", "'")
