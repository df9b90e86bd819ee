"""JSON: our own lines, bare speaker-and-text lines, and the way to other programs' logs and exports."""

import json
import re
from collections.abc import Iterator
from typing import Any, get_args

from storage.importing import platforms
from storage.importing.lines import Broken, Line, as_kind, number, optional, storable
from storage.importing.mase import agent_called, with_question
from storage.importing.tavern import is_tavern, read_tavern
from storage.records import Kind

_SPACE = re.compile(r"[\s\ufeff]*")
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


def read_json(text: str) -> Iterator[Line]:
    """The text may hold any number of values, so JSON Lines and a single document are one case."""
    source, at = _Source(text), 0
    while (start := _skip(_SPACE, text, at)) < len(text):
        value, at = source.value_at(start)
        if isinstance(value, list) and value and is_tavern(value[0]):
            yield from read_tavern(list(source.items(start)))
        elif isinstance(value, list):
            yield from (_turn(line, each) for line, each in source.items(start))
        elif isinstance(value, dict) and isinstance(value.get("messages"), list):
            entries = list(source.items(source.member(start, "messages")))
            bare = all(isinstance(e, dict) and "speaker" in e for _, e in entries)
            if not bare and ("guild" in value or "channel" in value):
                yield from platforms.read_discord(value, entries)
            elif not bare and (
                "room_name" in value or any(isinstance(e, dict) and "sender" in e for _, e in entries)
            ):
                yield from platforms.read_element(value, entries)
            else:
                yield from (_turn(line, each) for line, each in entries)
        elif isinstance(value, dict) and isinstance(value.get("turns"), list):
            first = source.line_at(start)
            turns = [_turn(n, each, str(start)) for n, each in source.items(source.member(start, "turns"))]
            yield from with_question(value, first, str(start), turns)
        elif is_tavern(value):
            yield from read_tavern(list(source.values(start)))
            return
        else:
            yield _turn(source.line_at(start), value)


def _turn(line: int, record: Any, dialogue: str | None = None) -> Line:
    if not isinstance(record, dict):
        raise Broken(line, 'expected an object like {"speaker": "Ada", "text": "Hello"}')
    fields = {key.strip().lower(): value for key, value in record.items()}
    mase = "agent_name" in fields
    speaker_key, text_key = ("agent_name", "content") if mase else ("speaker", "text")
    speaker, text, kind = fields.get(speaker_key), fields.get(text_key), optional(fields.get("kind"))
    if type(speaker) not in (str, int) or not (name := optional(speaker)):
        raise Broken(line, f'"{speaker_key}" is missing or is not a name')
    if not isinstance(text, str):
        raise Broken(line, f'"{text_key}" is missing or is not text')
    if mase:
        name = agent_called(name, optional(fields.get("agent_id")))
        kind = kind or ("human" if "human" in (name.lower(), fields.get("agent_id")) else "persona")
    known = as_kind(kind)
    if kind and not known:
        raise Broken(line, f'"kind" should be one of {", ".join(get_args(Kind))}, not {kind[:40]!r}')
    return Line(
        line,
        name,
        storable(text),
        kind=known,
        time=optional(fields.get("time", fields.get("timestamp"))),
        room=optional(fields.get("room")),
        dialogue=optional(fields.get("dialogue", dialogue)),
        topic_interest=number(fields.get("topic_interest"), "topic_interest", line),
        tone=number(fields.get("tone"), "tone", line) if "topic_interest" in fields else None,
    )


class _Source:
    """Decodes value by value, since `json.loads` forgets on which line each one stood."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._counted, self._line = 0, 1

    def line_at(self, at: int) -> int:
        """Positions must be asked for in order."""
        self._line += self._text.count("\n", self._counted, at)
        self._counted = at
        return self._line

    def value_at(self, at: int) -> tuple[Any, int]:
        try:
            return _DECODER.raw_decode(self._text, at)
        except json.JSONDecodeError as error:
            first = self.line_at(at)
            # A record that is cut short is only noticed where the next one starts.
            cut_short = error.lineno == first + 1 and error.colno == 1
            fault = error.msg.removesuffix(" at").removesuffix(" starting")
            raise Broken(first if cut_short else error.lineno, f"this is not valid JSON ({fault})") from None
        except (RecursionError, ValueError):
            raise Broken(
                self.line_at(at), "this JSON is nested too deeply, or has too long a number"
            ) from None

    def values(self, at: int) -> Iterator[tuple[int, Any]]:
        """From `at` to the end of the text, each with its line."""
        while (at := _skip(_SPACE, self._text, at)) < len(self._text):
            line = self.line_at(at)
            value, at = self.value_at(at)
            yield line, value

    def items(self, start: int) -> Iterator[tuple[int, Any]]:
        """Of the list at `start`, each with its line."""
        at = start + 1
        while self._text[at := _skip(_BETWEEN, self._text, at)] != "]":
            line = self.line_at(at)
            value, at = self.value_at(at)
            yield line, value

    def member(self, start: int, wanted: str) -> int:
        """Where the list under a key of the object at `start` begins."""
        at = start + 1
        while True:
            key, at = self.value_at(_skip(_BETWEEN, self._text, at))
            at = _skip(_BETWEEN, self._text, at)
            if key == wanted and self._text[at] == "[":
                return at
            _, at = self.value_at(at)


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := pattern.match(text, at)) else at
