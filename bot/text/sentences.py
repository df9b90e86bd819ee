"""The names that `bot.debate` still imports from here."""

from storage.text.sentences import sentences, whole_sentences
from storage.text.words import words

__all__ = ["sentences", "whole_sentences", "words"]
