"""What a very large digest does to a room that is talking meanwhile. The embedder is the stand-in."""

import asyncio
import time
from zoneinfo import ZoneInfo

from benchmarks.load.instant import enter, instant_circle
from benchmarks.load.stalls import Stalls
from bot.process import responsiveness
from bot.tasks import until_one_ends
from storage import RoomRecord
from tests.support.filling import BEGINNING, fill
from tests.support.stand_ins import HashingEmbedder, Prose

TURNS = 50_000


async def measure(arguments, folder):
    responsiveness.prepare()  # As `circle run` does.
    await until_one_ends([_measure(folder), responsiveness.collect_in_lulls()])


async def _measure(folder):
    embedder, day, busy = HashingEmbedder(), BEGINNING.date(), RoomRecord("test:busy", "busy")
    for each in (TURNS, 25):
        await fill(folder / str(each), TURNS, [busy.id], embedder, each=each)
        async with instant_circle(folder / str(each), embedder, limits={"enabled": False}) as harness:
            room, prose, waits = await enter(harness, "live"), Prose(2), []
            async with Stalls().watched() as stalls:
                job = asyncio.create_task(harness.services.reports.digest(busy, day, day, ZoneInfo("UTC")))
                while not job.done():
                    started = time.perf_counter()
                    await room.say(f"@Orin {prose.question()}")
                    waits.append(time.perf_counter() - started)
                    await asyncio.wait([job], timeout=0.5)
                assert job.result()
            print(
                f"A day of {TURNS:,} turns in dialogues of {each:,}: {stalls.take()}. A mention and its "
                f"follow-up took {max(waits) * 1000:.0f} ms at most",
                flush=True,
            )
