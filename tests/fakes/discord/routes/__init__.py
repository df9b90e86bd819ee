"""The REST routes. A handler takes the world and a Request, and returns JSON, or None for a 204."""

from . import commands, guilds, interactions, messages, polls, threads, webhooks
from .table import ROUTES, match

__all__ = [
    "ROUTES",
    "commands",
    "guilds",
    "interactions",
    "match",
    "messages",
    "polls",
    "threads",
    "webhooks",
]
