"""Follows erased words along their links: to turns, notes, councils, saved files and the store's pages."""
