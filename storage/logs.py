"""Log files that grow as people talk. They mirror the store, so what is erased there leaves them too.

An entry can only repeat earlier messages. So after a change to a recent one, only a file's end is written
again. While a file is being rewritten, new entries wait in a list, and no room waits for them.
"""

import asyncio
import logging
import os
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from storage.exports import Format, entry, header
from storage.ownership import own_file, own_folder
from storage.records import Message
from storage.store import Store

FILES: dict[Format, str] = {"full": "full.log", "chat": "chat.log", "csv": "turns.csv"}
PLACES_KEPT = 2000

log = logging.getLogger(__name__)


class LiveLogs:
    def __init__(self, store: Store, folder: Path, formats: Collection[str]) -> None:
        self._store = store
        self._files = [_LogFile(store, folder / name, format) for format, name in FILES.items()]
        self._switched_on = [file for file in self._files if file.format in formats]
        self._lock = asyncio.Lock()
        self._waiting: list[int] | None = None  # None unless the files are being rewritten.

    async def append(self, message: Message) -> None:
        if self._waiting is not None:
            self._waiting.append(message.id)
            return
        async with self._lock:
            await self._append(message)

    async def rewrite(self) -> None:
        """Bring each log that exists into line with the store, whether or not its switch is still on."""
        async with self._lock:
            sweeps = self._store.people.sweeps
            due, self._waiting = await sweeps.due("logs"), []
            try:
                since = sweeps.first_changed
                clean = [await file.rewrite(since) for file in self._files]
                while self._waiting:
                    if message := await self._store.messages.get(self._waiting.pop(0)):
                        await self._append(message)
            finally:
                self._waiting = None
            if due and all(clean):
                await sweeps.done(due)

    async def _append(self, message: Message) -> None:
        for file in self._switched_on:
            try:
                await file.append(message)
            except OSError as error:
                log.error("Cannot write %s: %s. `circle export` has it all.", file.path, error)


class _LogFile:
    def __init__(self, store: Store, path: Path, format: Format) -> None:
        self._store = store
        self.path = path
        self.format = format
        self._places: deque[tuple[int, int]] = deque(maxlen=PLACES_KEPT)  # Message, and its first byte.
        self._size = 0  # As we left it. If it differs, someone has rotated the file, and the places are void.
        self._rewritten_through = 0

    async def append(self, message: Message) -> None:
        if message.id > self._rewritten_through:
            await self._add(message)

    async def rewrite(self, since: int) -> bool:
        """From the message `since` on, at least. Returns whether the old words are gone."""
        try:
            if self.path.exists() and not await self._rewrite_end(since):
                await self._rewrite_all()
        except OSError as error:
            self._places.clear()
            try:
                self.path.unlink(missing_ok=True)
            except OSError:
                log.error("Cannot rewrite %s: %s. It still holds erased words; delete it.", self.path, error)
                return False
            log.error("Cannot rewrite %s: %s. It was deleted; `circle export` has it all.", self.path, error)
        return True

    async def _add(self, message: Message) -> None:
        text = await entry(self._store, message, self.format)
        before, start, after = await asyncio.to_thread(_append, self.path, header(self.format), text)
        if before != self._size:
            self._places.clear()
        self._places.append((message.id, start))
        self._size = after

    async def _rewrite_end(self, since: int) -> bool:
        places = list(self._places)
        if not places or since < places[0][0] or self.path.stat().st_size != self._size:
            return False
        first = next((at for at, (message, _) in enumerate(places) if message >= since), len(places))
        if first < len(places):
            self._places, self._size = deque(places[:first], PLACES_KEPT), places[first][1]
            os.truncate(self.path, self._size)
            for message in await self._store.messages.among(message for message, _ in places[first:]):
                await self._add(message)
        return True

    async def _rewrite_all(self) -> None:
        fresh, newest = self.path.with_suffix(".new"), await self._store.messages.newest_id()
        places: deque[tuple[int, int]] = deque(maxlen=PLACES_KEPT)
        try:
            own_file(fresh)
            with fresh.open("wb") as file:
                size = file.write(header(self.format).encode())
                async for message in self._store.messages.stream():
                    if message.id <= newest:
                        places.append((message.id, size))
                        size += file.write((await entry(self._store, message, self.format)).encode())
            fresh.replace(self.path)
        finally:
            with suppress(OSError):
                fresh.unlink()
        self._places, self._size, self._rewritten_through = places, size, newest


def _append(path: Path, heading: str, text: str) -> tuple[int, int, int]:
    """The file's size before, where the text starts, and the size after."""
    own_folder(path.parent)
    own_file(path)
    with path.open("ab") as file:
        before = file.tell()
        start = before or file.write(heading.encode())
        return before, start, start + file.write(text.encode())
