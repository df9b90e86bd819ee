"""A room's cast and brief, and the persona editor. The chat commands' own code does the changing."""

import asyncio

from aiohttp import web

from bot.cast import inventing
from bot.cast.ensembles import taking_part
from bot.commands import Call
from bot.commands.hosting import LONGEST_BRIEF, set_brief, set_cast
from bot.commands.personas import FIELDS, revise, welcome, written
from bot.console import casting
from bot.console.room import ConsoleRoom
from bot.console.services import SERVICES
from bot.console.trial import trial_reply
from bot.console.wire import Problem, body, reply
from bot.safeguard import is_child
from personas import Persona

LONGEST_QUESTION = 2000

routes = web.RouteTableDef()


@routes.get("/api/cast")
async def cast(request: web.Request) -> web.Response:
    console = request.app[SERVICES]
    room = await console.room(request.query.get("room") or ConsoleRoom.id)
    personas = await casting.available(console, room)
    present = [each.name for each in taking_part(room, console.sources.cast, personas)]
    brief = await console.store.messages.get(room.setup.brief or 0)
    shown = [
        each.model_dump(include=set(FIELDS))
        | {"child": is_child(each)}
        | {"present": each.name in present, "added": not console.sources.cast.find(each.name)}
        for each in personas
    ]
    return reply({"brief": brief and brief.text, "longest_brief": LONGEST_BRIEF, "personas": shown})


@routes.post("/api/cast")
async def change_cast(request: web.Request) -> web.Response:
    """It takes the changes, so that a page that is out of date undoes nothing that it has not seen."""
    given = await body(request, "add", "remove")
    call, _ = await _editing(request, "")
    added, removed = (set(given[each].splitlines()) for each in ("add", "remove"))
    known = [each.name for each in await call.circle.casts.available(call.coordinator.record)]
    if unknown := added.difference(known):
        raise Problem(404, f"Nobody here is called {min(unknown)[:80]}.")
    await set_cast(call, [name for name in known if name in {*call.cast.names, *added} - removed])
    return reply({})


@routes.post("/api/brief")
async def change_brief(request: web.Request) -> web.Response:
    text = (await body(request, "text"))["text"].replace("\0", "").strip()
    call, _ = await _editing(request, "")
    await call.coordinator.require_safe(call.incoming(text))
    await set_brief(call, text or None)
    return reply({})


@routes.post("/api/personas")
async def save(request: web.Request) -> web.Response:
    given = await body(request, *FIELDS, "from")
    call, origin = await _editing(request, given["from"])
    if origin and not call.services.cast.find(origin.name):
        await revise(call, origin, _changes(given))
    else:  # One of the config's is copied, without what only a file may set.
        kept = origin.model_dump(include=inventing.FROM_A_FILE) if origin else {}
        await welcome(call, written(kept, _changes(given)))
    return reply({})


@routes.post("/api/personas/trial")
async def trial(request: web.Request) -> web.Response:
    given = await body(request, "question", *FIELDS, "from")
    if not 0 < len(question := given["question"].strip()) <= LONGEST_QUESTION:
        raise Problem(400, f"Ask a question of 1 to {LONGEST_QUESTION:,} characters.")
    call, origin = await _editing(request, given["from"])
    await call.coordinator.require_safe(call.incoming(question))
    draft = written(dict(origin or {}), _changes(given))
    others = [
        each
        for each in await call.circle.casts.available(call.coordinator.record)
        if each.name != given["from"]
    ]
    persona = await asyncio.to_thread(inventing.vetted, draft, others)
    text = await trial_reply(call, persona, origin.name if origin else "", question)
    return reply({"speaker": persona.name, "text": text})


async def _editing(request: web.Request, name: str) -> tuple[Call, Persona | None]:
    """Who is editing, and the persona that they began from."""
    chat = request.app[SERVICES].require_chat()
    personas = await chat.circle.casts.available(chat.coordinator.record)
    origin = next((each for each in personas if each.name == name), None)
    if name and not origin:
        raise Problem(404, f"Nobody here is called {name[:80]}.")
    # A child stays one, whatever is taken out of its description.
    draft = origin and origin.model_copy(update={"child": is_child(origin)})
    return Call(chat.circle, chat.coordinator, chat.person), draft


def _changes(given: dict[str, str]) -> dict[str, str | list[str]]:
    """Topics and aliases may be emptied, and in lines their commas stay. A colour that is not given stays."""
    changes: dict[str, str | list[str]] = {
        each: given[each].strip() for each in FIELDS if given[each] or each != "colour"
    }
    for field in (each for each in ("topics", "aliases") if "\n" in given[each]):
        changes[field] = list(filter(None, map(str.strip, given[field].splitlines())))
    return changes
