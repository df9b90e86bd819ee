"""The SQLite connection: transactions, errors and migrations.

Migrations are only ever appended. Those that are due commit together, with the last one's number in
`user_version`. Until that has succeeded, a copy of the old store lies beside it.
"""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import aiosqlite

from storage.ownership import own_store
from storage.text.words import searchable

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("[0-9]*.sql"))

OLDEST_SQLITE = (3, 35)  # For RETURNING and MATERIALIZED. scripts/install looks for it too.

_PRAGMAS = (
    "busy_timeout = 10000",
    "journal_mode = WAL",
    "foreign_keys = ON",
    "secure_delete = ON",  # Erased words are overwritten, not just unlinked.
)
_REMEDIES = {
    "SQLITE_FULL": "Free some disk space.",
    "SQLITE_IOERR_WRITE": "Free some disk space, or check the disk and any quota.",
    "SQLITE_IOERR_SHMSIZE": "Free some disk space.",
    "SQLITE_NOTADB": "Move that file away, or choose another --data-dir.",
    "SQLITE_CORRUPT": "Restore it from a backup, or choose another --data-dir.",
    "SQLITE_BUSY": "Close the other program that is writing to it.",
}


class StoreError(Exception):
    """The store cannot be read or written. What it held before is unchanged."""


def require_fit_sqlite() -> None:
    """Python uses the system's SQLite, which on a long-lived server may be years older than Python."""
    needed = f"SQLite {'.'.join(map(str, OLDEST_SQLITE))} or newer with its JSON functions"
    with closing(sqlite3.connect(":memory:")) as probe, suppress(sqlite3.OperationalError):
        if sqlite3.sqlite_version_info >= OLDEST_SQLITE and probe.execute("SELECT json('1')"):
            return
    raise StoreError(
        f"Circle needs {needed}, and this Python has {sqlite3.sqlite_version}. Install Circle with another "
        "Python: in a clone, delete .venv, and ./run gets one that fits."
    )


class Database:
    def __init__(self, path: Path, connection: aiosqlite.Connection) -> None:
        self.path = path
        self._connection = connection
        self._write_lock = asyncio.Lock()
        self._writer: asyncio.Task[Any] | None = None

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path, migrations: Sequence[Path] = MIGRATIONS) -> AsyncIterator[Self]:
        require_fit_sqlite()
        with _explained(path):
            own_store(path)
            connection = await aiosqlite.connect(path, isolation_level=None)
        try:
            connection.row_factory = sqlite3.Row
            await connection.create_function("searchable", 1, searchable, deterministic=True)
            database = cls(path, connection)
            for pragma in _PRAGMAS:
                await database.rows(f"PRAGMA {pragma}")
            await database._migrate(migrations)
            yield database
        finally:
            await connection.close()

    async def rows(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        with _explained(self.path):
            return list(await self._connection.execute_fetchall(sql, values))

    async def row(self, sql: str, *values: Any) -> sqlite3.Row | None:
        return next(iter(await self.rows(sql, *values)), None)

    async def value(self, sql: str, *values: Any) -> Any:
        row = await self.row(sql, *values)
        return row[0] if row else None

    async def write(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        """Run a change, in the caller's transaction if it has one. Returns the rows of RETURNING."""
        async with self.transaction():
            # On a full disk SQLite may roll back by itself, even for another task's read. What came next
            # would then be committed alone.
            if not self._connection.in_transaction:
                raise StoreError(f"A change to the store {self.path} was rolled back. Free some disk space.")
            return await self.rows(sql, *values)

    async def insert(self, table: str, **columns: Any) -> int:
        marks = ", ".join("?" * len(columns))
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks}) RETURNING rowid"
        return int((await self.write(sql, *columns.values()))[0][0])

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        """All or nothing. Tasks share one connection, so they take turns; one task may nest these."""
        if self._writer is asyncio.current_task():
            yield
            return
        async with self._write_lock:
            self._writer = asyncio.current_task()
            try:
                await self.rows("BEGIN IMMEDIATE")
                yield
                await self.rows("COMMIT")
            except BaseException:
                with _explained(self.path):
                    await self._connection.rollback()
                raise
            finally:
                self._writer = None

    async def flush_log(self) -> bool:
        """Empty the write-ahead log, which holds old versions of changed rows. False if a reader needs it."""
        async with self._write_lock:
            patience = await self.value("PRAGMA busy_timeout")
            await self.rows("PRAGMA busy_timeout = 500")
            try:
                return not await self.value("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                await self.rows(f"PRAGMA busy_timeout = {patience}")

    async def compact(self) -> None:
        """Write the file anew. Even with `secure_delete`, moving rows between pages leaves copies behind."""
        async with self._write_lock:
            await self.rows("VACUUM")

    def delete_spare(self) -> None:
        """The copy that was made before an upgrade. It must not outlive an erasure."""
        with _explained(self.path):
            for path in self.path.parent.glob(f"{self._spare.name}*"):
                path.unlink(missing_ok=True)

    async def _migrate(self, migrations: Sequence[Path]) -> None:
        version = await self.value("PRAGMA user_version")
        if version > len(migrations):
            raise StoreError(
                f"{self.path} was written by a newer Circle (format {version}; this one reads up to "
                f"{len(migrations)}). Upgrade Circle, or choose another --data-dir."
            )
        if version < len(migrations):
            await self._upgrade(migrations)
        self.delete_spare()

    async def _upgrade(self, migrations: Sequence[Path]) -> None:
        async with self.transaction():
            # Another process may have done it while we waited for the write lock.
            if not (due := migrations[(version := await self.value("PRAGMA user_version")) :]):
                return
            if version:
                with _explained(self.path):
                    await asyncio.to_thread(_copy, self.path, self._spare)
            try:
                for migration in due:
                    for statement in _statements(migration.read_text(encoding="utf-8")):
                        await self.rows(statement)
                await self.rows(f"PRAGMA user_version = {len(migrations)}")
            except (StoreError, sqlite3.Error) as error:
                kept = f" It is unchanged, and {self._spare} is a copy of it." if version else ""
                raise StoreError(f"The store could not be upgraded.{kept} {error}") from error

    @property
    def _spare(self) -> Path:
        return self.path.with_name(f"{self.path.name}.before-upgrade")


def _copy(source: Path, target: Path) -> None:
    """Rows are copied, not pages, so nothing erased comes along. An earlier copy stands till then."""
    draft = target.with_name(f"{target.name}.new")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(source, isolation_level=None)) as reader:
            reader.execute("VACUUM INTO ?", [str(draft)])
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _statements(script: str) -> Iterator[str]:
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise  # Our own mistakes, which no operator can mend.
    except (sqlite3.DatabaseError, OSError) as error:
        remedy = _REMEDIES.get(
            getattr(error, "sqlite_errorname", ""), "Check that --data-dir is a folder you can write to."
        )
        raise StoreError(f"Cannot use the store {path}: {error}. {remedy}") from error
