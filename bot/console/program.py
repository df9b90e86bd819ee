"""`circle console`: a circle with the console as its only platform, or a read-only view of the store."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from analysis.embeddings import Embedder
from bot.app import program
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
    if not read_only and _is_in_use(config.data_dir):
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


def _is_in_use(data_dir: Path) -> bool:
    try:
        if (lock := data_dir / "circle.lock").exists():
            FileLock(lock).acquire(timeout=0).lock.release()
    except Timeout:
        return True
    except OSError:
        pass  # Opening the circle says what is wrong with the folder.
    return False
