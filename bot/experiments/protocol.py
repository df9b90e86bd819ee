"""All that bears on an experiment's results, gathered before it runs. Runs of two protocols never mix."""

import hashlib
import json
import platform
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import httpx

from bot.config import Config
from bot.config.loading import assemble_cast
from bot.errors import SetupError
from bot.experiments.conditions import SECTIONS
from bot.experiments.design import DesignFile
from bot.models import Models
from bot.models.base import Backend, without_password
from bot.models.proxies import transport_to

Protocol = dict[str, Any]

LIBRARIES = ("circle", "numpy", "scipy", "scikit-learn", "sentence-transformers", "torch", "transformers")
PACKAGES = ("analysis", "bot", "personas", "storage")
# These say how a server is reached and not what it writes, so they may change between sittings.
PLUMBING = {
    "url",
    "api_key_env",
    "deadline_seconds",
    "retry_seconds",
    "parallel",
    "keep_alive_minutes",
    "warm_up",
}


async def draw_up(file: DesignFile, configs: dict[str, Config]) -> tuple[Protocol, dict[str, Config]]:
    """Also returns the configs with `auto` settled, so that no run falls back on another model."""
    models, settled = {}, {}
    for condition, config in configs.items():
        cast = assemble_cast(config.cast)
        async with Models.open(config.model, cast) as pool:
            if condition in file.design.models:
                await _require_models(file, pool)
            known = {
                each: await _identify(each.backend, each.name) for each in set(pool.assignments.values())
            }
            models[condition] = {persona: known[each] for persona, each in pool.assignments.items()}
        plain = (persona.name for persona in cast if not (persona.model.backend or persona.model.url))
        kind = next((models[condition][name]["backend"] for name in plain), config.model.backend)
        settled[condition] = config.model_copy(
            update={"model": config.model.model_copy(update={"backend": kind})}
        )
    protocol = {
        "name": file.name,
        "design": file.design.model_dump(mode="json"),
        "order": list(configs),
        "settings": {condition: _settings(config, file) for condition, config in settled.items()},
        "models": models,
        "versions": _versions(),
    }
    return _without_passwords(protocol), settled


def differences(old: Any, new: Any, path: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from differences(old.get(key), new.get(key), f"{path}.{key}" if path else key)
    elif old != new:
        before, after = (json.dumps(value, ensure_ascii=False) for value in (old, new))
        yield f"{path} was {before} and is {after}" if len(before + after) < 90 else f"{path} has changed"


async def _require_models(file: DesignFile, pool: Models) -> None:
    """The config's own model is fetched as ever. Those that a design lists may be many gigabytes."""
    named = file.design.model_names
    for backend in {each.backend for each in pool.assignments.values()}:
        have = await pool.installed(backend)
        lacking = [name for name in named if name not in have and f"{name}:latest" not in have]
        if backend.kind == "embedded":  # It lists few, and takes any repository or folder.
            lacking = [name for name in lacking if "/" not in name]
        if lacking:
            raise SetupError(
                f"{file.name} needs the models {', '.join(named)}, and {backend.kind} at {backend.where} "
                f"lacks {', '.join(lacking)}. It has: {', '.join(have) or 'none'}. Install them"
                f"{' with `ollama pull`' * (backend.kind == 'ollama')}, or name others with --models A,B."
            )


async def _identify(backend: Backend, name: str) -> dict[str, Any]:
    found = {"backend": backend.kind, "name": name}
    if backend.kind != "embedded":
        await backend.prepare(name)
    if backend.kind == "ollama":
        # A name can come to mean other weights. Proxies may hide these two, and the run goes on without.
        with suppress(httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError):
            url = httpx.URL(backend.where if "://" in backend.where else f"http://{backend.where}")
            url = url if url.port or "://" in backend.where else url.copy_with(port=11434)
            async with httpx.AsyncClient(
                base_url=url, timeout=60, transport=transport_to(str(url))
            ) as client:
                listed = (await client.get("api/tags")).json()["models"]
                own = [each["digest"] for each in listed if each["model"] in (name, f"{name}:latest")]
                found["digest"] = own[0][:12]
                found["ollama"] = (await client.get("api/version")).json()["version"]
    return found


def _settings(config: Config, file: DesignFile) -> dict[str, Any]:
    unused = {"voices"} if file.design.kind == "council" else {"council"}
    exclude = {"model": PLUMBING, "cast": {"folder"}, "forces": {"seed"}, "council": {"seed"}}
    settings = config.model_dump(mode="json", include=set(SECTIONS) - unused, exclude=exclude)
    personas = "".join(
        each.model_dump_json(exclude={"avatar", "model"}) for each in assemble_cast(config.cast)
    )
    settings["cast"]["fingerprint"] = _fingerprint(personas.encode())
    return settings


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    root = Path(__file__).parents[2]
    sources = [path for package in PACKAGES for path in sorted((root / package).rglob("*.py"))]
    sources += sorted([*(root / "analysis").glob("*.yaml"), *(root / "analysis" / "weights").iterdir()])
    return versions | {"source": _fingerprint(b"".join(path.read_bytes() for path in sources))}


def _fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _without_passwords(value: Any, key: str = "") -> Any:
    """Reports get published."""
    if isinstance(value, dict):
        return {key: _without_passwords(each, key) for key, each in value.items()}
    return without_password(value) if isinstance(value, str) and key.endswith("url") else value
