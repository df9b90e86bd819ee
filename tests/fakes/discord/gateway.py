"""The WebSocket side.

A session outlives its connection and numbers every event, so a resume can replay. Events are queued
synchronously: whatever a test does after `drop()` or `invalidate()` and before its next `await` is
certain to fall in the gap.
"""

import asyncio
import contextlib
import json
import secrets
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from . import payloads, permissions

DISPATCH, HEARTBEAT, IDENTIFY, PRESENCE, RESUME, INVALID_SESSION, HELLO, ACK = 0, 1, 2, 3, 6, 9, 10, 11
GUILDS, MEMBERS, PRESENCES, MESSAGES, TYPING, CONTENT = (1 << bit for bit in (0, 1, 8, 9, 11, 15))
POLLS = 1 << 24


class Connection:
    def __init__(self, socket):
        self.socket = socket
        self.outbox = asyncio.Queue()
        self.session = None

    def send(self, op, data=None):
        self.outbox.put_nowait(json.dumps({"op": op, "d": data, "s": None, "t": None}))

    def close(self, code):
        self.outbox.put_nowait(code)

    async def write(self):
        with contextlib.suppress(ConnectionError):
            while isinstance(item := await self.outbox.get(), str):
                await self.socket.send_str(item)
            # A bare frame leaves hanging up to the client. Hanging up here could lose the code to a reset.
            await self.socket.send_frame(item.to_bytes(2, "big"), WSMsgType.CLOSE)


@dataclass(eq=False)
class Session:
    bot: object
    intents: int
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    connection: Connection | None = None
    frames: list = field(default_factory=list, repr=False)
    acknowledged: int = 0
    shard: tuple = (0, 1)

    def serves(self, guild):
        return (guild.id >> 22) % self.shard[1] == self.shard[0]

    def send(self, event, data):
        frame = json.dumps({"op": DISPATCH, "t": event, "s": len(self.frames) + 1, "d": data})
        self.frames.append(frame)
        if self.connection:
            self.connection.outbox.put_nowait(frame)

    def attach(self, connection):
        self.connection, connection.session = connection, self

    def detach(self):
        connection, self.connection = self.connection, None
        if connection:
            connection.session = None
        return connection


class Gateway:
    def __init__(self, world):
        self.world = world
        self.sessions = []
        self.identifies = []  # the bot behind each accepted IDENTIFY, in order
        self.resumes = []
        self.handshakes = 0
        self._refusals = []
        self._transports = set()
        self._open = asyncio.Event()
        self._open.set()

    def connected(self, bot):
        return any(session.connection for session in self.sessions_of(bot))

    def sessions_of(self, bot=None):
        return [session for session in self.sessions if bot in (None, session.bot)]

    def drop(self, bot=None, *, code=4000):
        """Close the socket. With the default code the client resumes, and missed events are replayed."""
        for session in self.sessions_of(bot):
            if connection := session.detach():
                connection.close(code)

    def invalidate(self, bot=None):
        """End the session. The client must identify again, and missed events are gone."""
        for session in self.sessions_of(bot):
            self.sessions.remove(session)
            if connection := session.detach():
                connection.send(INVALID_SESSION, False)

    def refuse_handshake(self, status=503, *, times=1):
        self._refusals += [status] * times

    @contextlib.contextmanager
    def paused(self):
        """Keep new connections waiting, so that a gap can span awaits."""
        self._open.clear()
        try:
            yield
        finally:
            self._open.set()

    def publish(self, event, data, *, guild, intent=GUILDS, channel=None):
        """`data` may be a function of the session, for payloads that depend on who is looking."""
        for session in self.sessions:
            visible = (
                permissions.can_view(session.bot, channel) if channel else session.bot.id in guild.members
            )
            if visible and session.intents & intent and session.serves(guild):
                session.send(event, data(session) if callable(data) else data)

    def send_guild(self, session, guild, **extra):
        if session.intents & GUILDS:
            data = payloads.guild(guild, self.world.channels.values(), session.bot)
            session.send("GUILD_CREATE", data | extra)

    def ask_for_heartbeats(self):
        """Return a check that turns true once connected clients have read every event sent so far."""
        sent = {session: len(session.frames) for session in self.sessions if session.connection}
        for session in sent:
            session.connection.send(HEARTBEAT)
        return lambda: all(each.acknowledged >= count or not each.connection for each, count in sent.items())

    def shut_down(self):
        self._open.set()
        for transport in list(self._transports):
            transport.abort()

    async def handle(self, request):
        self.handshakes += 1
        await self._open.wait()
        if self._refusals:
            return web.Response(status=self._refusals.pop(0))
        transport = request.transport
        if transport is None:
            return web.Response(status=503)
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self._transports.add(transport)
        connection = Connection(socket)
        connection.send(HELLO, {"heartbeat_interval": 41250})
        writer = asyncio.create_task(connection.write())
        try:
            while (frame := await socket.receive()).type is WSMsgType.TEXT:
                self._receive(connection, frame.json())
            if connection.session and frame.type is WSMsgType.CLOSE and frame.data in (1000, 1001):
                self.sessions.remove(connection.session)
        finally:
            self._transports.discard(transport)
            if connection.session:
                connection.session.detach()
            writer.cancel()
            await asyncio.wait([writer])
        return socket

    def _receive(self, connection, frame):
        op, data = frame.get("op"), frame.get("d")
        if op == HEARTBEAT:
            if connection.session:
                connection.session.acknowledged = data or 0
            connection.send(ACK)
        elif op in (IDENTIFY, RESUME):
            bot = self.world.bot_with_token(data.get("token"))
            if bot is None:
                connection.close(4004)
            elif op == IDENTIFY:
                self._identify(connection, bot, data.get("intents"), tuple(data.get("shard") or (0, 1)))
            else:
                self._resume(connection, bot, data)
        elif op != PRESENCE:
            self.world.violations.append(f"gateway: unknown opcode {op}")
            connection.close(4001)

    def _identify(self, connection, bot, intents, shard):
        if not isinstance(intents, int):
            connection.close(4013)
            return
        if intents & (MEMBERS | PRESENCES) or (intents & CONTENT and not bot.message_content):
            connection.close(4014)
            return
        session = Session(bot, intents, shard=shard)
        session.attach(connection)
        self.sessions.append(session)
        self.identifies.append(bot)
        guilds = [g for g in self.world.guilds.values() if bot.id in g.members and session.serves(g)]
        application = payloads.application(bot, self.world.owner)
        ready = {
            "v": 10,
            "user": payloads.user(bot),
            "session_id": session.id,
            "shard": list(shard),
            "resume_gateway_url": self.world.gateway_url,
            "guilds": [{"id": str(guild.id), "unavailable": True} for guild in guilds],
            "application": {"id": application["id"], "flags": application["flags"]},
        }
        session.send("READY", ready)
        for guild in guilds:
            self.send_guild(session, guild, unavailable=False)

    def _resume(self, connection, bot, data):
        session = next((each for each in self.sessions_of(bot) if each.id == data.get("session_id")), None)
        if session is None:
            connection.send(INVALID_SESSION, False)
            return
        session.detach()
        session.attach(connection)
        self.resumes.append(bot)
        for frame in session.frames[data.get("seq") or 0 :]:
            connection.outbox.put_nowait(frame)
        session.send("RESUMED", {})
