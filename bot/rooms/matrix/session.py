"""Keeps the accounts in sync, answers invitations, and gives each room a reader."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial

import nio

from bot.circle import Circle
from bot.errors import RoomError
from bot.rooms.matrix import translate
from bot.rooms.matrix.account import Account
from bot.rooms.matrix.client import Unreachable, api, persevere
from bot.rooms.matrix.decryption import Decryption, opened
from bot.rooms.matrix.identities import Identities
from bot.rooms.matrix.listener import Listener
from bot.rooms.matrix.polls import RoomPolls
from bot.rooms.matrix.reader import Reader
from bot.rooms.matrix.room import MatrixRoom, room_id
from bot.rooms.matrix.surroundings import RoomHistory
from bot.tasks import Background, until_one_ends

LONG_POLL_SECONDS = 30
# Personas sync for their keys alone. Long polls would have the homeserver work out each event eight times.
PERSONA_SYNC_SECONDS = 20
JOINING_PATIENCE_SECONDS = 300

log = logging.getLogger(__name__)


class Session:
    def __init__(
        self, circle: Circle, identities: Identities, inviters: Sequence[str], background: Background
    ) -> None:
        self._circle = circle
        self._store = circle.store
        self._identities = identities
        self._main = identities.main
        self._inviters = inviters
        self._background = background
        self._decryption = Decryption(identities.main)
        self._rooms: dict[str, MatrixRoom] = {}  # Kept after leaving, as the circle keeps their coordinators.
        self._readers: dict[str, tuple[Reader, asyncio.Task[None]]] = {}
        self._connected = False
        self._lost_track = True  # Whether events may have gone by unseen.

    def room(self, address: str) -> MatrixRoom | None:
        return self._rooms[address] if address in self._readers else None

    async def is_gone(self, address: str) -> bool | None:
        """None if the homeserver does not answer."""
        if address in self._readers:
            return False
        with suppress(RoomError):
            if (
                joined := (await self._main.request("GET", api("joined_rooms"))).get("joined_rooms")
            ) is not None:
                return address not in joined
        return None

    async def run(self) -> None:
        await until_one_ends([self._listen(), *map(_keep_keys, self._identities.personas.values())])

    def follow_edit(self, inviters: Sequence[str]) -> None:
        """The config or the cast has changed."""
        services = self._circle.services
        self._inviters, self._identities.cast = inviters, services.cast

    async def _listen(self) -> None:
        while True:
            await persevere(self._sync, despite=Exception)

    async def _sync(self) -> None:
        afresh, connected = self._lost_track, self._connected
        self._lost_track, self._connected = True, False  # Until this has gone well.
        try:
            response = await self._main.update(LONG_POLL_SECONDS if connected else 0, full_state=afresh)
        except RoomError:
            self._lost_track = afresh
            raise
        await self._decryption.take_in(response)
        for address in response.rooms.invite:
            self._background.start(self._answer_invitation(address))
        for address in list(self._main.rooms if afresh else response.rooms.join):
            await self._pass_on(
                address, response.next_batch, None if afresh else response.rooms.join[address]
            )
        for address in {*response.rooms.leave, *(await self._left_unseen() if afresh else ())}:
            await self._removed_from(address)
        if not connected:
            names = ", ".join(self._rooms[address].name for address in self._readers) or "no room"
            log.info("Connected to Matrix as %s, in %s.", self._main.user_id, names)
        self._lost_track, self._connected = False, True

    async def _pass_on(self, address: str, token: str, news: nio.RoomInfo | None) -> None:
        if is_new := address not in self._readers:
            room = self._known_room(address)
            coordinator = await self._circle.join(room, start=False)
            reader = Reader(Listener(room, self._circle, coordinator, self._decryption, self._background))
            self._readers[address] = reader, self._background.start(reader.run())
        reader, _ = self._readers[address]
        if is_new or not news or news.timeline.limited:
            reader.add(token, None)
        elif news.timeline.events:
            reader.add(token, [opened(event) for event in news.timeline.events])
        for notice in news.ephemeral if news else ():
            for user in notice.users if isinstance(notice, nio.TypingNoticeEvent) else ():
                if not self._identities.is_ours(user):
                    reader.listener.coordinator.typing(translate.person_id(user))

    def _known_room(self, address: str) -> MatrixRoom:
        if address not in self._rooms:
            addressing = self._circle.services.addressing
            self._rooms[address] = room = MatrixRoom(address, self._identities, addressing, self._background)
            room.surroundings = RoomHistory(room, self._decryption, self._circle.clock)
            room.polls = RoomPolls(room, self._decryption)
        return self._rooms[address]

    async def _answer_invitation(self, address: str) -> None:
        if not (invitation := self._main.invited_rooms.pop(address, None)):
            return
        inviter = invitation.inviter or ""
        if allowed := any(fnmatchcase(inviter, pattern) for pattern in self._inviters):
            await self._store.rooms.remember(f"inviter {room_id(address)}", inviter)
        else:
            log.warning(
                "Declined an invitation from %s. To allow it, list that user in 'matrix.inviters'.", inviter
            )
        answer = partial(
            self._main.request, "POST", api("rooms", address, "join" if allowed else "leave"), {}
        )
        try:
            await persevere(answer, for_seconds=JOINING_PATIENCE_SECONDS)
        except RoomError as error:
            log.error("The invitation to %s could not be answered. %s", address, error)

    async def _left_unseen(self) -> set[str]:
        enabled = {room.id for room in await self._store.rooms.all() if room.enabled}
        joined = (await self._main.request("GET", api("joined_rooms")))["joined_rooms"]
        ours = {room.removeprefix(room_id("")) for room in enabled if room.startswith(room_id(""))}
        return ours.difference(joined)

    async def _removed_from(self, address: str) -> None:
        """The circle goes off there, and the personas leave too: without it they are deaf."""
        if reading := self._readers.pop(address, None):
            reading[1].cancel()
        if not await self._store.rooms.get(room_id(address)):
            return
        await self._circle.join(self._known_room(address), start=False)
        log.info("Circle is no longer in %s, and is switched off there.", address)
        await self._circle.switch_off(room_id(address))
        for persona in self._identities.personas.values():
            with suppress(RoomError):
                await persona.request("POST", api("rooms", address, "leave"), {})


async def _keep_keys(persona: Account) -> None:
    async def sync() -> None:
        with suppress(Unreachable):  # The main account reports that.
            await persona.update()

    while True:
        await persevere(sync, despite=Exception)
        await asyncio.sleep(PERSONA_SYNC_SECONDS)
