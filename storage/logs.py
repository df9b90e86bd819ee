"""Log files that grow as people talk. They mirror the store, so what is erased there leaves them too."""

import asyncio
import logging
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from storage.exports import Format, entry, export, header
from storage.records import Message
from storage.store import Store

FILES: dict[Format, str] = {"full": "full.log", "chat": "chat.log", "csv": "turns.csv"}

log = logging.getLogger(__name__)


class LiveLogs:
    def __init__(self, store: Store, folder: Path, formats: Collection[str]) -> None:
        self._store = store
        self._paths = {format: folder / name for format, name in FILES.items()}
        self._formats = [format for format in FILES if format in formats]
        self._lock = asyncio.Lock()
        self._rewritten_through = dict.fromkeys(FILES, 0)

    async def append(self, message: Message) -> None:
        async with self._lock:
            for format in self._formats:
                if message.id <= self._rewritten_through[format]:
                    continue
                text = await entry(self._store, message, format)
                try:
                    await asyncio.to_thread(_append, self._paths[format], header(format), text)
                except OSError as error:
                    log.error("Cannot write %s: %s. `circle export` has it all.", self._paths[format], error)

    async def rewrite(self) -> None:
        """Write each log that exists anew, whether or not its switch is still on."""
        async with self._lock:
            sweeps = self._store.people.sweeps
            due, newest = await sweeps.due("logs"), await self._store.messages.newest_id()
            for format, path in self._paths.items():
                if path.exists() and not await self._write_anew(format, newest):
                    due = None
            if due:
                await sweeps.done(due)

    async def _write_anew(self, format: Format, newest: int) -> bool:
        """Returns whether the old file is gone."""
        path = self._paths[format]
        fresh = path.with_suffix(".new")
        messages = (message async for message in self._store.messages.stream() if message.id <= newest)
        try:
            with fresh.open("w", encoding="utf-8", newline="") as file:
                async for text in export(self._store, messages, format):
                    file.write(text)
            fresh.replace(path)
            self._rewritten_through[format] = newest
        except OSError as error:
            try:
                path.unlink()
            except OSError:
                log.error("Cannot rewrite %s: %s. It still holds erased words; delete it.", path, error)
                return False
            log.error(
                "Cannot rewrite %s: %s. It was deleted instead; `circle export` has it all.", path, error
            )
        finally:
            with suppress(OSError):
                fresh.unlink()
        return True


def _append(path: Path, heading: str, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("a", encoding="utf-8", newline="") as file:
        file.write(text if file.tell() else heading + text)
