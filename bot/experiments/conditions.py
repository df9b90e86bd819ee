"""Each condition's whole config: the user's, then what every run needs, then the design's overrides."""

import os
from collections.abc import Iterator
from itertools import cycle
from typing import Any, get_origin

from bot.config import Config
from bot.config.loading import assemble_cast
from bot.config.origin import Origin
from bot.config.schema import PersonaOverride
from bot.council.sitting import checked_task
from bot.council.tree import Plan
from bot.errors import SetupError
from bot.experiments.design import DesignFile, Overrides
from personas import ModelChoice
from personas.loading import BUILT_IN
from storage.settings.files import Document, DocumentError
from storage.settings.spelling import below, respelt, suggest
from storage.settings.typed_yaml import KeyPath

# Only these bear on a run. The rest stay at their defaults, so a room's pace and logs never apply.
SECTIONS = ("model", "cast", "voices", "forces", "council", "embedding")
UNASSISTED = {
    "voices": {"steering": False, "soft_retries": False},
    "limits": {"enabled": False},
    "room": {"silence_minutes": 525_600},  # A slow turn or a sleeping laptop is no silence.
}


def condition_configs(file: DesignFile, config: Config) -> dict[str, Config]:
    design = file.design
    own = Config.model_validate(_merged(config.model_dump(include=set(SECTIONS)), UNASSISTED))
    shared = _overridden(own, design.settings, file, ("settings",))
    configs = {}
    for name, overrides in design.conditions.items():
        place = ("conditions", name)
        changed = _overridden(shared, overrides, file, place)
        changed.cast.came_from(Origin(data_dir=config.cast.origin.data_dir))  # For its imported personas.
        try:
            if changed.embedding != shared.embedding:
                raise SetupError("One embedding model must measure all conditions. Set it under 'settings'.")
            configs[name] = _dealt(changed, design.models.get(name, ()))
            if design.kind == "council":
                _check_councils(configs[name], design.provocations)
        except (SetupError, DocumentError) as error:
            raise DocumentError(f"{file.document.place(place)}: {error}") from None
    return configs


def _check_councils(config: Config, tasks: tuple[str, ...]) -> None:
    """Now, and not hours in, when the design can no longer be mended without starting afresh."""
    Plan.of(config.council)
    cast = assemble_cast(config.cast)
    for task in tasks:
        checked_task(task, config.council, cast)


def _overridden(config: Config, overrides: Overrides, file: DesignFile, place: KeyPath) -> Config:
    lines = {
        _spelt(path[len(place) :]): line
        for path, line in file.document.lines.items()
        if path[: len(place)] == place
    }
    # A dotted key is also the nearest line for the sections that it names.
    lines = {path[:1]: line for path, line in lines.items()} | lines
    document = Document(file.document.source, _nested(overrides), lines)
    for section in document.values:
        if section not in SECTIONS:
            raise DocumentError(
                f"{document.place((section,))}: '{section}' is no section that bears on an experiment. "
                f"{suggest(section, list(SECTIONS))}"
            )
        if (section, "seed") in lines:
            raise DocumentError(f"{document.place((section, 'seed'))}: each pair has its own. List 'seeds'.")
    changed = document.validate(Config, _merged(config.model_dump(), document.values))
    if changed.cast.folder in (*BUILT_IN, config.cast.folder):
        return changed
    folder = (file.path.parent / os.path.expanduser(changed.cast.folder)).absolute()  # noqa: PTH111
    return changed.model_copy(update={"cast": changed.cast.model_copy(update={"folder": str(folder)})})


def _dealt(config: Config, models: tuple[str, ...]) -> Config:
    """The models go round the cast like cards, so a design fits any cast."""
    cast = assemble_cast(config.cast)
    if not models:
        return config
    known = {found.name: own for key, own in config.cast.personas.items() if (found := cast.find(key))}
    personas = {
        name: known.get(name, PersonaOverride()).model_copy(update={"model": ModelChoice(name=model)})
        for name, model in zip(cast.names, cycle(models))
    }
    return config.model_copy(update={"cast": config.cast.model_copy(update={"personas": personas})})


def _spelt(written: KeyPath) -> KeyPath:
    """As the config has it: `Model.reply-tokens` is `reply_tokens` under `model`."""
    path: list[str | int] = []
    schema: Any = Config
    for key in written:
        if isinstance(key, int):
            path.append(key)
            continue
        for part in [key] if get_origin(schema) is dict else key.split("."):  # A name may have a dot.
            path.append(respelt(part, schema))
            schema = below(schema, path[-1])
    return tuple(path)


def _nested(overrides: Overrides) -> Overrides:
    """`forces.G: 1` means `forces: {G: 1}`."""
    nested: Overrides = {}
    for written, value in _leaves(overrides):
        for part in reversed(_spelt(written)):
            value = {part: value}
        nested = _merged(nested, value)
    return nested


def _leaves(section: Overrides, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    for key, value in section.items():
        if isinstance(value, dict) and value:
            yield from _leaves(value, (*path, key))
        else:
            yield (*path, key), value


def _merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    sections = (key for key in over if isinstance(over[key], dict) and isinstance(base.get(key), dict))
    return base | over | {key: _merged(base[key], over[key]) for key in sections}
