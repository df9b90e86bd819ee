"""Character cards, as SillyTavern and its kin write them, made into persona files."""

from personas.cards.adapting import VOICE_BYTES, Sheet, adapt
from personas.cards.card import Card, read_card
from personas.cards.saving import Saved, save_persona

__all__ = ["VOICE_BYTES", "Card", "Saved", "Sheet", "adapt", "read_card", "save_persona"]
