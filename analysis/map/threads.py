"""Who answers whom: which turns make one conversation, and which questions nobody took up."""

import re

import numpy as np

from analysis.digest.quotes import Quote, quotable, quote
from analysis.map.quoting import READ, stems, unaddressed
from analysis.talk import Talk

REACH = 30  # Turns.
FEWEST_WORDS = 6  # Of a question.
LINKED = 0.4
ANSWERS = 0.3  # A cosine.

_ANSWERING = re.compile(
    r"(?i)\W*(?:y(?:es|eah?|ep|up)|no(?:pe|t)?|nah|sure|i (?:do|have|can|think|did|am|will)|i'?ve|"
    r"i'?ll|me|try|it'?s|its|"
    r"dunno|idk|think so|maybe|probably|depends|about|only|\d+)\b"
)
_ASKING = re.compile(r"(?i)(?:(?:does|has|can|is|did) )?any(?:one|body)\b|how (?:do|can) (?:i|we)\b")
_OPEN_ENDED = re.compile(r"(?i)\b(?:any(?:one|body)|some(?:one|body)|wh(?:o|at|ere|ich|y|en)|how)")
_THANKING = re.compile(r"(?i)\b(?:thanks?|thx|ty|ta|cheers)\b")
_POINTS_BACK = re.compile(r"(?i)^\W*(?:and|but|so|or|then)\b|\b(?:that|those|them|he|she|you|your)\b")


def conversations(talk: Talk) -> list[list[int]]:
    """Each turn joins the conversation of the turn that it most likely follows, or begins one."""
    named, speakers = _named(talk), talk.speakers.tolist()
    found: list[list[int]] = []
    belongs: list[list[int]] = []
    for row, own in enumerate(speakers):
        is_short = talk.wording.length[row] < 5
        scores = [
            talk.cosines[row, row - before - 1]
            + 0.6 * (speakers[before] in named[row])
            + 0.3 * (own in named[before]) * is_short
            + 0.15 * (speakers[before] == own and named[row] <= named[before])
            + (0.3 if is_short else 0.15) / (row - before)
            - 0.01 * (row - before)
            for before in range(max(row - REACH, 0), row)
        ]
        if max(scores, default=0) >= LINKED:
            belongs.append(belongs[row - len(scores) + int(np.argmax(scores))])
        else:
            found.append([])
            belongs.append(found[-1])
        belongs[-1].append(row)
    return found


def unanswered(talk: Talk, most: int) -> list[Quote]:
    """Questions to the room that stand on their own. Any sign of a reply rules one out."""
    named, ranked = _named(talk), []
    for row, turn in enumerate(talk.turns):
        # Only a persona's last question is for the people. The others keep a debate going.
        if named[row] or not talk.wording.english[row] or (turn.persona and row + 1 < len(talk.turns)):
            continue
        asked = [each for each in quotable(turn.text[:READ]) if each.endswith("?") or _ASKING.match(each)]
        if (
            not asked
            or len(asked[-1].split()) < FEWEST_WORDS
            or len(stems(asked[-1])) < 2
            or (_POINTS_BACK.search(asked[-1]) and not turn.persona)
        ):
            continue
        # A bare yes or no leaves little trace, so such a question must be further from all that follows.
        nearest = _nearest_reply(talk, row, named) + 0.1 * (not _OPEN_ENDED.search(asked[-1]))
        if nearest < ANSWERS:
            ranked.append((nearest - 0.02 * min(len(stems(asked[-1])), 5), row, asked[-1]))
    return [
        quote(talk.turns[row], unaddressed(talk, words), row + 1) for _, row, words in sorted(ranked)[:most]
    ]


def _nearest_reply(talk: Talk, row: int, named: list[set[int]]) -> float:
    asker, subject, nearest = talk.speakers[row], stems(talk.turns[row].text), 0.0
    for later in range(row + 1, min(row + 1 + REACH, len(talk.turns))):
        text, gap = talk.turns[later].text, later - row
        if talk.speakers[later] == asker:
            if gap <= 10 and (named[later] or _THANKING.search(text)) and talk.cosines[later, gap - 1] > 0.15:
                return 1
        elif asker in named[later] or (talk.turns[later].persona and gap == 1):
            return 1
        elif not named[later]:
            closeness = float(talk.cosines[later, gap - 1])
            closeness += 0.15 * bool(subject & stems(text)) + 0.15 * bool(gap <= 4 and _ANSWERING.match(text))
            nearest = max(nearest, closeness - 0.005 * gap)
    return nearest


def _named(talk: Talk) -> list[set[int]]:
    """For each turn, the other speakers that it names."""
    return [
        {talk.names[word] for word in re.findall(r"\w+", turn.text[:READ].casefold()) if word in talk.names}
        - {own}
        for turn, own in zip(talk.turns, talk.speakers.tolist(), strict=True)
    ]
