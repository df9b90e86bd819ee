"""Runs `circle` in a process of its own, under the suite's network rule and against the fake Discord."""

import asyncio
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support import nursery

ROOT = Path(__file__).parents[2]
EMBEDDING = {"chat", "run", "simulate", "digest", "analyze", "console", "council", "doctor"}


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


async def launch(*arguments, discord=None, stderr=asyncio.subprocess.PIPE, **environment):
    if discord:
        environment |= {"FAKE_DISCORD": f"{discord.api_url} {discord.gateway_url}"}
    # Libraries read some variables as they are imported, so a test that sets any gets a fresh process.
    forked = (
        nursery.ADDRESS in os.environ
        and EMBEDDING.intersection(arguments)
        and environment.keys() <= {"FAKE_DISCORD"}
    )
    return await asyncio.create_subprocess_exec(
        *(
            sys.executable,
            "-m",
            "tests.support.nursery" if forked else "tests.support.launcher",
            *map(str, arguments),
        ),
        env=os.environ | {"PYTHONPATH": str(ROOT)} | environment,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=stderr,
    )


async def circle(*arguments, input="", **options):
    process = await launch(*arguments, **options)
    try:
        out, err = await process.communicate(input.encode())
    finally:
        if process.returncode is None:
            process.kill()
    assert b"Traceback" not in err, err.decode()
    return Finished(process.returncode, out.decode(), err.decode())


if __name__ == "__main__":
    from bot.cli import main
    from bot.danger import classifier
    from tests.support.network import refuse_outside_connections

    refuse_outside_connections()
    classifier.load, classifier.score = lambda: None, lambda text: -1  # As `nobody_in_danger` has it.
    if addresses := os.environ.get("FAKE_DISCORD"):
        import yarl
        from discord.gateway import DiscordWebSocket
        from discord.http import Route

        Route.BASE, gateway = addresses.split()
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway)
    main()
