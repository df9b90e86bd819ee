"""In free talk, a question that is put to a persona by name is a debt."""

import re
from collections.abc import Sequence

from bot.text.addressing import Addressing
from storage import Message
from storage.text.markup import mask_code
from storage.text.sentences import sentences

FLOOR_FOR_TWO = 4  # Turns running that two personas may hold by asking each other.

_ASKING = re.compile(r"[?？؟](?=[^\w?？؟]*+$)")


def who_is_asked(turns: Sequence[Message], addressing: Addressing) -> str | None:
    """The persona that owes an answer to the last of `turns`."""
    turn = turns[-1]
    if not (questions := list(filter(_is_question, sentences(turn.text)))):
        return None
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
