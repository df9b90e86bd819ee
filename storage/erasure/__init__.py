"""Follows erased words to where they have spread: personas' turns, saved files and the store's own pages."""
