"""Fits the scorers to the labelled dialogues in tests/support/corpus, and measures them."""
