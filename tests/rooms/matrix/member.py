"""A person with a Matrix client of their own: plain nio, sharing no code with the circle."""

import asyncio
import inspect
import time
from urllib.parse import quote

import nio
from nio.crypto import decrypt_attachment
from nio.store import SqliteMemoryStore


async def eventually(look, timeout=60):
    """The first true value. For looks that ask the homeserver, and so must not come too fast."""
    deadline = time.monotonic() + timeout
    while not (value := await look()):
        assert time.monotonic() < deadline, f"Never came true: {inspect.getsource(look).strip()}"
        await asyncio.sleep(0.05)
    return value


class Member:
    def __init__(self, synapse, login):
        self.synapse = synapse
        self.id, self.token = login["user_id"], login["access_token"]
        config = nio.AsyncClientConfig(store=SqliteMemoryStore)
        self.client = nio.AsyncClient(synapse.url, config=config)
        self.client.restore_login(self.id, login["device_id"], self.token)

    def call(self, method, *segments, body=None, query=""):
        path = "/_matrix/client/v3/" + "/".join(quote(segment, safe="") for segment in segments)
        return self.synapse.call(method, path + query, body, self.token)

    async def sync(self):
        response = await self.client.sync(sync_filter={"presence": {"not_types": ["*"]}})
        if self.client.should_query_keys:
            await self.client.keys_query()
        return response

    async def send(self, room, content, kind="m.room.message"):
        """Encrypted if the room is. Returns the event's id."""
        await self.sync()
        return (await self.client.room_send(room, kind, content, ignore_unverified_devices=True)).event_id

    def send_raw(self, room, content, kind="m.room.message"):
        return self.call("PUT", "rooms", room, "send", kind, str(time.monotonic_ns()), body=content)[
            "event_id"
        ]

    def redact(self, room, event):
        return self.call("PUT", "rooms", room, "redact", event, str(time.monotonic_ns()), body={})["event_id"]

    def set_state(self, room, kind, **changes):
        content = self.call("GET", "rooms", room, "state", kind) | changes
        self.call("PUT", "rooms", room, "state", kind, body=content)

    def set_level(self, room, user, level):
        users = self.call("GET", "rooms", room, "state", "m.room.power_levels")["users"]
        self.set_state(room, "m.room.power_levels", users=users | {user: level})

    def membership(self, room, user):
        return self.call("GET", "rooms", room, "state", "m.room.member", user)["membership"]

    async def open(self, file):
        """An encrypted attachment's content."""
        sealed = (await self.client.download(file["url"])).body
        return decrypt_attachment(sealed, file["key"]["k"], file["hashes"]["sha256"], file["iv"])

    def wire(self, room):
        """The room's latest events as the homeserver holds them, oldest first."""
        return self.call("GET", "rooms", room, "messages", query="?dir=b&limit=500")["chunk"][::-1]

    async def messages(self, room, senders):
        """What these senders wrote, as far as this client can read it."""
        await self.sync()
        wanted = {"senders": list(senders), "types": ["m.room.message", "m.room.encrypted"]}
        page = await self.client.room_messages(room, limit=500, message_filter=wanted)
        return [event.source for event in page.chunk[::-1] if event.source["type"] == "m.room.message"]
