"""Finds earlier turns of the same room that bear on what a person has just said."""

import re
from collections.abc import Collection, Sequence
from datetime import timedelta

from wordfreq import zipf_frequency

from analysis.embeddings import Vectors
from storage import Message, Store
from storage.text.words import stem

SEARCHED_TURNS = 3000
MOST_RECALLED = 8
FOLLOWING = 3  # Lines after a match that may answer it.
MOST_SOUGHT = 6  # Words.
READ = 600  # Characters of a text.
# Everything recalled delays the answer, and personas say much that is merely on the same topic, so theirs
# must match closely unless the person is asking about the past.
FAINT, RELATED, NEARLY_THE_SAME = 0.2, 0.28, 0.85
WITHIN = 0.3  # Of the best score.
ANSWERED_WITHIN = timedelta(hours=6)

_ABOUT_THE_PAST = re.compile(
    r"\b(?:said|was your|say about|did|told|mention\w*|remember|remind|recall|earlier|before|yesterday|"
    r"ago|again|"
    r"last (?:time|night|week)|(?:what|who|which) (?:was|were)|dij\w+|ayer|gesagt|gestern|dit|hier)\b",
    re.IGNORECASE,
)
_ABOUT_A_DECISION = re.compile(
    r"\b(?:decid|decis|agree|settle|chose|pick|acord|entschied|beschl|décid)", re.IGNORECASE
)
_DECIDES = re.compile(
    r"\b(?:it is[,.!]|it is$|(?:decided|settled|agreed|done|sorted|booked|confirmed|final|official|"
    r"wins|let'?s|"
    r"we'?ll|from now on|decidido|quedamos|abgemacht|décidé)\b)",
    re.IGNORECASE,
)
_CALL = re.compile(r"(?i)@\w+,? (?:wh|how|(?:can|do|is|are|say|tell|give|write|name|describe|explain)\b)")
_OWN_WORDS = re.compile(r"(?i)\bdid i (?:say|ask)\b")
_DAYS_AGO = {  # From and to.
    r"today|this morning|hoy|heute|aujourd": (0, 1),
    r"yesterday|last night|ayer|gestern|hier": (0.3, 2),
    r"last week|a week ago|semana pasada|letzte woche|semaine dernière": (2, 14),
    r"(?:two|2|couple of) weeks ago|fortnight ago": (10, 20),
    r"(?:three|3|few) weeks ago": (15, 30),
}


async def recall(
    store: Store, model: str, question: Message, vector: Vectors, in_prompt: Collection[int]
) -> list[Message]:
    """Oldest first."""
    messages, shown = store.messages, {question.id, *in_prompt}
    near, _, _ = await messages.near(question.room, model, SEARCHED_TURNS, vector, shown)
    if not len(near):
        return []
    wanted = _Wanted(question)
    ids = {*near.tolist(), *await messages.holding(question.room, SEARCHED_TURNS, list(wanted.stems))}
    # "Biscotti" means nothing alone. It answers the line before it.
    found = await messages.readable(
        sorted({each + step for each in ids for step in range(FOLLOWING + 1)} - shown)
    )
    turns = [each for each in found if each.room == question.room and each.is_turn and each.id < question.id]
    vectors = await messages.embeddings([turn.id for turn in turns], model)
    match = {t.id: float(vectors[t.id] @ vector) + wanted.in_words(t) for t in turns if t.id in vectors}
    scores = {
        turn: _with_context(turn, turns[max(at - FOLLOWING, 0) : at], match) + wanted.in_kind(turn)
        for at, turn in enumerate(turns)
        if turn.id in match and (wanted.is_their_own(turn) or not _is_a_call(turn))
    }
    fitting = sorted(
        (turn for turn in scores if scores[turn] >= wanted.least(turn)), key=lambda turn: -scores[turn]
    )
    best = [turn for turn in fitting[:MOST_RECALLED] if scores[turn] >= scores[fitting[0]] - WITHIN]
    return sorted(best, key=lambda turn: turn.id)


