"""What came of the talk: concessions and solutions. Each is found by its English wording."""

import re

from analysis.digest.quotes import Quote, lines, quotable, quote
from analysis.map.quoting import READ, stems, unaddressed
from analysis.talk import Talk

_GRANTS = re.compile(
    r"(?i)\b(?:(?:you'?re|you are|is) right\b(?! to)|i (?:grant|concede|admit|accept)|i'?ll (?:grant|"
    r"give you)|granted,|"
    r"(?:fair|good|valid) point|ha(?:s|ve) a point|i agree (?:with \w+ )?that)"
)
_SOLVED = re.compile(
    r"(?i)\b(?:(?:that|it|this) (?:worked|did it|did the trick|fixed it)|works now|working now|got it "
    r"working|"
    r"problem solved|all sorted)\b"
)
_DOUBTS = re.compile(r"(?i)\b(?:if|not|never|hope|whether|until|unless)\b|n't|\?")


def concessions(talk: Talk, sides: list[int | None]) -> list[Quote]:
    """The last from each side."""
    found = {}
    for row, (turn, side) in enumerate(zip(talk.turns, sides, strict=True)):
        for sentence in quotable(turn.text[:READ]) if side else ():
            if _GRANTS.search(sentence.replace("’", "'")) and len(stems(sentence)) >= 4:
                found[side] = quote(turn, sentence, row + 1)
    return list(found.values())


def solution(talk: Talk, rows: list[int]) -> Quote | None:
    """Whoever began a conversation says that it worked."""
    for row in reversed(rows[1:]):
        line = next(iter(lines(talk.turns[row].text[:READ])), "")
        if talk.speakers[row] == talk.speakers[rows[0]] and _SOLVED.search(line) and not _DOUBTS.search(line):
            return quote(talk.turns[row], unaddressed(talk, line), row + 1)
    return None
