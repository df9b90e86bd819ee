"""Opens encrypted events, or says why one stays shut."""

import asyncio
import re
from contextlib import suppress

import nio
from cachetools import LRUCache

from bot.rooms.matrix.account import Account
from bot.rooms.matrix.events import Event, field

_SAID = re.compile(r"m\.room\.message|m\.reaction|(?:m|org\.matrix\.msc3381)\.poll\.\w+")
_NEW_KEY = "In Element, `/discardsession` makes a new key; then write again."
NO_KEY = f"Its key never reached me: your client did not know of my device when it made the key. {_NEW_KEY}"
UNVERIFIED = (
    "Your client withholds its key, because it is set to write only to verified devices. Switch that off "
    "for this room, then write again."
)
WITHHELD = f"Your client withholds its key from my device. {_NEW_KEY}"
DAMAGED = f"It is damaged, older than the key that I was given, or in an unknown cipher. {_NEW_KEY}"


class Undecryptable(Exception):
    """The message is the reason, worded for the sender."""


class Decryption:
    def __init__(self, account: Account) -> None:
        self._account = account
        self._withheld: LRUCache[tuple[str, str], str] = LRUCache(1000)
        self._keys_came = asyncio.Condition()

    async def take_in(self, response: nio.SyncResponse) -> None:
        """nio has stored the keys among these, but drops the refusals."""
        for each in filter(None, response.to_device_events):
            if (event := Event(each.source)).type == "m.room_key.withheld":
                self._withheld[event.sender, session_of(event)] = field(event.content, "code", kind=str)
        async with self._keys_came:
            self._keys_came.notify_all()

    async def open(self, event: Event, room: str, patience_seconds: float) -> Event:
        """A key travels apart from its message, and may come a little later."""
        session, account = session_of(event), self._account
        if not session or event.content.get("algorithm") != "m.megolm.v1.aes-sha2":
            raise Undecryptable(DAMAGED)
        with suppress(TimeoutError):
            async with asyncio.timeout(patience_seconds), self._keys_came:
                await self._keys_came.wait_for(
                    lambda: self._sender_key(session) or (event.sender, session) in self._withheld
                )
        if not (sender_key := self._sender_key(session)):
            code = self._withheld.get((event.sender, session))
            raise Undecryptable(
                NO_KEY if code is None else UNVERIFIED if code == "m.unverified" else WITHHELD
            )
        # Clients may leave out these two fields, which nio insists on.
        content = {"device_id": "", **event.content, "sender_key": sender_key}
        sealed = nio.Event.parse_event(event.source | {"content": content, "room_id": room})
        if isinstance(sealed, nio.MegolmEvent):
            with suppress(nio.EncryptionError):
                return opened(account.decrypt_event(sealed))
        raise Undecryptable(DAMAGED)

    def _sender_key(self, session: str) -> str | None:
        assert self._account.olm
        known = self._account.olm.inbound_group_store
        return next((each.sender_key for each in known if each.id == session), None)


def opened(event: nio.Event | nio.BadEvent | nio.UnknownBadEvent) -> Event:
    """The homeserver cannot check what is encrypted, so a redaction or a join in there counts for nothing."""
    if getattr(event, "decrypted", False) and not _SAID.fullmatch(str(event.source.get("type"))):
        return Event(event.source | {"type": ""})
    return Event(event.source)


def session_of(event: Event) -> str:
    return field(event.content, "session_id", kind=str)
