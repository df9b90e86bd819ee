"""Checks the data directory and the store."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from bot.config.findings import Finding, failure, fine, warning
from bot.config.secrets import SAVED
from storage.database import MIGRATIONS, StoreError
from storage.snapshots import Inspection
from storage.store import FILE_NAME

MEGABYTE = 2**20
LEAST_FREE, LITTLE_FREE = 20 * MEGABYTE, 500 * MEGABYTE
RESTORE = "Restore it from a backup, or move it away to start afresh."


def check_folder(data_dir: Path) -> Iterator[Finding]:
    nearest = next(
        path for path in (data_dir.absolute(), *data_dir.absolute().parents) if os.path.lexists(path)
    )
    store = data_dir / FILE_NAME
    if not nearest.is_dir():
        yield failure(f"{nearest} is not a folder. Move it away, or choose another --data-dir.")
        return
    for path in (nearest, store):
        if path.exists() and not os.access(path, os.R_OK | os.W_OK):
            yield failure(f"You may not write to {path}. Change its owner, or choose another --data-dir.")
            return
    free = shutil.disk_usage(nearest).free
    room = f"{data_dir} has {free // MEGABYTE:,} MB free."
    if free < LEAST_FREE:
        yield failure(f"{room} Free some disk space.")
    elif free < max(LITTLE_FREE, 2 * store.stat().st_size if store.exists() else 0):
        yield warning(f"{room} Free some: compacting the store after an erasure takes twice its size.")
    else:
        yield fine(room if data_dir.exists() else f"{data_dir} will be made at the first start.")
    for path in (data_dir, data_dir / SAVED, data_dir / "matrix" / "accounts.json", Path(".env")):
        there = path.is_dir() if path == data_dir else path.is_file()  # .env may be a virtual environment.
        if os.name == "posix" and there and path.stat().st_mode & 0o044:
            yield warning(f"Other users of this machine may read {path}. Run `chmod go-rwx {path}`.")


def unreadable(error: StoreError) -> Finding:
    """Only damage calls for a backup. Whoever restores over a sound store loses what was said since."""
    cause = getattr(error.__cause__, "sqlite_errorname", "")
    if cause.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR")):
        return failure(f"{error} {RESTORE}")
    if cause.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return failure(f"{error} Close the other program that holds it, and try again.")
    return failure(f"{error} Run this as the user who runs Circle, and check that the disk has room.")


def check_store(path: Path, found: Inspection) -> Iterator[Finding]:
    if found.damage:
        yield failure(f"{path} is damaged ({' '.join(found.damage[0].split())}). {RESTORE}")
    elif found.version > len(MIGRATIONS):
        yield failure(f"{path} was written by a newer Circle. Upgrade Circle, or choose another --data-dir.")
    else:
        older = " The next start upgrades it." if found.version < len(MIGRATIONS) else ""
        yield fine(f"{path} is sound, and holds {found.messages:,} messages.{older}")
        if found.erasure_unfinished:
            yield warning(
                "Erased words may remain in the live logs or the store's free space. "
                "Leave Circle running, and it finishes that within twice 'privacy.compact_hours'."
            )
