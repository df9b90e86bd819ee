"""Past dialogues, the making of one turn, and exports."""

from collections.abc import AsyncIterator
from dataclasses import asdict

from aiohttp import web

from bot.commands.reasons import because, compared, reasons
from bot.console import markup
from bot.console.argument import map_of
from bot.console.feed import WINDOW, entry_json
from bot.console.routes.digests import report_json
from bot.console.services import SERVICES, ConsoleServices
from bot.console.wire import PAGE, Json, Problem, excerpt, message_json, number, page, reply, search_terms
from storage import Message, Store, exports
from storage.browsing import SLICE, Listed

routes = web.RouteTableDef()


@routes.get("/api/dialogues")
async def dialogues(request: web.Request) -> web.Response:
    terms, room, before = search_terms(request), request.query.get("room"), number(request, "before")

    def shown(each: Listed) -> Json:
        match = each.match and message_json(each.match) | {"text": excerpt(each.match.text, terms)}
        return vars(each) | {"opening": each.opening and excerpt(each.opening), "match": match}

    found = await request.app[SERVICES].browsing.dialogues(terms, room, before, PAGE + 1)
    return page(found, shown, lambda each: each.id, terms)


@routes.get("/api/dialogues/{id}")
async def dialogue(request: web.Request) -> web.Response:
    """A run of messages: the first, those after one, or those before one."""
    browsing, listed = request.app[SERVICES].browsing, await _wanted(request)
    if before := number(request, "before"):
        messages = await browsing.last_messages(listed.id, WINDOW, before)
    else:
        messages = await browsing.next_messages(listed.id, WINDOW, number(request, "after") or 0)
    return reply(
        vars(listed)
        | {
            "entries": [entry_json(message) for message in messages],
            "earlier": bool(messages and await browsing.last_messages(listed.id, 1, messages[0].id)),
            "later": bool(messages and await browsing.next_messages(listed.id, 1, messages[-1].id)),
        }
    )


@routes.get("/api/dialogues/{id}/analysis")
async def analysis(request: web.Request) -> web.Response:
    console, listed = request.app[SERVICES], await _wanted(request)
    zone = console.zone(await console.room(listed.room))
    decided = await console.store.decisions.recorded([listed.room])
    basis = listed.id, listed.turns, zone, await console.store.people.revision(), *decided
    if listed.ended_at and (shown := console.reports.get(basis)):
        return reply(shown)
    notice = await console.sources_of(listed.room).reports.dialogue(listed.id, zone)
    said = [each async for each in console.store.messages.stream(dialogue=listed.id) if each.is_talk]
    shown = await report_json(notice, said) | {"zone": zone.key}
    if listed.ended_at:
        console.reports[basis] = shown
    return reply(shown)


@routes.get("/api/dialogues/{id}/map")
async def points(request: web.Request) -> web.Response:
    console = request.app[SERVICES]
    record = await console.store.dialogues.get((await _wanted(request)).id)
    return reply(record and await map_of(console, record))


@routes.get("/api/turns/{id}")
async def turn(request: web.Request) -> web.Response:
    return reply(await turn_json(request.app[SERVICES].store, number(request, "id") or 0))


@routes.get("/api/turns/{id}/picture")
async def picture(request: web.Request) -> web.Response:
    if not (jpeg := await request.app[SERVICES].store.shared.picture(number(request, "id") or 0)):
        raise Problem(404, "That message has no picture.")
    return web.Response(body=jpeg, content_type="image/jpeg")


async def turn_json(store: Store, wanted: int) -> Json:
    if not (message := await store.messages.get(wanted)):
        raise Problem(404, f"There is no message {wanted}.")
    generation, rebuilt = await store.generations.get(wanted), await store.generations.prompt(wanted)
    if not (generation and rebuilt):
        return message_json(message) | {"generation": None}
    (prompt, exact), why = rebuilt, generation.why
    details = {
        "prompt": prompt.render(),
        "prompt_is_exact": exact,
        "because": because(why),
        "reasons": markup.tree(" ".join(await reasons(message.speaker, why, store))),
        "compared": compared(why.get("scheduler")),
    }
    return message_json(message) | {"generation": asdict(generation) | details}


@routes.get("/api/export", allow_head=False)
async def export(request: web.Request) -> web.StreamResponse:
    console, room, dialogue = (
        request.app[SERVICES],
        request.query.get("room") or None,
        number(request, "dialogue"),
    )
    if (format := request.query.get("format", "chat")) not in exports.SUFFIXES:
        raise Problem(400, f"'format' must be one of {', '.join(exports.SUFFIXES)}.")
    if dialogue is not None and not await console.store.dialogues.get(dialogue):
        raise Problem(404, f"There is no dialogue {dialogue}.")
    if room:
        await console.room(room)
    terms = [] if dialogue else search_terms(request)
    name = f"{f'dialogue-{dialogue}' if dialogue else 'circle'}-{format}.{exports.SUFFIXES[format]}"
    response = web.StreamResponse(
        headers={
            "Content-Type": "text/plain; charset=utf-8",
            "Content-Disposition": f'attachment; filename="{name}"',
        }
    )
    await response.prepare(request)
    messages = (
        _found(console, terms, room) if terms else console.store.messages.stream(room=room, dialogue=dialogue)
    )
    async for entry in exports.export(console.store, messages, format):
        await response.write(entry.encode())
    return response


async def _found(console: ConsoleServices, terms: list[str], room: str | None) -> AsyncIterator[Message]:
    """The whole of each dialogue that a search finds, the oldest first."""
    ids: list[int] = []
    while found := await console.browsing.dialogues(terms, room, ids[-1] if ids else None, SLICE):
        ids += [each.id for each in found]
    for each in reversed(ids):
        async for message in console.store.messages.stream(dialogue=each):
            yield message


async def _wanted(request: web.Request) -> Listed:
    wanted = number(request, "id") or 0
    if listed := await request.app[SERVICES].browsing.dialogue(wanted):
        return listed
    raise Problem(404, f"There is no dialogue {wanted}.")
