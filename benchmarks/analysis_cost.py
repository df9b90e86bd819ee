"""The parts of benchmarks.analysis that measure time and memory."""

import asyncio
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from analysis.dialogue import analyze
from analysis.embeddings import Embedder
from analysis.live import recent_signals
from analysis.series import unit
from benchmarks.analysis_cache import MINILM, RememberingEmbedder
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.reports import Reports
from storage import Message, RoomRecord, Store
from tests.support import corpus

DAY = date(2026, 3, 3)
ROOM = RoomRecord("terminal", "terminal")


def some_turns(count, style=""):
    """Numbered, so that no two texts are the same."""
    turns = [turn for e in corpus.tuning() if e.setting.startswith(style) for turn in e.turns]
    return [replace(turns[i % len(turns)], text=f"{turns[i % len(turns)].text} {i}") for i in range(count)]


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def speed(arguments, embedder):
    minilm = Embedder(MINILM)
    for style in ("persona", "chat"):
        warm_up = some_turns(20, style)
        analyze(warm_up, minilm.embed([turn.text for turn in warm_up]), MINILM)
        for count in (200, 2000):
            turns = some_turns(count, style)
            embedding, vectors = timed(minilm.embed, [turn.text for turn in turns])
            analysis = np.median([timed(analyze, turns, vectors, MINILM)[0] for _ in range(3)])
            print(
                f"Full analysis of {count} turns of {style}: {analysis / embedding:.1%} of embedding them "
                f"with MiniLM ({analysis:.3f} s against {embedding:.2f} s of CPU time; target under 10%)"
            )


def scale(arguments, embedder):
    """Each day is digested in a fresh process, so that the peak of memory is its own."""
    for turns, each in ((5_000, 5_000), (50_000, 50_000), (50_000, 25)):
        with tempfile.TemporaryDirectory() as folder:
            for step in (_fill, _digest):
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                    pool.submit(_run, step, Path(folder), embedder.name, turns, each).result()


def _run(step, folder, *arguments):
    async def with_store():
        async with Store.open(folder) as store:
            await step(store, *arguments)

    asyncio.run(with_store())


async def _fill(store, model, count, each):
    turns = [turn for e in corpus.tuning() if e.setting.startswith("persona") for turn in e.turns]
    vectors = RememberingEmbedder(model).embed([turn.text for turn in turns])
    rng, midnight = np.random.default_rng(0), datetime.combine(DAY, datetime.min.time(), UTC)
    async with store.transaction():
        await store.rooms.save(ROOM)
        for i in range(count):
            moment, turn = midnight + timedelta(seconds=i), turns[i % len(turns)]
            if i % each == 0:
                dialogue = await store.dialogues.start(ROOM.id, 0, moment)
                await store.dialogues.end(dialogue.id, moment)
            said = Message(ROOM.id, dialogue.id, "persona", turn.speaker, turn.text, moment, i % each + 1)
            vector = unit(vectors[i % len(turns)] + rng.normal(0, 0.005, vectors.shape[1]))
            await store.messages.set_embedding((await store.messages.add(said)).id, model, vector)


async def _digest(store, model, count, each):
    reports = Reports(store, assemble_cast(Config().cast), Embedder(model))
    start, delays = time.process_time(), []
    job = asyncio.create_task(reports.digest(ROOM, DAY, DAY, ZoneInfo("UTC")))
    while not job.done():  # What a live room does meanwhile: wake up, and ask the store something.
        before = time.perf_counter()
        await asyncio.sleep(0.02)
        await store.rooms.get(ROOM.id)
        delays.append(time.perf_counter() - before - 0.02)
    job.result()
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    last = await store.messages.among(range(count - 11, count + 1))
    vectors = list((await store.messages.embeddings([m.id for m in last], model)).values())
    steering = np.median([timed(recent_signals, [m.text for m in last], vectors)[0] for _ in range(20)])
    start = time.process_time()
    for _ in range(20):
        await reports.live(last[-1].dialogue)
    status = (time.process_time() - start) / 20
    print(
        f"A day of {count} turns in dialogues of {each}: {seconds / count * 1000:.2f} ms of CPU time a turn, "
        f"peak memory {peak:.0f} MB (target under 1,000); a room waited {np.median(delays) * 1000:.0f} ms "
        f"typically and {max(delays) * 1000:.0f} ms at most; status takes {status * 1000:.1f} ms and "
        f"steering {steering * 1000:.1f} ms (target under 20)",
        flush=True,
    )


PARTS = (speed, scale)
