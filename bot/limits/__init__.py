"""What one person, one room and one day may use. See docs/scaling.md."""

from bot.limits.shared import Limits

__all__ = ["Limits"]
