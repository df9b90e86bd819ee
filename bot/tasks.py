"""Runs jobs that belong together, and leaves none behind."""

import asyncio
from collections.abc import Coroutine, Iterable
from typing import Any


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
