"""Tries each language model, and looks for the embedding model. None is fetched."""

import re
from collections import defaultdict
from collections.abc import AsyncIterator
from pathlib import Path

from bot.config import Config
from bot.config.findings import Finding, failure, fine, warning
from bot.doctor.trial import try_model
from bot.errors import CircleError
from bot.models import Models
from bot.models.base import Backend
from bot.models.embedded.catalogue import KNOWN, shortfall
from bot.models.ollama import OllamaBackend
from bot.models.pool import Assignment, cloud_warning
from personas import Cast

_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")


async def check_language_models(config: Config, cast: Cast) -> AsyncIterator[Finding]:
    async with Models.open(config.model, cast) as pool:
        users: defaultdict[Backend, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for persona, used in pool.assignments.items():
            users[used.backend][used.name].append(persona)
        for backend, models in users.items():
            try:
                installed = await pool.installed(backend)
            except CircleError as error:
                yield failure(error)
                continue
            for name, personas in models.items():
                whose = "" if len(personas) == len(cast) else f" (for {', '.join(personas)})"
                try:
                    for finding in await _check_model(pool, Assignment(backend, name), installed, whose):
                        yield finding
                except CircleError as error:
                    yield failure(f"{name}{whose}: {error}")
                inside = backend.kind == "embedded"
                if told := shortfall(name) if inside else cloud_warning(backend, name):
                    yield warning(told)


def check_embedding_model(config: Config) -> Finding:
    return _check_on_disk(
        config.embedding.model, "embedding.model", f"sentence-transformers/{config.embedding.model}"
    )


async def _check_model(pool: Models, used: Assignment, installed: list[str], whose: str) -> list[Finding]:
    backend, name = used.backend, used.name
    if backend.kind == "embedded" and (unready := _unready(name, installed)):
        return [unready]
    # Preparing a model that Ollama lacks would download it.
    if isinstance(backend, OllamaBackend):
        listed = not {name.lower(), f"{name.lower()}:latest"}.isdisjoint(map(str.lower, installed))
        if not (listed or backend.cloud_warning(name)):
            missing = (
                f"Ollama at {backend.where} does not have {name}{whose}. Run `ollama pull {name}`, or set "
                f"'model.name' to a model it has. It has: {', '.join(installed) or 'no models'}."
            )
            return [failure(missing)]
        await backend.prepare(name, fetch=False)
    model = await pool.ready(used)
    trial = await try_model(model)
    works = fine(
        f"{name}{whose} is at {backend.where}, with a context of {model.context_tokens:,} tokens. "
        f"It {trial.outcome}"
    )
    return [works, warning(trial.doubt)] if trial.doubt else [works]


def _unready(name: str, installed: list[str]) -> Finding | None:
    """What there is to say of an embedded model that cannot be loaded as it is."""
    local = Path(name).expanduser()
    if name in installed or local.is_file() or any(local.glob("*.gguf")):
        return None
    # What follows a repository's name picks a file in it.
    repository = re.sub(r"^([\w-][\w.-]*/[\w.-]+)(:.+|/.+\.gguf)$", r"\1", name)
    found = _check_on_disk(repository, "model.name")
    if found.verdict != "ok":
        return found
    if name in KNOWN or repository != name:
        return warning(
            f"{name} has yet to be made ready, so it was not tried. `circle setup model` does both."
        )
    return None


def _check_on_disk(name: str, setting: str, *other_names: str) -> Finding:
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined,unused-ignore]

    if (folder := Path(name)).is_dir():
        if any((folder / file).exists() for file in (*_WEIGHTS, "modules.json")):
            return fine(f"{name} is a folder with a model.")
        return failure(f"The folder {name} holds no model. Correct '{setting}'.")
    try:
        validate_repo_id(name)
    except ValueError:
        return failure(f"'{name}' is neither a folder nor a name on huggingface.co. Correct '{setting}'.")
    names = [name] if "/" in name else [name, *other_names]
    if any(isinstance(try_to_load_from_cache(each, file), str) for each in names for file in _WEIGHTS):
        return fine(f"{name} is downloaded.")
    return warning(
        f"{name} is not downloaded. The first start fetches it from huggingface.co, so be online then, "
        f"and check '{setting}' for the spelling."
    )
