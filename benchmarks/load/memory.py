"""Memory over a long life: rooms and people come and go, dialogues end, and one never does.

The embedder is the stand-in, since the real one would take hours. Limits are on, but out of reach.
"""

import asyncio
import gc
import itertools
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np

from benchmarks.load.instant import enter, instant_circle
from bot.rooms.base import Person
from tests.support.filling import NAMES
from tests.support.stand_ins import HashingEmbedder, Prose

ROOMS, IDLE_ROOMS, READINGS = 8, 100, 20
WARM_UP = 0.3  # The share of the run in which caches fill.
HIGH = {"daily_tokens": None, "room_daily_tokens": None}


def resident_megabytes():
    [line] = [line for line in Path("/proc/self/status").read_text().splitlines() if "VmRSS" in line]
    return int(line.split()[1]) / 1024


async def measure(arguments, folder):
    async with instant_circle(folder, HashingEmbedder(), limits=HIGH) as harness:
        rooms = [await enter(harness, str(number)) for number in range(ROOMS)]
        prose, people, readings, turns = Prose(2), itertools.count(), [], 0
        started = time.process_time()
        while turns < arguments.turns:
            await asyncio.gather(*(_talk(room, room is rooms[0], prose, people) for room in rooms))
            harness.clock.advance(minutes=20)
            turns = sum(room.count for room in rooms)
            if turns >= (len(readings) + 1) * arguments.turns / READINGS:
                gc.collect()
                readings.append((turns, resident_megabytes(), sys.getallocatedblocks()))
                print("  {:,} turns: {:.1f} MB, {:,} Python objects".format(*readings[-1]), flush=True)
        seconds, endless = time.process_time() - started, rooms[0].dialogue.turn_count
        notices = sum(len(room.notices) for room in rooms)
        idle = await _bytes_of_an_idle_room(harness)
    size = sum(path.stat().st_size for path in folder.glob("*.db"))
    at, megabytes, blocks = np.array(readings[int(WARM_UP * len(readings)) - 1 :]).T
    print(
        f"{turns:,} persona turns ({endless:,} turns in one dialogue; {notices} notices). From turn "
        f"{at[0]:,.0f}: {megabytes[0]:.1f} MB to {megabytes[-1]:.1f} MB, {megabytes[-1] / megabytes[0]:.3f} "
        f"times; slope {np.polyfit(at, megabytes, 1)[0] * 2**20:+.0f} bytes and "
        f"{np.polyfit(at, blocks, 1)[0]:+.3f} objects a turn. Circle's own CPU time is "
        f"{seconds / turns * 1000:.1f} ms a turn, and the store grows by "
        f"{size / turns / 1000:.1f} kB a turn. An idle room holds {idle / 1000:.0f} kB."
    )


async def _bytes_of_an_idle_room(harness):
    tracemalloc.start()
    for number in range(IDLE_ROOMS):
        await (await enter(harness, f"idle {number}")).rested()
    gc.collect()
    return tracemalloc.get_traced_memory()[0] / IDLE_ROOMS


async def _talk(room, endless, prose, people):
    def newcomer():
        number = next(people)
        return Person(f"test:{number}", f"Guest {number}", moderator=True)

    reply = await room.command(
        "continue 21" if endless and room.dialogue else f"provoke {prose.question()}", newcomer()
    )
    assert not reply.refused, reply.text
    for name in NAMES[:2]:
        await room.say(f"@{name} {prose.question()}", newcomer())
    await room.say(prose.question(), newcomer())
