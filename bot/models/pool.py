"""Decides which model each persona uses, and opens each server once."""

import asyncio
import copy
import logging
import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from bot.config import ModelSettings
from bot.errors import ModelError, ModelUnavailable, ModelUnreachable, SetupError
from bot.models import embedded, ollama
from bot.models.asking import Asker
from bot.models.base import Backend, Model, Recording
from bot.models.embedded.catalogue import default_model, shortfall
from bot.models.queue import Priority, Queue
from bot.safeguard import Guard
from personas import Cast, ModelChoice, Persona

PROBE_SECONDS = 3
START_SECONDS = 20
CAPABLE = 7 * 10**9  # Parameters. A host that gives no size seldom serves a smaller model.
# Gemini's address ends in /v1beta/openai, and a few hosts give theirs with no path at all.
_OPENAI_PATH = re.compile(r"/(?:v\d\w*|openai|chat/completions)(?:/|$)(?!.*ollama)")
_OPENAI_HOSTS = ("api.deepseek.com", "api.perplexity.ai")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Assignment:
    backend: Backend
    name: str  # Empty until a server that was down at the start has said what it serves.


class Models:
    """`open` finds the servers; `prepare` makes their models ready; then `asker` asks one."""

    def __init__(self, settings: ModelSettings, cast: Cast) -> None:
        self._settings = settings
        self._guard = Guard(cast)
        self._backends: dict[tuple[str, str | None, str | None], Backend] = {}
        self._ready: dict[Assignment, Model] = {}
        self._queues: dict[Backend, Queue] = {}
        self._kind = ""  # The back end of personas that name none.
        self.assignments: dict[str, Assignment] = {}
        self.trouble: ModelError | None = None

    @classmethod
    @asynccontextmanager
    async def open(
        cls, settings: ModelSettings, cast: Cast, *, patient: bool = False, used: str | None = None
    ) -> AsyncIterator[Self]:
        """If `patient`, a server that is not up is no error. `used` is the last run's back end."""
        models = cls(settings, cast)
        try:
            models._kind = await models._default_kind(cast, used)
            for persona in cast:
                models.assignments[persona.name] = await models._assign(persona, models._kind, patient)
            yield models
        finally:
            await models.close()

    async def for_cast(self, cast: Cast, *, patient: bool = False) -> Self:
        """The same servers and queues, with the models of another cast made ready."""
        other = copy.copy(self)
        other._guard = Guard(cast)
        other.assignments = {
            persona.name: await self._assign(persona, self._kind, patient) for persona in cast
        }
        await other.prepare(patient=patient)
        return other

    async def close(self) -> None:
        backends = list(self._backends.values())
        for held in (self._backends, self._ready, self._queues, self.assignments):
            held.clear()  # An embedded model's memory goes with them.
        for backend in backends:
            await backend.close()

    async def prepare(self, *, patient: bool = False) -> None:
        """If `patient`, those that can be had are made ready, and `trouble` says why the others cannot."""
        for assignment in dict.fromkeys(self.assignments.values()):
            try:
                if assignment not in self._ready:
                    await self._prepare(assignment)
            except ModelError as error:
                if not (patient and _may_pass(error, assignment.backend)):
                    raise
                self.trouble = error

    @property
    def absent(self) -> frozenset[str]:
        """The personas whose model server has yet to come up."""
        return frozenset(name for name, each in self.assignments.items() if each not in self._ready)

    def sees(self, persona: Persona) -> bool:
        return persona.name not in self.absent and self.of(persona).sees

    def of(self, persona: Persona) -> Model:
        return self._ready[self.assignments[persona.name]]

    @property
    def main(self) -> Model:
        """The model of most personas, which is the likeliest to be loaded. It does the chores."""
        used = list(self.assignments.values())
        return self._ready[max(used, key=used.count)]

    def asker(
        self, persona: Persona | None = None, priority: Priority = Priority.TALK, seed: int = 0
    ) -> Asker:
        """For a persona's model, or else the main one, under this cast's guard."""
        if persona.name in self.absent if persona else self.absent:
            raise ModelUnavailable("The model server is not up yet.")
        return Asker(self.of(persona) if persona else self.main, seed, priority, self._guard)

    def record_on(self, tape: Recording) -> None:
        """From now on, every model answers from the tape where it can."""
        for model in self._ready.values():
            model.tape = tape

    @property
    def smallest_context(self) -> int:
        return min(self._ready[each].context_tokens for each in self.assignments.values())

    async def ready(self, assignment: Assignment) -> Model:
        """One model alone, for a check that goes on after another has failed."""
        if assignment not in self._ready:
            await self._prepare(assignment, quietly=True)
        return self._ready[assignment]

    async def _prepare(self, assignment: Assignment, *, quietly: bool = False) -> None:
        backend = assignment.backend
        if backend not in self._queues:
            await self.installed(backend)
            self._queues[backend] = Queue(1 if backend.kind == "embedded" else self._settings.parallel)
        name = assignment.name or await self._default_name(backend)
        if backend.kind == "embedded" and not self._settings.name and (told := shortfall(name)):
            log.log(logging.DEBUG if quietly else logging.WARNING, "%s", told)
        else:
            log.log(logging.DEBUG if quietly else logging.INFO, "Using %s at %s.", name, backend.where)
        context_tokens = await backend.prepare(name)
        if not quietly and (told := cloud_warning(backend, name)):
            log.warning("%s", told)
        named, timings = (
            Assignment(backend, name),
            (self._settings.deadline_seconds, self._settings.retry_seconds),
        )
        told_of = self._settings.vision
        sees = (
            name in getattr(backend, "sighted", ())
            if told_of is None
            else told_of and backend.kind != "embedded"
        )
        small = backend.sizes.get(name, CAPABLE) < CAPABLE
        small = small if self._settings.small is None else self._settings.small
        self._ready[named] = Model(
            backend, name, context_tokens, *timings, self._queues[backend], sees=sees, is_small=small
        )
        self.assignments.update(
            {persona: named for persona, each in self.assignments.items() if each == assignment}
        )

    @staticmethod
    async def installed(backend: Backend, seconds: float = START_SECONDS) -> list[str]:
        try:
            async with asyncio.timeout(seconds):
                return await backend.installed()
        except TimeoutError:
            raise ModelError(f"The model server at {backend.where} does not answer. Restart it.") from None

    async def _default_kind(self, cast: Cast, used: str | None) -> str:
        settings = self._settings
        if settings.backend != "auto":
            return settings.backend
        if settings.url:
            return kind_of(settings.url)
        # Whoever names a server or a model wants it: if it is down, that is an error.
        named = any(
            persona.model.name and not persona.model.backend and not persona.model.url for persona in cast
        )
        if named or settings.name or os.environ.get("OLLAMA_HOST") or used == "ollama":
            return "ollama"
        try:
            await self.installed(self._backend("ollama", None, None), PROBE_SECONDS)
        except ModelError:
            return "embedded"
        return "ollama"

    async def _assign(self, persona: Persona, default_kind: str, patient: bool = False) -> Assignment:
        own, settings = persona.model, self._settings
        kind = own.backend or (kind_of(own.url) if own.url else default_kind)
        # The circle's address and model name mean nothing to another server.
        same_server = kind == default_kind and own.url in (None, settings.url)
        shared = settings if same_server else ModelChoice()
        url = own.url or shared.url
        if kind == "openai" and not url:
            raise SetupError(
                f"{persona.name} uses the openai back end, which needs an address. "
                "Set 'model.url', such as http://localhost:8000/v1."
            )
        backend = self._backend(kind, url, own.api_key_env or shared.api_key_env, own=not same_server)
        ask_later = patient and kind == "openai"
        name = own.name or shared.name or ("" if ask_later else await self._default_name(backend))
        return Assignment(backend, name)

    async def _default_name(self, backend: Backend) -> str:
        if backend.kind != "openai":
            return ollama.DEFAULT_MODEL if backend.kind == "ollama" else default_model()
        served = await self.installed(backend)
        if len(served) != 1:
            listed = ", ".join(served) or "it lists none, so check 'model.url' too"
            raise SetupError(f"Set 'model.name' to one of the models at {backend.where}: {listed}.")
        return served[0]

    def _backend(self, kind: str, url: str | None, api_key_env: str | None, *, own: bool = False) -> Backend:
        """A persona's `own` server is not sent the fields that were meant for the circle's."""
        key = (kind, None if kind == "embedded" else url, api_key_env if kind == "openai" else None)
        if key not in self._backends:
            settings = self._settings.model_copy(update={"extra_body": {}}) if own else self._settings
            if kind == "openai" and url:
                from bot.models.openai import OpenAIBackend  # Its library takes a second to import.

                self._backends[key] = OpenAIBackend(url, api_key_env or "OPENAI_API_KEY", settings)
            elif kind == "ollama":
                self._backends[key] = ollama.OllamaBackend(url, settings)
            else:
                self._backends[key] = embedded.EmbeddedBackend(settings)
        return self._backends[key]


def cloud_warning(backend: Backend, name: str) -> str | None:
    return backend.cloud_warning(name) if isinstance(backend, ollama.OllamaBackend) else None


def _may_pass(error: ModelError, backend: Backend) -> bool:
    """A wrong key or name does not mend itself, and neither does an embedded model."""
    refused = isinstance(error, ModelUnavailable) and not isinstance(error, ModelUnreachable)
    return not refused and backend.kind != "embedded"


def kind_of(url: str) -> str:
    parts = urlsplit(url)
    return "openai" if _OPENAI_PATH.search(parts.path) or parts.hostname in _OPENAI_HOSTS else "ollama"
