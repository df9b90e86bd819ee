"""The counts that all rooms share, since a person can flood from many rooms at once."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from typing import Self

from bot.config import Config
from bot.limits.ledger import Ledger
from bot.limits.rates import Rates
from bot.tasks import Turnstile
from storage import Store


class Limits:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self.rates = Rates()
        self.turnstile = Turnstile()  # For people's messages.
        self.lines: dict[str, list[str | None]] = {}  # By room, the author of each message to be answered.

    @classmethod
    @asynccontextmanager
    async def open(cls, store: Store, config: Config, now: datetime) -> AsyncIterator[Self]:
        limits = cls()
        async with limits.ledger.kept_in(store, now.astimezone(config.room.zone).date()):
            yield limits
