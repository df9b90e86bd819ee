"""Holds the runs that an experiment still lacks, and keeps its report up to date."""

import asyncio
import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from analysis.embeddings import Embedder
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.errors import ModelError
from bot.experiments.archive import note_folder
from bot.experiments.conditions import condition_configs
from bot.experiments.councils import hold_council
from bot.experiments.design import DesignFile
from bot.experiments.dialogues import hold_dialogue
from bot.experiments.folder import Folder, default_folder
from bot.experiments.progress import Meter
from bot.experiments.protocol import draw_up
from bot.experiments.report import write_report
from bot.experiments.runs import Run
from bot.services import embedder_for

log = logging.getLogger(__name__)


async def run_experiment(
    file: DesignFile, config: Config, out: Path | None = None, embedder: Embedder | None = None
) -> tuple[Path, dict[str, Any]]:
    """Returns the experiment's folder and its report. The store of `config.data_dir` is never opened."""
    protocol, configs = await draw_up(file, condition_configs(file, config))
    embedder = embedder or embedder_for(next(iter(configs.values())))
    with Folder.claim(out or default_folder(config.data_dir, protocol), protocol) as folder:
        await asyncio.to_thread(note_folder, config.data_dir, folder.path)
        left, total = folder.runs_left, len(folder.runs)
        log.info("%s: %d of %d runs to go, in %s.", file.name, len(left), total, folder.path)
        used = (
            f"{m['name']} ({m['backend']})" for each in protocol["models"].values() for m in each.values()
        )
        log.info("Using %s.", ", ".join(dict.fromkeys(used)))
        for first, second in folder.design.comparisons:
            if folder.are_alike(first, second):
                log.warning("“%s” and “%s” differ in no setting that bears on these runs.", first, second)
        with Meter(total, total - len(left)) as meter:
            await _Sitting(folder, configs, embedder, meter).hold_all(left)
        return folder.path, await asyncio.to_thread(write_report, folder)


class _Sitting:
    """Dialogues are held side by side, one for each of the server's slots. A council fills them alone."""

    def __init__(self, folder: Folder, configs: dict[str, Config], embedder: Embedder, meter: Meter) -> None:
        self._folder, self._configs, self._embedder, self._meter = folder, configs, embedder, meter
        self._of_councils = folder.design.kind == "council"
        self._shares: dict[tuple[int, str], float] = {}  # How far each run under way is.
        self._unfinished: set[tuple[int, str]] = set()
        self._reporting = asyncio.Lock()

    async def hold_all(self, runs: list[tuple[int, str]]) -> None:
        self._unfinished, waiting = set(runs), iter(runs)
        slots = 1 if self._of_councils else min(map(_slots, self._configs.values()))
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(slots):
                    group.create_task(self._hold_each(waiting))
        except ExceptionGroup as errors:
            error = errors.exceptions[0]
            if isinstance(error, ModelError):
                raise ModelError(f"{error} Nothing is lost: the same command goes on from here.") from None
            raise error from error.__cause__

    async def _hold_each(self, waiting: Iterator[tuple[int, str]]) -> None:
        for pair, condition in waiting:
            await self._hold(pair, condition)
            del self._shares[pair, condition]
            self._unfinished.remove((pair, condition))
            if self._unfinished and all(other != pair for other, _ in self._unfinished):
                async with self._reporting:
                    await asyncio.to_thread(write_report, self._folder)

    async def _hold(self, pair: int, condition: str) -> None:
        design, config = self._folder.design, self._configs[condition]
        changes = {
            "forces": config.forces.model_copy(update={"seed": design.seed(pair)}),
            "model": config.model if self._of_councils else config.model.model_copy(update={"parallel": 1}),
        }
        advance = partial(self._advance, pair, condition)
        path = self._folder.run(pair, condition)
        run = Run(
            design, config.model_copy(update=changes), design.provocation(pair), path, self._embedder, advance
        )
        path.mkdir(parents=True, exist_ok=True)
        advance(0, False)
        hold = hold_council if self._of_councils else hold_dialogue
        self._folder.save(pair, condition, await hold(run))

    def _advance(self, pair: int, condition: str, share: float, live: bool) -> None:
        self._shares[pair, condition] = min(share, 1)
        done = len(self._folder.runs) - len(self._unfinished) + sum(self._shares.values())
        oldest, name = next(iter(self._shares))
        self._meter.reach(done, f"Pair {oldest} of {self._folder.design.pairs}, {name}", live=live)


def _slots(config: Config) -> int:
    """Each run would load an embedded model of its own."""
    backends = {config.model.backend, *(persona.model.backend for persona in assemble_cast(config.cast))}
    return 1 if "embedded" in backends else config.model.parallel
