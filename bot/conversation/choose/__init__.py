"""Decides what is due, who speaks, and with what aim. No I/O."""
