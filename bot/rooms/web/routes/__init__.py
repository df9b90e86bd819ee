"""The JSON routes. docs/console.md describes each."""

from bot.rooms.web.routes import _cast, councils, dialogues, digests, experiments, journals, live

ROUTES = [
    route
    for part in (live, _cast, dialogues, digests, councils, journals, experiments)
    for route in part.routes
]
