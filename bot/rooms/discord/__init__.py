"""The circle in Discord. One bot listens and owns the commands; personas speak through their identities."""

from bot.rooms.discord.platform import DiscordPlatform

__all__ = ["DiscordPlatform"]
