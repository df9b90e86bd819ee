"""The questions that rooms follow or have followed, and where each stands."""

from aiohttp import web

from analysis.digest.standing import standing_json
from bot.console.services import SERVICES
from bot.console.wire import PAGE, Json, Problem, excerpt, holds_all, number, page, reply, search_terms
from storage.followed import Followed

_QUOTING = ("points", "compromises", "changes", "open_questions")

routes = web.RouteTableDef()


@routes.get("/api/questions")
async def questions(request: web.Request) -> web.Response:
    """A search reads each question, and what was said while it was followed."""
    console, terms, before = request.app[SERVICES], search_terms(request), number(request, "before")
    found: list[Json] = []
    for each in await console.store.followed.all(request.query.get("room") or None):
        asked = each.question
        if len(found) > PAGE or (before and asked.id >= before):
            continue
        if holds_all(asked.text, terms):
            found.append(_described(each) | {"match": None})
        elif said := await console.browsing.last_said(asked.room, each.until, terms, since=asked.time):
            found.append(_described(each) | {"match": excerpt(said.text, terms)})
    return page(found, dict, lambda each: each["id"], terms)


@routes.get("/api/questions/{id}")
async def question(request: web.Request) -> web.Response:
    console, wanted = request.app[SERVICES], number(request, "id") or 0
    if not (
        followed := next(
            (each for each in await console.store.followed.all() if each.question.id == wanted), None
        )
    ):
        raise Problem(404, f"There is no followed question {wanted}.")
    room = await console.room(followed.question.room)
    standings = console.sources_of(room.id).reports.editions.standings
    standing = await standings.of_followed(followed, followed.until, followed.until, console.zone(room))
    dialogues = {each.id: each.dialogue for each in await console.store.messages.among(standing.sources())}

    shown = standing_json(standing)
    for point in (each for name in _QUOTING for each in shown[name]):
        point["dialogue"] = dialogues.get(point["source"])
    return reply(shown | _described(followed) | {"members": standing.members, "unread": standing.unread})


def _described(followed: Followed) -> Json:
    asked = followed.question
    return {
        "id": asked.id,
        "room": asked.room,
        "question": excerpt(asked.text),
        "since": asked.time,
        "until": followed.until,
    }
