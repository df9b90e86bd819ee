"""How often the circle speaks unasked to the wrong line, and misses a follow-up."""
