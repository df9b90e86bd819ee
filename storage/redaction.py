"""Takes secrets out of text that leaves the program: log lines, errors, exports and digests.

A secret is known by its value, once `conceal` has been told of it, or else by its shape.
"""

import json
import re
from typing import Any
from urllib.parse import quote

from markdownify import MarkdownConverter

HIDDEN = "[secret]"
SHORTEST = 8  # Servers that need no key are given one like "none", which is also a word.

# Text also comes here as Markdown, which escapes underscores, and as JSON, where a line starts after "\n".
_CHARACTER = r"(?:[\w-]|\\_)"
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4}))"
_RANDOM = rf"(?={_CHARACTER}{{0,200}}[0-9A-Z]){_CHARACTER}{{20,}}"
_TOKENS = re.compile(
    rf"{_START}(?:[MNO]{_CHARACTER}{{22,27}}\.{_CHARACTER}{{6}}\.{_CHARACTER}{{27,}}"  # A Discord bot
    rf"|(?<!_)(?:syt|syr|mct|mcr|mat|mar)\\?_{_RANDOM}"  # Synapse, and its sign-in service
    rf"|(?:sk-|(?:hf|gsk)\\?_){_RANDOM})"  # OpenAI and its likes, Hugging Face, Groq
    r"|(?P<kept>/(?:webhooks|interactions)/\d+/|[?&](?:access\\?_token|api(?:-|\\?_)?key)\\?="
    rf"|{_START}Bearer )(?:[\w.~%+=-]|\\[_~+=]){{20,}}",
    re.ASCII,
)
# What follows the colon is no password if it is a port.
_PASSWORD_IN_ADDRESS = re.compile(r"(://[^\s/:@\"',\[]{0,100}:)(?!\d{1,5}[/?#,'])[^\s\"]{1,200}@")
_MARKDOWN: Any = MarkdownConverter(escape_misc=True)  # As the digest and the notices escape text.

_known: tuple[str, ...] = ()


def conceal(*values: str | None) -> None:
    global _known
    long_enough = [value for value in values if value and len(value) >= SHORTEST]
    forms = {
        form
        for value in long_enough
        for form in (
            value,
            quote(value, safe=""),
            json.dumps(value)[1:-1],
            _MARKDOWN.escape(value, ()),
        )
    }
    _known = tuple(sorted({*_known, *forms}, key=len, reverse=True))  # One may contain another.


def redact(text: str) -> str:
    for value in _known:
        text = text.replace(value, HIDDEN)
    return _PASSWORD_IN_ADDRESS.sub(rf"\1{HIDDEN}@", _TOKENS.sub(rf"\g<kept>{HIDDEN}", text))
