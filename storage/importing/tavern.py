"""SillyTavern's chat logs: a header, then a message a line, with the chosen swipe in `mes`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from storage.importing.lines import Broken, Line, field, storable
from storage.records import Kind

# 2024-6-5 @14h 56m 50s 682ms
_OWN_TIME = re.compile(r"(\d{4}-\d\d?-\d\d?) ?@(\d\d?)h ?(\d\d?)m ?(\d\d?)s(?: ?\d+ms)?")


def is_tavern(record: Any) -> bool:
    return _is_header(record) or (isinstance(record, dict) and "mes" in record and "speaker" not in record)


def read_tavern(entries: Sequence[tuple[int, Any]]) -> Iterator[Line]:
    talking = {field(e, "name") for _, e in entries if isinstance(e, dict) and not e.get("is_system")}
    for line, message in entries:
        if _is_header(message):
            continue
        if not (name := field(message, "name")) or not isinstance(message.get("mes"), str):
            raise Broken(line, 'this message lacks its "name" or its "mes"')
        if message["mes"].strip():
            kind, time = _kind(message, name in talking), field(message, "send_date")
            yield Line(
                line,
                name,
                storable(message["mes"]),
                kind=kind,
                time=time and _OWN_TIME.sub(r"\1 \2:\3:\4", time),
                account=f"{kind}:{name}",
                handle="human" if kind == "human" else None,
            )


def _is_header(record: Any) -> bool:
    keys = record.keys() if isinstance(record, dict) else set()
    return bool(keys & {"chat_metadata", "character_name"}) and not keys & {"mes", "text", "content", "turns"}


def _kind(message: dict[str, Any], has_spoken: bool) -> Kind:
    """`is_system` marks the program's own messages, and also turns that were hidden from the model."""
    form = field(message, "extra", "type")
    if form == "narrator":
        return "injection"
    is_picture = field(message, "extra", "image") or field(message, "extra", "title")
    if message.get("is_system") and (form or is_picture or not (has_spoken or message.get("is_user"))):
        return "notice"
    return "human" if message.get("is_user") else "persona"
