"""Copies a data directory while a circle runs on it. The copy is itself a data directory."""

import os
import shutil
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from storage.database import StoreError
from storage.snapshots import copy_database
from storage.store import FILE_NAME

# By name, since a data directory may share its folder with anything. The store can make the rest again.
KEPT = ("personas", "councils", "experiments", "model.yaml")
SECRET = ("secrets.env", "matrix")

_SQLITE = b"SQLite format 3\0"
_DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
_PASSING_SUFFIXES = ("-wal", "-shm", "-journal", ".lock", ".new")


def back_up(data_dir: Path, wanted: Path, now: datetime, *, secrets: bool = False) -> Path:
    """Into a new folder, a dated one within an existing folder, or for a name like x.db the store alone."""
    if not (data_dir / FILE_NAME).is_file():
        raise StoreError(f"There is no store in {data_dir}, so nothing to back up. Check --data-dir.")
    target = wanted / f"circle-backup-{now:%Y%m%d-%H%M%S}" if wanted.is_dir() else wanted
    store_alone = target.suffix.lower() in _DATABASE_SUFFIXES
    if target.exists():
        raise StoreError(f"{target} exists already, and is left as it is. Name a new place.")
    if target.resolve().is_relative_to(data_dir.resolve()):
        raise StoreError(
            f"{target} is inside the data directory, where erased words would live on in it. "
            "Name a place outside, best on another disk."
        )
    if store_alone and secrets:
        raise StoreError(f"{target.name} would hold the store alone. For --secrets, name a folder.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # It gets its name once it is whole.
        with tempfile.TemporaryDirectory(prefix=f"{target.name}.unfinished-", dir=target.parent) as scratch:
            (draft := Path(scratch, "data")).mkdir(mode=0o700)
            copy_database(data_dir / FILE_NAME, draft / FILE_NAME)
            for name in () if store_alone else (*KEPT, *(SECRET if secrets else ())):
                copy_whole(data_dir / name, draft / name)
            for path in draft.rglob("*"):
                _flush(path)
            (draft / FILE_NAME if store_alone else draft).rename(target)
    except OSError as error:
        raise StoreError(
            f"Cannot write the backup {target}: {error}. Check the free space and your permissions."
        ) from error
    return target


def copy_whole(source: Path, target: Path) -> None:
    """A file or a folder, if it is there."""
    with suppress(FileNotFoundError):  # The circle may delete a file at any time.
        if source.is_dir():
            target.mkdir(mode=0o700)
            for child in source.iterdir():
                copy_whole(child, target / child.name)
        elif source.is_file() and source.suffix == ".db" and _is_sqlite(source):
            copy_database(source, target)
        elif source.is_file() and not source.name.endswith(_PASSING_SUFFIXES):
            shutil.copy2(source, target)


def _is_sqlite(path: Path) -> bool:
    """Windows leaves a Thumbs.db beside the avatars."""
    with path.open("rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE


def _flush(path: Path) -> None:
    if path.is_file() and os.access(path, os.W_OK):
        with path.open("rb+") as file:
            os.fsync(file.fileno())
