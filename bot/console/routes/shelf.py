"""The documents that rooms keep on their shelves."""

import asyncio

from aiohttp import web

from bot.console.services import SERVICES
from bot.console.wire import PAGE, Json, excerpt, number, page, search_terms
from storage import Message

routes = web.RouteTableDef()


@routes.get("/api/shelf")
async def shelf(request: web.Request) -> web.Response:
    terms, room = search_terms(request), request.query.get("room") or None
    found = await request.app[SERVICES].browsing.shelved(terms, room, number(request, "before"), PAGE + 1)

    def shown(each: Message) -> Json:
        about = {"id": each.id, "room": each.room, "name": each.speaker, "time": each.time}
        return about | {"characters": len(each.text), "excerpt": excerpt(each.text, terms)}

    return await asyncio.to_thread(page, found, shown, lambda each: each.id, terms)
