"""Reads YAML that people typed into validated settings. Persona files and the config share this.

Every scalar is handed to the schema as text, and the schema decides its type. YAML's own guesses would
turn 21:30 into 1290, `no` into False and 0123 into 83, and leave 1e-3 a string.
"""

import codecs
import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

MAX_BYTES = 1_000_000
MAX_VALUES = 20_000
MAX_DEPTH = 12

KeyPath = tuple[str | int, ...]
Schema = TypeVar("Schema", bound=BaseModel)


class DocumentError(Exception):
    """A config or persona file cannot be used. The message names the file, the line and the fix."""


class Section(BaseModel):
    """Base of every schema: immutable, and a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)


@dataclass(frozen=True)
class Document:
    source: str
    values: dict[str, Any]
    lines: dict[KeyPath, int]

    def validate(self, schema: type[Schema], values: Mapping[str, Any] | None = None) -> Schema:
        """Check this document's values, or `values` derived from them, against a schema."""
        try:
            return schema.model_validate(self.values if values is None else values)
        except ValidationError as error:
            problems = [f"{self.place(each['loc'])}: {explain(each, schema)}" for each in error.errors()]
            raise DocumentError("\n".join(problems)) from None

    def place(self, path: KeyPath) -> str:
        while path and path not in self.lines:
            path = path[:-1]
        return f"{self.source}, line {self.lines[path]}" if path else self.source


def read_text(path: Path) -> str:
    """Decode a file as editors save it: UTF-8, UTF-16 with a mark, or Windows-1252."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise DocumentError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise DocumentError(f"{path} is larger than 1 MB. Is it the right file?")
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if utf16 else ("utf-8-sig", "cp1252"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise DocumentError(f"{path} is not readable text. Save it as UTF-8.")


def parse(text: str, source: str) -> Document:
    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise DocumentError(
            f"{source}, line {mark.line + 1 if mark else 1}: this is not valid YAML ({error.problem}). "
            "Indent with spaces, not tabs, and put quotes around a value that contains ': ' "
            "or starts with a symbol."
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise DocumentError(f"{source} is not valid YAML. Save it as plain UTF-8 text.") from None
    lines: dict[KeyPath, int] = {}
    values = _convert(root, (), lines, source) if root else None
    if values is not None and not isinstance(values, dict):
        raise DocumentError(f"{source}: expected lines of the form 'key: value'.")
    return Document(source, values or {}, lines)


def _convert(node: yaml.Node, path: KeyPath, lines: dict[KeyPath, int], source: str) -> Any:
    place = f"{source}, line {node.start_mark.line + 1}"
    if len(path) > MAX_DEPTH or len(lines) > MAX_VALUES:
        raise DocumentError(f"{place}: more than {MAX_DEPTH} levels or {MAX_VALUES} values. Simplify it.")
    if node.tag.startswith("!"):
        raise DocumentError(f"{place}: YAML reads {node.tag} as a tag. Put quotes around the value.")
    if isinstance(node, yaml.ScalarNode):
        return None if node.style is None and node.value in ("", "~", "null") else node.value
    if isinstance(node, yaml.SequenceNode):
        lines.update({(*path, index): item.start_mark.line + 1 for index, item in enumerate(node.value)})
        return [_convert(item, (*path, index), lines, source) for index, item in enumerate(node.value)]
    mapping = {}
    for key_node, value_node in node.value:
        key, line = str(key_node.value), key_node.start_mark.line + 1
        if (*path, key) in lines:
            raise DocumentError(
                f"{source}, line {line}: '{key}' is already set on line {lines[*path, key]}. Keep one."
            )
        lines[*path, key] = line
        # A key without a value keeps its default, so a section may hold nothing but comments.
        if (value := _convert(value_node, (*path, key), lines, source)) is not None:
            mapping[key] = value
    return mapping


def explain(problem: ErrorDetails, schema: type[BaseModel]) -> str:
    """One validation problem as a sentence."""
    key = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "extra_forbidden":
        known = _keys_at(schema, problem["loc"][:-1])
        return f"'{key}' is not a setting. {suggest(str(problem['loc'][-1]), known)}"
    if problem["type"] == "missing":
        return f"'{key}' is missing. Add it."
    reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    if problem["type"] in ("model_type", "dict_type"):
        reason = "it should be a section, with indented 'key: value' lines below it"
    elif problem["type"] == "tuple_type":
        reason = "it should be a list, such as [one, two]"
    given = f" cannot be '{problem['input'][:60]}'" if isinstance(problem["input"], str) else ""
    return f"'{key}'{given}: {reason}." if key else f"{reason}."


def suggest(word: str, known: list[str]) -> str:
    by_folded = {each.casefold(): each for each in known}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    return f"Did you mean '{by_folded[close[0]]}'?" if close else f"Choose from: {', '.join(known)}."


def _keys_at(schema: type[BaseModel], path: KeyPath) -> list[str]:
    for part in path:
        # A part that is no field is the key of a mapping, whose value schema was found one step earlier.
        if field := schema.model_fields.get(str(part)):
            options = (field.annotation, *get_args(field.annotation))
            schema = next((o for o in options if isinstance(o, type) and issubclass(o, BaseModel)), schema)
    return list(schema.model_fields)
