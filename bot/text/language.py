"""The names that `bot.debate` still imports from here."""

from storage.text.language import foreign_language, is_foreign

__all__ = ["foreign_language", "is_foreign"]
