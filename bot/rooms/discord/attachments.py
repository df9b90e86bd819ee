"""What a message holds besides its text: files, a forward, link previews and a poll."""

from collections.abc import Sequence

import aiohttp
import discord

from bot import documents
from bot.errors import RoomError
from bot.rooms.base import Quotation, SharedFile
from bot.rooms.discord import access


def file_of(attachment: discord.Attachment, session: aiohttp.ClientSession | None) -> SharedFile:
    async def read() -> bytes:
        if session is None:
            raise RoomError("Circle is not connected to Discord.")
        try:
            async with session.get(attachment.url) as response:
                return await documents.download(response)
        except access.NETWORK_ERRORS:
            raise RoomError("Discord did not hand the file over.") from None

    return SharedFile(attachment.filename, attachment.size, read)


def files_of(message: discord.Message, session: aiohttp.ClientSession | None) -> tuple[SharedFile, ...]:
    forwarded = [each for snapshot in message.message_snapshots for each in snapshot.attachments]
    return tuple(file_of(each, session) for each in (*message.attachments, *forwarded))


def quotations_of(message: discord.Message) -> tuple[Quotation, ...]:
    found = [
        Quotation("forward", _joined(each.content, *(preview.text for preview in previews_of(each.embeds))))
        for each in message.message_snapshots
    ]
    if poll := message.poll:
        found.append(Quotation("poll", _joined(poll.question, *(f"- {each.text}" for each in poll.answers))))
    return tuple(each for each in (*found, *previews_of(message.embeds)) if each.text)


def previews_of(embeds: Sequence[discord.Embed]) -> list[Quotation]:
    texts = (
        _joined(each.title, each.description, *(f"{field.name}: {field.value}" for field in each.fields))
        for each in embeds
    )
    return [Quotation("preview", text) for text in texts if text]


def _joined(*lines: str | None) -> str:
    return "\n".join(filter(None, lines))
