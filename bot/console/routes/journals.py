"""What the personas wrote to themselves."""

from aiohttp import web

from bot.console.desk import DESK
from bot.console.wire import PAGE, number, page, search_terms

routes = web.RouteTableDef()


@routes.get("/api/journals")
async def journals(request: web.Request) -> web.Response:
    room, persona = (request.query.get(name) or None for name in ("room", "persona"))
    browsing, before = request.app[DESK].browsing, number(request, "before")
    found = await browsing.journals(search_terms(request), room, persona, before, PAGE + 1)
    return page(found, lambda each: vars(each[1]) | {"room": each[0]}, lambda each: each[1].id)
