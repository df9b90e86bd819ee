"""What all rooms share.

An edit to the config or a persona replaces `config`, `cast` and what is made from them (see bot/reloading),
all in one step. So read them from here when they are needed, and keep no copy.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from analysis.embeddings import Embedder, Vectors
from bot.config import Config
from bot.conversation.addressing import Addressing
from bot.forces import ForceModel, build_space
from bot.models import Models
from bot.reports import Reports
from personas import Cast
from storage import Store
from storage.logs import LiveLogs

Clock = Callable[[], datetime]


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass
class Services:
    config: Config
    cast: Cast
    store: Store
    logs: LiveLogs
    models: Models
    embedder: Embedder
    forces: ForceModel
    addressing: Addressing
    reports: Reports
    clock: Clock
    refused_edit: str | None = None  # Why the files on disk are not the ones in force.
    _changed: asyncio.Event = field(default_factory=asyncio.Event, init=False)

    def announce_change(self) -> None:
        changed, self._changed = self._changed, asyncio.Event()
        changed.set()

    async def changes(self) -> AsyncIterator[None]:
        """Yields after each applied edit. Those that come while the caller is busy count as one."""
        changed = self._changed
        while True:
            await changed.wait()
            changed = self._changed
            yield

    async def embed(self, text: str) -> Vectors:
        vector: Vectors = (await asyncio.to_thread(self.embedder.embed, [text]))[0]
        return vector


def embedder_for(config: Config) -> Embedder:
    return Embedder(config.embedding.model, config.data_dir / "cache")


def force_model(config: Config, cast: Cast, embedder: Embedder) -> ForceModel:
    return ForceModel(
        cast, config.forces, build_space(cast, config.forces, embedder.embed_cached, embedder.name)
    )


@asynccontextmanager
async def open_services(
    config: Config, cast: Cast, embedder: Embedder | None = None, clock: Clock = utc_now
) -> AsyncIterator[Services]:
    """The quick checks come first, so that a mistake is reported before any model is loaded."""
    embedder = embedder or embedder_for(config)
    async with Store.open(config.data_dir) as store, Models.open(config.model, cast) as models:
        await models.prepare()
        await asyncio.to_thread(embedder.load)
        yield Services(
            config=config,
            cast=cast,
            store=store,
            logs=LiveLogs(store, config.data_dir / "logs", [name for name, on in config.logs if on]),
            models=models,
            embedder=embedder,
            forces=await asyncio.to_thread(force_model, config, cast, embedder),
            addressing=Addressing(cast),
            reports=Reports(store, cast, embedder),
            clock=clock,
        )
