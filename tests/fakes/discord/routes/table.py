"""Route registration and matching. A route is named after its handler."""

import re
from dataclasses import dataclass

from ..errors import Violation

ROUTES = {}


@dataclass(frozen=True)
class Route:
    name: str
    method: str
    template: str  # spelled as in the OpenAPI description
    pattern: re.Pattern
    handler: object
    fields: set | None  # None where the body is a list
    query: set
    needs_bot: bool
    for_interaction: bool


def route(method, template, *, fields=frozenset(), query=frozenset(), needs_bot=True, for_interaction=False):
    pattern = re.sub(r"{(\w+_id)}", r"(?P<\1>\\d+)", template)
    pattern = re.compile("/api/v10" + re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", pattern))

    def register(handler):
        name = handler.__name__
        ROUTES[name] = Route(
            name, method, template, pattern, handler, fields, query, needs_bot, for_interaction
        )
        return handler

    return register


def match(world, method, path):
    for each in ROUTES.values():
        if each.method == method and (found := each.pattern.fullmatch(path)):
            params = {
                key: int(text) if key.endswith("_id") else text for key, text in found.groupdict().items()
            }
            # Follow-ups share their paths with webhooks, and differ in having an application's id.
            if each.for_interaction == (params.get("webhook_id") in world.bots):
                return each, params
    raise Violation("unknown route", status=404)
