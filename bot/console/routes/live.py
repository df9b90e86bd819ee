"""Who is here, what is being said, and saying something."""

import base64
import logging
import re
from contextlib import suppress
from dataclasses import asdict
from urllib.parse import quote

from aiohttp import web

from analysis.basins.names import BASIN_COLOURS
from bot.commands import COMMANDS
from bot.console.casting import faces
from bot.console.feed import Feed
from bot.console.panels import panels
from bot.console.room import ConsoleRoom
from bot.console.services import SERVICES
from bot.console.wire import Problem, body, encode, number, reply
from bot.documents import MAX_FILE_BYTES
from bot.rooms.base import SharedFile
from storage import StoreError

LONGEST_LINE = 20_000
LONGEST_KEY = 64

routes = web.RouteTableDef()
log = logging.getLogger(__name__)


@routes.get("/api/circle")
async def circle(request: web.Request) -> web.Response:
    console = request.app[SERVICES]
    # With the name in it, a picture's address changes when the cast does.
    known = [
        persona.model_dump(include={"name", "aliases", "lens", "colour", "mass"})
        | {"avatar": f"/api/avatars/{row}?of={quote(persona.name)}" if persona.avatar else None}
        for row, persona in enumerate(await faces(console))
    ]
    return reply(
        {
            "room": console.chat and console.chat.room.id,
            "rooms": [
                {"id": room.id, "name": room.name, "enabled": room.enabled}
                for room in await console.store.rooms.all()
            ],
            "cast": known[: len(console.cast)],
            "others": known[len(console.cast) :],
            "revision": await console.store.people.revision(),
            "version": await console.browsing.version(),
            "basin_colours": BASIN_COLOURS,
            "commands": [
                {
                    "name": command.name,
                    "description": command.description,
                    "usage": command.usage(ConsoleRoom.command_prefix),
                    "parameters": [asdict(each) for each in command.parameters],
                }
                for command in COMMANDS.values()
                if not console.chat or command.needs(console.chat.room)
            ],
        }
    )


@routes.get("/api/avatars/{row}")
async def avatar(request: web.Request) -> web.StreamResponse:
    persona = dict(enumerate(await faces(request.app[SERVICES]))).get(number(request, "row") or 0)
    if not (persona and persona.avatar):
        raise Problem(404, "There is no such avatar.")
    return web.FileResponse(persona.avatar, headers={"Cache-Control": "no-cache"})


@routes.get("/api/events", allow_head=False)
async def events(request: web.Request) -> web.StreamResponse:
    console = request.app[SERVICES]
    room = await console.room(request.query.get("room") or ConsoleRoom.id)
    # The second header keeps nginx from holding events back.
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
    await response.prepare(request)
    try:
        with suppress(ConnectionError):
            async for name, data in Feed(console, room.id).events():
                await response.write(f"event: {name}\ndata: {encode(data)}\n\n".encode())
    except StoreError as error:
        log.error("%s", error)  # The page connects again.
    return response


@routes.get("/api/panels")
async def instruments(request: web.Request) -> web.Response:
    console, wanted = request.app[SERVICES], number(request, "dialogue")
    dialogue = None if wanted is None else await console.store.dialogues.get(wanted)
    if wanted is not None and dialogue is None:
        raise Problem(404, f"There is no dialogue {wanted}.")
    return reply(await panels(console, dialogue))


@routes.post("/api/say")
async def say(request: web.Request) -> web.Response:
    chat, given = request.app[SERVICES].require_chat(), await body(request, "text", "key", "file", "name")
    line = given["text"].replace("\0", "").strip()
    files = (_shared(given["name"], given["file"]),) if given["file"] or given["name"] else ()
    if not (line or files) or len(line) > LONGEST_LINE:
        raise Problem(400, f"A message has 1 to {LONGEST_LINE:,} characters, and this one has {len(line):,}.")
    if len(given["key"]) > LONGEST_KEY:
        raise Problem(400, f"A key has {LONGEST_KEY} characters at most.")
    await chat.say(line, given["key"], files)
    return reply({})


def _shared(name: str, encoded: str) -> SharedFile:
    try:
        content = base64.b64decode(encoded, validate=True)
    except ValueError:
        raise Problem(400, "'file' must be the file's content in base64.") from None
    if len(content) > MAX_FILE_BYTES:
        raise Problem(400, f"A file may have {MAX_FILE_BYTES // 10**6} MB at most.")

    async def read() -> bytes:
        return content

    return SharedFile(name.replace("\0", "") or "file", len(content), read)


@routes.post("/api/typing")
async def typing(request: web.Request) -> web.Response:
    chat = request.app[SERVICES].require_chat()
    chat.coordinator.typing(chat.person.id)
    return reply({})


@routes.get("/api/files/{key}/{index}")
async def file(request: web.Request) -> web.Response:
    asides = await request.app[SERVICES].require_chat().room.asides()
    files = next((each.attachments for each in asides if each.key == request.match_info["key"]), ())
    if not (found := dict(enumerate(files)).get(number(request, "index") or 0)):
        raise Problem(404, "That file is no longer kept. Give the command again.")
    if found.name.endswith(".png"):
        return web.Response(body=found.content, content_type="image/png")
    name = re.sub(r"[^\w.-]", "-", found.name, flags=re.ASCII)
    return web.Response(body=found.content, headers={"Content-Disposition": f'attachment; filename="{name}"'})
