"""Reads a store that a running circle may be writing to, without upgrading or changing it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from storage.database import MIGRATIONS, StoreError


@dataclass(frozen=True)
class Inspection:
    version: int
    damage: list[str]
    messages: int
    enabled_rooms: dict[str, tuple[str, str]]  # By id: the name, and the room's own settings as JSON.
    erasure_unfinished: bool


def inspect(path: Path) -> Inspection:
    with reading(path) as store:
        version = store.execute("PRAGMA user_version").fetchone()[0]
        if (damage := _damage(store)) or not 0 < version <= len(MIGRATIONS):
            return Inspection(version, damage, 0, {}, False)
        rooms = store.execute("SELECT id, name, settings FROM rooms WHERE enabled").fetchall()
        sweeps = store.execute("SELECT 1 FROM sqlite_schema WHERE name = 'sweeps_due'").fetchone()
        return Inspection(
            version=version,
            damage=[],
            messages=store.execute("SELECT count(*) FROM messages WHERE NOT erased").fetchone()[0],
            enabled_rooms={room: (name, settings) for room, name, settings in rooms},
            erasure_unfinished=bool(sweeps and store.execute("SELECT 1 FROM sweeps_due").fetchone()),
        )


def copy_database(source: Path, target: Path) -> None:
    """As of one moment, and checked. Rows are copied, not pages, so nothing erased comes along."""
    target.touch(mode=0o600, exist_ok=False)
    with reading(source, f"Cannot copy {source}") as store:
        store.execute("VACUUM INTO ?", [str(target)])
    with reading(target) as copy:
        if damage := _damage(copy):
            raise StoreError(f"{source} is damaged ({damage[0]}). Keep your older backups.")


def _damage(store: sqlite3.Connection) -> list[str]:
    return [found for (found,) in store.execute("PRAGMA quick_check(3)") if found != "ok"]


@contextmanager
def reading(path: Path, failure: str = "") -> Iterator[sqlite3.Connection]:
    # For writing, a log left by a crash would be merged in. Read-only, a new one would be left behind.
    mode = "ro" if path.with_name(f"{path.name}-wal").exists() else "rw"
    try:
        address = f"{path.absolute().as_uri()}?mode={mode}"
        with closing(sqlite3.connect(address, timeout=30, isolation_level=None, uri=True)) as connection:
            yield connection
    except sqlite3.Error as error:
        raise StoreError(f"{failure or f'Cannot read {path}'}: {error}.") from error
