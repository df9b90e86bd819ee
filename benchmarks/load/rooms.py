"""Many Discord rooms at once. This process is `circle run`, with the real embedding model and limits."""

import asyncio
import multiprocessing
import time

import numpy as np
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from benchmarks.load import community
from benchmarks.load.memory import resident_megabytes
from benchmarks.load.stalls import Stalls
from bot.app import program
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.rooms.discord import DiscordPlatform
from bot.tasks import until_one_ends


async def measure(arguments, folder):
    context = multiprocessing.get_context("spawn")
    pipe, theirs = context.Pipe()
    other = context.Process(target=community.serve, args=(theirs, arguments.rooms), daemon=True)
    other.start()
    theirs.close()
    Route.BASE, gateway, token, model = pipe.recv()
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway)
    config = Config.model_validate(
        {
            "data_dir": folder,
            "model": {"url": model, "name": "scripted", "parallel": 8},
            "embedding": {"model": arguments.embedding},
            "room": {"provoke_turns": community.PROVOKE_TURNS},
        }
    )
    print(f"{arguments.rooms} rooms (targets: acknowledged within 1,000 ms, no stall over 100 ms)")
    await until_one_ends([_serve(config, token), _report(pipe)])
    pipe.send("done")
    other.join()


async def _serve(config, token):
    cast = assemble_cast(config.cast)
    await program.serve(config, cast, [DiscordPlatform(token, cast)])
    raise RuntimeError("Circle stopped before the benchmark was over.")


async def _report(pipe):
    await _next(pipe)  # Nobody waits on the loop until the bot is connected.
    async with Stalls().watched() as stalls:
        started = time.monotonic()
        while wave := await _next(pipe):
            name, times = wave
            if times:
                middle, (most, working) = np.median(times, axis=0)[0] * 1000, np.max(times, axis=0) * 1000
                print(
                    f"  {name}: acknowledged in {middle:.0f} ms typically, {most:.0f} at most "
                    f"({working:.0f} of Circle's CPU time); all done in "
                    f"{time.monotonic() - started:.1f} s; {stalls.take()}",
                    flush=True,
                )
            else:
                print(f"  {name}; {resident_megabytes():.0f} MB resident")
            started = time.monotonic()


async def _next(pipe):
    await asyncio.sleep(0.02)
    while not pipe.poll():
        await asyncio.sleep(0.02)
    return pipe.recv()
