"""Turns in, results out. Start at `analysis.dialogue.analyze`; see docs/analysis.md."""
