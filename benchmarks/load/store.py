"""A mention's way from being heard to being answered, in a full store and an empty one by turns."""

import shutil
import time

import numpy as np

from analysis.embeddings import Embedder
from benchmarks.load.instant import enter, instant_circle
from bot.conversation.write.recall import SEARCHED_TURNS
from tests.support.filling import NAMES, fill
from tests.support.stand_ins import Prose

STARTS, MENTIONS = 5, 8
ASKING = "test:asking"
QUIET = {"room": {"follow_up_turns": 0}, "limits": {"enabled": False}}


class TimedEmbedder(Embedder):
    seconds = 0.0

    def embed(self, texts):
        started = time.perf_counter()
        vectors = super().embed(texts)
        self.seconds += time.perf_counter() - started
        return vectors


async def measure(arguments, folder):
    embedder = TimedEmbedder(arguments.embedding, folder / "cache")
    others = [f"test:{number}" for number in range(199)]
    for title, rooms, vectors in (
        ("all in the asking room", [ASKING], True),
        ("in 200 rooms", [ASKING, *others], True),
        ("all in the asking room, imported (no embeddings)", [ASKING], False),
    ):
        await fill(folder / "full", arguments.stored, rooms, embedder, vectors=vectors)
        size = sum(path.stat().st_size for path in (folder / "full").iterdir()) / 1e9
        # Starts, mentions, stores; then the whole time, the time outside the embedding model, and CPU time.
        times = np.array([await _one_start(folder, embedder, start) for start in range(STARTS)]) * 1000
        print(f"{arguments.stored:,} turns {title}, {size:.1f} GB (target: 1.2 times at most)")
        for name, part in (
            ("a mention", times[:, 1:, :, 0]),
            (f"the first after a start, which reads {SEARCHED_TURNS} embeddings", times[:, :1, :, 0]),
            ("a mention, leaving out the embedding model", times[:, 1:, :, 1]),
            ("a mention, in CPU time", times[:, 1:, :, 2]),
            ("the first after a start, in CPU time", times[:, :1, :, 2]),
        ):
            empty, full = np.median(part, axis=(0, 1))
            print(f"  {name}: {full:.1f} ms against {empty:.1f} ms, {full / empty:.2f} times", flush=True)
        shutil.rmtree(folder / "full")


async def _one_start(folder, embedder, start):
    shutil.rmtree(folder / "empty", ignore_errors=True)
    async with (
        instant_circle(folder / "empty", embedder, **QUIET) as empty,
        instant_circle(folder / "full", embedder, **QUIET) as full,
    ):
        rooms, prose, times = [await enter(each, "asking") for each in (empty, full)], Prose(start + 2), []
        for harness in (empty, full):
            harness.services.models.main.backend.reseed(start + 100)
        for number in range(MENTIONS):
            text, pair = f"@{NAMES[number % 7]} {prose.question()}", [None, None]
            for side in (0, 1) if (start + number) % 2 else (1, 0):
                pair[side] = await _mention(rooms[side], text, embedder)
            times.append(pair)
        for room in rooms:
            await room.coordinator.end()
            await room.rested()
        return times


async def _mention(room, text, embedder):
    answered = []
    room.posted = lambda message: answered.append((time.perf_counter(), time.process_time()))
    started, cpu_before, embedder.seconds = time.perf_counter(), time.process_time(), 0.0
    await room.say(text)
    [(ended, cpu)] = answered
    return ended - started, ended - started - embedder.seconds, cpu - cpu_before
