"""The days on which a room talked, and their digests. A digest is made when it is asked for."""

import asyncio
import base64
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from aiohttp import web

from bot.console import markup
from bot.console.quotations import with_links
from bot.console.services import SERVICES, ConsoleServices
from bot.console.wire import PAGE, Json, Problem, day, excerpt, listing, reply, search_terms
from bot.rooms.base import Notice
from storage import Message, RoomRecord

DAY = timedelta(days=1)

routes = web.RouteTableDef()


@routes.get("/api/digests")
async def digests(request: web.Request) -> web.Response:
    console, terms, wanted = request.app[SERVICES], search_terms(request), request.query.get("room")
    rooms = {room.id: room for room in await console.store.rooms.all() if wanted in (None, "", room.id)}
    last_day, _, last_room = request.query.get("before", "").partition(" ")
    days = await _days_with_talk(console, rooms, terms, (day(last_day), last_room) if last_day else None)
    following = "{} {}".format(*days[PAGE - 1][:2]) if len(days) > PAGE else None
    items = [
        await _listed(console, rooms[room], when) | {"match": excerpt(text, terms) if terms else None}
        for when, room, text in days[:PAGE]
    ]
    return listing([each for each in items if each["turns"]], following, terms)


@routes.get("/api/digests/{date}")
async def digest(request: web.Request) -> web.Response:
    console, when = request.app[SERVICES], day(request.match_info["date"])
    room = await console.room(request.query.get("room", ""))
    if not (
        made := await console.sources_of(room.id).reports.digest_with_contents(
            room, when, when, console.zone(room)
        )
    ):
        raise Problem(404, f"The circle did not talk in {room.name} on {when}.")
    notice, contents = made
    quoted = await console.store.messages.among(each.source for each in contents.quotes())
    main = {each.source for each in contents.main.quotes()} if contents.stories else set()
    shown = await report_json(notice, quoted, [each for each in quoted if each.id in main])
    return reply(shown | {"data": contents.to_json(), "zone": console.zone(room).key})


async def report_json(notice: Notice, said: Sequence[Message] = (), main: Sequence[Message] = ()) -> Json:
    """Its quotations lead to where they were `said`. The note tells of the `main` dialogue first.

    The chart comes along, since it would have to be drawn again for a request of its own.
    """

    def linked(markdown: str, sources: Sequence[Message]) -> list[markup.Node]:
        return with_links(markup.report_tree(markdown), sources)

    note = await asyncio.to_thread(linked, notice.text, list(dict.fromkeys([*main, *said])))
    shown: Json = {"note": note, "chart": None, "markdown": None, "report": None}
    if notice.attachments:
        *charts, report = notice.attachments
        for chart in charts:
            source = f"data:image/png;base64,{base64.b64encode(chart.content).decode()}"
            shown["chart"] = {"url": source, "description": chart.description}
        shown["markdown"] = report.content.decode()
        shown["report"] = await asyncio.to_thread(linked, shown["markdown"], said)
    return shown


async def _days_with_talk(
    console: ConsoleServices, rooms: dict[str, RoomRecord], terms: list[str], before: tuple[date, str] | None
) -> list[tuple[date, str, str]]:
    """A page and one more, the latest first, each with its room and its last words that hold the terms."""

    async def latest(room: str, until: date | None) -> list[tuple[date, str, str]]:
        zone = console.zone(rooms[room])
        midnight = datetime.combine(until, time(), zone) if until else None
        said = await console.browsing.last_said(room, midnight, terms)
        return [(said.time.astimezone(zone).date(), room, said.text)] if said else []

    heads, days = [], list[tuple[date, str, str]]()
    for room in rooms:
        heads += await latest(room, before[0] + DAY * (room < before[1]) if before else None)
    while heads and len(days) <= PAGE:
        heads.remove(newest := max(heads))
        days.append(newest)
        heads += await latest(newest[1], newest[0])
    return days


async def _listed(console: ConsoleServices, room: RoomRecord, when: date) -> Json:
    since, until = (datetime.combine(each, time(), console.zone(room)) for each in (when, when + DAY))
    spans = await console.store.analyses.spans(room.id, since, until)
    longest = max(spans, key=lambda span: span.turns, default=None)
    opening = await console.store.messages.opening(longest.dialogue) if longest else None
    return {
        "date": when,
        "room": room.id,
        "dialogues": len(spans),
        "turns": sum(span.turns for span in spans),
        "opening": opening and excerpt(opening.text),
    }
