"""The patterns that a stretch of dialogue falls into."""
