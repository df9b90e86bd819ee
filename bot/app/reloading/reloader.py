"""Makes everything that an edit calls for ready, and then puts it in force in one step.

Until that step nothing in use is touched, so an edit that fails anywhere leaves all as it was.
"""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from typing import Self

from analysis.embeddings import EmbeddingError
from bot.app.reloading import edits
from bot.circle import Circle
from bot.commands.table import check_command_settings
from bot.config import Config, load_config
from bot.config.loading import DEFAULT_FILE, assemble_cast, persona_folders
from bot.errors import CircleError, ModelError
from bot.models import Models
from bot.services import force_model, live_logs, reports_for
from bot.tasks import Background
from bot.text.addressing import Addressing
from personas import Cast
from storage.settings.files import DocumentError

RETRY_SECONDS = 60
# These two are read for each turn. The others are built into the connections to the servers.
_READ_LIVE = {"reply_tokens", "warm_up"}

log = logging.getLogger(__name__)


class Reloader:
    def __init__(self, circle: Circle) -> None:
        self._circle = circle
        self._services = services = circle.services
        self._origin = origin = services.config.origin
        self._file = origin.file
        self._at_start = services.config
        # What flags such as --seed have set stays, whatever the file says.
        self._overridden = list(edits.changed_keys(origin.as_read or services.config, services.config))
        self._folders = persona_folders(services.config.cast)
        self._pictures = self._stamp_pictures(services.cast)
        self._stack = AsyncExitStack()
        self._background = Background()
        self._worth_retrying = False

    async def __aenter__(self) -> Self:
        await self._stack.enter_async_context(self._background)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def watch(self) -> None:
        """The first look always reads the files, which may have been edited while the models loaded."""
        clock = asyncio.get_running_loop().time
        read, seen, read_at = None, None, clock()
        while True:
            previous, seen = seen, await asyncio.to_thread(self._stamp)
            due = seen != read or (self._worth_retrying and clock() > read_at + RETRY_SECONDS)
            if due and seen == previous:  # Or an editor may be halfway through saving.
                await self.reload(quietly=seen == read)
                read, read_at = seen, clock()
            await asyncio.sleep(self._services.timings.look_for_edits)

    async def reload(self, *, quietly: bool = False) -> None:
        """Read the files again. `quietly`, a refusal that was already logged is not repeated."""
        in_force = self._services.in_force
        try:
            await self.apply(await asyncio.to_thread(self._read))
        except Exception as error:  # Whatever an edit brings, the circle goes on.
            known = isinstance(error, CircleError | DocumentError | EmbeddingError | OSError)
            if not (quietly and in_force.refused_edit == str(error)):
                log.error(
                    "The edit was refused, and the earlier settings hold. %s", error, exc_info=not known
                )
            in_force.refused_edit = str(error)
            self._worth_retrying = isinstance(error, ModelError)  # The server may only be down.
        else:
            if in_force.refused_edit:
                log.info("The files are in order again.")
            in_force.refused_edit, self._worth_retrying = None, False

    async def apply(self, config: Config) -> None:
        services = self._services
        check_command_settings(config)
        cast = await asyncio.to_thread(assemble_cast, config.cast)
        keys = list(edits.changed_keys(services.config, config))
        recast = list(cast) != list(services.cast)
        pictures = self._stamp_pictures(cast)
        if not (keys or recast or pictures != self._pictures):
            return

        forces, reforced = services.forces, recast or config.forces != services.config.forces
        if reforced:
            forces = await asyncio.to_thread(force_model, config, cast, services.embedder)
        addressing = await asyncio.to_thread(Addressing, cast)
        remodelled = any(key.startswith("model.") and key[6:] not in _READ_LIVE for key in keys)
        models = await (self._open_models(config, cast) if remodelled else services.models.for_cast(cast))
        changes = [*edits.cast_changes(services.cast, cast), *keys] or ["a new picture"]

        async with self._circle.standing_still() as coordinators:
            # No await from here on: nobody may see the new cast with the old bodies.
            for each in coordinators:
                config.room.with_changes(each.record.settings)  # It raises while nothing has changed yet.
            before = [each.services.forces for each in coordinators]
            if remodelled:
                self._background.start(_retire(services.models, services.config.model.deadline_seconds))
            ensemble = replace(services.ensemble, forces=forces, models=models)
            if recast:
                ensemble = replace(ensemble, cast=cast, addressing=addressing)
            if recast or remodelled:
                reports = reports_for(config, services.store, cast, services.embedder, models)
                ensemble = replace(ensemble, reports=reports)
            logs = services.logs if config.logs == services.config.logs else live_logs(config, services.store)
            services.in_force.change(config, logs, ensemble)
            for coordinator, its_forces in zip(coordinators, before, strict=True):
                coordinator.follow_edit(its_forces, rewrite=reforced or remodelled)
            self._pictures = pictures
        await self._circle.recast_rooms()
        log.info("The edit is in force: %s.", ", ".join(changes))

    def _read(self) -> Config:
        # Once there has been a file, its absence is an accident and no wish for the defaults.
        config = load_config(self._file, self._origin.data_dir, self._origin.preset)
        if self._file and self._services.config.origin.document.values and not self._file.stat().st_size:
            raise DocumentError(
                f"{self._file} is empty, as after a failed save. For the defaults, leave a comment in it."
            )
        self._file = config.origin.file
        differing = [key for key in edits.changed_keys(self._at_start, config) if key not in self._overridden]
        if waiting := [key for key in differing if edits.needs_a_restart(key)]:
            log.warning("Restart Circle for the change to %s. All else applies now.", ", ".join(waiting))
        config = edits.with_keys_of(self._at_start, config, [*self._overridden, *waiting])
        config.cast.came_from(replace(config.cast.origin, data_dir=config.data_dir))
        self._folders = persona_folders(config.cast)  # Even if refused: that is where it will be mended.
        return config

    async def _open_models(self, config: Config, cast: Cast) -> Models:
        async with AsyncExitStack() as opening:
            models = await opening.enter_async_context(Models.open(config.model, cast))
            await models.prepare()
            self._stack.push_async_exit(opening.pop_all())
        return models

    def _stamp(self) -> edits.Stamp:
        personas = (file for folder in self._folders for file in edits.files_of_personas(folder))
        return edits.stamp([self._file or DEFAULT_FILE, *personas, *self._pictures])

    @staticmethod
    def _stamp_pictures(cast: Cast) -> edits.Stamp:
        return edits.stamp(persona.avatar for persona in cast if persona.avatar)


@asynccontextmanager
async def following_edits(circle: Circle) -> AsyncIterator[None]:
    """Settings that were made in code have no files to follow."""
    async with Reloader(circle) as reloader, Background() as background:
        if circle.services.config.origin.as_read:
            background.start(reloader.watch())
        yield


async def _retire(models: Models, deadline_seconds: float) -> None:
    """Rooms have stopped using them, but a council's calls may be under way or in the queue."""
    await asyncio.sleep(10 * deadline_seconds)
    await models.close()
