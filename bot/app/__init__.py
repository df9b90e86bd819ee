"""Starts and stops the program, and takes in edits to its files while it runs."""
