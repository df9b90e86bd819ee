"""Checks that each language model and the embedding model is there, without loading or fetching one."""

import re
from collections import defaultdict
from collections.abc import AsyncIterator
from pathlib import Path

from bot.config import Config
from bot.doctor.findings import Finding, failure, fine, warning
from bot.errors import CircleError
from bot.models import Models, embedded
from bot.models.base import Backend
from personas import Cast

_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")


async def check_language_models(config: Config, cast: Cast) -> AsyncIterator[Finding]:
    async with Models.open(config.model, cast) as pool:
        users: defaultdict[Backend, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for persona, used in pool.assignments.items():
            users[used.backend][used.name].append(persona)
        for backend, models in users.items():
            try:
                installed = [] if backend.kind == "embedded" else await pool.installed(backend)
            except CircleError as error:
                yield failure(error)
                continue
            for name, personas in models.items():
                whose = "" if len(personas) == len(cast) else f" (for {', '.join(personas)})"
                yield await _check_model(backend, name, installed, whose)


def check_embedding_model(config: Config) -> Finding:
    return _check_on_disk(
        config.embedding.model, "embedding.model", f"sentence-transformers/{config.embedding.model}"
    )


async def _check_model(backend: Backend, name: str, installed: list[str], whose: str) -> Finding:
    if backend.kind == "embedded":
        return _check_embedded(name, await backend.installed())
    # Preparing a model that Ollama lacks would download it.
    if backend.kind == "ollama" and {name.lower(), f"{name.lower()}:latest"}.isdisjoint(
        map(str.lower, installed)
    ):
        return failure(
            f"Ollama at {backend.where} does not have {name}{whose}. Run `ollama pull {name}`, or set "
            f"'model.name' to a model it has. It has: {', '.join(installed) or 'no models'}."
        )
    try:
        tokens = await backend.prepare(name)
    except CircleError as error:
        return failure(error)
    return fine(f"{name}{whose} is at {backend.where}, with a context of {tokens:,} tokens.")


def _check_embedded(name: str, installed: list[str]) -> Finding:
    local = Path(name).expanduser()
    if name in installed:
        found = fine(f"{name} is downloaded.")
    elif local.is_file() or any(local.glob("*.gguf")):
        found = fine(f"{name} is on this machine.")
    else:
        # What follows a repository's name picks a file in it.
        found = _check_on_disk(re.sub(r"^([\w-][\w.-]*/[\w.-]+)(:.+|/.+\.gguf)$", r"\1", name), "model.name")
    told = embedded.shortfall(name)
    return warning(f"{found.text} {told}") if told else found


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
