"""How long a mention takes while another room takes in a long paste, with the real models that read."""

import asyncio
import time
from statistics import median

from analysis.embeddings import Embedder
from benchmarks.load.instant import enter, instant_circle
from bot.danger import classifier
from tests.support.stand_ins import Prose

LENGTHS = (0, 30_000, 99_000)
MENTIONS = 5


async def measure(arguments, folder):
    settings = {"limits": {"enabled": False}, "room": {"follow_up_turns": 0}}
    async with instant_circle(folder, Embedder(arguments.embedding), **settings) as harness:
        classifier.load()
        asking, pasting, prose = await enter(harness, "asking"), await enter(harness, "pasting"), Prose()
        await asking.say("@Orin hello")
        for length in LENGTHS:
            paste = " ".join(prose.turn() for _ in range(length // 200))[:length]
            pasted, times = asyncio.create_task(pasting.say(f"@Orin {paste}")), []
            while len(times) < MENTIONS or not pasted.done():
                started = time.perf_counter()
                await asking.say(f"@Orin {prose.question()}")
                times.append(time.perf_counter() - started)
            print(
                f"Beside {length:,} characters: {median(times):.2f} s typically, {max(times):.2f} s at most"
            )
