"""Builds the config from a preset and a file, and the cast from the config."""

from pathlib import Path
from typing import Any

from bot.config.schema import CastSettings, Config
from bot.errors import SetupError
from personas import Cast, Persona, Traits, load_cast
from personas.documents import Document, parse, read_text, suggest
from personas.loading import BUILT_IN

DEFAULT_FILE = Path("config.yaml")
PRESETS = {path.stem: path for path in sorted((Path(__file__).parent / "presets").glob("*.yaml"))}


def load_config(file: Path | None = None, data_dir: Path | None = None, preset: str | None = None) -> Config:
    """Arguments override the file, which overrides the preset, which overrides the defaults."""
    if file is None and DEFAULT_FILE.exists():
        file = DEFAULT_FILE
    document = _read(file) if file else Document("The settings", {}, {})
    values = document.values
    if preset := preset or values.get("preset"):
        if str(preset) not in PRESETS:
            raise SetupError(f"There is no preset '{preset}'. {suggest(str(preset), list(PRESETS))}")
        values = _merge(_read(PRESETS[preset]).values, {**values, "preset": preset})
    config = document.validate(Config, values)

    # A path in a file means the same wherever the program is started.
    base = file.parent if file else Path()
    cast = config.cast
    if cast.folder not in BUILT_IN:
        cast = cast.model_copy(update={"folder": str((base / Path(cast.folder).expanduser()).absolute())})
    if data_dir is None:
        data_dir = base / config.data_dir.expanduser() if "data_dir" in values else config.data_dir
    return config.model_copy(update={"cast": cast, "data_dir": data_dir})


def assemble_cast(settings: CastSettings) -> Cast:
    """The personas of the folder, narrowed and adjusted as the config says."""
    everyone = load_cast(BUILT_IN.get(settings.folder, Path(settings.folder)))

    def named(name: str, key: str) -> Persona:
        if persona := everyone.find(name):
            return persona
        raise SetupError(f"'{key}' names '{name}', who is not in the cast. {suggest(name, everyone.names)}")

    members = {named(name, "cast.members").name for name in settings.members} or set(everyone.names)
    changes: dict[str, dict[str, Any]] = {name: {} for name in everyone.names}
    for name, override in settings.personas.items():
        changes[named(name, "cast.personas").name] = {key: v for key, v in override if v is not None}
    neutral = {} if settings.personality else {"traits": Traits()}
    return Cast([p.model_copy(update=changes[p.name] | neutral) for p in everyone if p.name in members])


def _read(path: Path) -> Document:
    return parse(read_text(path), str(path))


def _merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        both_sections = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_sections else value
    return merged
