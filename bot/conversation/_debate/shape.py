"""The shape of a turn in a debate: a few sentences on one line, and a question only if one is due.

A small model ignores a limit of words and drops the question, so a server that can is given a pattern to
sample within. It supplies no word that is posted but a name, and knows no language.
"""

import re
from collections.abc import Sequence

WORDS_A_SENTENCE, WORDS_A_SIMPLE_SENTENCE = 14, 8

# In the few constructs that Python, Ollama and llama.cpp read alike.
_FIRST = r'[^ .,:;!?"*(\\\x00-\x1f-]'
_LETTER = r'[^.!?。！？"\\\x00-\x1f]'
_WORDS = f"({_LETTER}|[0-9][.][0-9])+"
_SENTENCE = f"{_WORDS}([.!?]['’”)]? |[。！？])"
# A marker makes the model ask, and is taken out again.
_MARKER = re.compile(r"(?<!\w)Q(?: \([\w ]+\))?: (.?)")
_CLOSER = re.compile(r"(?<=[.!?。！？])['’”)」]$")
_OPENER = re.compile(r"[‘“(「]|(?<!\S)'")
# After an s, the mark may be a plural's apostrophe.
_CLOSED = re.compile(r"[”)」]|(?<=[^\ss])['’](?!\w)")


def pattern(words: int, asks: str | None, *, simple: bool, about: Sequence[str] = ()) -> str:
    """`asks` names whoever is asked. Each of `about` begins a sentence, or a closing would forget one."""
    most = max(round(words / (WORDS_A_SIMPLE_SENTENCE if simple else WORDS_A_SENTENCE)), 2)
    last = f"{_WORDS}[.!?。！？]['’”)」]?"
    if asks:
        last = f"Q [(]{asks if _is_plain(asks) else 'to you'}[)]: {_LETTER}+[?？]"
    if about and all(map(_is_plain, about)):
        return f"^{''.join(f'{name} {_SENTENCE}' for name in about)}{last}$"
    fewest = 2 if asks else 1  # Or the question would take the place of the reason.
    return f"^{_FIRST}({_SENTENCE}){{{fewest},{max(most - 1, fewest)}}}{last}$"


def _is_plain(name: str) -> bool:
    return bool(re.fullmatch(r"[\w ]+", name))


def tidied(text: str) -> str:
    """Without the marker, and without a last quotation mark that closes nothing."""
    text = _MARKER.sub(lambda marker: marker[1].upper(), text)
    bare = _CLOSER.sub("", text)
    return text if len(_OPENER.findall(bare)) > len(_CLOSED.findall(bare)) else bare
