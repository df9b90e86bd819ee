"""Reads what comes with a message: files, links, forwards, previews and polls."""

import asyncio
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot import documents
from bot.config import Config
from bot.documents import Document, Picture, Unreadable, remarks
from bot.documents.search import characters_for
from bot.errors import RoomError
from bot.locale import say
from bot.rooms.base import Incoming, SharedFile
from storage import Message, Post, Store
from storage.records import Source
from storage.text.markup import links_in

MOST_READ = 3  # Files and links of one message.
LONGEST_NAME = 80
DOWNLOAD_SECONDS = 30
_INTO_THE_CHAT = ("https://discord.com/channels/", "https://matrix.to/")


@dataclass(frozen=True)
class Part:
    source: Source
    name: str
    text: str
    picture: bytes | None = None
    why_unread: str | None = None  # For the member, also where only a part was not read.
    taken_from: str | None = None  # A file's name or a link, so that an edit which removes it is noticed.


def post_of(carrier: int, taken_from: str) -> Post:
    """Stands for a file or a link among its message's posts."""
    return Post(f"part {carrier} {hashlib.sha256(taken_from.encode(errors='replace')).hexdigest()[:16]}")


async def store_parts(
    store: Store, carrier: Message, parts: Sequence[Part], author: str | None
) -> list[Message]:
    """As material that came with the `carrier`, and is erased with it."""
    kept = []
    for part in parts:
        message = Message(carrier.room, carrier.dialogue, "material", part.name, part.text, carrier.time)
        message = replace(message, author=author, reply_to=carrier.id, source=part.source)
        kept.append(message := await store.messages.add(message))
        await store.messages.mark_posted(
            message, [post_of(carrier.id, part.taken_from)] if part.taken_from else []
        )
        if part.picture:
            await store.shared.add_picture(message.id, part.picture)
    return kept


def _unread(shared: SharedFile | str, why: str) -> Part:
    told = (
        say("A link was not read. {why}", why=why)
        if isinstance(shared, str)
        else say("A file was not read. {why}", why=why)
    )
    return Part("unread", _name(shared), _name(shared), why_unread=told)


async def parts_of(incoming: Incoming, config: Config, *, sees: bool, follow_links: bool) -> list[Part]:
    """`sees` is whether a picture could be shown to whoever answers."""
    parts = [Part(each.source, each.source, each.text) for each in incoming.quotations if each.text.strip()]
    links = links_in(incoming.text) if follow_links else []
    links = [each for each in links if not each.startswith(_INTO_THE_CHAT)]
    wanted: list[SharedFile | str] = [*incoming.files, *links]
    read = await asyncio.gather(*(_read(each, config, sees) for each in wanted[:MOST_READ]))
    too_many = say("Only the first {most_read} files and links are read.", most_read=MOST_READ)
    read += [_unread(each, too_many) for each in wanted[MOST_READ : MOST_READ + 1]]
    return parts + [
        replace(part, taken_from=shared if isinstance(shared, str) else shared.name)
        for part, shared in zip(read, wanted, strict=False)
    ]


async def _read(shared: SharedFile | str, config: Config, sees: bool) -> Part:
    name = _name(shared)
    if isinstance(shared, str) and not config.reading.links:
        return _unread(shared, say("Whoever runs Circle has not switched on reading links."))
    try:
        found = await (documents.read_link(shared) if isinstance(shared, str) else _read_file(shared))
    except Unreadable as error:
        return _unread(shared, remarks.why_unread(error.reason))
    if isinstance(found, Picture):
        return (
            Part("picture", name, name, found.jpeg)
            if sees
            else _unread(shared, say("The model cannot see pictures."))
        )
    source: Source = "link" if isinstance(shared, str) else "file"
    told = remarks.on_gaps(found, characters_for(config.model.context_tokens))
    return Part(source, name, remarks.with_gaps(found), why_unread=told)


async def _read_file(file: SharedFile) -> Document | Picture:
    if (file.size or 0) > documents.MAX_FILE_BYTES:
        raise Unreadable("too large")
    try:
        content = await asyncio.wait_for(file.read(), DOWNLOAD_SECONDS)
    except (RoomError, TimeoutError):
        raise Unreadable("unreachable") from None
    return await documents.read_file(file.name, content)


def _name(shared: SharedFile | str) -> str:
    """Fit to stand between quotation marks. A file's own title is not used: many are a template's."""
    name = shared if isinstance(shared, str) else shared.name
    return " ".join(name.replace('"', "'").split())[:LONGEST_NAME] or "file"
