"""How long a person waits for an answer while another sends mentions as fast as they can be read."""

import asyncio
import time

from benchmarks.load.instant import enter, instant_circle
from tests.support.harness import ADA, BEN
from tests.support.stand_ins import HashingEmbedder, Prose

MENTIONS = 300
REPLY_SECONDS = 0.1  # Here the model must take some time, or nothing would queue.


async def measure(arguments, folder):
    alone, _, _ = await _wait(folder / "alone", 0, {})
    for title, limits in (("default limits", {}), ("limits off", {"enabled": False})):
        seconds, owed, notices = await _wait(folder / title, MENTIONS, limits)
        print(
            f"After {MENTIONS} mentions by someone else, {title}: answered in {seconds:.2f} s, "
            f"{seconds / alone:.1f} times as long as in a quiet room; {owed} in line, {notices} notices"
        )


async def _wait(data_dir, mentions, limits):
    async with instant_circle(data_dir, HashingEmbedder(), REPLY_SECONDS, limits=limits) as harness:
        room, prose, answered = await enter(harness, "main"), Prose(2), asyncio.Event()
        await room.say(f"@Orin {prose.question()}", ADA)
        for _ in range(mentions):
            await room.write(f"@Orin {prose.question()}", ADA)
        started, owed = time.perf_counter(), len(room.dialogue.requests)
        room.posted = lambda message: message.reply_to and message.speaker == "Luma" and answered.set()
        await room.write(f"@Luma {prose.question()}", BEN)
        await answered.wait()
        return time.perf_counter() - started, owed, len(room.notices)
