"""The JSON routes. docs/console.md describes each."""

from bot.console.routes import cast, councils, decisions, dialogues, digests, experiments, journals, live

ROUTES = [
    route
    for part in (live, cast, dialogues, decisions, digests, councils, journals, experiments)
    for route in part.routes
]
