"""Notices that a message tells of someone in danger, and words Circle's own answer to it."""
