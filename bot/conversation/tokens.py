"""Estimates tokens on our side, since Ollama cannot count them and cuts an overlong prompt in silence."""

import math
import re

_WORD = re.compile(r" ?(?:[A-Z]?[a-z]+)")
_LOOKS_SPOKEN = re.compile(r"(?!.*[^aeiouy ]{5})", re.IGNORECASE)


def estimate_tokens(text: str) -> int:
    """Errs high for any text: an ordinary word costs little, and everything else a token a byte."""
    words = _WORD.findall(text)
    spoken = sum(
        math.ceil(len(word) / (5 if len(word) < 16 and _LOOKS_SPOKEN.match(word) else 1.5)) for word in words
    )
    return spoken + len(text.encode()) - sum(map(len, words))