class _Wanted:
    """What a question says of the line that it is after."""

    def __init__(self, question: Message) -> None:
        self._question, text = question, question.text[:READ].casefold()
        self._called = set(re.findall(r"@(\w+)", text))
        self._words = set(re.findall(r"\w+", re.sub(r"@\w+", "", text)))
        rarity = {
            stem(word): 5.5 - zipf_frequency(word, "en") for word in sorted(self._words) if len(word) > 2
        }
        rarest = sorted(rarity, key=lambda each: -rarity[each])[:MOST_SOUGHT]
        self.stems = {each: min(rarity[each], 2) for each in rarest if rarity[each] > 0}
        self._past = bool(_ABOUT_THE_PAST.search(text))
        self._decision = bool(_ABOUT_A_DECISION.search(text))
        self._days = next(
            (days for cue, days in _DAYS_AGO.items() if re.search(rf"\b(?:{cue})\b", text)), None
        )

    def in_words(self, turn: Message) -> float:
        stems = {stem(word) for word in re.findall(r"\w+", turn.text[:READ].casefold())}
        return 0.05 * sum(weight for each, weight in self.stems.items() if each in stems)

    def in_kind(self, turn: Message) -> float:
        days = (self._question.time - turn.time) / timedelta(days=1)
        return (
            0.15 * self._names_speaker(turn)
            + 0.15 * bool(self._days and self._days[0] <= days <= self._days[1])
            + 0.2 * bool(self._decision and _DECIDES.search(turn.text[:READ]))
            - 0.1 * (turn.kind == "persona")
            - 0.15 * _asks(turn)
            - 0.12 * _says_little(turn)
        )

    def is_their_own(self, turn: Message) -> bool:
        """They ask what they themselves said or asked, and this is not that very question."""
        asks = _OWN_WORDS.search(self._question.text[:READ]) and not _OWN_WORDS.search(turn.text[:READ])
        return bool(asks and turn.author == self._question.author)

    def least(self, turn: Message) -> float:
        if self._past:
            return FAINT
        return RELATED if turn.kind == "human" else NEARLY_THE_SAME

    def _names_speaker(self, turn: Message) -> bool:
        name = turn.speaker.casefold().partition(" ")[0]
        if name in self._called:
            return not self._words.isdisjoint(("you", "your"))
        if turn.author == self._question.author and not self._words.isdisjoint(("i", "my")):
            return True
        return not self._words.isdisjoint((name, f"{name}s"))


def _with_context(turn: Message, before: Sequence[Message], match: dict[int, float]) -> float:
    """A line shares in the match of one that it follows, and all of it if that was a question."""
    own = match[turn.id]
    shares = (
        own + (match[each.id] - own) * (0.9 if _asks(each) else 0.5)
        for each in before
        if each.id in match
        and turn.id - each.id <= FOLLOWING
        and turn.time - each.time < ANSWERED_WITHIN
        and not _is_a_call(each)
    )
    return max([own, *shares])


def _says_little(turn: Message) -> bool:
    """Such as "oh thats good": no number, and hardly a word that is not everyday."""
    words = re.findall(r"\w+", turn.text[:READ].replace("'", ""))
    return len(words) < 8 and not any(
        word.isdigit() or (zipf_frequency(word, "en") < 4 and len(word) > 5) for word in words
    )


def _asks(turn: Message) -> bool:
    return turn.kind == "human" and bool(
        re.search(r"(?i)\?\W*$|^(?:wh[aeoiy]\w+|how|anyone|does)\b", turn.text[:READ])
    )


def _is_a_call(turn: Message) -> bool:
    """An earlier question to a persona looks just like this one, and answers nothing."""
    return bool(_CALL.match(turn.text)) or (turn.text.startswith("@") and _asks(turn))
