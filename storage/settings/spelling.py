"""Matches the keys that people typed with those of a schema, and words what is wrong with a value."""

import difflib
import re
from collections.abc import Iterator, Sequence
from types import UnionType
from typing import Any, Union, get_args, get_origin

from pydantic import BaseModel, JsonValue
from pydantic_core import ErrorDetails

_SECTION = "it should be a section, with indented 'key: value' lines below it and a space after each ':'"
_REASONS = {
    "model_type": _SECTION,
    "dict_type": _SECTION,
    "tuple_type": "it should be a list, such as [one, two]",
    "string_type": "it should be text. Put quotes around a value that contains ': ' or starts with [ or {",
    "float_parsing": "it should be a valid number, written like 1500 or 0.5, with no unit",
    "int_parsing": "it should be a whole number, written like 1500, with no unit",
    "bool_parsing": "it should be true or false",
}


def respelt(key: str, schema: Any) -> str:
    """The schema's own spelling of `Digest Time` or `digest-time`. A symbol such as G has only one."""
    plain = re.sub(r"[\s-]+", "_", key.strip().lower())
    return plain if len(plain) > 1 and plain in _fields(schema) else key


def below(schema: Any, key: str | int) -> Any:
    """The type of what stands under a key, or None if that is not known."""
    if schema is JsonValue:
        return schema
    if get_origin(schema) is dict:
        return get_args(schema)[1]
    if not (field := _fields(schema).get(str(key))):
        return None
    if get_origin(field.annotation) is dict:
        return field.annotation
    return next(
        (option for option in (field.annotation, *get_args(field.annotation)) if _fields(option)), None
    )


def kinds(schema: Any, key: str) -> set[Any]:
    """What a setting may hold, such as {int, NoneType} or {tuple}. Empty if that is not known."""
    if not (field := _fields(schema).get(key)):
        return set()
    is_union = get_origin(field.annotation) in (Union, UnionType)
    return {
        get_origin(each) or each for each in (get_args(field.annotation) if is_union else [field.annotation])
    }


def suggest(word: str, known: list[str]) -> str:
    close = _closest(word, known)
    return f"Did you mean '{close}'?" if close else f"Choose from: {', '.join(known)}."


def explain(problem: ErrorDetails, schema: type[BaseModel]) -> str:
    """One validation problem as a sentence."""
    key = ".".join(part[:60] for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "extra_forbidden":
        return f"'{key}' is not a setting. {_meant(problem['loc'], schema)}"
    if problem["type"] == "missing":
        return f"'{key}' is missing. Add it."
    reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    reason = _REASONS.get(problem["type"], reason)
    given = f" cannot be '{problem['input'][:60]}'" if isinstance(problem["input"], str) else ""
    sentence = reason if reason.endswith("?") else f"{reason}."
    return f"'{key}'{given}: {sentence}" if key else sentence


def _meant(path: Sequence[str | int], schema: type[BaseModel]) -> str:
    section: Any = schema
    for part in path[:-1]:
        section = below(section, part)
    word, known = str(path[-1])[:60], list(_fields(section))
    if re.search(r"(?i)(token|secret|password|api_?key)$", word) and not _closest(word, known, 0.9):
        return "Secrets belong in the environment or in .env, as in DISCORD_TOKEN=..."
    # A key that is spelt well is most often indented badly.
    everywhere = list(_every_key(schema))
    likeness = 1.0 if _closest(word, known, 0.75) else 0.85
    name = _closest(word.rpartition(".")[2], [each[-1] for each in everywhere], likeness)
    if name and name not in known:
        home = next(each for each in everywhere if each[-1] == name)
        where = f"indented under '{home[-2]}:'" if len(home) > 1 else "at the start of its line"
        return f"Did you mean '{'.'.join(home)}'? Write '{name}' {where}."
    return suggest(word, known)


def _every_key(schema: Any) -> Iterator[tuple[str, ...]]:
    yield from ((name,) for name in _fields(schema))
    for name in _fields(schema):
        yield from ((name, *inner) for inner in _every_key(below(schema, name)))


def _closest(word: str, known: list[str], likeness: float = 0.6) -> str | None:
    by_folded = {each.casefold(): each for each in known}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=likeness)
    return by_folded[close[0]] if close else None


def _fields(schema: Any) -> dict[str, Any]:
    is_model = get_origin(schema) is None and isinstance(schema, type) and issubclass(schema, BaseModel)
    return schema.model_fields if is_model else {}
