"""The days on which a room talked, and their digests. A digest is made when it is asked for."""

import asyncio
import base64
from datetime import date, datetime, time, timedelta

from aiohttp import web

from bot.rooms.base import Notice
from bot.rooms.web import markup
from bot.rooms.web.desk import DESK, Desk
from bot.rooms.web.wire import PAGE, Json, Problem, day, excerpt, number, reply, search_terms
from storage import RoomRecord

DAY = timedelta(days=1)

routes = web.RouteTableDef()


@routes.get("/api/digests")
async def digests(request: web.Request) -> web.Response:
    desk, terms, wanted = request.app[DESK], search_terms(request), request.query.get("room")
    rooms = {room.id: room for room in await desk.store.rooms.all() if wanted in (None, "", room.id)}
    matches: dict[tuple[date, str], str | None] = {}
    if terms:  # A digest is found by what was said that day.
        found = await desk.browsing.dialogues(terms, wanted, number(request, "before"), PAGE + 1)
        following = str(found[PAGE - 1].id) if len(found) > PAGE else None
        for said in (each.match for each in found[:PAGE] if each.match and each.room in rooms):
            when = said.time.astimezone(desk.zone(rooms[said.room])).date()
            matches.setdefault((when, said.room), excerpt(said.text, terms))
    else:
        last_day, _, last_room = request.query.get("before", "").partition(" ")
        days = await _days_with_talk(desk, rooms, (day(last_day), last_room) if last_day else None)
        following = "{} {}".format(*days[PAGE - 1]) if len(days) > PAGE else None
        matches = dict.fromkeys(days[:PAGE])
    items = [
        await _listed(desk, rooms[room], when) | {"match": text} for (when, room), text in matches.items()
    ]
    return reply({"items": items, "next": following})


@routes.get("/api/digests/{date}")
async def digest(request: web.Request) -> web.Response:
    desk, when = request.app[DESK], day(request.match_info["date"])
    room = await desk.room(request.query.get("room", ""))
    if not (
        made := await desk.sources_of(room.id).reports.digest_with_contents(room, when, when, desk.zone(room))
    ):
        raise Problem(404, f"The circle did not talk in {room.name} on {when}.")
    notice, contents = made
    return reply(await report_json(notice) | {"data": contents.to_json()})


async def report_json(notice: Notice) -> Json:
    """The chart comes along, since it would have to be drawn again for a request of its own."""
    shown: Json = {"note": markup.tree(notice.text), "chart": None, "markdown": None, "report": None}
    if notice.attachments:
        chart, report = notice.attachments
        source = f"data:image/png;base64,{base64.b64encode(chart.content).decode()}"
        shown["chart"] = {"url": source, "description": chart.description}
        shown["markdown"] = report.content.decode()
        shown["report"] = await asyncio.to_thread(markup.tree, shown["markdown"])
    return shown


async def _days_with_talk(
    desk: Desk, rooms: dict[str, RoomRecord], before: tuple[date, str] | None
) -> list[tuple[date, str]]:
    """A page and one more, the latest first. Each costs one step back along an index."""

    async def latest(room: str, until: date | None) -> list[tuple[date, str]]:
        zone = desk.zone(rooms[room])
        midnight = datetime.combine(until, time(), zone) if until else None
        said = await desk.browsing.last_turn_time(room, midnight)
        return [(said.astimezone(zone).date(), room)] if said else []

    heads, days = [], list[tuple[date, str]]()
    for room in rooms:
        heads += await latest(room, before[0] + DAY * (room < before[1]) if before else None)
    while heads and len(days) <= PAGE:
        heads.remove(newest := max(heads))
        days.append(newest)
        heads += await latest(newest[1], newest[0])
    return days


async def _listed(desk: Desk, room: RoomRecord, when: date) -> Json:
    since, until = (datetime.combine(each, time(), desk.zone(room)) for each in (when, when + DAY))
    spans = await desk.store.analyses.spans(room.id, since, until)
    longest = max(spans, key=lambda span: span.turns, default=None)
    opening = await desk.store.messages.opening(longest.dialogue) if longest else None
    return {
        "date": when,
        "room": room.id,
        "dialogues": len(spans),
        "turns": sum(span.turns for span in spans),
        "opening": opening and excerpt(opening.text),
    }
