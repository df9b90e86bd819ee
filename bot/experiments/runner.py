"""Holds the runs that an experiment still lacks, and keeps its report up to date."""

import asyncio
import logging
from pathlib import Path
from typing import Any

from analysis.embeddings import Embedder
from bot.config import Config
from bot.errors import ModelError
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
            for done, (pair, condition) in enumerate(left, total - len(left)):
                try:
                    await _hold(folder, pair, condition, configs[condition], embedder, meter, done)
                except ModelError as error:
                    raise ModelError(
                        f"{error} Nothing is lost: the same command goes on from here."
                    ) from None
                if (pair, condition) != left[-1] and condition == list(configs)[-1]:
                    await asyncio.to_thread(write_report, folder)
        return folder.path, await asyncio.to_thread(write_report, folder)


async def _hold(
    folder: Folder, pair: int, condition: str, config: Config, embedder: Embedder, meter: Meter, done: int
) -> None:
    design = folder.design

    def advance(share: float, live: bool) -> None:
        meter.reach(done + min(share, 1), f"Pair {pair} of {design.pairs}, {condition}", live=live)

    forces = config.forces.model_copy(update={"seed": design.seed(pair)})
    seeded = config.model_copy(update={"forces": forces})
    run = Run(design, seeded, design.provocation(pair), folder.run(pair, condition), embedder, advance)
    run.folder.mkdir(parents=True, exist_ok=True)
    advance(0, False)
    hold = hold_council if design.kind == "council" else hold_dialogue
    folder.save(pair, condition, await hold(run))
