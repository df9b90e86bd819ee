"""How long the event loop keeps a task waiting that is ready to run."""

import asyncio
import time
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np

TICK_SECONDS = 0.005


def _clocks():
    queued = int(Path("/proc/thread-self/schedstat").read_text().split()[1]) / 1e9
    return np.array([time.perf_counter(), time.thread_time(), queued])


class Stalls:
    """For each tick: how late it came, the loop thread's CPU time, and its wait for a free core."""

    def __init__(self):
        self._ticks = []

    @asynccontextmanager
    async def watched(self):
        watching = asyncio.create_task(self._watch())
        try:
            yield self
        finally:
            watching.cancel()

    def longest(self):
        """In milliseconds."""
        return 1000 * max(late for late, _, _ in self._ticks)

    def take(self):
        """The worst since the last call, in words."""
        ticks, self._ticks = np.array(self._ticks) * 1000, []
        late, working, queued = ticks.T
        return (
            f"longest stall {late.max():.0f} ms ({(late > 100).sum()} over 100); less waiting for a core "
            f"{(late - queued).max():.0f} ms; of the loop's own CPU time {working.max():.0f} ms"
        )

    async def _watch(self):
        before = _clocks()
        while True:
            await asyncio.sleep(TICK_SECONDS)
            now = _clocks()
            self._ticks.append(now - before - [TICK_SECONDS, 0, 0])
            before = now
