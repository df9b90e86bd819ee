"""What a circle works with: its store, its config, and a cast with its forces and models.

An edit to the config or a persona replaces the config and the ensemble in one step. So read them from
`Services` when they are needed, and keep no copy.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from analysis.embeddings import Embedder, Vectors
from analysis.map.judge import Judge
from bot.config import Config
from bot.forces import ForceModel, build_space
from bot.limits import Limits
from bot.models import Models
from bot.models.batches import Batches
from bot.reports import Reports
from bot.reports.vectors import check_stored_vectors
from bot.text.addressing import Addressing
from bot.timings import Timings
from personas import Cast
from storage import Store
from storage.logs import LiveLogs

Clock = Callable[[], datetime]

# A room, its council and the console may each ask for the same text within moments. These take 3 MB.
_REMEMBERED_TEXTS = 1024


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Ensemble:
    """A cast in one language, and all that is made from it."""

    cast: Cast
    forces: ForceModel
    addressing: Addressing
    models: Models
    reports: Reports
    embedder: Embedder


@dataclass
class InForce:
    """What the config and the personas' files say at present. All rooms share one."""

    config: Config
    logs: LiveLogs
    ensemble: Ensemble
    refused_edit: str | None = None  # Why the files on disk are not the ones in force.
    _changed: asyncio.Event = field(default_factory=asyncio.Event)

    def change(self, config: Config, logs: LiveLogs, ensemble: Ensemble) -> None:
        self.config, self.logs, self.ensemble = config, logs, ensemble
        changed, self._changed = self._changed, asyncio.Event()
        changed.set()

    async def changes(self) -> AsyncIterator[None]:
        """Yields after each applied edit. Those that come while the caller is busy count as one."""
        changed = self._changed
        while True:
            await changed.wait()
            changed = self._changed
            yield


@dataclass
class Services:
    """The circle has one, and each room has a copy that differs at most in its `own_ensemble`."""

    store: Store
    limits: Limits
    clock: Clock
    in_force: InForce
    timings: Timings
    own_ensemble: Ensemble | None = None
    _batches: Batches = field(default_factory=Batches)

    def copy(self, own_ensemble: Ensemble | None = None) -> "Services":
        return replace(self, own_ensemble=own_ensemble)

    @property
    def config(self) -> Config:
        return self.in_force.config

    @property
    def logs(self) -> LiveLogs:
        return self.in_force.logs

    @property
    def ensemble(self) -> Ensemble:
        return self.own_ensemble or self.in_force.ensemble

    @property
    def cast(self) -> Cast:
        return self.ensemble.cast

    @property
    def forces(self) -> ForceModel:
        return self.ensemble.forces

    @property
    def addressing(self) -> Addressing:
        return self.ensemble.addressing

    @property
    def models(self) -> Models:
        return self.ensemble.models

    @property
    def reports(self) -> Reports:
        return self.ensemble.reports

    @property
    def embedder(self) -> Embedder:
        return self.ensemble.embedder

    async def embed(self, text: str) -> Vectors:
        return await self._batches.embed(self.embedder, text)


async def ensemble_of(services: Services, cast: Cast, embedder: Embedder | None = None) -> Ensemble:
    """For a room with a cast or a language of its own: see `Coordinator.recast`."""
    embedder = embedder or services.embedder
    await check_stored_vectors(services.store, embedder)
    forces = await asyncio.to_thread(force_model, services.config, cast, embedder)
    addressing = await asyncio.to_thread(Addressing, cast)
    models = await services.models.for_cast(cast, patient=True)
    reports = reports_for(services.config, services.store, cast, embedder, models)
    return Ensemble(cast, forces, addressing, models, reports, embedder)


def judge_for(config: Config) -> Judge | None:
    return Judge(config.embedding.sides) if config.embedding.sides else None


def reports_for(
    config: Config, store: Store, cast: Cast, embedder: Embedder, models: Models | None = None
) -> Reports:
    return Reports(store, cast, embedder, judge_for(config), models)


def topics_cache() -> Path:
    """The cast's topics take longer to embed than all else at a start, so data directories share them."""
    return user_cache_path("circle") / "topics"


def embedder_for(config: Config, model: str | None = None) -> Embedder:
    return Embedder(model or config.embedding.model, topics_cache(), remembered=_REMEMBERED_TEXTS)


def live_logs(config: Config, store: Store) -> LiveLogs:
    return LiveLogs(store, config.data_dir / "logs", [name for name, on in config.logs if on])


def force_model(config: Config, cast: Cast, embedder: Embedder) -> ForceModel:
    # Cached persona by persona, so that an edit to one does not embed the others again.
    known: dict[str, Vectors] = {}
    for phrases in (config.forces.subjects, *((persona.lens, *persona.topics) for persona in cast)):
        known.update(zip(phrases, embedder.embed_cached(phrases), strict=True))

    def embed(texts: Sequence[str]) -> Vectors:
        if missing := [text for text in texts if text not in known]:
            known.update(zip(missing, embedder.embed_cached(missing), strict=True))
        return np.array([known[text] for text in texts])

    return ForceModel(cast, config.forces, build_space(cast, config.forces, embed, embedder.name))


@asynccontextmanager
async def open_services(
    config: Config,
    cast: Cast,
    embedder: Embedder | None = None,
    clock: Clock = utc_now,
    *,
    patient: bool = False,
    timings: Timings | None = None,
) -> AsyncIterator[Services]:
    """The quick checks come first, so that a mistake is reported before any model is loaded.

    If `patient`, a model server that is not up yet is left for `Circle.wait_for_models`.
    """
    embedder = embedder or embedder_for(config)
    async with (
        Store.open(config.data_dir) as store,
        Limits.open(store, config, clock()) as limits,
        Models.open(
            config.model,
            cast,
            patient=patient,
            used=await store.generations.last_backend() if patient else None,
        ) as models,
    ):
        await models.prepare(patient=patient)
        await asyncio.to_thread(embedder.load)
        await check_stored_vectors(store, embedder)
        forces = await asyncio.to_thread(force_model, config, cast, embedder)
        reports = reports_for(config, store, cast, embedder, models)
        ensemble = Ensemble(cast, forces, Addressing(cast), models, reports, embedder)
        in_force = InForce(config, live_logs(config, store), ensemble)
        yield Services(store, limits, clock, in_force, timings or Timings())
