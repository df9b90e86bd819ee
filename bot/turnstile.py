"""Spreads a burst of work over several rounds of the event loop, so that the rest gets a look in between."""

import asyncio

AT_ONCE = 10


class Turnstile:
    def __init__(self) -> None:
        self._places = asyncio.Semaphore(AT_ONCE)

    async def passed(self) -> None:
        """First come, first through. It waits for no one's work, so a slow task holds nobody up."""
        async with self._places:
            await asyncio.sleep(0)
