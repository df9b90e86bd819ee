"""The HTTP side: parse, authenticate, apply faults, call the route, and log."""

import json
import re
import time
import traceback

from aiohttp import web

from . import rules
from .errors import Refusal, Violation
from .model import File, Request
from .openapi import configured_spec
from .routes import ROUTES, match

REQUEST_LIMIT_BYTES = 25 * 1024 * 1024


class Rest:
    def __init__(self, world, faults):
        self._world = world
        self._faults = faults
        self._spec = configured_spec()

    async def handle(self, http):
        request = Request(http.method, http.path.removeprefix("/api/v10"), dict(http.query))
        response = await self._answer(http, request)
        # A body refused as invalid is not held against the description as well, so that a test of Discord's
        # limits has the same outcome with and without the file.
        if self._spec and request.route and request.code != 50035 and not http.content.exception():
            for problem in self._spec.problems(ROUTES[request.route].template, request):
                self._record(request, f"against the OpenAPI description, {problem}")
        return response

    async def _answer(self, http, request):
        try:
            try:
                route = await self._read(http, request)
            finally:
                self._world.requests.append(request)
            fault = self._faults.take(request)
            if fault and not fault.after:
                await _inject(fault)
            result = route.handler(self._world, request)
            if fault and fault.after:
                await _inject(fault)
        except ConnectionError:
            if http.transport:
                http.transport.abort()
            return web.Response()
        except Refusal as refusal:
            if isinstance(refusal, Violation):
                self._record(request, refusal)
            request.error = refusal.body
            return _respond(request, refusal.status, refusal.body)
        except Exception:
            # A 500 would cost 25 seconds of retries and bury the cause.
            self._record(request, f"the fake could not handle this\n{traceback.format_exc()}")
            return _respond(request, 400, {"code": 0, "message": "400: Bad Request"})
        return _respond(request, 204 if result is None else 200, result)

    async def _read(self, http, request):
        route, request.params = match(self._world, request.method, http.path)
        request.route = route.name
        request.bot = self._world.bot_with_token(http.headers.get("Authorization", "").removeprefix("Bot "))
        if http.content_type == "multipart/form-data":
            await _read_multipart(http, request)
        elif raw := await http.read():
            if http.content_type != "application/json":
                raise Violation(f"the body is {http.content_type}")
            request.body = json.loads(raw)
        if route.needs_bot and request.bot is None:
            raise Refusal(0)
        rules.only(request.query, route.query, "the query")
        if route.fields is not None:
            request.body = request.body or {}
            rules.only(request.body, route.fields, "the body")
        return route

    def _record(self, request, problem):
        self._world.violations.append(f"{request.method} {request.path}: {problem}")


async def _inject(fault):
    if fault.gate:
        await fault.gate.wait()
    elif fault.drop:
        raise ConnectionAbortedError
    else:
        raise fault.refusal


async def _read_multipart(http, request):
    async for part in await http.multipart():
        data = bytes(await part.read())
        if part.name == "payload_json":
            request.body = json.loads(data)
        elif found := re.fullmatch(r"files\[(\d+)]", part.name):
            request.files[int(found[1])] = File(part.filename, data)
        else:
            raise Violation(f"the form has an unknown part {part.name!r}")
    if sum(len(file.data) for file in request.files.values()) > REQUEST_LIMIT_BYTES:
        raise Refusal(40005)


def _respond(request, status, data):
    request.status = status
    reset_after = data["retry_after"] if status == 429 and "retry_after" in data else 1
    headers = {
        # discord.py takes a 429 without Via for a Cloudflare ban.
        "Via": "1.1 google",
        "X-RateLimit-Bucket": request.route or "unknown",
        "X-RateLimit-Limit": "50",
        "X-RateLimit-Remaining": "0" if status == 429 else "49",
        "X-RateLimit-Reset": str(time.time() + reset_after),
        "X-RateLimit-Reset-After": str(reset_after),
    }
    if data is None:
        return web.Response(status=status, headers=headers)
    # discord.py compares the content type exactly, so there must be no charset.
    headers["Content-Type"] = "application/json"
    return web.Response(status=status, body=json.dumps(data).encode(), headers=headers)
