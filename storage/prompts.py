"""A prompt as it is stored: our own wording, and references to what people and models wrote.

The text a model is sent and the text rebuilt later both come from `render`, so they are the same. That
makes this module part of the stored format: a change to how a part renders needs a new kind of part.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from storage.records import Message, Note

ERASED = "[erased]"

# How chat templates' control tokens open: <|im_end|>, <｜User｜>, <turn|>, [INST], <start_of_turn>, </s>.
_CONTROL_TOKEN = re.compile(
    r"<(?=[|｜]|\w+\|>|/?(?:s|bos|eos|pad|unk|think|tool_\w+|(?:start|end)_of_\w+)>|</?SYS>>)"
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT|TOOL_\w+|AVAILABLE_TOOLS)\])"
)


@dataclass(frozen=True)
class Lines:
    """Messages as a transcript, each under its speaker's name and cut to `limit` characters."""

    messages: Sequence[Message | None]
    limit: int


@dataclass(frozen=True)
class Quote:
    """The text of one message, on one line."""

    message: Message | None
    limit: int


@dataclass(frozen=True)
class Excerpt:
    """Some characters of one message."""

    message: Message | None
    start: int
    end: int


@dataclass(frozen=True)
class Name:
    """The speaker of one message."""

    message: Message | None


@dataclass(frozen=True)
class NoteText:
    note: Note | None


@dataclass(frozen=True)
class Passage:
    """Some characters of a document, as a quotation on one line that nothing in it can close."""

    message: Message | None
    start: int
    end: int

    @property
    def text(self) -> str:
        return " ".join(self.message.text[self.start : self.end].split()) if self.message else ERASED


@dataclass(frozen=True)
class Dated:
    """As `Lines`, each with its date in the time zone `zone`."""

    messages: Sequence[Message | None]
    limit: int
    zone: str


Part = str | Lines | Quote | Excerpt | Name | NoteText | Passage | Dated


@dataclass(frozen=True)
class Prompt:
    """One system message and one user message, which is the shape that every chat template accepts."""

    system: Sequence[Part]
    user: Sequence[Part]
    pictures: Sequence[bytes] = ()  # For a model that can see. They are no part of what is stored.

    def render(self) -> list[dict[str, str]]:
        return [
            {"role": "system", "content": render(self.system)},
            {"role": "user", "content": render(self.user)},
        ]

    def hash(self) -> str:
        return hashlib.sha256(json.dumps(self.render()).encode()).hexdigest()[:16]


def render(parts: Sequence[Part]) -> str:
    # A space after the bracket keeps a control token readable, as text.
    return _CONTROL_TOKEN.sub(r"\g<0> ", "".join(_text(part) for part in parts))


def _text(part: Part) -> str:
    match part:
        case str():
            return part
        case Lines(messages, limit):
            return "".join(f"{_line(message, limit)}\n" for message in messages)
        case Quote(message, limit):
            return " ".join(_cut(message.text, limit).split()) if message else ERASED
        case Excerpt(message, start, end):
            return message.text[start:end] if message else ERASED
        case Name(message):
            return message.speaker if message else ERASED
        case NoteText(note):
            return note.text if note else ERASED
        case Passage():
            return '> "' + part.text.replace('"', "'") + '"\n'
        case Dated(messages, limit, zone):
            return "".join(f"{_line(message, limit)}{_date(message, zone)}\n" for message in messages)


def _date(message: Message | None, zone: str) -> str:
    return f" [{message.time.astimezone(ZoneInfo(zone)):%A %Y-%m-%d}]" if message else ""


def _line(message: Message | None, limit: int) -> str:
    if message is None:
        return ERASED
    # Further lines are indented, so that nobody can start a line under someone else's name.
    lines = [line for line in _cut(message.text, limit).splitlines() if line.strip()]
    # Not "Name: text": small models go on in that pattern, and write everybody's lines.
    return f"- ({message.speaker}) " + "\n    ".join(lines)


def _cut(text: str, limit: int) -> str:
    """A long text keeps both its ends, since a question tends to come last."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]} [...] {text[len(text) - limit // 2 :]}"
