"""YAML as people type it, read into text, lists and mappings.

Every scalar stays text, and the schema decides its type. YAML's own guesses would turn 21:30 into 1290,
`no` into False and 0123 into 83, and leave 1e-3 a string. Where YAML would silently drop or change
what was typed, this stops with the line and the remedy.
"""

import json
import logging
import re
from types import NoneType
from typing import Any

import yaml
from pydantic import JsonValue

from storage.settings.spelling import below, kinds, respelt

MAX_VALUES = 20_000
MAX_DEPTH = 12
MAX_CHARACTERS = 1_000_000  # With every alias written out.

KeyPath = tuple[str | int, ...]

_TOO_MUCH = f"more than {MAX_DEPTH} levels, {MAX_VALUES} values or, with aliases, 1 MB of text. Simplify it"
_NOTHING = ("", "~", "null", "Null", "NULL")
_NO_PROSE = re.compile(r"[-+\d.:e_]+|true|false|yes|no|on|off", re.IGNORECASE)
_JSON_SCALAR = re.compile(r"true|false|-?(?:0|[1-9]\d{0,30})(?:\.\d{1,30})?(?:e-?\d\d?)?", re.I | re.ASCII)
_CURLY_QUOTED = re.compile(r"[“„]([^“”„]*)[”“]|‘([^‘’]*)’")
_WINDOWS_PATH = re.compile(r'"(?:[A-Za-z]:|\.\.?|~)\\(?!\\)')
_ITEMS = "Write each item on a line of its own, after '- ', and indent them all alike"
_BACKSLASHES = "in double quotes a backslash is an escape. Use single quotes, or write the path with /"

log = logging.getLogger(__name__)


class Mistake(Exception):
    def __init__(self, line: int, remedy: str) -> None:
        super().__init__(f"line {line}: {remedy}.")


class _Composer(yaml.BaseLoader):
    """Gives up at the limits, without parsing the rest."""

    _depth = _nodes = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._depth, self._nodes = self._depth + 1, self._nodes + 1
        if self._depth > MAX_DEPTH + 1 or self._nodes > 2 * MAX_VALUES:
            raise Mistake(self.line + 1, _TOO_MUCH)
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node


