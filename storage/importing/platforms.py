"""The JSON exports of DiscordChatExporter and of Element. Joins, pins, pictures and the like are no turns."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from storage.importing.lines import Broken, Line, field, storable
from storage.records import Kind
from storage.text.markup import from_matrix

Entries = Sequence[tuple[int, Any]]  # Each message, with its line.

_SPOKEN_ON_DISCORD = ("default", "reply", "0", "19")
_DISCORDS_OWN = re.compile(r"recipient\w+|call|channel\w+|guild\w+|threadcreated|pollresult|[1-9]|1[0-8]")
_MATRIX_KINDS: dict[str | None, Kind | None] = {"m.text": None, "m.emote": None, "m.notice": "notice"}
_REPLY_FALLBACK = re.compile(r"\A(?:>.*\n)+\n")
# As Circle writes on Matrix: its mark, what set-up adds to a taken name, and a persona without an account.
_AUTOMATED = "org.matrix.msc1767.automated"
_SECOND_CHOICE = re.compile(r"(?<=.)\.circle\d?$")
_SPOKEN_FOR = re.compile(r"\*\*([^\n:]{1,160}):\*\* ")

log = logging.getLogger(__name__)


def read_discord(export: dict[str, Any], entries: Entries) -> Iterator[Line]:
    guild, channel = field(export, "guild", "id"), field(export, "channel", "id")
    bots = {(field(e, "author", "id"), field(e, "author", "name")) for _, e in entries if _is_bot(e)}
    names_used = Counter(author for author, _ in bots)
    left_out: Counter[str] = Counter()
    for line, message in entries:
        post, author, handle = field(message, "id"), *(field(message, "author", k) for k in ("id", "name"))
        # All who speak through one webhook are exported with the nickname of the first.
        shared = _is_bot(message) and names_used[author] > 1
        name = (shared and handle) or field(message, "author", "nickname") or handle
        if not name or not isinstance(message.get("content"), str):
            raise Broken(line, 'this message lacks its "author" or its "content"')
        form, text = field(message, "type") or "default", _said_on_discord(message)
        if not text.strip() or _DISCORDS_OWN.fullmatch(form.lower()):
            continue
        kind: Kind = "human"
        account = f"discord:{author or handle or name}"
        if _is_bot(message):
            kind = "notice" if message.get("interaction") or name == "Circle" else "persona"
            # By name, since a webhook that is made anew has another id.
            account = f"bot:{handle or name}#{field(message, 'author', 'discriminator')}"
        if kind == "notice" and name != "Circle":
            left_out["that answer a slash command"] += 1
        elif kind != "notice" and form.lower() not in _SPOKEN_ON_DISCORD:
            left_out[f"of the type {form[:40]!r}"] += 1
            continue
        yield Line(
            line,
            name,
            text,
            kind=kind,
            time=field(message, "timestamp"),
            room=channel and f"discord:{channel}",
            room_name=field(export, "channel", "name"),
            post=post,
            author=f"discord:{author}" if author and kind == "human" else None,
            link=guild and channel and post and f"https://discord.com/channels/{guild}/{channel}/{post}",
            account=account,
            handle=handle,
        )
    for which, count in left_out.most_common(5):
        log.warning("Messages %s are not known to be turns, so %d were left out.", which, count)


def _is_bot(message: Any) -> bool:
    return (field(message, "author", "isBot") or "").lower() in ("true", "1")


def _said_on_discord(message: dict[str, Any]) -> str:
    """A bot may speak in embeds. A person's, and those of a link in the text, are previews."""
    parts = [storable(message["content"])]
    for embed in _listed(message, "embeds") if _is_bot(message) else ():
        if not (url := field(embed, "url")) or url not in parts[0]:
            fields = ((field(each, "name"), field(each, "value")) for each in _listed(embed, "fields"))
            texts = [field(embed, "title"), field(embed, "description")]
            texts += [": ".join(filter(None, each)) for each in fields]
            parts.append("\n".join(filter(None, texts)))
    return "\n".join(part for part in parts if part.strip())


def _listed(value: Any, key: str) -> list[Any]:
    found = value.get(key) if isinstance(value, dict) else None
    return found if isinstance(found, list) else []


def read_element(export: dict[str, Any], entries: Entries) -> Iterator[Line]:
    names = {field(e, "state_key"): name for _, e in entries if (name := field(e, "content", "displayname"))}
    ours = {field(e, "sender") for _, e in entries if field(e, "content", _AUTOMATED)}
    said: dict[str | int, Line] = {}
    locked = notices = 0
    for line, event in entries:
        sender, post, room = (field(event, key) for key in ("sender", "event_id", "room_id"))
        if not sender or not field(event, "type"):
            raise Broken(line, 'this event lacks its "sender" or its "type"')
        body, form = _said_on_matrix(event), field(event, "content", "msgtype")
        still_encrypted = event["type"] == "m.room.encrypted" and bool(event.get("content"))  # Not redacted.
        locked += still_encrypted or form == "m.bad.encrypted"
        if event["type"] != "m.room.message" or not body:
            continue
        if field(event, "content", "m.relates_to", "rel_type") == "m.replace":
            target = field(event, "content", "m.relates_to", "event_id")
            if target in said and said[target].author == f"matrix:{sender}":  # Only its author may edit it.
                said[target] = replace(said[target], text=body)
            continue
        notices += form == "m.notice" and sender not in ours
        name, account = names.get(sender) or _name_in(sender, sender in ours), f"matrix:{sender}"
        if sender in ours and name == "Circle" and (label := _SPOKEN_FOR.match(body)):
            name, body = re.sub(r"\\(.)", r"\1", label[1]), body[label.end() :]
        kind = _MATRIX_KINDS.get(form) or ("persona" if sender in ours else None)
        said[post or len(said)] = Line(
            line,
            name,
            body,
            kind=kind,
            time=field(event, "origin_server_ts"),
            room=room and f"matrix:{room}",
            room_name=field(export, "room_name"),
            post=post,
            author=account,
            link=room and post and f"https://matrix.to/#/{room}/{post}",
            account=f"persona:{name}" if kind == "persona" else account,
            handle=sender,
        )
    if locked:
        log.warning("Element could not decrypt %d of the messages, so they were left out.", locked)
    if notices:
        log.warning("Notices of other bots are not known to be turns, so %d were left out.", notices)
    yield from said.values()


def _said_on_matrix(event: Any) -> str | None:
    """With its edit, which the server may have attached, and without the words that it replies to."""
    content: tuple[str, ...] = ("content", "m.new_content")
    content = content if field(event, *content, "body") else ("content",)
    body = field(event, *content, "body")
    if field(event, "content", "msgtype") not in _MATRIX_KINDS:
        return body if field(event, "content", "filename") not in (None, body) else None  # A caption.
    edit = ("unsigned", "m.relations", "m.replace")
    newer = (*edit, "content", "m.new_content")
    if body and field(event, *edit, "sender") == field(event, "sender") and field(event, *newer, "body"):
        content, body = newer, field(event, *newer, "body")
    if body and field(event, "content", "m.relates_to", "m.in_reply_to"):
        body = _REPLY_FALLBACK.sub("", body)
    return body and from_matrix(body, field(event, *content, "formatted_body"))


def _name_in(user: str, is_ours: bool) -> str:
    """An export has the display names only of those who joined within its span."""
    local = user.removeprefix("@").partition(":")[0] or user
    if not (is_ours or _SECOND_CHOICE.search(local)):
        return local
    return unquote(_SECOND_CHOICE.sub("", local).replace("=", "%")).replace("-", " ").title().strip() or local
