"""Memory while Discord threads come and go, each with one mention. Only what Circle's code holds counts."""

import gc
import tracemalloc

from benchmarks.load.instant import instant_circle
from tests.fakes.discord import FakeDiscord
from tests.rooms.discord.conftest import Server
from tests.support.stand_ins import HashingEmbedder

THREADS, AT_ONCE = 5000, 250
OURS = [tracemalloc.Filter(True, f"*/{package}/*") for package in ("bot", "storage", "analysis")]


async def measure(arguments, folder):
    async with FakeDiscord() as fake, instant_circle(folder, HashingEmbedder()) as harness:
        sections = {
            "limits": {"enabled": False},
            "room": {"follow_up_turns": 0},
            "voices": {"journals": False},
        }
        server = await Server(fake, harness).enabled(**sections)
        tracemalloc.start()
        for done in range(AT_ONCE, THREADS + 1, AT_ONCE):
            threads = [fake.add_thread(server.channel) for _ in range(AT_ONCE)]
            for thread in threads:
                await server.heard(server.say("@Orin hello", channel=thread))
                await harness.circle.joined(f"discord:{thread.id}").end()
                await server.rested(thread)
                fake.delete_channel(thread)
            harness.clock.advance(hours=2)
            await server.platform._listener.release_quiet_threads()
            harness.clock.advance(hours=-2)
            gc.collect()
            held = sum(each.size for each in tracemalloc.take_snapshot().filter_traces(OURS).traces)
            print(f"After {done:,} threads: {held / 2**20:.1f} MB", flush=True)
        await harness.stop()
