"""The fake's life cycle, and the ways to watch it."""

import asyncio
import functools
import inspect
import time

import yarl
from aiohttp import web
from discord.gateway import DiscordWebSocket
from discord.http import Route

from . import attachments
from .admin import Admin
from .faults import Faults
from .people import People
from .rest import REQUEST_LIMIT_BYTES, Rest
from .routes import ROUTES

POLL_S = 0.005


class FakeDiscord(Admin, People):
    def __init__(self):
        super().__init__()
        self.faults = Faults(self)

    async def __aenter__(self):
        # Above Discord's limit, so that an oversized upload gets Discord's error and not aiohttp's.
        app = web.Application(client_max_size=4 * REQUEST_LIMIT_BYTES)
        app.router.add_get("/gateway", self.gateway.handle)
        app.router.add_get(r"/attachments/{id:\d+}/{name:.+}", functools.partial(attachments.download, self))
        app.router.add_route("*", "/{path:.*}", Rest(self, self.faults).handle)
        # An access log would put tokens where tests check that the product logs none.
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.origin = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self._replaced = Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY
        Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY = self.api_url, yarl.URL(self.gateway_url)
        return self

    async def __aexit__(self, kind, error, traceback):
        try:
            self.faults.clear()
            self.gateway.shut_down()
            await self._runner.cleanup()
        finally:
            Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY = self._replaced
        if self.violations:
            report = "Requests that no correct client makes:\n" + "\n".join(self.violations)
            if error is None:
                raise AssertionError(report)
            error.add_note(report)

    def messages(self, channel, *, by=None):
        """What the channel shows now, oldest first. `by` is an author or an author's name."""
        return [each for each in channel.messages if by in (None, each.author, each.author_name)]

    def calls(self, route):
        assert route in ROUTES, f"no route is named {route!r}; there are {sorted(ROUTES)}"
        return [request for request in self.requests if request.route == route]

    @property
    def refused(self):
        return [request for request in self.requests if request.error]

    async def until(self, predicate, timeout=10, *, what=None):
        """Return the predicate's first true value. It is polled, so it may look at anything, and be async."""
        __tracebackhide__ = True
        deadline = time.monotonic() + timeout
        while True:
            value = predicate()
            if inspect.isawaitable(value):
                value = await value
            if value:
                return value
            if self.violations or time.monotonic() > deadline:
                reason = "a violation" if self.violations else f"{timeout} s"
                raise AssertionError(
                    f"Gave up after {reason} on: {what or _source(predicate)}\n{self._state()}"
                )
            await asyncio.sleep(POLL_S)

    async def delivered(self, timeout=10):
        """Wait until connected clients have read every event so far. Their handlers may still be running."""
        await self.until(self.gateway.ask_for_heartbeats(), timeout, what="the clients to read their events")

    def _state(self):
        sections = {
            "Violations": self.violations,
            "Connected": [bot.name for bot in self.bots.values() if self.gateway.connected(bot)],
            "Last messages": self.posted[-10:],
            "Last refusals": self.refused[-5:],
            "Last requests": self.requests[-10:],
        }
        return "\n".join(
            f"{title}:" + ("".join(f"\n  {line}" for line in lines) or " none")
            for title, lines in sections.items()
        )


def _source(predicate):
    try:
        return inspect.getsource(predicate).strip()
    except (OSError, TypeError):
        return repr(predicate)
