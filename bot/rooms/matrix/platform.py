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
from bot.rooms.matrix.room import room_id
from bot.rooms.matrix.saved import MAIN, Folder, Saved
from bot.rooms.matrix.session import Session
from bot.tasks import Background, until_one_ends
from personas import Cast
from storage.store import FILE_NAME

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
        # Someone watches the first start. A later one must not fail because a persona was added.
        has_run = (self._folder.data_dir / FILE_NAME).exists()
        for name in (MAIN,) if has_run else (MAIN, *self._cast.names):
            if not self._has_account(name):
                raise SetupError(f"{name or 'The circle'} has no Matrix account yet. Run {saved.command}.")
        logins = [saved.logins[name] for name in self._with_accounts(self._cast)]
        for login in logins:
            if not self._folder.key_store(login).exists():
                raise SetupError(f"The encryption keys of {login.user} are gone. Run {saved.command}.")
        if not saved.room:
            raise SetupError(f"Matrix set-up was not finished. Run {saved.command}.")
        try:
            async with Client(saved.homeserver) as client, asyncio.timeout(CHECK_SECONDS):
                for login in logins:
                    client.user_id, client.access_token = login.user, login.token
                    await client.request("GET", api("account", "whoami"))
        except Revoked:
            raise SetupError(
                f"The homeserver no longer accepts the token of {client.user_id}. Run {saved.command}."
            ) from None
        except (RoomError, TimeoutError):  # It may only be slower to start than we are.
            log.warning("The homeserver at %s does not answer. Circle will keep trying.", saved.homeserver)

    async def run(self, circle: Circle) -> None:
        services = circle.services
        async with AsyncExitStack() as stack:
            personas = {
                name: await stack.enter_async_context(
                    Account(self._folder, self._saved, self._saved.logins[name], listens=name == MAIN)
                )
                for name in self._with_accounts(services.cast)
            }
            identities = Identities(services.cast, personas.pop(MAIN), personas)
            background = await stack.enter_async_context(Background())
            # Set-up made that room, which is as good as an invitation.
            await circle.store.rooms.remember(f"home {room_id(self._saved.room or '')}", "yes")
            self._session = session = Session(circle, identities, self._inviters(circle), background)

            async def follow_edits() -> None:
                told = self._name_the_voiceless(identities, set())
                async for _ in services.in_force.changes():
                    session.follow_edit(self._inviters(circle))
                    told = self._name_the_voiceless(identities, told)

            await until_one_ends([session.run(), follow_edits()])

    async def room(self, room: str) -> Room | None:
        return self._session.room(room.partition(":")[2]) if self._session else None

    async def is_gone(self, room: str, link: str | None) -> bool | None:
        return await self._session.is_gone(room.partition(":")[2]) if self._session else None

    def _has_account(self, name: str) -> bool:
        return name in self._saved.logins and bool(self._saved.logins[name].token)

    def _with_accounts(self, cast: Cast) -> list[str]:
        return [name for name in (MAIN, *cast.names) if self._has_account(name)]

    def _inviters(self, circle: Circle) -> list[str]:
        return [*self._saved.moderators, *circle.config.matrix.inviters]

    def _name_the_voiceless(self, identities: Identities, told: set[str]) -> set[str]:
        voiceless = set(identities.cast.names).difference(identities.personas)
        for name in sorted(voiceless - told):
            log.warning(
                "%s has no Matrix account yet, so Circle's own stands in. Run %s and restart.",
                *(name, self._saved.command),
            )
        return voiceless
