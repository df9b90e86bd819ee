"""Reads a reply that was asked to keep to a pattern, whether or not the server held it to one."""

import json
import re
from collections.abc import Sequence

_JSON_STRING = re.compile(r'\s*"((?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*)(?:"\s*|\\\w*)?')
_FENCED = re.compile(r'\s*```(?:json)?\s*(["{].*?)(?:\s*`{1,3}\s*)?', re.DOTALL)
_JSON_OBJECT = re.compile(r'\s*\{\s*"[\w -]+"\s*:\s*(".*?)(?:(?<=")\s*\}\s*)?', re.DOTALL)


def unwrapped(so_far: str) -> str:
    """A server keeps to a pattern by writing a JSON string.

    One that ignores it, as Ollama's cloud does, writes plain text, or JSON in a dress of the model's own.
    """
    inner = so_far
    for wrapper in (_FENCED, _JSON_OBJECT):
        inner = found[1] if (found := wrapper.fullmatch(inner)) else inner
    if not (string := _JSON_STRING.fullmatch(inner)):
        return so_far
    return str(json.loads(f'"{string[1]}"', strict=False)).encode(errors="ignore").decode()


def chosen(reply: str, options: Sequence[str]) -> str | None:
    """The option that a reply picks. Held to no pattern, a model may put it in a sentence."""
    # In lower case, the letter A is a word.
    spelt = {each: each if len(each) == 1 else f"(?i:{each})" for each in options}
    for each, word in spelt.items():
        if re.match(rf"\W*(?:\w+: \W*)?(?:{word}\b|(?i:{each})\W*$)", reply):
            return each
    named = [each for each, word in spelt.items() if re.search(rf"\b{word}\b", reply)]
    return named[0] if len(named) == 1 and not re.search(r"\bnot\b|n['’]t\b", reply) else None
