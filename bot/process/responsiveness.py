"""Keeps the interpreter's own work from stopping every room at once."""

import asyncio
import gc
import importlib
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

LOOK_EVERY_SECONDS = 0.1
LULL_SECONDS = 0.004
PATIENCE = 30  # If no lull comes, Python collects by itself after this many times its usual wait.


def prepare() -> None:
    """Once the models are loaded."""
    # A full collection would otherwise walk the objects of PyTorch and Matplotlib.
    importlib.import_module("analysis.digest.chart")
    gc.freeze()
    gc.set_threshold(700)  # The default again, now that loading is over: small collections are short.
    # After each socket call the event loop waits this long for a thread that is drawing a chart.
    sys.setswitchinterval(0.0002)


async def collect_in_lulls(look_every: float = LOOK_EVERY_SECONDS) -> None:
    """Left alone, a full garbage collection falls in a burst of work, which is when objects are made."""
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young, middle, PATIENCE * old)
    try:
        while True:
            await asyncio.sleep(look_every)
            if gc.get_count()[2] > old and await _is_lull() and gc.isenabled():
                gc.collect()
    finally:
        gc.set_threshold(young, middle, old)


@contextmanager
def short_lived() -> Iterator[None]:
    """For drawing. A figure is thousands of objects in cycles, and a collection meanwhile would make them
    old: then each would wait for the next full collection, and lengthen it."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.collect(0)
        if collecting:
            gc.enable()


async def _is_lull() -> bool:
    started = time.monotonic()
    await asyncio.sleep(LULL_SECONDS / 2)
    return time.monotonic() - started < LULL_SECONDS
