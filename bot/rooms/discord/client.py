"""discord.py's client, made to slow down when it keeps losing its connection.

The library backs off only when it cannot connect. Closed or invalidated each time it has connected, it comes
straight back, and Discord resets the token of a bot that begins 1,000 sessions in a day.
"""

import asyncio
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import aiohttp
import discord

from bot.errors import SetupError
from bot.rooms.discord.access import HIDDEN
from bot.tasks import Backoff
from bot.timings import Timings
from storage import Store, StoreError

SHARDS = "DISCORD_SHARDS"
SESSIONS_AT_ONCE = 100
SECONDS_PER_SESSION = 100  # After those. Together, under 1,000 a day.

log = logging.getLogger(__name__)


def sharding() -> dict[str, int | None] | None:
    """The option for a sharded client, if one is asked for."""
    wanted = os.environ.get(SHARDS, "").strip().casefold()
    if wanted == "auto":
        return {"shard_count": None}
    if wanted and not (wanted.isdecimal() and 1 <= int(wanted) <= 1000):
        raise SetupError(f"{SHARDS} is '{wanted[:20]}'. Set it to auto or to a number from 1 to 1000.")
    return {"shard_count": int(wanted)} if wanted else None


class Client(discord.Client):
    def __init__(self, store: Store, timings: Timings, **options: Any) -> None:
        super().__init__(**options)
        self._circle_store, self._timings = store, timings
        self._paid_until = 0.0
        self._connected_at = -float("inf")
        self._flapping = Backoff(0.25)
        self._open_socket = self.http.ws_connect
        self.http.ws_connect = self._open_socket_in_time  # type: ignore[method-assign]
        parsers = self._connection.parsers
        for event in ("INTERACTION_CREATE", "CHANNEL_UPDATE"):
            parsers[event] = partial(self._keeping_the_name, parsers[event])

    def _keeping_the_name(self, parse: Callable[[Any], None], data: dict[str, Any]) -> None:
        """Discord hides the name of a channel that the bot may not view, except in an interaction's payload.

        discord.py throws that payload away if it knows the channel.
        """
        told = data.get("channel", data)
        if isinstance(known := self.get_channel(int(told.get("id", 0))), discord.abc.GuildChannel):
            if told.get("name") == HIDDEN:
                told["name"] = known.name
            elif known.name == HIDDEN:
                known.name = told.get("name", HIDDEN)
        parse(data)

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        """The count is kept in the store, since a bot that keeps crashing begins sessions too."""
        rooms, key = self._circle_store.rooms, f"discord sessions {self.application_id}"
        burst, now = (SESSIONS_AT_ONCE + (self.shard_count or 0)) * SECONDS_PER_SESSION, time.time()
        with suppress(StoreError):
            self._paid_until = max(self._paid_until, float(await rooms.recall(key) or 0))
        # No further ahead than it can have got, in case the clock was set back.
        self._paid_until = min(max(self._paid_until, now), now + burst + SECONDS_PER_SESSION)
        if (seconds := self._paid_until - burst - now) > 0:
            log.warning("Circle has connected to Discord very often. It waits %.0f s.", seconds)
            await asyncio.sleep(seconds)
        self._paid_until += SECONDS_PER_SESSION
        with suppress(StoreError):
            await rooms.remember(key, str(self._paid_until))
        await super().before_identify_hook(shard_id, initial=initial)

    async def _open_socket_in_time(self, url: str, **options: Any) -> aiohttp.ClientWebSocketResponse:
        if time.monotonic() - self._connected_at >= self._timings.discord_steady:
            self._flapping.reset()
        else:
            seconds = self._flapping.pause()
            level = logging.WARNING if seconds >= 1 else logging.DEBUG
            log.log(level, "Discord keeps closing the connection. Trying again in %.0f s.", seconds)
            await asyncio.sleep(seconds)
        socket = await self._open_socket(url, **options)
        self._connected_at = time.monotonic()
        return socket


class ShardedClient(Client, discord.AutoShardedClient):
    pass
