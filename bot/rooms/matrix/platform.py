"""The saved accounts as a platform of the circle."""

import asyncio
import logging
from contextlib import AsyncExitStack

from bot.circle import Circle
from bot.errors import RoomError, SetupError
from bot.rooms.base import Room
from bot.rooms.matrix.account import Account
from bot.rooms.matrix.client import Client, Revoked, api
from bot.rooms.matrix.identities import Identities
from bot.rooms.matrix.saved import MAIN, Folder, Saved
from bot.rooms.matrix.session import Session
from bot.tasks import Background
from personas import Cast

CHECK_SECONDS = 10

log = logging.getLogger(__name__)


class MatrixPlatform:
    name = "matrix"

    def __init__(self, folder: Folder, saved: Saved, cast: Cast) -> None:
        self._folder = folder
        self._saved = saved
        self._cast = cast
        self._session: Session | None = None

    async def check(self) -> None:
        saved = self._saved
        for name in (MAIN, *self._cast.names):
            if not ((login := saved.logins.get(name)) and login.token):
                raise SetupError(f"{name or 'The circle'} has no Matrix account yet. Run {saved.command}.")
            if not self._folder.key_store(login).exists():
                raise SetupError(f"The encryption keys of {login.user} are gone. Run {saved.command}.")
        if not saved.room:
            raise SetupError(f"Matrix set-up was not finished. Run {saved.command}.")
        try:
            async with Client(saved.homeserver) as client, asyncio.timeout(CHECK_SECONDS):
                for login in (saved.logins[name] for name in (MAIN, *self._cast.names)):
                    client.user_id, client.access_token = login.user, login.token
                    await client.request("GET", api("account", "whoami"))
        except Revoked:
            raise SetupError(
                f"The homeserver no longer accepts the token of {client.user_id}. Run {saved.command}."
            ) from None
        except (RoomError, TimeoutError):  # It may only be slower to start than we are.
            log.warning("The homeserver at %s does not answer. Circle will keep trying.", saved.homeserver)

    async def run(self, circle: Circle) -> None:
        async with AsyncExitStack() as stack:
            personas = {
                name: await stack.enter_async_context(
                    Account(self._folder, self._saved, self._saved.logins[name], listens=name == MAIN)
                )
                for name in (MAIN, *self._cast.names)
            }
            identities = Identities(self._cast, personas.pop(MAIN), personas)
            background = await stack.enter_async_context(Background())
            inviters = [*self._saved.moderators, *circle.services.config.matrix.inviters]
            self._session = Session(circle, identities, inviters, background)
            await self._session.run()

    async def room(self, room: str) -> Room | None:
        return self._session.room(room.partition(":")[2]) if self._session else None
