"""For whom a line is meant, when it names no persona.

A logistic model weighs plain signs. `python -m benchmarks.quiet --fit` writes its weights.
"""

import functools
import json
import math
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import IntEnum
from pathlib import Path

import numpy as np

from analysis.directions import along
from analysis.embeddings import Vectors
from bot.conversation.receive.people import PeopleWatch
from storage import Message
from storage.text.words import stem

WEIGHTS = Path(__file__).with_suffix(".json")
DIRECTIONS = WEIGHTS.with_suffix(".npy")
LOOK_BACK, STILL_IN_VIEW = 8, 4  # Turns.
UNRELATED = 0.2  # A cosine.
READ = 600  # Characters of a line.


class Meant(IntEnum):
    MEMBERS = 0
    PERSONA = 1  # It follows up on what one said.
    ROOM = 2  # A question or a claim that anyone might take up.


def _words(pattern: str, where: str = r"(?<!\w)(?:{})(?!\w)") -> re.Pattern[str]:
    return re.compile(where.format(pattern.replace(" ", "|").replace("_", " ")), re.IGNORECASE)


_ASIDE = re.compile(
    r"(?i)\W*(?:h+m+\W*$|(?:ok\W+)?(?:thanks?|thx|cheers|gracias|danke|merci|lol|lmao|(?:ha|ja){2,}h?)\b)"
)
_FIRST = r"^\W*(?:(?:ok|okay|hm+|wait|sorry|right|yeah|sure|fine)\W+)?(?:{})(?!\w)"
# In English, Spanish, German and French. Other languages are judged by the remaining signs.
_WORDINGS = {
    "asks": _words(
        r"why how what whats which where when who (?:is|are|was|does|do|did|would|could|should|can|"
        r"wo)(?:n'?t)? "
        r"por_qu[eé] c[oó]mo qu[eé] cu[aá]l\w* cu[aá]nt\w+ warum wieso wie welche\w? pourquoi comment "
        r"quel\w* combien",
        _FIRST,
    ),
    "asks why": _words(r"why how_so how_come such_as like_what meaning mean por_qu[eé] warum wieso pourquoi"),
    "goes on": _words(
        r"but and so then even except unless only if pero y entonces aber und also mais et donc", _FIRST
    ),
    "objects": _words(
        r"not no don'?t doesn'?t isn'?t wrong though tho surely disagree but really nicht kein\w* doch "
        r"pas pero mais"
    ),
    "requests": _words(
        r"explain example examples source sources evidence elaborate go_on say_more tell_me give_me "
        r"shorter simpler "
        r"simply again expl\w+ ejemplo beispiel erkl\w+ exemple"
    ),
    "points": _words(r"that thats this it eso das [cç]a"),
    "you": _words(r"you your you'?re u tu t[uú] du dein\w* vous"),
    "acknowledges": _words(
        r"thanks? thx ty ta cheers ok|okay lol lmao (?:ha|ja|je){2,}h? ha nice cool wow oof fair true "
        r"same yep yes yeah "
        r"great lovely good noted makes_sense got_it will_do gracias vale danke merci mdr"
    ),
    "plans": _words(
        r"\w+day tonight tomorrow tmrw later weekend morning bring\w* meet\w* coming lift pub lunch "
        r"dinner brb see_you "
        r"i'?ll ill we'?ll let'?s mine yours \d\d?(?::\d\d|_?[ap]m) mañana s[aá]bado morgen \w+tag "
        r"demain soir"
    ),
    "to anyone": _words(r"anyone anybody someone everyone guys folks y'?all who'?s alguien jemand quelqu.un"),
    "of the circle": _words(r"bots? (?:he|she|they)(?:'?s)? him her"),
    "of oneself": _words(r"i i'?m im i'?ve my me yo mi ich mein\w* je mon ma"),
    "opines": _words(r"i_think i_reckon should people always never because whether creo glaube finde pense"),
}


def is_a_question(text: str) -> bool:
    return bool(_WORDINGS["asks"].search(text[:READ])) or any(mark in text[:READ] for mark in "?？؟")


