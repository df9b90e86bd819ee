"""The JSON exports of DiscordChatExporter and of Element. Joins, pins, pictures and the like are no turns."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from storage.importing.lines import Broken, Line, optional, storable
from storage.records import Kind

Entries = Sequence[tuple[int, Any]]  # Each message, with its line.

_SPOKEN_ON_DISCORD = ("default", "reply", "0", "19")
_DISCORDS_OWN = re.compile(r"recipient\w+|call|channel\w+|guild\w+|threadcreated|pollresult|[1-9]|1[0-8]")
_MATRIX_KINDS: dict[str | None, Kind | None] = {"m.text": None, "m.emote": None, "m.notice": "notice"}
_REPLY_FALLBACK = re.compile(r"\A(?:>.*\n)+\n")

log = logging.getLogger(__name__)


def read_discord(export: dict[str, Any], entries: Entries) -> Iterator[Line]:
    guild, channel = _field(export, "guild", "id"), _field(export, "channel", "id")
    unknown: Counter[str] = Counter()
    for line, message in entries:
        name = _field(message, "author", "nickname") or _field(message, "author", "name")
        if not name or not isinstance(message.get("content"), str):
            raise Broken(line, 'this message lacks its "author" or its "content"')
        form = _field(message, "type") or "default"
        if not message["content"].strip() or _DISCORDS_OWN.fullmatch(form.lower()):
            continue
        if form.lower() not in _SPOKEN_ON_DISCORD:
            unknown[form[:40]] += 1
            continue
        post, author = _field(message, "id"), _field(message, "author", "id")
        kind: Kind = "human"
        if message["author"].get("isBot"):
            kind = "notice" if message.get("interaction") or name == "Circle" else "persona"
        yield Line(
            line,
            name,
            storable(message["content"]),
            kind=kind,
            time=_field(message, "timestamp"),
            room=channel and f"discord:{channel}",
            room_name=_field(export, "channel", "name"),
            post=post,
            author=f"discord:{author}" if author and kind == "human" else None,
            link=guild and channel and post and f"https://discord.com/channels/{guild}/{channel}/{post}",
        )
    for form, count in unknown.most_common(5):
        log.warning("Messages of the type %r are not known to be turns, so %d were left out.", form, count)


def read_element(export: dict[str, Any], entries: Entries) -> Iterator[Line]:
    names = {
        _field(e, "state_key"): name for _, e in entries if (name := _field(e, "content", "displayname"))
    }
    said: dict[str | int, Line] = {}
    locked = 0
    for line, event in entries:
        sender, post, room = (_field(event, key) for key in ("sender", "event_id", "room_id"))
        if not sender or not _field(event, "type"):
            raise Broken(line, 'this event lacks its "sender" or its "type"')
        body = _field(event, "content", "m.new_content", "body") or _field(event, "content", "body")
        form = _field(event, "content", "msgtype")
        still_encrypted = event["type"] == "m.room.encrypted" and bool(event.get("content"))  # Not redacted.
        locked += still_encrypted or form == "m.bad.encrypted"
        if event["type"] != "m.room.message" or form not in _MATRIX_KINDS or not body:
            continue
        if _field(event, "content", "m.relates_to", "m.in_reply_to"):
            body = _REPLY_FALLBACK.sub("", body)
        if _field(event, "content", "m.relates_to", "rel_type") == "m.replace":
            target = _field(event, "content", "m.relates_to", "event_id")
            if target in said and said[target].author == f"matrix:{sender}":  # Only its author may edit it.
                said[target] = replace(said[target], text=body)
            continue
        said[post or len(said)] = Line(
            line,
            names.get(sender) or sender.removeprefix("@").partition(":")[0],
            body,
            kind=_MATRIX_KINDS[form],
            time=_field(event, "origin_server_ts"),
            room=room and f"matrix:{room}",
            room_name=_field(export, "room_name"),
            post=post,
            author=f"matrix:{sender}",
            link=room and post and f"https://matrix.to/#/{room}/{post}",
        )
    if locked:
        log.warning("Element could not decrypt %d of the messages, so they were left out.", locked)
    yield from said.values()


def _field(value: Any, *keys: str) -> str | None:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return optional(value)
