"""Builds the config from a preset and a file, and the cast from the config."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from bot.config.chosen import read_chosen_model
from bot.config.origin import Origin
from bot.config.schema import CastSettings, Config
from bot.errors import SetupError
from personas import Cast, Persona, Traits
from personas.loading import BUILT_IN, cast_files, load_personas, persona_files
from personas.persona import fold
from storage.settings.files import Document, parse, read_text
from storage.settings.spelling import suggest

DEFAULT_FILE = Path("config.yaml")
IMPORTED = "personas"  # In the data directory.
PRESETS = {path.stem: path for path in sorted((Path(__file__).parent / "presets").glob("*.yaml"))}

_NEARLY_THE_DEFAULT = ("config.yml", "config.yaml.txt", "config.yml.txt", "Config.yaml", "CONFIG.YAML")

log = logging.getLogger(__name__)


def load_config(file: Path | None = None, data_dir: Path | None = None, preset: str | None = None) -> Config:
    """Arguments override the file, which overrides the preset, which overrides the defaults."""
    if file is None and DEFAULT_FILE.exists():
        file = DEFAULT_FILE
    if file is None and (misnamed := next((n for n in _NEARLY_THE_DEFAULT if Path(n).exists()), None)):
        log.warning("%s is not read. Rename it to %s, or name it with --config.", misnamed, DEFAULT_FILE)
    document = _read(file) if file else Origin().document
    values = document.values
    if chosen := preset or values.get("preset"):
        if (name := str(chosen).lower()) not in PRESETS:
            place = "" if preset else f"{document.place(('preset',))}: "
            raise SetupError(f"{place}There is no preset '{chosen}'. {suggest(name, list(PRESETS))}")
        values = _merge(_read(PRESETS[name]).values, {**values, "preset": name})
    config = document.validate(Config, values)

    # A path in a file means the same wherever the program is started.
    base = file.parent if file else Path()
    folder = config.cast.folder
    if folder not in BUILT_IN:
        own = _path(base, folder)
        folder = folder.lower() if folder.lower() in BUILT_IN and not own.is_dir() else str(own.absolute())
    kept_in = data_dir or (_path(base, config.data_dir) if "data_dir" in values else config.data_dir)
    cast = config.cast.model_copy(update={"folder": folder})
    model = read_chosen_model(kept_in, config.model)
    config = config.model_copy(update={"cast": cast, "data_dir": kept_in, "model": model})
    origin = Origin(file, document, preset, data_dir, as_read=config.model_copy())
    config.came_from(origin)
    cast.came_from(replace(origin, data_dir=kept_in))
    return config


def persona_folders(settings: CastSettings) -> list[Path]:
    """The cast's own folder, and then that of the personas who were imported into the data directory."""
    own, data_dir = BUILT_IN.get(settings.folder, Path(settings.folder)), settings.origin.data_dir
    return (
        [own, data_dir / IMPORTED] if data_dir and (data_dir / IMPORTED).resolve() != own.resolve() else [own]
    )


def available_personas(settings: CastSettings) -> dict[Path, Persona]:
    """By their files, and whether or not `cast.members` lets them take part."""
    own, *imported = persona_folders(settings)
    return load_personas([*cast_files(own), *(path for folder in imported for path in persona_files(folder))])


def assemble_cast(settings: CastSettings) -> Cast:
    """The available personas, narrowed and adjusted as the config says."""
    everyone = list(available_personas(settings).values())
    by_name = {fold(name): persona.name for persona in everyone for name in persona.names}

    def named(name: str, key: str, entry: str | int) -> str:
        if found := by_name.get(fold(name.strip().removeprefix("@"))):
            return found
        raise SetupError(
            f"{settings.origin.document.place(('cast', key, entry))}: 'cast.{key}' names '{name}', who is "
            f"not in the cast. {suggest(name, [persona.name for persona in everyone])}"
        )

    members = {named(name, "members", at) for at, name in enumerate(settings.members)} or by_name.values()
    changes: dict[str, dict[str, Any]] = {persona.name: {} for persona in everyone}
    origin = settings.origin
    for name, override in settings.personas.items():
        from_a_preset = origin.as_read and ("cast", "personas", name) not in origin.document.lines
        if from_a_preset and fold(name) not in by_name:  # A preset names the seven, whatever the cast is.
            continue
        changes[named(name, "personas", name)] |= {key: value for key, value in override if value is not None}
    neutral = {} if settings.personality else {"traits": Traits()}
    return Cast([p.model_copy(update=changes[p.name] | neutral) for p in everyone if p.name in members])


def _read(path: Path) -> Document:
    return parse(read_text(path), str(path), Config)


def _path(base: Path, written: str | Path) -> Path:
    # Unlike Path.expanduser, this leaves an unknown ~name as it is.
    return base / os.path.expanduser(written)  # noqa: PTH111


def _merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        both_sections = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_sections else value
    return merged
