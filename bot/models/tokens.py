"""Estimates tokens on our side, since Ollama cannot count them and cuts an overlong prompt in silence."""

import functools
import math
import re

_WORD = re.compile(r" ?\b[A-Z]?[a-z]{1,24}\b")
_ENGLISH = frozenset(
    {"the", "and", "of", "to", "that", "it", "you", "with", "for", "what", "is", "are", "not", "this", "your"}
    | {"who", "why", "how", "we", "they", "have", "but", "be", "can", "would", "about", "or", "from"}
)
# Characters a token, measured on SmolLM2, whose small vocabulary makes it a hard case.
_IN_ENGLISH, _IN_OTHER_LANGUAGES = 6, 2


def estimate_tokens(text: str) -> int:
    """Errs high: English words cost little, other words more, and anything else a token a byte."""
    return sum(map(_line_tokens, text.splitlines(keepends=True)))


@functools.lru_cache(maxsize=2048)  # The same lines are counted for every turn.
def _line_tokens(line: str) -> int:
    words = _WORD.findall(line)
    english = sum(word.strip().lower() in _ENGLISH for word in words) >= len(words) / 10
    length = _IN_ENGLISH if english else _IN_OTHER_LANGUAGES
    return sum(math.ceil(len(word) / length) - len(word) for word in words) + len(line.encode())
