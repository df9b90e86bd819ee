"""Spreads a burst of work over several rounds of the event loop, so that the rest gets a look in between."""

import asyncio

AT_ONCE = 5


class Turnstile:
    def __init__(self, at_once: int = AT_ONCE) -> None:
        self._places = asyncio.Semaphore(at_once)

    async def passed(self) -> None:
        """First come, first through. It waits for no one's work, so a slow task holds nobody up."""
        async with self._places:
            await asyncio.sleep(0)
