"""A council outside any room: for Python, and so for `circle council`."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from analysis.digest.markup import counted
from analysis.embeddings import Embedder
from bot.config import Config, load_config
from bot.config.council import CouncilSettings
from bot.config.loading import assemble_cast
from bot.conversation.receive.sharing import Part
from bot.council import saved, sitting
from bot.council.background import read_files
from bot.council.clerk import check_fit
from bot.council.result import Result
from bot.council.tree import Plan
from bot.danger.lookout import help_for
from bot.errors import InDanger
from bot.rooms.base import TERMINAL, YOU, SharedFile
from bot.services import Services, open_services
from personas import Cast, ModelChoice
from storage import RoomRecord
from storage.councils import CouncilRecord, CouncilReply

AT_ONCE = 4

log = logging.getLogger(__name__)


def convene(
    task: str,
    *,
    files: Sequence[Path | str] = (),
    config: Config | None = None,
    model: str | None = None,
    out: Path | str | None = None,
    fresh: bool = False,
    on_reply: Callable[[CouncilReply], None] = lambda reply: None,
    **settings: Any,
) -> Result:
    """Have a council deliberate on `task`, and return its result. Inside an event loop, use `convene_async`.

    `settings` are keys of the config's `council` section, such as `depth=3, children=2`. Without `config`,
    ./config.yaml is read if there is one. `files` are documents for the members to read. `model` is used for
    every member. The two JSON files go to `out`, or else to a new folder under the data directory.
    `on_reply` sees each reply as it arrives.

    An unfinished council with the same task, files and settings is taken up again, unless `fresh`.
    Wrong settings raise SetupError, and a model that cannot be had at the start ModelError. One that fails
    later raises nothing: see the result's `stop_reason`. A task that tells of danger raises InDanger.
    """
    return asyncio.run(
        convene_async(
            task, files=files, config=config, model=model, out=out, fresh=fresh, on_reply=on_reply, **settings
        )
    )


async def convene_async(
    task: str,
    *,
    files: Sequence[Path | str] = (),
    config: Config | None = None,
    model: str | None = None,
    out: Path | str | None = None,
    fresh: bool = False,
    on_reply: Callable[[CouncilReply], None] = lambda reply: None,
    embedder: Embedder | None = None,
    on_open: Callable[[Services], None] = lambda services: None,
    **changes: Any,
) -> Result:
    """As `convene`. `on_open` is given the store and the models before the first call."""
    config = config or load_config()
    config, cast = _tuned(config, assemble_cast(config.cast), model)
    settings = sitting.settings_for(config, **changes)
    task = sitting.checked_task(task, settings, cast)
    if answer := await help_for(task, config.room):
        raise InDanger(answer)
    Plan.of(settings)  # A budget that covers no round is refused before any model is loaded.
    parts = await read_files([SharedFile.at(Path(each)) for each in files], config)
    given = saved.make_folder(Path(out)) if out else None
    async with (
        open_services(config, cast, embedder) as services,
        _claimed(services, task, parts, settings, fresh) as record,
    ):
        on_open(services)
        name = saved.folder_name(record.task.time, settings, services.models.main.name)
        folder = given or saved.make_folder(config.data_dir / "councils" / f"{name}_{record.id}")
        result = await sitting.sit(
            services, record, on_reply, on_state=lambda state: saved.write(folder / saved.STATE, state)
        )
        saved.write(folder / saved.REPORT, result.report)
        if result.stop_reason != "error":
            await services.store.councils.mark_announced(record.id)
        return replace(result, folder=folder)


def _tuned(config: Config, cast: Cast, model: str | None) -> tuple[Config, Cast]:
    changes: dict[str, Any] = {}
    if model:
        changes["name"] = model
        cast = Cast([persona.model_copy(update={"model": ModelChoice()}) for persona in cast])
    if "parallel" not in config.model.model_fields_set:
        # No mention waits here. A server that takes one call at a time queues the rest, against the deadline.
        changes |= {"parallel": AT_ONCE, "deadline_seconds": AT_ONCE * config.model.deadline_seconds}
    return config.model_copy(update={"model": config.model.model_copy(update=changes)}), cast


@asynccontextmanager
async def _claimed(
    services: Services, task: str, files: Sequence[Part], settings: CouncilSettings, fresh: bool
) -> AsyncIterator[CouncilRecord]:
    """The council to run, under a lock that tells one that is still sitting from one that was killed."""
    councils, locks = services.store.councils, saved.make_folder(services.config.data_dir / "councils")
    wanted = task, [each.text for each in files], sitting.stored_settings(services, settings)

    def claim(record: CouncilRecord) -> FileLock | None:
        lock = FileLock(locks / f".{record.id}.lock")
        with suppress(Timeout):
            lock.acquire(timeout=0)
            return lock
        return None

    seats = await asyncio.to_thread(
        sitting.choose_seats, task, settings, services.cast, services.forces, services.embedder
    )
    check_fit(services, task, settings, seats)
    # In one transaction, so that no other process finds a new council before it is claimed.
    async with services.store.transaction():
        for record in reversed(await councils.unannounced(TERMINAL, in_chat=False)):
            read = [each.text for each in await councils.context(record.id)]
            if (record.task.text, read, record.settings) != wanted or not (lock := claim(record)):
                continue
            if fresh:
                await councils.cancel(record.id, services.clock())
                _release(lock)
            else:
                done = counted(sum(bool(reply.text) for reply in await councils.replies(record.id)), "step")
                log.info(
                    "Going on with council %d, which has %s stored. --fresh starts anew.", record.id, done
                )
                break
        else:
            room = RoomRecord(TERMINAL, TERMINAL, enabled=True)
            record = await sitting.begin(
                services, room, YOU, task, settings, seats, in_chat=False, files=files
            )
            lock = claim(record)
    try:
        yield record
    finally:
        if lock:
            _release(lock)


def _release(lock: FileLock) -> None:
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
