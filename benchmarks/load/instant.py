"""A circle whose language model answers at once, and rooms that keep nothing."""

import asyncio
import re
from contextlib import asynccontextmanager

from bot.danger import classifier
from bot.models import Finish
from tests.fakes.model_server import FakeModelServer
from tests.support.harness import Harness, MemoryRoom
from tests.support.stand_ins import HashingEmbedder, Prose

# Only the room's pace differs from a default install: steering, retries, recall and journals are all on.
AS_INSTALLED = {"steering": True, "soft_retries": True, "journals": True}


class InstantBackend:
    """Gives each reply in one piece, from this process. The rooms benchmark streams over HTTP instead."""

    kind, where = "ollama", "this process"

    def __init__(self, seconds=0):
        self._prose, self._seconds = Prose(), seconds

    def reseed(self, seed):
        self._prose = Prose(seed)

    async def stream(self, model, chat, sampling):
        await asyncio.sleep(self._seconds)
        pieces = re.findall(r"\s*\S+", self._prose.turn())[: sampling.max_tokens]
        yield "".join(pieces)
        yield Finish(False, sum(len(message["content"]) for message in chat) // 4, len(pieces))


class CountingRoom(MemoryRoom):
    """Keeps no turns, so that whatever grows is Circle's."""

    def __init__(self, name):
        super().__init__(name)
        self.count, self.posted = 0, lambda message: None

    async def post(self, persona, message, **details):
        posts = await super().post(persona, message, **details)
        self.count += 1
        self.posted(message)
        self.turns, self.posts, self.answered = [], {}, []
        return posts


@asynccontextmanager
async def instant_circle(data_dir, embedder, seconds=0, **sections):
    if isinstance(embedder, HashingEmbedder):  # The classifier costs as much as an embedding.
        classifier.score = lambda text: -1
    async with FakeModelServer() as server, Harness(data_dir, server.url, embedder) as harness:
        await harness.start(voices=AS_INSTALLED, **sections)
        harness.services.models.main.backend = InstantBackend(seconds)
        yield harness


async def enter(harness, name):
    room = CountingRoom(name)
    room.circle, room.coordinator = harness.circle, await harness.circle.join(room)
    await room.coordinator.update_room(enabled=True)
    return room
