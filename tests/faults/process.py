"""The bot as a process that can be killed, stopped, and denied its disk."""

import asyncio
import multiprocessing
import os
import resource
import signal
import sys
import time

from tests.support.launcher import ROOT

# Each start is a fork of a process that has imported these and no more, which spares it ten seconds.
IMPORTED = [
    "analysis.digest.chart",
    "tests.faults.process",
    "bot.cli",
    "bot.app.program",
    "bot.rooms.discord",
    "bot.rooms.matrix.platform",
    "sentence_transformers",
    "transformers.models.bert.modeling_bert",
]


class Bot:
    def __init__(self, folder, discord=None, **environment):
        self.log = folder / "circle.log"
        self.starts = 0
        self._folder = folder
        self._discord = discord and (discord.api_url, discord.gateway_url)
        self._environment = environment
        self._process = None

    @property
    def exit_code(self):
        return self._process.exitcode

    async def start(self, *arguments, log=None):
        # Libraries read these as they are imported, and must have no threads when they are forked.
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", PYTHONPATH=str(ROOT))
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(IMPORTED)
        environment = dict(os.environ) | self._environment
        self._process = context.Process(
            target=_circle,
            args=(arguments or ("run",), self._folder, log or self.log, environment, self._discord),
            daemon=True,
        )
        await asyncio.to_thread(self._process.start)
        self.starts += 1
        return self

    def kill(self):
        if self._process and self._process.pid:
            self._process.kill()

    async def ended(self):
        while self.exit_code is None:
            await asyncio.sleep(0.01)
        return self.exit_code

    async def terminate(self):
        """Returns the exit code, and the seconds that it took."""
        began = time.monotonic()
        self._process.terminate()
        return await self.ended(), time.monotonic() - began

    def fill_disk(self, at_bytes=0):
        """For this process alone, no file can be written past that size: neither the store nor its log."""
        self._limit_files(at_bytes)

    def free_disk(self):
        self._limit_files(resource.getrlimit(resource.RLIMIT_FSIZE)[0])

    def _limit_files(self, size):
        if self.exit_code is None:
            hard = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
            resource.prlimit(self._process.pid, resource.RLIMIT_FSIZE, (size, hard))


def _circle(arguments, folder, log, environment, discord):
    import yarl
    from discord.gateway import DiscordWebSocket
    from discord.http import Route

    from tests.support.network import refuse_outside_connections

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    file = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    for stream in (1, 2):
        os.dup2(file, stream)
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)  # As any Python does when it starts.
    multiprocessing.set_start_method(None, force=True)  # As in a process that was not forked.
    refuse_outside_connections()
    if discord:
        Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY = discord[0], yarl.URL(discord[1])

    from bot.cli import main

    sys.argv = ["circle", *arguments]
    main()
