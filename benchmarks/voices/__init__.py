"""Measures the voices and the speed of a reply on real local models. See docs/voices.md."""
