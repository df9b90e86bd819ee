"""What every route works from."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from aiohttp import web
from cachetools import TTLCache

from analysis.embeddings import Embedder
from bot.config import Config
from bot.console.chat import ConsoleChat
from bot.console.wire import Json, Problem
from bot.forces import ForceModel
from bot.reports import Reports
from bot.services import Services
from personas import Cast
from storage import RoomRecord, Store
from storage.browsing import Browsing


@dataclass(frozen=True)
class Archive:
    """The part of `Services` that needs no language model, for a console that only reads."""

    config: Config
    cast: Cast
    store: Store
    embedder: Embedder
    forces: ForceModel
    reports: Reports


Sources = Services | Archive


class ConsoleServices:
    def __init__(self, sources: Callable[[], Sources], store: Store, chat: ConsoleChat | None = None) -> None:
        self._sources = sources
        self.store = store  # On a connection that no room writes through.
        self.browsing = Browsing(store.database)
        self.chat = chat  # None: the console is read-only.
        # Of ended dialogues. They quote people, so they are kept in memory alone, and not for long.
        self.reports: TTLCache[Hashable, Json] = TTLCache(20, 3600)

    @property
    def sources(self) -> Sources:
        """Asked for each time, since the config and the cast can change while the circle runs."""
        return self._sources()

    @property
    def cast(self) -> Cast:
        return self.chat.coordinator.cast if self.chat else self.sources.cast

    def sources_of(self, room: str | None) -> Sources:
        """With the room's own cast and language, if it is running."""
        coordinator = self.chat.circle.joined(room or self.chat.room.id) if self.chat else None
        return coordinator.services if coordinator else self.sources

    def require_chat(self) -> ConsoleChat:
        if self.chat is None:
            raise Problem(
                409, "This console is read-only. To talk, start the circle with `circle run --console`."
            )
        return self.chat

    async def room(self, room: str) -> RoomRecord:
        if record := await self.store.rooms.get(room):
            return record
        raise Problem(404, f"There is no room '{room}'.")

    def zone(self, room: RoomRecord) -> ZoneInfo:
        return self.sources.config.room.with_changes(room.settings).zone


SERVICES = web.AppKey("services", ConsoleServices)
