"""The shape of a turn in a debate: a few sentences on one line, and a question only if one is due.

A small model ignores a limit of words and drops the question, so a server that can is given a pattern to
sample within. It supplies none of the words that are posted, and knows no language.
"""

import re

from bot.conversation._debate.arc import PEOPLE

WORDS_A_SENTENCE, WORDS_A_SIMPLE_SENTENCE = 14, 8

# In the few constructs that Python, Ollama and llama.cpp read alike.
_FIRST = r'[^ .!?"*(\\\x00-\x1f-]'
_LETTER = r'[^.!?。！？"\\\x00-\x1f]'
_SENTENCE = f"({_LETTER}|[0-9][.][0-9])+([.!?]['’”)]? |[。！？])"
# A marker makes the model ask, and is taken out again.
_MARKER = re.compile(r"(?<!\w)Q(?: \([\w ]+\))?: (.?)")
_CLOSER = re.compile(r"(?<=[.!?。！？])['’”)」]$")
_OPENER = re.compile(r"[‘“(「]|(?<!\w)'")


def pattern(words: int, asks: str | None, *, simple: bool) -> str:
    most = max(round(words / (WORDS_A_SIMPLE_SENTENCE if simple else WORDS_A_SENTENCE)), 2)
    # No decimal point in the last sentence: a model that wants to go on would slip out through it.
    last = f"{_LETTER}+[.!?。！？]['’”)」]?"
    if asks:
        whom = asks if asks != PEOPLE and re.fullmatch(r"[\w ]+", asks) else "to you"
        last = f"Q [(]{whom}[)]: {_LETTER}+[?？]"
    fewest = 2 if asks else 1  # Or the question would take the place of the reason.
    return f"^{_FIRST}({_SENTENCE}){{{fewest},{max(most - 1, fewest)}}}{last}$"


def tidied(text: str) -> str:
    """Without the marker, and without a last quotation mark that closes nothing."""
    text = _MARKER.sub(lambda marker: marker[1].upper(), text)
    return text if _OPENER.search(text) else _CLOSER.sub("", text)