class Reader:
    def __init__(self, text: str, source: str) -> None:
        # Web pages give no-break spaces, and editors leave tabs. Only as indentation is a tab ambiguous.
        rows = [
            re.split(r"^(\s*(?=\S))", row, maxsplit=1)[-2:] for row in text.replace("\xa0", " ").split("\n")
        ]
        self._text = "\n".join("".join([*row[:-1], row[-1].replace("\t", " ")]) for row in rows)
        self._source = source
        self._values = self._characters = 0
        self.lines: dict[KeyPath, int] = {}

    def read(self, schema: Any = None) -> dict[str, Any]:
        """With a schema, keys get its spelling."""
        roots = [root for root in self._compose() if root.value or root.tag.startswith("!")]
        if len(roots) > 1:
            raise Mistake(_line(roots[1]), "this starts a second YAML document. Remove the '---' above it")
        values = self._convert(roots[0], (), schema) if roots else None
        if values is not None and not isinstance(values, dict):
            raise Mistake(_line(roots[0]), "expected lines of the form 'key: value', with a space after ':'")
        return values or {}

    def _compose(self) -> list[yaml.Node]:
        try:
            return list(yaml.compose_all(self._text, Loader=_Composer))
        except yaml.MarkedYAMLError as error:
            problem = error.problem or ""
            # What is never closed, or lacks its colon, is only noticed further down.
            noticed_late = re.search("simple key|quoted scalar|flow", error.context or "")
            mark = (error.context_mark if noticed_late else error.problem_mark) or error.context_mark
            remedy = (
                "Write 'key: value' with a space, indent evenly with spaces, not tabs, and put quotes around "
                "a value that contains ': ' or starts with a symbol"
            )
            if "escape" in problem:
                remedy = _BACKSLASHES.capitalize()
            raise Mistake(
                mark.line + 1 if mark else 1, f"this is not valid YAML ({problem}). {remedy}"
            ) from None
        except yaml.reader.ReaderError as error:
            line = self._text.count("\n", 0, error.position) + 1
            raise Mistake(line, "there is a control character here. Type the line again") from None
        except (ValueError, OverflowError):  # An escape such as "\UFFFFFFFF", which PyYAML does not check.
            raise Mistake(self._text.count("\n", 0, self._text.find("\\U")) + 1, _BACKSLASHES) from None

    def _convert(self, node: yaml.Node, path: KeyPath, schema: Any) -> Any:
        self._values += 1
        self._characters += len(node.value)
        if len(path) > MAX_DEPTH or self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise Mistake(_line(node), _TOO_MUCH)
        if node.tag.startswith("!"):
            raise Mistake(_line(node), f"YAML reads {node.tag[:60]} as a tag. Put quotes around the value")
        if isinstance(node, yaml.ScalarNode):
            # Where the schema takes any JSON, it has no type to give, and JSON's own spelling decides.
            typed = schema is JsonValue and node.style is None and _JSON_SCALAR.fullmatch(node.value)
            return json.loads(node.value.lower()) if typed else self._scalar(node)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path, schema)
        items: list[Any] = []
        inner = schema if schema is JsonValue else None
        for item in node.value:
            self.lines[*path, len(items)] = _line(item)
            if (value := self._convert(item, (*path, len(items)), inner)) is not None:
                items.append(value)
        return items

    def _mapping(self, node: yaml.MappingNode, path: KeyPath, schema: Any) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        mapping: dict[str, Any] = {}
        for key_node, value_node in node.value:
            line = _line(key_node)
            colonless = node.flow_style and value_node.start_mark.index == value_node.end_mark.index
            colonless = (
                colonless and ":" not in self._text[key_node.end_mark.index : value_node.end_mark.index]
            )
            if colonless or not isinstance(key_node, yaml.ScalarNode):
                raise Mistake(line, "YAML reads {…} as 'key: value' pairs. Put quotes around the value")
            key = respelt(key_node.value, schema)
            if earlier := self.lines.get((*path, key)):
                raise Mistake(line, f"'{key[:60]}' is already set on line {earlier}. Keep one")
            self.lines[*path, key] = line
            value = self._convert(value_node, (*path, key), schema if key == "<<" else below(schema, key))
            wanted = kinds(schema, key)
            if isinstance(value, str):
                _check_fit(value_node, wanted)
            if key == "<<" and isinstance(value, dict):
                merged = value
            elif NoneType in wanted and value in (None, ""):
                if value is None and value_node.value:  # The word null, which lifts a limit or a preset.
                    mapping[key] = None
            # Without a value it keeps its default, so a section may be all comments.
            elif value is not None or (value_node.value and below(schema, key) is JsonValue):
                mapping[key] = value
        return merged | mapping

    def _scalar(self, node: yaml.ScalarNode) -> str | None:
        value: str = node.value
        if node.style == '"' and _WINDOWS_PATH.match(self._text, node.start_mark.index):
            raise Mistake(_line(node), _BACKSLASHES)
        if re.search("[\0\ud800-\udfff]", value):
            raise Mistake(_line(node), "this escape stands for no character. Type the character itself")
        if variable := re.search(r"\$\{\w{1,60}(?::?-[^}]{0,200})?\}", value):
            name = re.split(r"\W", variable[0][2:])[0]
            remedy = "Write the value itself, or for api_key_env just the variable's name"
            raise Mistake(_line(node), f"variables such as ${{{name}}} are not filled in here. {remedy}")
        if node.style is not None:
            return value
        self._check_comment(node)
        self._check_joined_lines(node)
        if quoted := _CURLY_QUOTED.fullmatch(value):
            return quoted[1] or quoted[2] or ""
        return None if value in _NOTHING else value

    def _check_joined_lines(self, node: yaml.ScalarNode) -> None:
        """YAML adds a line that is indented too far to the value above it."""
        rows = self._text[node.start_mark.index : node.end_mark.index].split("\n")
        for line, row in enumerate(rows[1:], _line(node) + 1):
            if re.match(r"\s*[-–•]", row):
                raise Mistake(line, f"YAML joins this line to the one above. {_ITEMS}")
            if re.match(r"\s*[A-Za-z_]+:[^\s/]", row):
                raise Mistake(line, "YAML joins this line to the one above. Write 'key: value' with a space")

    def _check_comment(self, node: yaml.ScalarNode) -> None:
        """A '#' with no space after it may be meant as part of the value: #room:server, the #1 fan."""
        end = node.end_mark.index
        comment = re.match(r" +(#[^\s#]+)(.*)", self._text[end : end + 300])
        if not comment or _NO_PROSE.fullmatch(node.value):
            return
        remedy = (
            f"YAML drops {comment[1][:60]} and what follows as a comment. Put quotes around the value, "
            "or if it is a comment, a space after the #"
        )
        whole_value = not node.value and re.match(r"\s*(#|$)", comment[2])
        if whole_value or re.match(r"#\d+\b|#\S+:\S", comment[1]):
            raise Mistake(node.end_mark.line + 1, remedy)
        log.warning("%s, line %d: %s.", self._source, node.end_mark.line + 1, remedy)


def _check_fit(node: yaml.Node, wanted: set[Any]) -> None:
    """Text that the schema would accept, but not as it was meant."""
    text = node.value
    if int in wanted and re.fullmatch(r"[1-9]\d{0,2}\.000", text):
        raise Mistake(_line(node), f"'{text}' could be read two ways. Write the number without the point")
    if tuple in wanted:
        joined = node.end_mark.line > node.start_mark.line and not re.search(r"[,;，、\n]", text.strip())
        if re.match("[-–•]", text) or (joined and not getattr(node, "style", None)):
            raise Mistake(_line(node), f"YAML does not read this as a list. {_ITEMS}")


def _line(node: yaml.Node) -> int:
    line: int = node.start_mark.line + 1
    return line
