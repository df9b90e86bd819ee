"""What the rooms have decided."""

from aiohttp import web

from analysis.digest.quotes import Quote
from bot.console import markup
from bot.console.services import SERVICES
from bot.console.wire import PAGE, Json, holds_all, number, page, search_terms
from bot.reports.decisions import Decision, Record
from bot.reports.outcomes import standing

routes = web.RouteTableDef()


@routes.get("/api/decisions")
async def decisions(request: web.Request) -> web.Response:
    store, terms, start = request.app[SERVICES].store, search_terms(request), number(request, "before") or 0
    rooms = [each.id for each in await store.rooms.all() if request.query.get("room") in (None, "", each.id)]
    found = [each for each in await Record(store).of(rooms) if holds_all(each.matter, terms)][start:]
    for at, each in enumerate(found[:PAGE]):
        standings = request.app[SERVICES].sources_of(each.message.room).reports.editions.standings
        found[at] = await standings.with_members_points(each)
    sources = await store.messages.among(source for each in found[:PAGE] for source in each.sources)
    dialogues = {each.id: each.dialogue for each in sources}

    def quoted(quote: Quote | None) -> Json | None:
        return (
            {"text": quote.text, "id": quote.source, "dialogue": dialogues.get(quote.source)}
            if quote
            else None
        )

    def shown(each: Decision) -> Json:
        return {
            "number": each.number,
            "room": each.message.room,
            "time": each.time,
            "standing": standing(each),
            "decision": quoted(each.words),
            "question": quoted(each.question),
            "count": quoted(each.hands),
            "vote": each.vote and markup.tree(each.vote.result()),
            "sides": [
                {"answer": side.answer, "points": list(map(quoted, side.points))} for side in each.sides
            ],
        }

    return page(found, shown, lambda _: start + PAGE, terms)
