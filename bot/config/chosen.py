"""The model that `circle setup model` chose, which is kept in the data directory."""

import os
from pathlib import Path

import yaml

from bot.config.schema import ModelSettings
from storage.settings.files import parse, read_text

FILE = "model.yaml"
_HEADING = (
    "# Written by `circle setup model`. It holds while the config names no model, server or back end.\n"
)


def names_a_model(settings: ModelSettings) -> bool:
    return bool(settings.name or settings.url or settings.backend != "auto")


def read_chosen_model(data_dir: Path, configured: ModelSettings) -> ModelSettings:
    """All of the choice or none, since one server's address with another's model would be no use."""
    path = data_dir / FILE
    # Unlike Path.is_file, this leaves a folder that may not be read for the store to report.
    if names_a_model(configured) or not os.path.isfile(path):  # noqa: PTH113
        return configured
    chosen = parse(read_text(path), str(path), ModelSettings).validate(ModelSettings)
    return under(configured, chosen)


def under(configured: ModelSettings, chosen: ModelSettings) -> ModelSettings:
    """The config's other settings, such as `parallel`, still win."""
    own = configured.model_dump(exclude_unset=True, exclude={"backend", "name", "url"})
    return ModelSettings.model_validate(chosen.model_dump(exclude_unset=True) | own)


def save_chosen_model(data_dir: Path, chosen: ModelSettings) -> Path:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    path, draft = data_dir / FILE, data_dir / f"{FILE}.new"
    draft.touch(mode=0o600)  # An address may hold a password.
    values = chosen.model_dump(exclude_unset=True, exclude_none=True)
    draft.write_text(_HEADING + yaml.safe_dump(values, allow_unicode=True), encoding="utf-8")
    return draft.replace(path)
