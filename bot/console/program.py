"""`circle console`: a circle with the console as its only platform, or a read-only view of the store."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from analysis.embeddings import Embedder
from bot.app import program
from bot.app.data_lock import is_in_use
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.console.platform import ConsolePlatform
from bot.console.services import Archive, ConsoleServices
from bot.services import embedder_for, force_model, reports_for
from personas import Cast
from storage import Store

log = logging.getLogger(__name__)


async def run_console(config: Config, host: str | None, port: int | None, *, read_only: bool) -> None:
    cast, platform = assemble_cast(config.cast), ConsolePlatform(config.console, host, port)
    if not read_only and is_in_use(config.data_dir):
        log.info(
            "Another Circle is running on %s, so this console only watches. "
            "To talk in it too, start that one with `circle run --console`.",
            config.data_dir,
        )
    elif not read_only:
        await program.serve(config, cast, [platform])
        return
    await platform.check()
    async with open_archive(config, cast, embedder_for(config)) as console:
        await program.until_stopped([platform.serve(console)])


@asynccontextmanager
async def open_archive(config: Config, cast: Cast, embedder: Embedder) -> AsyncIterator[ConsoleServices]:
    """A console with no chat, which needs neither the data directory's lock nor a language model."""
    async with Store.open(config.data_dir) as store:
        forces = await asyncio.to_thread(force_model, config, cast, embedder)
        archive = Archive(config, cast, store, embedder, forces, reports_for(config, store, cast, embedder))
        yield ConsoleServices(lambda: archive, store)
