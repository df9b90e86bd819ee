"""The counts that all rooms share, since a person can flood from many rooms at once."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from typing import Protocol, Self
from weakref import WeakSet

from bot.config import Config
from bot.limits.ledger import Ledger
from bot.limits.rates import Rates
from storage import Store


class Waiting(Protocol):
    def in_line(self) -> Sequence[str | None]:
        """The author of each message that a room is about to answer."""


class Limits:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self.rates = Rates()
        self.rooms: WeakSet[Waiting] = WeakSet()

    @classmethod
    @asynccontextmanager
    async def open(cls, store: Store, config: Config, now: datetime) -> AsyncIterator[Self]:
        limits = cls()
        async with limits.ledger.kept_in(store, now.astimezone(config.room.zone).date()):
            yield limits
