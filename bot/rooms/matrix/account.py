"""One signed-in device: it syncs, keeps its keys in order, and sends.

Every message leaves through `say`, which asks the homeserver about encryption before it sends plain text.
"""

import asyncio
import json
import logging
import secrets
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from urllib.parse import quote

import nio
import vodozemac
from nio.store import SqliteStore

from bot.errors import RoomError, SetupError
from bot.rooms.matrix.client import Client, Json, Refused, Unreachable, api, persevere
from bot.rooms.matrix.saved import Folder, Login, Saved

SENDING_PATIENCE_SECONDS = 300
TIMELINE_LIMIT = 50

Composer = Callable[[bool], Awaitable[Json]]  # From whether the room is encrypted to a message's content.

log = logging.getLogger(__name__)


class Account(Client):
    """One that `listens` is kept in sync by its owner. The others sync before they encrypt."""

    def __init__(self, folder: Folder, saved: Saved, login: Login, *, listens: bool = False) -> None:
        store = folder.key_store(login)
        store.touch(mode=0o600)
        config = nio.AsyncClientConfig(store=SqliteStore, store_name=store.name, pickle_key=saved.pickle_key)
        super().__init__(saved.homeserver, login.user, store_path=str(store.parent), config=config)
        try:
            # nio writes to it on the event loop, where the default journal costs several waits for the disk.
            with closing(sqlite3.connect(store)) as database:
                database.execute("PRAGMA journal_mode = WAL")
            self.restore_login(login.user, login.device, login.token)
        except (sqlite3.Error, vodozemac.LibolmPickleException):
            raise SetupError(
                f"The keys in {store} are damaged. Delete that file and run {saved.command}."
            ) from None
        self._listens = listens
        self._filter = _sync_filter(listens)
        self._syncing = asyncio.Lock()
        self._using_keys = asyncio.Lock()

    async def update(self, wait_seconds: int = 0, *, full_state: bool = False) -> nio.SyncResponse:
        async with self._syncing:
            since = self.next_batch
            if full_state:
                self.next_batch = ""  # Or nio ignores a response that has the state but no news.
            response = await self.sync(1000 * wait_seconds, self._filter, since, full_state or None)
        if not isinstance(response, nio.SyncResponse):
            raise Unreachable("Something other than the homeserver answers at its address.")
        for room in response.rooms.leave:
            self.rooms.pop(room, None)
        # A homeserver may leave out a count of zero. nio overlooks both, and would never publish keys again.
        if self.olm and not response.device_key_count.signed_curve25519:
            self.olm.uploaded_key_count = 0
        # This can wait for the next sync, whereas the response cannot be had twice.
        with suppress(RoomError):
            await self._tend_keys()
        return response

    async def say(self, room: str, transaction: str, compose: Composer, kind: str = "m.room.message") -> str:
        """Returns the event's id. The homeserver takes one transaction once, so trying again is safe."""

        async def attempt() -> str:
            encrypted = await self._is_encrypted(room)
            sent_as, content = kind, await compose(encrypted)
            if encrypted and kind != "m.reaction":  # All that a reaction says travels in clear anyway.
                sent_as, content = await self._encrypt(room, kind, content)
            # After a rate limit we start over: the room may have been encrypted meanwhile.
            path = api("rooms", room, "send", sent_as, transaction)
            if not (event := (await self.request("PUT", path, content, wait=False)).get("event_id")):
                raise Unreachable("Something other than the homeserver answers at its address.")
            return str(event)

        return await persevere(attempt, for_seconds=SENDING_PATIENCE_SECONDS)

    async def said(self, room: str) -> dict[str, str]:
        """The latest events of this device by their transaction, which a homeserver forgets after a day."""
        own = quote(json.dumps({"senders": [self.user_id]}))
        path = api("rooms", room, "messages") + f"?dir=b&limit=100&filter={own}"
        page = await persevere(lambda: self.request("GET", path), for_seconds=SENDING_PATIENCE_SECONDS)
        return {
            transaction: event["event_id"]
            for event in page.get("chunk", [])
            if (transaction := event.get("unsigned", {}).get("transaction_id"))
        }

    async def publish_keys(self) -> None:
        """nio saves new keys only once the answer is in. If that is lost, the published ones are useless."""
        assert self.olm
        keys = self.olm.share_keys()
        self.olm.save_account()
        answer = await self.request("POST", api("keys", "upload"), keys)
        self.olm.handle_response(nio.KeysUploadResponse.from_dict(answer))

    def _handle_decrypt_to_device(self, to_device_event: nio.ToDeviceEvent) -> nio.ToDeviceEvent | None:
        """Anyone can send a device anything. On rubbish nio raises, and drops the rest of the sync."""
        try:
            return super()._handle_decrypt_to_device(to_device_event)
        except Exception as error:
            log.warning("%s was sent a key that cannot be read (%s).", self.user_id, type(error).__name__)
            return None

    async def _is_encrypted(self, room: str) -> bool:
        """Encryption is never switched off, so only a "no" can be out of date."""
        if room in self.encrypted_rooms:
            return True
        return await self.lookup(api("rooms", room, "state", "m.room.encryption")) is not None

    async def _encrypt(self, room_id: str, kind: str, content: Json) -> tuple[str, Json]:
        if not self._listens:
            await self.update()
        if not (room := self.rooms.get(room_id)):
            raise Refused(403, {"error": f"{self.user_id} is not in the room"})
        room.encrypted = True
        assert self.olm
        async with self._using_keys:
            if not room.members_synced:
                await self.joined_members(room_id)
            if self.should_query_keys:
                await self.keys_query()
            while self.olm.should_share_group_session(room_id):
                await self._share_room_key(room)
            encrypted: tuple[str, Json] = self.encrypt(room_id, kind, content)
            return encrypted

    async def _share_room_key(self, room: nio.MatrixRoom) -> None:
        """With every device of every member: people cannot verify a bot, nor it them."""
        assert self.olm
        try:
            shared = await self.share_group_session(room.room_id, ignore_unverified_devices=True)
        finally:
            self.sharing_session.pop(room.room_id, None)  # nio leaves this behind if it fails early.
        reachable = {
            (user, device.id)
            for user in room.users
            for device in self.device_store.active_user_devices(user)
            if self.olm.session_store.get(device.curve25519)
        }
        if reachable - shared.users_shared_with:  # nio counts a key as shared even if sending it failed.
            self.invalidate_outbound_session(room.room_id)
            raise Unreachable("The room's key did not reach all its members.")

    async def _tend_keys(self) -> None:
        async with self._using_keys:
            if self.should_upload_keys:
                await self.publish_keys()
            if self.should_query_keys:
                await self.keys_query()
            if self.should_claim_keys:
                await self.keys_claim(self.get_users_for_key_claiming())
            for message in list(self.outgoing_to_device_messages):
                await self.to_device(message)


def _sync_filter(listens: bool) -> Json:
    # Synapse answers a repeated request from a cache for two minutes. The made-up type makes ours new.
    nothing = {"not_types": ["*", secrets.token_hex(8)]}
    timeline = {} if listens else {"types": ["m.room.member", "m.room.encryption"]}
    return {
        "presence": nothing,
        "account_data": nothing,
        "room": {
            "timeline": {"limit": TIMELINE_LIMIT, **timeline},
            "ephemeral": {"types": ["m.typing"]} if listens else nothing,
            "account_data": nothing,
        },
    }
