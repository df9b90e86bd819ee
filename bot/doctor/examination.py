"""Runs every check in turn. One that fails costs only those that cannot do without it."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from pydantic import ValidationError

from bot.commands.table import check_command_settings
from bot.config import Config, load_config
from bot.config.findings import Finding, failure, fine, skipped, warning
from bot.config.loading import DEFAULT_FILE, assemble_cast
from bot.config.secrets import load_secrets, secret
from bot.doctor import data, models
from bot.errors import CircleError
from bot.rooms.matrix.saved import Folder
from bot.safeguard import Guard
from storage import StoreError
from storage.database import require_fit_sqlite
from storage.settings.files import DocumentError
from storage.snapshots import inspect
from storage.store import FILE_NAME

NETWORK_SECONDS = 90
_UNHURRIED = ("store", "models")  # A model has its own deadline.

log = logging.getLogger(__name__)


class Examination:
    def __init__(self, file: Path | None, data_dir: Path | None, preset: str | None) -> None:
        self._arguments = file, data_dir, preset
        # What later checks go on with, if the real ones cannot be read.
        self._config = Config(data_dir=data_dir) if data_dir else Config()
        self._cast = assemble_cast(self._config.cast)
        self._config_read = self._cast_read = False
        self._rooms: dict[str, str] = {}  # Names by id, of those that are enabled.
        self._digest_rooms: set[str] = set()

    async def findings(self) -> AsyncIterator[tuple[str, Finding]]:
        """Each with its subject."""
        checks: dict[str, Callable[[], AsyncIterator[Finding]]] = {
            "config": self._check_config,
            "secrets": self._check_secrets,
            "personas": self._check_personas,
            "store": self._check_store,
            "models": self._check_language_models,
            "embedding": self._check_embedding_model,
            "Discord": self._check_discord,
            "Matrix": self._check_matrix,
        }
        for subject, check in checks.items():
            async for finding in _to_the_end(check(), None if subject in _UNHURRIED else NETWORK_SECONDS):
                yield subject, finding

    async def _check_config(self) -> AsyncIterator[Finding]:
        self._config, self._config_read = load_config(*self._arguments), True
        check_command_settings(self._config)
        file = self._arguments[0] or DEFAULT_FILE
        days = self._config.privacy.retention_days
        kept = f"for {days:g} days" if days else "until they are erased ('privacy.retention_days')"
        source = f"{file} is valid." if file.exists() else "There is no config.yaml, so the defaults hold."
        yield fine(f"{source} Messages are kept {kept}.")

    async def _check_secrets(self) -> AsyncIterator[Finding]:
        load_secrets(self._config.data_dir)
        found = [name for name in ("DISCORD_TOKEN", self._config.model.api_key_env) if secret(name)]
        yield fine(f"Set: {', '.join(found)}." if found else "None is set.")

    async def _check_personas(self) -> AsyncIterator[Finding]:
        if not self._config_read:
            yield skipped("Mend the config first.")
            return
        self._cast, self._cast_read = assemble_cast(self._config.cast), True
        children = ", ".join(sorted(Guard(self._cast).children))
        yield fine(
            f"{', '.join(self._cast.names)}." + (f" Guarded as a child: {children}." if children else "")
        )
        if not any(persona.talkativeness for persona in self._cast):
            yield warning("Nobody speaks unless addressed. Give a persona a talkativeness above 0.")

    async def _check_store(self) -> AsyncIterator[Finding]:
        if not self._config_read and not self._arguments[1]:
            yield skipped(
                f"Until the config is mended, {self._config.data_dir} is taken as the data directory."
            )
        for finding in data.check_folder(self._config.data_dir):
            yield finding
        try:
            require_fit_sqlite()
        except StoreError as error:
            yield failure(error)
            return
        if not (path := self._config.data_dir / FILE_NAME).exists():
            return
        try:
            found = await asyncio.to_thread(inspect, path)
        except StoreError as error:
            yield data.unreadable(error)
            return
        for finding in data.check_store(path, found):
            yield finding
        for room, (name, own) in found.enabled_rooms.items():
            self._rooms[room] = name
            try:
                settings = self._config.room.with_changes(json.loads(own))
            except ValidationError as error:
                setting = error.errors()[0]["loc"][0]
                yield failure(
                    f"The setting {setting} of {name} is not valid here. Set it again in that room."
                )
                continue
            if settings.digest_room and settings.digest != "off":
                self._digest_rooms.add(settings.digest_room)

    async def _check_language_models(self) -> AsyncIterator[Finding]:
        if not self._config_read:
            yield skipped("Mend the config first.")
            return
        async for finding in models.check_language_models(self._config, self._cast):
            yield finding

    async def _check_embedding_model(self) -> AsyncIterator[Finding]:
        yield (
            models.check_embedding_model(self._config)
            if self._config_read
            else skipped("Mend the config first.")
        )

    async def _check_discord(self) -> AsyncIterator[Finding]:
        rooms = self._on("discord")
        if token := secret("DISCORD_TOKEN"):
            from bot.rooms.discord.checkup import check_discord

            digest_rooms = [room for room in self._digest_rooms - set(rooms) if room.startswith("discord:")]
            async for finding in check_discord(token, self._cast, rooms, digest_rooms):
                yield finding
        elif rooms:
            yield failure(
                f"The circle is on in {', '.join(rooms.values())}, but DISCORD_TOKEN is not set. "
                "Set it, or run `circle setup discord`."
            )
        else:
            yield skipped("Not set up. `circle setup discord` does that.")

    async def _check_matrix(self) -> AsyncIterator[Finding]:
        folder, rooms = Folder(self._config.data_dir), self._on("matrix")
        if folder.path.is_dir() and (saved := folder.read()) and saved.logins:
            from bot.rooms.matrix.checkup import check_matrix

            names = self._cast.names if self._cast_read else [name for name in saved.logins if name]
            async for finding in check_matrix(folder, saved, names, rooms):
                yield finding
        elif rooms:
            yield failure(
                f"The circle is on in {', '.join(rooms.values())}, but {folder.file} is gone. "
                "Restore it, or run `circle setup matrix`."
            )
        else:
            yield skipped("Not set up. `circle setup matrix` does that.")

    def _on(self, platform: str) -> dict[str, str]:
        return {room: name for room, name in self._rooms.items() if room.startswith(f"{platform}:")}


async def _to_the_end(check: AsyncIterator[Finding], seconds: float | None) -> AsyncIterator[Finding]:
    """A check's findings, and last whatever stopped it. `seconds` is the wait for each."""
    try:
        while True:
            async with asyncio.timeout(seconds):
                finding = await anext(check, None)
            if finding is None:
                return
            yield finding
    except TimeoutError:
        yield failure("No answer came in time. Check the server and this machine's connection.")
    except (CircleError, DocumentError) as error:
        yield failure(error)
    except OSError as error:
        yield failure(f"{error}. Check that it is there, and that you may read it.")
    except Exception as error:
        log.debug("A check broke off.", exc_info=True)
        yield failure(
            f"The check broke off ({type(error).__name__}: {error}). `circle -v doctor` shows where."
        )
