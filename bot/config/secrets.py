"""Secrets come from the environment, then .env, then what `circle setup` kept in the data directory."""

import io
import json
import os
import re
from contextlib import suppress
from pathlib import Path

import dotenv

from storage.redaction import conceal
from storage.settings.files import read_text

SAVED = "secrets.env"
_SECRET_NAME = re.compile(
    r"(?:^|_)(?:TOKEN|SECRET|PASSWORD|API_?KEY)(?!_(?:PATH|FILE|DIR)$)(?:_|$)", re.IGNORECASE
)


def load_secrets(data_dir: Path) -> None:
    """Add the secrets in files to the environment, where our libraries look for them too."""
    for path in (Path(".env"), data_dir / SAVED):
        if path.is_file():
            for name, value in dotenv.dotenv_values(stream=io.StringIO(read_text(path))).items():
                if value and not os.environ.get(name):
                    os.environ[name] = value
    conceal_environment()
    # Read as bare JSON, since a damaged file is for Matrix to report.
    with suppress(OSError, ValueError):
        json.loads((data_dir / "matrix" / "accounts.json").read_bytes(), object_hook=_conceal_fields)


def conceal_environment() -> None:
    conceal(*(value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)))


def secret(name: str) -> str | None:
    """From here on its value is kept out of logs, errors and exports."""
    conceal(value := os.environ.get(name, "").strip())
    return value or None


def save_secret(data_dir: Path, name: str, value: str) -> Path:
    conceal(value)
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = data_dir / SAVED
    path.touch(mode=0o600)
    dotenv.set_key(path, name, value)
    path.chmod(0o600)
    return path


def _conceal_fields(fields: dict[str, object]) -> None:
    conceal(
        *(value for key in ("token", "password", "pickle_key") if isinstance(value := fields.get(key), str))
    )
