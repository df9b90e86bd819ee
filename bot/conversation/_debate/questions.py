"""A question is a debt: it is put to someone by name, or it is not asked."""

import re
from collections.abc import Sequence

from bot.conversation._debate.arc import PEOPLE, Beat
from bot.conversation._hearing.addressing import Addressing
from bot.text.sentences import mask_code, sentences, words
from storage import Message

FLOOR_FOR_TWO = 4  # Turns running that two personas may hold by asking each other.
FEWEST_WORDS = 12

_ASKING = re.compile(r"[?？؟](?=[^\w?？؟]*+$)")


def shaped(text: str, beat: Beat, addressing: Addressing) -> str:
    """Without a last question that nobody was meant to answer, and with the name of whoever was."""
    said = sentences(text)
    if beat.asks is None:
        while _is_question(said[-1]) and len(words("".join(said[:-1]))) >= FEWEST_WORDS:
            said.pop()
    elif beat.asks != PEOPLE and _is_question(said[-1]) and not addressing.find(said[-1]):
        said[-1] = _ASKING.sub(lambda mark: f", {beat.asks}{mark[0]}", said[-1], count=1)
    return "".join(said).strip()


def who_is_asked(turns: Sequence[Message], beat: Beat | None, addressing: Addressing) -> str | None:
    """The persona, or PEOPLE, that owes an answer to the last of `turns`."""
    turn = turns[-1]
    if not (questions := list(filter(_is_question, sentences(turn.text)))):
        return None
    if beat and beat.asks == PEOPLE and not addressing.find(questions[-1]):
        return PEOPLE
    named = (name for text in (*reversed(questions), turn.text) for name in addressing.find(text))
    asked = next((name for name in named if name != turn.speaker), None)
    holding = [each.speaker for each in turns[-FLOOR_FOR_TWO:]]
    return None if len(holding) == FLOOR_FOR_TWO and set(holding) == {turn.speaker, asked} else asked


def last_question(text: str) -> tuple[int, int]:
    """Where it stands in the text."""
    question = next((each.strip() for each in reversed(sentences(text)) if _is_question(each)), text)
    return text.rindex(question), text.rindex(question) + len(question)


def _is_question(sentence: str) -> bool:
    return bool(_ASKING.search(mask_code(sentence)))
