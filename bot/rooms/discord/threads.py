"""Threads that the bot opens on a message of its own."""

import discord

from bot.rooms.base import Notice
from bot.rooms.discord import access
from bot.rooms.discord.access import Channel
from bot.rooms.markdown import split

NAME_LIMIT = 100
NEEDED = discord.Permissions(
    create_public_threads=True, send_messages_in_threads=True, read_message_history=True
)
SEARCHED = 100
_ALREADY_OPENED = 160004


def hindrance(channel: Channel) -> str | None:
    """What an admin should be told, if a thread could be had here but for a permission."""
    if not isinstance(channel, discord.TextChannel):
        return None
    held = channel.permissions_for(channel.guild.me)
    names = [name.replace("_", " ").title() for name, needed in NEEDED if needed and not getattr(held, name)]
    return f"Circle lacks {', '.join(names)} here, so there is no thread." if names else None


def is_ours(thread: discord.Thread) -> bool:
    return bool(thread.guild.me) and thread.owner_id == thread.guild.me.id


async def open_on(channel: Channel, opening: Notice, title: str) -> int | None:
    """A thread on a notice that has just been posted. Returns its id, or None where there can be none."""
    if not isinstance(channel, discord.TextChannel) or hindrance(channel):
        return None
    start = split(opening.text, 500)[0]
    try:
        async for post in channel.history(limit=SEARCHED):
            if post.author.id == channel.guild.me.id and post.content.startswith(start):
                return await _thread_of(post, _name(title))
    except access.SEND_ERRORS as error:
        raise access.send_failure(channel, error) from None
    return None


async def open_in(channel: Channel, title: str) -> discord.Thread | None:
    """A public thread with no first message, or None where there can be none."""
    if not isinstance(channel, discord.TextChannel) or hindrance(channel):
        return None
    try:
        return await channel.create_thread(name=_name(title), type=discord.ChannelType.public_thread)
    except access.SEND_ERRORS as error:
        raise access.send_failure(channel, error) from None


def _name(title: str) -> str:
    return title if len(parts := split(title, NAME_LIMIT - 1)) == 1 else f"{parts[0]}…"


async def _thread_of(post: discord.Message, name: str) -> int:
    """A thread has the id of its first message, so opening it again after a kill does no harm."""
    try:
        await post.create_thread(name=name)
    except discord.HTTPException as error:
        if error.code != _ALREADY_OPENED:
            raise
    return post.id
