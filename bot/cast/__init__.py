"""A room's cast, and new personas made of a line, a file or a character card."""
