"""Estimates tokens on our side, since Ollama cannot count them and cuts an overlong prompt in silence."""

import functools
import math
import re

from wordfreq import get_frequency_dict

_WORD = re.compile(r" ?\b[A-Z]?[a-z]{1,24}\b")
# Characters a token, measured on SmolLM2, whose small vocabulary makes it a hard case.
_IN_COMMON_WORDS, _IN_OTHER_WORDS = 6, 2


def estimate_tokens(text: str) -> int:
    """Errs high: common English words cost little, other words more, and anything else a token a byte."""
    return sum(map(_line_tokens, text.splitlines(keepends=True)))


@functools.lru_cache(maxsize=2048)  # The same lines are counted for every turn.
def _line_tokens(line: str) -> int:
    common, tokens = get_frequency_dict("en", "small"), len(line.encode())
    for word in _WORD.findall(line):
        length = _IN_COMMON_WORDS if word.strip().lower() in common else _IN_OTHER_WORDS
        tokens += math.ceil(len(word) / length) - len(word)
    return tokens
