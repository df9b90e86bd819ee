"""Which servers are served. Anyone can add a public application to theirs, and spend the operator's model."""

import discord

from bot.circle import Circle
from bot.rooms.discord.room import room_id

STRANGER = (
    "Whoever runs this bot has not allowed it in this server. They can run `/enable` here themselves, or add "
    "{server} to `discord.servers` in its config."
)


async def admits(circle: Circle, client: discord.Client, guild: discord.Guild, asker: int) -> bool:
    """Once a server has been admitted, it stays so."""
    rooms, key = circle.store.rooms, f"discord server {guild.id}"
    if guild.id in circle.config.discord.servers or await rooms.recall(key):
        return True
    used = [each for each in await rooms.in_use() if each.id.startswith("discord:")]
    channels = {room_id(each.id) for each in (*guild.channels, *guild.threads)}
    is_served = any(each.id in channels or each.community == f"discord server:{guild.id}" for each in used)
    is_the_first = not used and len(client.guilds) == 1
    if not (is_served or is_the_first or _is_the_owners_doing(client.application, asker)):
        return False
    await rooms.remember(key, "admitted")
    return True


def _is_the_owners_doing(application: discord.AppInfo | None, asker: int) -> bool:
    """Only its owner can invite one that is not public."""
    if not application:
        return False
    owners = application.team.members if application.team else [application.owner]
    return not application.bot_public or any(each.id == asker for each in owners)
