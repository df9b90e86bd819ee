"""Look-ups that refuse as Discord does: 50001 for what a bot cannot see, 50013 for what it may not do."""

from .. import permissions
from ..errors import Refusal
from ..permissions import Permission


def channel_for(world, request, needed=0):
    channel = world.channels.get(request.params["channel_id"])
    if channel is None:
        raise Refusal(10003)
    require(request.bot, channel, needed)
    return channel


def require(bot, channel, needed):
    if not permissions.can_view(bot, channel):
        raise Refusal(50001)
    if not permissions.has(bot, channel, needed):
        raise Refusal(50013)


def require_active(channel):
    """Sending wakes an archived thread, and deleting works in one. Editing and joining do neither."""
    if channel.archived:
        raise Refusal(50083)


def needed_for_extras(body, files):
    embeds = Permission.EMBED_LINKS if body.get("embeds") else 0
    poll = Permission.SEND_POLLS if body.get("poll") else 0
    return embeds | poll | (Permission.ATTACH_FILES if files else 0)


def guild_for(world, request, needed=0):
    guild = world.guilds.get(request.params["guild_id"])
    if guild is None:
        raise Refusal(10004)
    if request.bot.id not in guild.members:
        raise Refusal(50001)
    if permissions.in_guild(request.bot, guild) & needed != needed:
        raise Refusal(50013)
    return guild


def message_in(channel, request):
    message = channel.find(request.params["message_id"])
    if message is None:
        raise Refusal(10008)
    return message


def flag(request, name):
    return request.query.get(name, "").lower() in ("1", "true")
