"""Runs jobs that belong together, and leaves none behind."""

import asyncio
import logging
from collections.abc import Coroutine, Iterable
from typing import Any, Self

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