def signs(
    line: Message, vector: Vectors, before: Sequence[Message], vectors: Mapping[int, Vectors]
) -> dict[str, float]:
    """`before` are the last turns, and one of them is a persona's."""
    text = line.text[:READ]
    spoken = [turn for turn in before if turn.kind == "persona"]
    persona, since = spoken[-1], before[before.index(spoken[-1]) + 1 :]
    others = [turn for turn in since if turn.author != line.author]
    asker = next((t for t in reversed(before[: before.index(persona)]) if t.kind == "human"), None)
    members = {
        t.speaker.split()[0].casefold() for t in before if t.kind == "human" and t.author != line.author
    }
    words = re.findall(r"\w+", text.casefold())

    def nearness(turns: Sequence[Message]) -> float:
        return max((float(vectors[turn.id] @ vector) for turn in turns if turn.id in vectors), default=0.0)

    def shares_words(turns: Sequence[Message]) -> float:
        stems = {
            stem(word) for turn in turns for word in re.findall(r"\w{5,}", turn.text[: 4 * READ].casefold())
        }
        return min(len({stem(word) for word in words if len(word) > 4} & stems), 2)

    def seconds_after(turn: Message) -> float:
        return math.log(min(max((line.time - turn.time).total_seconds(), 10), 3600))

    found = {name: float(bool(pattern.search(text))) for name, pattern in _WORDINGS.items()}
    found["question"] = asks = float(is_a_question(text))
    is_next = float(not since)
    found |= {
        "comes next": is_next,
        "lines since": math.log1p(len(since)),
        "others wrote since": float(bool(others)),
        "another just asked": float(bool(others) and others[-1] is before[-1] and "?" in others[-1].text),
        "was answered": float(bool(asker and asker.author == line.author)),
        "was asked back": float(is_next and persona.text.rstrip().endswith("?")),
        "names a member": float(not members.isdisjoint(words)),
        "emoji": float(any(ord(char) > 0x2600 and not char.isalpha() for char in text)),
        "exclaims": float("!" in text),
        "words": math.log1p(min(len(words), 30)),
        "short statement": float(len(words) < 4 and not asks),
        "since the persona": seconds_after(persona),
        "since the last line": seconds_after(before[-1]),
        "near the persona": nearness(spoken[-1:]),
        "near the talk": nearness([*spoken, *filter(None, [asker])]),
        "near another": nearness(others[-2:]),
        "the persona's words": shares_words(spoken[-2:]),
        "another's words": shares_words(others[-2:]),
    }
    # A sign means something else in a question, and in the line just after a persona's.
    cases = {"": 1, ", in a question": asks, ", coming next": is_next}
    return {name + case: value * holds for case, holds in cases.items() for name, value in found.items()}


def meant_for(
    line: Message,
    vector: Vectors,
    window: Sequence[Message],
    vectors: Mapping[int, Vectors],
    model: str,
    people: PeopleWatch,
    now: datetime,
) -> tuple[Meant, str | None]:
    """With the persona that it follows up on, if it does. A doubtful follow-up is noted in `people`."""
    before = window[-LOOK_BACK:]
    spoken = [turn for turn in before if turn.kind == "persona"]
    if not (spoken and re.search(r"[\w?]", line.text)):
        return Meant.MEMBERS, None
    weights, found = _weights(), signs(line, vector, before, vectors)
    if _is_plainly_not_for_us(line, before, found):
        return Meant.MEMBERS, None
    odds = weights["bias"] + sum(value * weights[name] for name, value in found.items())
    odds = odds + along(DIRECTIONS, vector, model)
    if (meant := Meant(int(np.argmax(odds)))) is not Meant.PERSONA:
        return meant, None
    if _is_a_new_question(found):  # It goes to whoever fits.
        return Meant.ROOM, None
    # One wrong guess puts a persona's turn before the next member's line, which then looks like a follow-up.
    is_likely = bool(found["was answered"] or found["question"])
    asks_back = found["was answered"] and found["question"] and spoken[-1] in before[-STILL_IN_VIEW:]
    is_plain = found["you"] or found["requests"] or asks_back
    if not (is_plain or people.allow_a_guess(now, is_likely=is_likely)):
        return Meant.ROOM if found["question"] else Meant.MEMBERS, None  # In a lull, that is still answered.
    # The latest speaker, unless the line is clearly about what another said just before.
    fit = {
        t.speaker: float(vectors[t.id] @ vector) + 0.1 * n
        for n, t in enumerate(spoken[-3:])
        if t.id in vectors
    }
    return meant, max(fit, key=fit.__getitem__, default=spoken[-1].speaker)


def _is_plainly_not_for_us(line: Message, before: Sequence[Message], found: Mapping[str, float]) -> bool:
    """Thanks, laughter, plans, or a line that begins or ends with another person's name."""
    words = re.findall(r"\w+", line.text[:READ].casefold())
    people = [turn for turn in before if turn.kind == "human" and turn.author != line.author]
    wants_nothing = not (found["question"] or found["objects"] or found["requests"])
    is_an_answer = found["was asked back"] and not _ASIDE.match(line.text)
    is_chatter = _ASIDE.match(line.text) or (
        found["acknowledges"] and (found["short statement"] or found["plans"])
    )
    return bool(
        (wants_nothing and is_chatter and not is_an_answer)
        or (found["plans"] and found["another just asked"])
        or {turn.speaker.split()[0].casefold() for turn in people}.intersection(words[:1] + words[-1:])
    )


def _is_a_new_question(found: Mapping[str, float]) -> bool:
    leans_back = (
        found["you"] or found["goes on"] or found["the persona's words"] or found["near the talk"] > UNRELATED
    )
    return bool(found["question"] and found["words"] >= math.log1p(12) and not leans_back)


@functools.cache
def _weights() -> dict[str, Vectors]:
    return {name: np.array(row) for name, row in json.loads(WEIGHTS.read_text(encoding="utf-8")).items()}
