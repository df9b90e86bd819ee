"""What the personas wrote to themselves."""

from aiohttp import web

from bot.console.services import SERVICES
from bot.console.wire import PAGE, number, page, search_terms

routes = web.RouteTableDef()


@routes.get("/api/journals")
async def journals(request: web.Request) -> web.Response:
    room, persona = (request.query.get(name) or None for name in ("room", "persona"))
    terms, before = search_terms(request), number(request, "before")
    found = await request.app[SERVICES].browsing.journals(terms, room, persona, before, PAGE + 1)
    return page(found, lambda each: vars(each[1]) | {"room": each[0]}, lambda each: each[1].id, terms)
