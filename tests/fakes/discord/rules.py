"""Discord's limits on messages, names and images. Lengths are in code points."""

import base64
import re

from . import components, polls
from .checks import at_most, length, only
from .errors import Refusal, invalid
from .model import File, embed_texts

EDIT_FIELDS = {"content", "embeds", "allowed_mentions", "attachments", "components", "flags"}
SEND_FIELDS = EDIT_FIELDS | {"tts"}
NEW_FIELDS = SEND_FIELDS | {"poll"}  # an edit cannot add a poll
EMBED_FIELDS = {
    *("type", "title", "description", "url", "timestamp", "color", "flags"),
    *("footer", "image", "thumbnail", "author", "fields"),
}
EMBED_LIMITS = {
    "author.name": 256,
    "title": 256,
    "description": 4096,
    "fields.name": 256,
    "fields.value": 1024,
    "footer.text": 2048,
}
# To keep an attachment through an edit, discord.py sends back all that it knows about it.
ATTACHMENT_FIELDS = {"id", "filename", "description", "size", "url", "proxy_url", "spoiler", "content_type"}
IMAGE_SIGNATURES = {"png": b"\x89PNG\r\n\x1a\n", "jpeg": b"\xff\xd8\xff", "gif": b"GIF8"}


def webhook_name(name, refused, field="name"):
    length(name.strip() if isinstance(name, str) else name, 1, 80, field)
    lowered = name.strip().lower()
    for word in ("clyde", "discord", "```", *refused):
        if word in lowered:
            raise invalid(field, f'Username cannot contain "{word}"')
    if lowered in ("everyone", "here"):
        raise invalid(field, f'Username cannot be "{lowered}"')
    return name.strip()


def image(uri):
    if uri is None:
        return None
    found = re.fullmatch(r"data:image/(png|jpeg|gif);base64,([A-Za-z0-9+/]+=*)", uri)
    if not found or not (data := base64.b64decode(found[2])).startswith(IMAGE_SIGNATURES[found[1]]):
        raise invalid("avatar", "Invalid image data")
    return data


def message_fields(world, body, uploads, existing=None):
    """Check a message body and return the fields to store. An edit keeps whatever it leaves out."""
    # Editing the placeholder of a deferred answer is how that answer is sent.
    if existing and (existing.poll or (body.get("poll") and not existing.loading)):
        raise Refusal(520003)
    content = body.get("content", existing and existing.content) or ""
    length(content, 0, 2000, "content")
    # Embeds that stay are not checked again, because a link preview has fields that no client may send.
    keeps_embeds = existing and "embeds" not in body
    fields = {
        "content": content.strip(),
        "embeds": existing.embeds if keeps_embeds else _embeds(body.get("embeds") or []),
        "components": components.checked(body.get("components", existing and existing.components) or []),
        "files": _files(world, body, uploads, existing.files if existing else []),
        "poll": polls.checked(body["poll"]) if body.get("poll") else None,
    }
    if not any(fields.values()):
        raise Refusal(50006)
    # New text is parsed afresh, under this request's restriction and not the first one's.
    if existing is None or "content" in body:
        fields["allowed_mentions"] = _allowed_mentions(body.get("allowed_mentions"))
    return fields


def _embeds(embeds):
    at_most(embeds, 10, "embeds")
    total = 0
    for index, embed in enumerate(embeds):
        only(embed, EMBED_FIELDS, "an embed")
        at_most(embed.get("fields") or [], 25, f"embeds.{index}.fields")
        size = 0
        for path, text in embed_texts(embed):
            length(text.strip(), 0, EMBED_LIMITS[path], f"embeds.{index}.{path}")
            size += len(text.strip())
        if not (size or embed.get("image") or embed.get("thumbnail")):
            raise invalid(f"embeds.{index}.description", "This field is required")
        total += size
    if total > 6000:
        raise invalid("embeds", "Embed size exceeds maximum size of 6000")
    return embeds


def _files(world, body, uploads, existing):
    listed = {}
    for entry in body.get("attachments") or []:
        only(entry, ATTACHMENT_FIELDS, "an attachment")
        length(entry.get("description") or "", 0, 1024, "attachments.description")
        listed[int(entry["id"])] = entry
    files = [file for file in existing if "attachments" not in body or file.id in listed]
    if listed.keys() - uploads.keys() - {file.id for file in files}:
        raise invalid("attachments", "Attachment data not found")
    for index, upload in uploads.items():
        if len(upload.data) > world.file_limit_bytes:
            raise Refusal(40005)
        entry = listed.get(index, {})
        name = entry.get("filename") or upload.filename
        files.append(File(name, upload.data, entry.get("description"), world.ids.next()))
    at_most(files, 10, "attachments")
    return files


def _allowed_mentions(allowed):
    if allowed is None:
        return None
    only(allowed, {"parse", "users", "roles", "replied_user"}, "allowed_mentions")
    parse = allowed.get("parse") or []
    if set(parse) - {"users", "roles", "everyone"}:
        raise invalid("allowed_mentions.parse", "Not a valid enum value.")
    for kind in ("users", "roles"):
        at_most(allowed.get(kind) or [], 100, f"allowed_mentions.{kind}")
        if allowed.get(kind) and kind in parse:
            raise invalid(
                "allowed_mentions", f'parse:["{kind}"] and {kind}: [ids...] are mutually exclusive.'
            )
    return allowed
