"""The formats in which talk leaves the store. Exports and the live logs are written by the same code."""

import csv
import io
import json
import re
import textwrap
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from dataclasses import replace
from typing import Any, Literal

from storage.records import Message
from storage.redaction import redact
from storage.store import Store

Format = Literal["csv", "chat", "full", "jsonl"]

CSV_COLUMNS = ("Agent", "Turn", "Timestamp", "Utterance", "TopicInterest", "Tone")
SUFFIXES: dict[Format, str] = {"csv": "csv", "chat": "txt", "full": "txt", "jsonl": "jsonl"}
EXCERPT = 240  # Characters of a shared text, in the formats that do not hold it whole.
_SHARED = ("file", "link", "picture", "forward", "preview", "poll")

# A spreadsheet runs a cell that starts with one of these. The apostrophe is here so that ours can be undone.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'", "＝", "＋", "－", "＠")
_UNSEEN = re.compile(r"[\s\x00-\x1f\u200b-\u200f\u2060\ufeff]*")
# Set to split at semicolons or tabs, it sees no quotation marks round a text: a cell starts after each of
# those, and a row after each line end. importing/sheets.py takes the apostrophe out again.
_FORMULA_WITHIN = re.compile(
    r"(?<=[;\t\r\n])(?=(?:(?![\t\r\n])[\s\x00-\x1f\u200b-\u200f\u2060\ufeff\"'])*+[=+\-@＝＋－＠])"
)


async def export(store: Store, messages: AsyncIterable[Message], format: Format) -> AsyncIterator[str]:
    yield header(format)
    async for message in messages:
        yield await entry(store, message, format)


def header(format: Format) -> str:
    return _csv_row(CSV_COLUMNS) if format == "csv" else ""


async def entry(store: Store, message: Message, format: Format) -> str:
    """One message in a format, or nothing if the format leaves its kind out."""
    message = replace(message, text=redact(message.text))  # People do paste tokens into a chat.
    match format:
        case "jsonl":
            return json.dumps(as_json(message)) + "\n"
        case "csv":
            return _csv_entry(_as_shown(message)) if _is_shown(message) else ""
        case "chat":
            return _chat_entry(_as_shown(message)) if _is_shown(message) else ""
        case "full":
            return await _full_entry(store, message)


def as_json(message: Message) -> dict[str, Any]:
    return {
        "speaker": message.speaker,
        "text": message.text,
        "kind": _kind(message),
        "time": message.time.isoformat(timespec="milliseconds"),
        "room": message.room,
        "dialogue": message.dialogue,
        "turn": message.turn,
        "topic_interest": message.topic_interest,
        "tone": message.tone,
    } | {key: value for key, value in (("source", message.source), ("target", _targets(message))) if value}


def _kind(message: Message) -> str:
    """The formats have four kinds. In them, material is a notice with a `source`."""
    return "notice" if message.kind == "material" else message.kind


def _targets(message: Message) -> str:
    return ", ".join(message.targets)


def _is_shown(message: Message) -> bool:
    return message.is_talk or message.source in _SHARED


def _as_shown(message: Message) -> Message:
    """For formats with only a speaker and a text. importing/lines.py reads the label again."""
    if message.kind == "injection":
        return replace(message, speaker=f"{message.speaker} (injection{_for_whom(message)})")
    if message.source:
        opening = textwrap.shorten(message.text[: 2 * EXCERPT], EXCERPT, placeholder="…")
        return replace(message, speaker=f"{message.speaker} (shared {message.source})", text=opening or "…")
    return message


def _for_whom(message: Message) -> str:
    return f" for {_targets(message)}" if message.target else ""


def _csv_entry(message: Message) -> str:
    speaker, text = (_as_text(cell) for cell in (message.speaker, message.text))
    state = ("" if value is None else f"{value:.6f}" for value in (message.topic_interest, message.tone))
    return _csv_row([speaker, message.turn, message.time.isoformat(timespec="seconds"), text, *state])


def _as_text(cell: str) -> str:
    runs = cell.startswith(_FORMULA_STARTS) or _UNSEEN.sub("", cell, count=1).startswith(_FORMULA_STARTS)
    return ("'" if runs else "") + _FORMULA_WITHIN.sub("'", cell)


def _csv_row(cells: Iterable[Any]) -> str:
    row = io.StringIO()
    csv.writer(row).writerow(cells)
    return row.getvalue()


def _chat_entry(message: Message) -> str:
    text = "\n    ".join(message.text.splitlines())
    return f"[{message.time:%Y-%m-%d %H:%M:%S} UTC, {message.room}] {message.speaker}: {text}\n"


async def _full_entry(store: Store, message: Message) -> str:
    place = f"{message.room}, dialogue {message.dialogue}" + (
        f", turn {message.turn}" if message.turn else ""
    )
    kind = _kind(message) + _for_whom(message)
    title = f"=== {message.time.isoformat(timespec='seconds')} {place}: {message.speaker} ({kind})\n"
    generation = await store.generations.get(message.id) if message.kind == "persona" else None
    rebuilt = await store.generations.prompt(message.id) if generation else None
    if generation is None or rebuilt is None:
        return f"{title}{_section('text', message.text)}\n"
    prompt, exact = rebuilt
    caveat = "" if exact else " (words in it have been edited or erased since)"
    sampling = ", ".join(f"{key} {value}" for key, value in generation.sampling.items())
    return "".join(
        [
            title,
            f"model: {generation.model} on {generation.backend}; {sampling}\n",
            f"tokens: {generation.prompt_tokens} in, {generation.reply_tokens} out",
            " (estimated); " if generation.estimated else "; ",
            f"seconds: {generation.seconds:.2f}; attempts: {generation.attempts}\n",
            *(_section(f"prompt, {part['role']}{caveat}", part["content"]) for part in prompt.render()),
            _section("raw reply", generation.raw),
            _section("cleaned reply", message.text),
            "\n",
        ]
    )


def _section(name: str, text: str) -> str:
    """Indented, so that no text can pass for a heading of the log."""
    return f"--- {name}\n{textwrap.indent(redact(text), '    ')}\n"
