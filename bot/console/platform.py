"""The console as a platform: it listens, joins its one room and serves the page."""

import asyncio
import errno
import logging
import socket
import sys

from aiohttp import web

from bot.circle import Circle
from bot.config.console import ConsoleSettings
from bot.config.secrets import secret
from bot.console.application import build_application
from bot.console.chat import ConsoleChat
from bot.console.guard import TOKEN_VARIABLE, Guard
from bot.console.services import ConsoleServices
from bot.errors import SetupError
from bot.rooms.base import Room
from bot.tasks import Background
from storage import Store

CLOSING_SECONDS = 0.2  # An event stream never ends by itself.

log = logging.getLogger(__name__)


class ConsolePlatform:
    name = "console"

    def __init__(self, settings: ConsoleSettings, host: str | None = None, port: int | None = None) -> None:
        self._host = (host or settings.host).strip("[]")
        self._port = settings.port if port is None else port
        self._guard = Guard(self._host, settings.hosts, secret(TOKEN_VARIABLE))
        self._socket: socket.socket | None = None
        self.url: str | None = None  # Set while it is serving.

    async def check(self) -> None:
        """Takes the port, so that one in use is reported before any model is loaded."""
        self._listening()

    async def run(self, circle: Circle) -> None:
        # Its own connection sees only what is committed, and a long search holds up no room.
        async with Store.open(circle.config.data_dir) as store, Background() as background:
            chat = await ConsoleChat.open(circle, background)
            await self.serve(ConsoleServices(lambda: circle.services, store, chat))

    async def room(self, room: str) -> Room | None:
        return None  # Its one room is joined from the start.

    async def serve(self, console: ConsoleServices) -> None:
        runner = web.AppRunner(
            build_application(console, self._guard),
            access_log=None,  # Addresses hold what people search for.
            handler_cancellation=True,
            shutdown_timeout=CLOSING_SECONDS,
        )
        await runner.setup()
        try:
            listening = self._listening()
            await web.SockSite(runner, listening).start()
            address, port = listening.getsockname()[:2]
            address = "localhost" if address in ("0.0.0.0", "::") else address
            self.url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
            log.info("The console is at %s/", self.url)
            if self._guard.made_its_token:  # Not through the log, which conceals tokens.
                print(
                    f"This link signs you in: {self.url}/?token={self._guard.token}",
                    file=sys.stderr,
                    flush=True,
                )
            await asyncio.Event().wait()
        finally:
            self.url = self._socket = None
            await runner.cleanup()

    def _listening(self) -> socket.socket:
        if self._socket is None:
            family = socket.AF_INET6 if ":" in self._host else socket.AF_INET
            try:
                self._socket = socket.create_server((self._host, self._port), family=family)
            except (OSError, TypeError, ValueError) as error:
                if getattr(error, "errno", None) == errno.EADDRINUSE:
                    raise SetupError(f"Port {self._port} is in use. Choose another with --port.") from None
                raise SetupError(
                    f"The console cannot listen on {self._host}, port {self._port}: {error}. "
                    "Give --host an address of this machine, and --port a number above 1023."
                ) from None
        return self._socket
