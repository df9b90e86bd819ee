"""The content of the events that we send. Text stays text, and pings nobody."""

import json
import mimetypes
import re
import struct
from urllib.parse import unquote

from markdown_it import MarkdownIt
from nio.crypto import encrypt_attachment

from bot.rooms.base import Attachment
from bot.rooms.markdown import line_by_line
from bot.rooms.matrix.client import Client, Json
from storage.text.markup import in_plain_sight, with_spoilers
from storage.text.signatures import PNG

# An encrypted event holds about 48,000 bytes, and JSON may spend six on one character.
PART_LIMIT = 4000
CONTENT_LIMIT_BYTES = 45_000
# Personas write as people do. This proposed mark (MSC3955) keeps two circles from answering each other.
AUTOMATED = "org.matrix.msc1767.automated"
# Unicode keeps these two for a program's own use. They carry a spoiler through the renderer.
_SPOILER_TAGS = {0xFDD0: "<span data-mx-spoiler>", 0xFDD1: "</span>"}


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """A link to a user would show as a mention."""
        return bool(re.match(r"(?i)https?://(?!matrix\.to/#/@)|mailto:", unquote(url)))


# With HTML off, every tag is the renderer's own, and all of those are on the specification's list.
_markdown = _Markdown("commonmark", {"html": False, "breaks": True}).enable("strikethrough").disable("image")
_markdown.use(line_by_line)


def text(markdown: str, kind: str) -> Json:
    """Without `m.mentions`, a name or `@room` in the text would notify people."""
    body = markdown.encode(errors="replace").decode()
    plain = {"msgtype": kind, "body": body, "m.mentions": {}, AUTOMATED: True}
    marked = with_spoilers(body.translate(dict.fromkeys(_SPOILER_TAGS)), lambda words: f"\ufdd0{words}\ufdd1")
    html = _markdown.render(marked).strip().translate(_SPOILER_TAGS)
    if html.count("<p>") == 1 and html.startswith("<p>") and html.endswith("</p>"):
        html = html[len("<p>") : -len("</p>")]
    # A notification shows the plain body.
    formatted = plain | {
        "body": in_plain_sight(body),
        "format": "org.matrix.custom.html",
        "formatted_body": html,
    }
    return formatted if html and len(json.dumps(formatted)) <= CONTENT_LIMIT_BYTES else plain


async def file(client: Client, attachment: Attachment, encrypted: bool) -> Json:
    data, media_type = attachment.content, mimetypes.guess_type(attachment.name)[0] or "text/plain"
    info: Json = {"mimetype": media_type, "size": len(data)}
    if data.startswith(PNG) and len(data) >= 24:
        info["w"], info["h"] = struct.unpack_from(">II", data, 16)
    if encrypted:
        sealed, keys = encrypt_attachment(data)
        where: Json = {"file": keys | {"url": await client.put_file(sealed, "application/octet-stream")}}
    else:
        where = {"url": await client.put_file(data, media_type)}
    return where | {
        "msgtype": "m.image" if media_type.startswith("image/") else "m.file",
        "filename": attachment.name,
        "body": attachment.description[:PART_LIMIT] or attachment.name,
        "info": info,
        "m.mentions": {},
    }


def relation(reply_to: str | None, thread: str | None) -> Json:
    if thread:
        # A client that knows no threads shows the message as a reply.
        target = {"m.in_reply_to": {"event_id": reply_to or thread}, "is_falling_back": not reply_to}
        return {"m.relates_to": {"rel_type": "m.thread", "event_id": thread, **target}}
    return {"m.relates_to": {"m.in_reply_to": {"event_id": reply_to}}} if reply_to else {}
