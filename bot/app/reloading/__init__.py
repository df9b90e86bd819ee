"""Edits to the config and the personas, applied while the circle runs."""

from bot.app.reloading.reloader import Reloader, following_edits

__all__ = ["Reloader", "following_edits"]
