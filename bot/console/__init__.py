"""The research console: a room in the browser, and a window on the others."""

from bot.console.platform import ConsolePlatform

__all__ = ["ConsolePlatform"]
