"""Keeps what is stored to its owner, whatever the mode of the data directory."""

from contextlib import suppress
from pathlib import Path

FOLDERS = ("logs", "digests", "files", "councils", "experiments", "personas")


def own_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def own_file(path: Path) -> None:
    """Makes it if need be."""
    if not path.exists():
        path.touch(mode=0o600)
    _close(path)


def own_store(path: Path) -> None:
    """SQLite gives its other files the mode of the first."""
    own_folder(path.parent)
    own_file(path)
    for each in (f"{path.name}-wal", f"{path.name}-shm", *FOLDERS):
        _close(path.with_name(each))


def _close(path: Path) -> None:
    with suppress(FileNotFoundError, PermissionError):  # Some mounted disks have no modes to set.
        if (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)
