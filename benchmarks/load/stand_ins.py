"""What takes the place of the language model, and where the real one is too dear, of the embedding model."""

import asyncio
import random
import re
import zlib
from contextlib import asynccontextmanager

import numpy as np

from analysis.embeddings import Embedder
from benchmarks.basins import corpus
from bot.danger import classifier
from bot.models import Finish
from tests.fakes.model_server import FakeModelServer
from tests.support.harness import Harness, MemoryRoom

DIMENSIONS = 768  # As mpnet has.
# Only the room's pace differs from a default install: steering, retries, recall and journals are all on.
AS_INSTALLED = {"steering": True, "soft_retries": True, "journals": True}


class Prose:
    """Turns of the usual length in everyday words, no two alike."""

    def __init__(self, seed=0):
        text = " ".join(turn.text for example in corpus.tuning() for turn in example.turns)
        self._words = sorted(set(re.findall(r"(?<=[a-z] )[a-z]{3,6}\b", text)))
        self._random = random.Random(seed)

    def question(self):
        return f"Is the {self._some(9)}?"

    def turn(self):
        return " ".join([*(f"{self._some(12).capitalize()}." for _ in range(3)), self.question()])

    def _some(self, count):
        return " ".join(self._random.choices(self._words, k=count))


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


class HashingEmbedder(Embedder):
    """The sum of a fixed random vector for each word. It knows shared words, and nothing of meaning."""

    def __init__(self):
        super().__init__("hashing")
        self._table = np.random.default_rng(0).normal(size=(4096, DIMENSIONS)).astype(np.float32)

    def load(self):
        pass

    def embed(self, texts):
        rows = [[zlib.crc32(word.encode()) % len(self._table) for word in text.split()] for text in texts]
        sums = np.array([self._table[row].sum(axis=0) for row in rows])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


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
