"""Turns Discord's messages and people into ours."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import discord

from bot.rooms.base import CIRCLE, MODERATORS, Incoming, Person
from bot.rooms.discord import access, attachments
from bot.rooms.discord.identities import Identities
from bot.rooms.discord.room import DiscordRoom, post_of, role_id, room_id
from storage import Post
from storage.text.markup import spoken

_MENTION = re.compile(r"<(@&|@!?|#)(\d{1,20})>")
_MOMENT = re.compile(r"<t:(-?\d{1,10})(?::\w)?>")
_COMMAND = re.compile(r"<(/[\w -]{1,100}):\d+>")
_CUSTOM_EMOJI = re.compile(r"<a?(:\w+:)\d+>")


def person_of(user: discord.abc.User, *, moderator: bool = False) -> Person:
    roles = [role_id(role.id) for role in user.roles] if isinstance(user, discord.Member) else []
    roles += (
        [MODERATORS] if isinstance(user, discord.Member) and user.guild_permissions.manage_messages else []
    )
    return Person(person_id(user.id), user.display_name, moderator, tuple(roles))


def person_id(user: int) -> str:
    return f"discord:{user}"


def is_from_a_person(message: discord.Message) -> bool:
    ordinary = message.type in (discord.MessageType.default, discord.MessageType.reply)
    return ordinary and not message.author.bot and message.webhook_id is None


def may_be_proxied(message: discord.Message) -> bool:
    """A webhook's own post, as opposed to a bot's answer to a command."""
    return message.webhook_id is not None and message.type is discord.MessageType.default


def may_be_a_persons(message: discord.Message) -> bool:
    return is_from_a_person(message) or may_be_proxied(message)


async def readable(text: str, guild: discord.Guild, identities: Identities, people: dict[int, str]) -> str:
    """The text with each `<@123>` as the name that a reader sees. Only a persona's gets to be `@Persona`."""
    names = {}
    for mention in _MENTION.finditer(text):
        kind, target = mention[1], int(mention[2])
        if kind == "#":
            channel = guild.get_channel_or_thread(target)
            names[mention[0]] = f"#{channel.name if channel else 'channel'}"
            continue
        role = guild.get_role(target) if kind == "@&" else None
        persona = await _persona_of(mention, guild, identities)
        shown = CIRCLE if _is_circle(mention, guild) else role.name if role else people.get(target, "someone")
        namesake = any(identities.cast.find(word) for word in (shown, *re.findall(r"\w+", shown)))
        names[mention[0]] = (
            f"@{persona}" if persona else f"@user-{'-'.join(shown.split())}" if namesake else f"@{shown}"
        )
    text = _MENTION.sub(lambda mention: names[mention[0]], text)
    return _CUSTOM_EMOJI.sub(r"\1", _COMMAND.sub(r"\1", _MOMENT.sub(_moment, text)))


def _moment(stamp: re.Match[str]) -> str:
    """Each reader sees it in their own time zone, so the hour and the zone are always given."""
    moment = datetime.fromtimestamp(0, UTC) + timedelta(seconds=int(stamp[1]))
    return f"{moment.day} {moment:%B %Y, %H:%M} UTC"


async def text_of(message: discord.Message, room: DiscordRoom, identities: Identities) -> str:
    people = {user.id: user.display_name for user in message.mentions}
    text = await readable(message.content, room.channel.guild, identities, people)
    stickers = (f"[sticker: {each.name}]" for each in message.stickers)
    return " ".join(filter(None, [text, *stickers]))


async def incoming_of(message: discord.Message, room: DiscordRoom, identities: Identities) -> Incoming:
    guild = room.channel.guild
    reference = message.reference if message.type is discord.MessageType.reply else None
    target = reference.resolved if reference and isinstance(reference.resolved, discord.Message) else None
    # The store usually knows whose post that is, but not for one that was erased or is still on its way.
    persona = identities.persona_of_user(target.author.id) if target else None
    if (
        target
        and identities.webhooks.by_id(target.webhook_id)
        and (found := identities.cast.find(target.author.name))
    ):
        persona = found.name
    # By id as well as through the text, where a mention may touch the letters around it.
    by_id = [
        await _persona_of(mention, guild, identities)
        for mention in _MENTION.finditer(spoken(message.content))
    ]
    others = [*message.mentions, *([target.author] if target else [])]
    return Incoming(
        author=person_of(await identities.members.of(message.author, guild)),
        text=await text_of(message, room, identities),
        post=post_of(message, room.channel),
        time=message.created_at,
        reply_to=str(reference.message_id) if reference else None,
        mentions=tuple(filter(None, [persona, *by_id])),
        to_circle=bool(target and target.author.id == guild.me.id)
        or any(_is_circle(mention, guild) for mention in _MENTION.finditer(spoken(message.content))),
        to_people=any(not user.bot and user.id != message.author.id for user in others),
        files=attachments.files_of(message, identities.session),
        quotations=attachments.quotations_of(message),
        origin=await _forwarded_in(message, room) if message.message_snapshots else None,
    )


def is_ours(message: discord.Message, identities: Identities) -> bool:
    return bool(
        (message.guild and message.author.id == message.guild.me.id)
        or identities.webhooks.by_id(message.webhook_id)
        or identities.persona_of_user(message.author.id)
    )


async def _forwarded_in(message: discord.Message, room: DiscordRoom) -> Incoming | None:
    """Who wrote it, and where, since a forward does not say. None if it is from a server out of sight."""
    if not ((reference := message.reference) and reference.message_id):
        return None
    post, place = Post(str(reference.message_id)), room_id(reference.channel_id)
    with suppress(*access.SEND_ERRORS):
        if home := await room.find_thread(place):
            first = await home.channel.fetch_message(reference.message_id)
            ours = is_ours(first, room.identities)
            return Incoming(person_of(first.author), "", post, first.created_at, ours=ours, room=place)
    # It may be by a member who has opted out. Like a post of ours, it is read only if the store knows it.
    is_from_here = reference.guild_id == room.channel.guild.id
    return Incoming(person_of(message.author), "", post, ours=True, room=place) if is_from_here else None


async def _persona_of(mention: re.Match[str], guild: discord.Guild, identities: Identities) -> str | None:
    role = guild.get_role(int(mention[2]))
    return await identities.persona_of_role(role) if role else identities.persona_of_user(int(mention[2]))


def _is_circle(mention: re.Match[str], guild: discord.Guild) -> bool:
    """People often pick the bot's role of the same name instead of the bot."""
    return int(mention[2]) in (guild.me.id, guild.self_role.id if guild.self_role else None)
