"""Keeps child personas out of sexual content, whatever a prompt says. No setting turns it off."""

from bot.safeguard.children import is_child
from bot.safeguard.guard import Guard
from bot.safeguard.wording import is_sexual

__all__ = ["Guard", "is_child", "is_sexual"]
