"""Secrets come from the environment, then .env, then what `circle setup` kept in the data directory."""

import io
import os
from pathlib import Path

import dotenv

from personas.documents import read_text

_SAVED = "secrets.env"


def load_secrets(data_dir: Path) -> None:
    """Add the secrets in files to the environment, where our libraries look for them too."""
    for path in (Path(".env"), data_dir / _SAVED):
        if path.is_file():
            for name, value in dotenv.dotenv_values(stream=io.StringIO(read_text(path))).items():
                if value and not os.environ.get(name):
                    os.environ[name] = value


def secret(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def save_secret(data_dir: Path, name: str, value: str) -> Path:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = data_dir / _SAVED
    path.touch(mode=0o600)
    dotenv.set_key(path, name, value)
    path.chmod(0o600)
    return path
