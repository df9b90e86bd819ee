"""The JSON routes. docs/console.md describes each."""

from bot.console.routes import (
    cast,
    councils,
    decisions,
    dialogues,
    digests,
    experiments,
    journals,
    live,
    questions,
    shelf,
)

ROUTES = [
    route
    for part in (live, cast, dialogues, questions, decisions, digests, councils, journals, shelf, experiments)
    for route in part.routes
]
