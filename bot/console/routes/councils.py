"""Councils, sitting or ended."""

from dataclasses import asdict

from aiohttp import web

from bot.console.services import SERVICES
from bot.console.wire import PAGE, Json, Problem, excerpt, holds_all, number, page, reply, search_terms
from bot.council.result import answer_in, cautions_of, dissent_of, first_answers_of, outcome_of
from storage import Store
from storage.councils import CouncilRecord

routes = web.RouteTableDef()


@routes.get("/api/councils")
async def councils(request: web.Request) -> web.Response:
    console, terms, room = request.app[SERVICES], search_terms(request), request.query.get("room") or None
    ids = await console.browsing.councils(terms, room, number(request, "before"), PAGE + 1)

    def shown(record: CouncilRecord) -> Json:
        whole: Json = _described(record) | {"match": matches.get(record.id)}
        return whole | {
            name: excerpt(whole[name], terms) for name in ("task", "answer", "match") if whole[name]
        }

    found, matches = [record for each in ids if (record := await console.store.councils.get(each))], {}
    for record in (each for each in found if not holds_all(each.task.text, terms)):
        said = (each.text or "" for each in reversed(await console.store.councils.replies(record.id)))
        matches[record.id] = next((text for text in said if holds_all(text, terms)), None)
    return page(found, shown, lambda record: record.id, terms)


@routes.get("/api/councils/{id}")
async def council(request: web.Request) -> web.Response:
    return reply(await council_json(request.app[SERVICES].store, number(request, "id") or 0))


async def council_json(store: Store, wanted: int) -> Json:
    if not (record := await store.councils.get(wanted)):
        raise Problem(404, f"There is no council {wanted}.")
    replies = [asdict(each) for each in await store.councils.replies(wanted)]
    counted = first_answers_of(record.report) if record.report else None
    return _described(record) | {
        "settings": record.settings,
        "report": record.report,
        "replies": replies,
        "first_answers": counted and "{}: {}".format(*counted),
        "cautions": _cautions(record.report) if record.report else [],
    }


def _cautions(report: Json) -> list[Json]:
    """Dissent has a place of its own. That there is none is a caution."""
    no_dissent = [dissent_of(report)] if answer_in(report) and not report.get("dissent") else []
    return [{"label": label, "text": text} for label, text in (*cautions_of(report), *no_dissent)]


def _described(record: CouncilRecord) -> Json:
    return {
        "id": record.id,
        "room": record.task.room,
        "task": record.task.text,
        "started_at": record.task.time,
        "ended_at": record.ended_at,
        "stop_reason": record.stop_reason,
        "outcome": outcome_of(record.stop_reason),
        "seats": record.seats,
        "answer": answer_in(record.report) if record.report else None,
    }
