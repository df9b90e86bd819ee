"""Shares one server among all rooms.

A room has one call waiting at most, so first come, first served takes the rooms in turn. An answer to a
person may pass a bounded number of earlier calls, so the circle's own talk is delayed but never starved.
A chore does not even keep its slot: an answer that would have to wait for it cancels its task.
"""

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import IntEnum
from typing import Any


class Priority(IntEnum):
    """The value is how many later answers may pass a call."""

    ANSWER = 0
    TALK = 32
    CHORE = 256


class Queue:
    def __init__(self, slots: int) -> None:
        self._free = slots
        self._tickets = itertools.count()
        self._waiting: dict[asyncio.Future[None], int] = {}
        self._chores: list[asyncio.Task[Any] | None] = []

    @asynccontextmanager
    async def slot(self, priority: Priority) -> AsyncIterator[None]:
        granted = asyncio.get_running_loop().create_future()
        self._waiting[granted] = next(self._tickets) + priority
        self._grant()
        if (
            priority is Priority.ANSWER
            and not granted.done()
            and self._chores
            and (chore := self._chores.pop())
        ):
            chore.cancel()
        task = asyncio.current_task()
        try:
            await granted
            if priority is Priority.CHORE:
                self._chores.append(task)
            yield
        finally:
            if task in self._chores:
                self._chores.remove(task)
            if self._waiting.pop(granted, None) is None:
                self._free += 1
                self._grant()

    def _grant(self) -> None:
        while self._free and (waiting := [future for future in self._waiting if not future.cancelled()]):
            first = min(waiting, key=self._waiting.__getitem__)
            del self._waiting[first]
            self._free -= 1
            first.set_result(None)
