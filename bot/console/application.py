"""The aiohttp application: the guard, the page's files and the routes."""

import logging
from contextlib import suppress
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from analysis.embeddings import EmbeddingError
from bot.console import markup
from bot.console.guard import Guard
from bot.console.routes import ROUTES
from bot.console.services import SERVICES, ConsoleServices
from bot.console.wire import Problem, body, reply
from bot.documents import MAX_FILE_BYTES
from bot.errors import CircleError, Refusal
from bot.rooms.base import AVATAR
from storage import StoreError

STATIC = Path(__file__).parent / "static"
SESSION = "/api/session"

# Named here, since some systems' own tables call a script plain text, which a browser then refuses.
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}
_HEADERS = {
    # With trusted types required and none made, no string can become markup, even by our own mistake.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}

log = logging.getLogger(__name__)


def build_application(console: ConsoleServices, guard: Guard) -> web.Application:
    @web.middleware
    async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
        guard.check_source(request)
        if request.path == "/" and "token" in request.query:  # The link that signs in.
            onward = web.Response(status=303, headers={"Location": "/"})
            with suppress(Problem):  # With an old link, the page asks for the token.
                guard.admit(request.query["token"], request, onward)
            return onward
        if request.match_info.route.resource not in public:
            guard.check_token(request)
        return await handler(request)

    async def session(request: web.Request) -> web.Response:
        response = reply({})
        guard.admit((await body(request, "token"))["token"], request, response)
        return response

    application = web.Application(middlewares=[_explained, guarded], client_max_size=2 * MAX_FILE_BYTES)
    application[SERVICES] = console
    router = application.router
    files = {f"/static/{path.relative_to(STATIC).as_posix()}": path for path in STATIC.rglob("*")}
    files |= {"/": STATIC / "index.html", "/static/circle.svg": AVATAR.with_suffix(".svg")}
    public = {
        router.add_get(url, _sender(path)).resource for url, path in files.items() if path.suffix in _TYPES
    }
    public.add(router.add_post(SESSION, session).resource)
    application.add_routes(ROUTES)
    application.on_response_prepare.append(_add_headers)
    return application


def _sender(path: Path) -> Handler:
    async def send(_: web.Request) -> web.StreamResponse:
        return web.FileResponse(
            path, headers={"Content-Type": _TYPES[path.suffix], "Cache-Control": "no-cache"}
        )

    return send


@web.middleware
async def _explained(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Problem as problem:
        return reply({"error": str(problem)}, problem.status)
    except Refusal as refusal:
        return reply({"error": str(refusal), "markup": markup.tree(str(refusal))}, 422)
    except web.HTTPClientError as error:
        return reply({"error": f"{error.reason}: {request.method} {request.path}"}, error.status)
    except (CircleError, EmbeddingError, StoreError) as error:
        log.error("%s", error)
        return reply({"error": str(error)}, 503)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")  # Erased words must not live on in a cache.
