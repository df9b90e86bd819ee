"""Which words of a turn to quote."""

import re
from collections.abc import Collection

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from analysis.digest.quotes import quotable
from analysis.talk import Talk
from analysis.topics import content_stems
from storage.text.words import words as words_in

READ = 2000  # Characters.

_LEANS_BACK = re.compile(r"(?i)(?:but|and|so|or|yet|that|this|it|its|their|they|these|those|he|she|yes|no)\b")
_REPORTS = re.compile(
    r"(?i)(?:['’]s|['’]re| is| are) right\b|^\w+(?:['’]s (?:point|view|claim)| says| said| argues| "
    r"claims| thinks| wants)\b|\bpoint about\b"
)
_REACTS = re.compile(r"(?i)(?:not|sorry|yeah|yep|nope|oh|well|lol|you|thats|its|if|try|then)\b")
_GIVES_A_REASON = re.compile(r"(?i)\b(?:because|since|so that|means|leads to)\b")
_NO_MATTER = re.compile(
    r"deci[ds]\w*|agreed?|settled|voted?|motion|proposal|carried|passed|approved|rejected|unanimous\w*|choose|"
    r"shall|okay|yes|did|does|\w*'\w*"
)
_CALL = re.compile(r"@?(\w[\w.-]*)[:,]\s+(?=\S)|@(\w+)\s+(?=\S)")


def stems(text: str) -> set[str]:
    return content_stems(re.findall(r"[^\W\d_]+", text[:READ].lower()))


def matter_of(text: str) -> set[str]:
    """The stems that say what a decision or a question is about. Short words count too: "van", "fee"."""
    found = {word.removesuffix("'s") for word in words_in(text[:READ])} - ENGLISH_STOP_WORDS
    return {word.removesuffix("s")[:4] for word in found if len(word) > 2 and not _NO_MATTER.fullmatch(word)}


def best_words(talk: Talk, row: int) -> str:
    return unaddressed(talk, max(quotable(talk.turns[row].text[:READ]), key=worth, default=""))


def worth(sentence: str, wanted: Collection[str] = (), given: Collection[str] = ()) -> float:
    """How much it says by itself: of the `wanted` stems, and beyond those that are `given`."""
    own = stems(sentence).difference(given)
    return (
        min(len(own), 5)
        + min(len(own.intersection(wanted)), 2)
        + 2 * bool(stems(sentence).intersection(given))
        + bool(_GIVES_A_REASON.search(sentence))
        - 5 * bool(_REPORTS.search(sentence))  # Someone else's view.
        - 3 * bool(_LEANS_BACK.match(sentence))
        - 3 * (len(own) < 3)  # It only repeats the motion.
        - 6 * sentence.endswith("?")
        - len(sentence) / 100
    )


def stands_alone(talk: Talk, words: str) -> bool:
    is_a_reply = _LEANS_BACK.match(words) or _REACTS.match(words) or unaddressed(talk, words) != words
    return not is_a_reply and len(stems(words)) >= 3 and len(words.split()) >= 7


def unaddressed(talk: Talk, words: str) -> str:
    """Without the name of whoever it is said to."""
    call = _CALL.match(words)
    is_a_name = call and (words.startswith("@") or call[1].casefold() in talk.names)
    return words[call.end() :] if call and is_a_name else words
