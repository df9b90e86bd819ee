"""Runs jobs that belong together, leaves none behind, and spaces out retries."""

import asyncio
import logging
import random
from collections.abc import Coroutine, Iterable
from typing import Any, Self

AT_ONCE = 5  # Through a turnstile.

log = logging.getLogger(__name__)


async def until_one_ends(jobs: Iterable[Coroutine[Any, Any, Any]]) -> None:
    """Then cancel the others and wait for them. If it ended in an error, raise that."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        task.result()


class Backoff:
    """Pauses that double up to a limit. They vary a little, so that many rooms do not all retry at once."""

    def __init__(self, first_seconds: float = 1, longest_seconds: float = 30) -> None:
        self._first = self._next = min(first_seconds, longest_seconds)
        self._longest = longest_seconds

    def pause(self) -> float:
        seconds, self._next = self._next, min(2 * self._next, self._longest)
        return seconds * random.uniform(1, 1.25)

    def reset(self) -> None:
        self._next = self._first


class Background:
    """Jobs that nobody waits for. One that fails is logged, and those left at the end are cancelled."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def start(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.remove(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("A background job failed: %s", error, exc_info=error)


class Turnstile:
    """Spreads a burst of work over several rounds of the event loop, so that the rest gets a look in."""

    def __init__(self, at_once: int = AT_ONCE) -> None:
        self._places = asyncio.Semaphore(at_once)

    async def passed(self) -> None:
        """First come, first through. It waits for no one's work, so a slow task holds nobody up."""
        async with self._places:
            await asyncio.sleep(0)
