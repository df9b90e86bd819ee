"""Files that people upload, and the stand-in for Discord's file servers."""

import mimetypes
from dataclasses import dataclass
from pathlib import PurePosixPath

from aiohttp import web

from .model import File

# Python's own table and not the machine's, so that a test has the same outcome everywhere.
TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".md": "text/markdown",
    ".webp": "image/webp",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}


@dataclass(frozen=True)
class Upload:
    """Stands in for a file's bytes where the attachment is to claim a false size or type."""

    data: bytes
    size: int | None = None
    content_type: str | None = None


def uploaded(world, name, data):
    upload = data if isinstance(data, Upload) else Upload(data)
    return File(
        name, upload.data, id=world.ids.next(), claimed_size=upload.size, claimed_type=upload.content_type
    )


def content_type(file):
    """None for an unknown extension, where Discord leaves the field out."""
    known = TYPES.get(PurePosixPath(file.filename).suffix.lower())
    if known and known.startswith("text/"):
        known += "; charset=utf-8"
    return file.claimed_type or known


async def download(world, http):
    wanted = int(http.match_info["id"]), http.match_info["name"]
    for file in _hosted(world):
        if (file.id, file.filename) == wanted:
            world.downloads.append(file)
            headers = {"Content-Type": content_type(file) or "application/octet-stream"}
            return web.Response(body=file.data, headers=headers)
    return web.Response(status=404, text="This content is no longer available.")


def _hosted(world):
    for message in world.posted:
        if not message.deleted and message.channel.id in world.channels:
            yield from message.files
            yield from message.forward.files if message.forward else []
    for interaction in world.interactions.values():
        yield from interaction.files
