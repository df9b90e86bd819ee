"""Takes secrets out of text that leaves the program: log lines, errors, exports and digests.

A secret is known by its value, once `conceal` has been told of it, or else by its shape.
"""

import json
import re
from urllib.parse import quote

HIDDEN = "[secret]"
SHORTEST = 8  # Servers that need no key are given one like "none", which is also a word.

_TOKENS = re.compile(
    r"(?<![\w-])[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,}"  # A Discord bot
    r"|\b(?:syt|syr|mct|mcr|mat|mar)_(?=[\w-]*[0-9A-Z])[\w-]{20,}"  # Synapse, and its sign-in service
    r"|\b(?:sk-|hf_)(?=[\w-]*[0-9A-Z])[\w-]{20,}"  # OpenAI and its likes, Hugging Face
    r"|(?P<kept>/(?:webhooks|interactions)/\d+/|[?&]access_token=|\bBearer )[\w.~%+=-]{20,}",
    re.ASCII,
)
_PASSWORD_IN_ADDRESS = re.compile(r"(://[^\s/:@\"',]{0,100}:)[^\s/\"']{1,200}@")

_known: tuple[str, ...] = ()


def conceal(*values: str | None) -> None:
    global _known
    long_enough = [value for value in values if value and len(value) >= SHORTEST]
    forms = {
        form for value in long_enough for form in (value, quote(value, safe=""), json.dumps(value)[1:-1])
    }
    _known = tuple(sorted({*_known, *forms}, key=len, reverse=True))  # One may contain another.


def redact(text: str) -> str:
    for value in _known:
        text = text.replace(value, HIDDEN)
    return _PASSWORD_IN_ADDRESS.sub(rf"\1{HIDDEN}@", _TOKENS.sub(rf"\g<kept>{HIDDEN}", text))
