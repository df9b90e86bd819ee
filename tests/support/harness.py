"""Runs the real circle (store, embedder, force model, model clients) with a clock that a test can move."""

import asyncio
import functools
import inspect
import itertools
import time
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime, timedelta

from bot.app.reloading import Reloader
from bot.circle import Circle
from bot.commands import Call, run_typed
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.rooms.base import Incoming, Person, Place
from bot.services import open_services
from bot.timings import Timings
from storage import Post

ADA = Person("test:ada", "Ada")
BEN = Person("test:ben", "Ben")
MOD = Person("test:mod", "Mo", moderator=True)

_post_ids = itertools.count(1)

USERS_VOICES = Config().voices.model_dump()  # For tests of main paths: see `Harness`.


async def until(predicate, timeout=20):
    """The predicate's first true value."""
    deadline = time.monotonic() + timeout
    while True:
        value = predicate()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        assert time.monotonic() < deadline, f"Never came true: {inspect.getsource(predicate).strip()}"
        await asyncio.sleep(0.005)


class Clock:
    def __init__(self):
        self._offset = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self._offset

    def advance(self, **span):
        self._offset += timedelta(**span)

    def set(self, moment):
        self._offset = datetime.fromisoformat(moment) - datetime.now(UTC)


@functools.cache
def _usual_cast():
    return assemble_cast(Config().cast)


class Harness:
    def __init__(self, data_dir, model_url, embedder):
        self.clock = Clock()
        self.timings = Timings()
        self.embedder = embedder
        self._settings = {
            "data_dir": data_dir,
            "model": {"url": model_url, "name": "scripted"},
            "room": {"pace_seconds": 0, "settle_seconds": 0},
            "forces": {"seed": 1},
            "embedding": {"sides": None},  # Scripted replies take no side.
            # Off unless a test is about them, so that each turn is one scripted reply.
            "voices": {"views": False, "steering": False, "soft_retries": False, "journals": False},
        }
        self._stack = AsyncExitStack()
        self.circle = None

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def start(self, *, patient=False, **sections):
        """Start, or start again. Each keyword adds to a section of the config, and stays for restarts."""
        await self.stop()
        for name, values in sections.items():
            self._settings[name] = self._settings.get(name, {}) | values
        self.config = Config.model_validate(self._settings)
        is_usual = "cast" not in self._settings and not any(self.config.data_dir.glob("personas/*"))
        self.cast = _usual_cast() if is_usual else assemble_cast(self.config.cast)
        opening = open_services(
            self.config, self.cast, self.embedder, self.clock, patient=patient, timings=self.timings
        )
        self.services = await self._stack.enter_async_context(opening)
        self.store = self.services.store
        self.circle = await self._stack.enter_async_context(Circle(self.services))
        return self

    async def edit(self, **sections):
        """Change the config as `start` does, but while the circle runs."""
        for name, values in sections.items():
            self._settings[name] = self._settings.get(name, {}) | values
        reloader = await self._stack.enter_async_context(Reloader(self.circle))
        await reloader.apply(Config.model_validate(self._settings))
        self.config, self.cast = self.services.config, self.services.cast

    async def stop(self):
        await self._stack.aclose()
        self.circle = None

    def run(self, platform):
        """Connect a platform, until the next stop."""
        self.circle.platforms.append(platform)
        task = asyncio.create_task(platform.run(self.circle))

        async def disconnect():
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

        self._stack.push_async_callback(disconnect)
        return task

    async def room(self, name="main", **options):
        """An enabled room that keeps what is said in memory."""
        if self.circle is None:
            await self.start()
        room = MemoryRoom(name)
        room.circle, room.coordinator = self.circle, await self.circle.join(room, **options)
        if not room.coordinator.state.record.enabled:
            await room.coordinator.update_room(enabled=True)
        return room

    async def stored(self, *kinds):
        return [m async for m in self.store.messages.stream() if not kinds or m.kind in kinds]


class MemoryRoom:
    command_prefix = "/"
    place = Place()
    surroundings = polls = None
    direct = False

    def __init__(self, name):
        self.id, self.name = f"test:{name}", name
        self.turns, self.notices, self.posts, self.answered = [], [], {}, []
        self.broken = None  # Or the error that sending raises.

    @property
    def speakers(self):
        return [turn.speaker for turn in self.turns]

    @property
    def dialogue(self):
        return self.coordinator.state.dialogue

    async def write(self, text, by=ADA, **details):
        """A person's message. Returns its post's id without waiting for the circle."""
        post = details.pop("post", None) or Post(str(next(_post_ids)))
        await self.coordinator.hear(Incoming(by, text, post, **details))
        return post.id

    async def say(self, text, by=ADA, **details):
        post = await self.write(text, by, **details)
        await self.rested()
        return post

    async def command(self, line, by=MOD, wait=True):
        reply = await run_typed(Call(self.circle, self.coordinator, by), line.removeprefix("/"))
        if wait:
            await self.rested()
        return reply

    async def rested(self):
        await asyncio.wait_for(self.coordinator.conductor.rested(), 200)

    async def waiting(self):
        """Until the circle has seen all news, and sleeps until something is due."""
        woken = self.coordinator.conductor._woken
        await until(lambda: woken._waiters and not woken.is_set())

    async def prepare(self):
        return []

    async def neighbour(self, reference):
        return f"test:{reference}"

    @asynccontextmanager
    async def composing(self, persona):
        yield lambda draft: None

    def heard(self, message):
        pass

    async def post(self, persona, message, *, answering=None, again=False):
        if self.broken:
            raise self.broken("The room is broken.")
        self.turns.append(message)
        self.answered.append(answering and answering.id)
        self.posts[message.id] = post = str(next(_post_ids))
        return [Post(post)]

    async def notify(self, notice, *, again=False):
        if self.broken:
            raise self.broken("The room is broken.")
        self.notices.append(notice)
        return [Post(str(next(_post_ids)))]
