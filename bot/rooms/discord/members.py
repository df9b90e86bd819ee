"""People's nicknames and roles. A live message carries them, and one that is read back does not."""

from contextlib import suppress

import discord
from cachetools import TTLCache

from bot.rooms.discord import access

KEPT_SECONDS = 600


class Members:
    def __init__(self) -> None:
        self._known: TTLCache[tuple[int, int], discord.Member | discord.User] = TTLCache(5000, KEPT_SECONDS)

    async def of(
        self, user: discord.Member | discord.User, guild: discord.Guild
    ) -> discord.Member | discord.User:
        key = guild.id, user.id
        if not (isinstance(user, discord.Member) or user.bot):
            if known := self._known.get(key):
                return known
            with suppress(*access.SEND_ERRORS):  # They may have left.
                user = await guild.fetch_member(user.id)
        self._known[key] = user
        return user
