"""From the store to the analysis, and back as notices."""

from bot.reports.reports import Reports

__all__ = ["Reports"]
