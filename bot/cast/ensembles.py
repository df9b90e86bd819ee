"""Makes each room's ensemble from its choice of personas and its language."""

import asyncio
import json
import logging
from collections.abc import Hashable, Sequence
from pathlib import Path, PureWindowsPath

from cachetools import LRUCache

from analysis.embeddings import Embedder, EmbeddingError
from bot.config.loading import IMPORTED
from bot.services import Ensemble, Services, embedder_for, ensemble_of
from personas import Cast, Persona
from personas.persona import MAX_CAST, fold
from storage import RoomRecord, Store

log = logging.getLogger(__name__)


def home_of(room: RoomRecord) -> str:
    """Where a persona that is added here belongs: to the server, unless this is a private thread."""
    return room.id if room.own.get("private") else room.community or room.id


def taking_part(room: RoomRecord, usual: Cast, available: Sequence[Persona]) -> list[Persona]:
    """If all who were chosen have left the config, the usual cast does."""
    wanted = set(map(fold, room.setup.cast or [*usual.names, *(room.setup.guests or ())]))
    return [each for each in available if fold(each.name) in wanted][:MAX_CAST] or list(usual)


async def added_to(room: RoomRecord, store: Store, usual: Cast, data_dir: Path) -> list[Persona]:
    """In chat, for this room to cast. If the config has since taken a name, its persona wins."""
    homes = dict.fromkeys([room.community or room.id, home_of(room)])
    personas = [_read(saved, data_dir) for home in homes for saved in await store.personas.of(home)]
    found = {fold(each.name): each for each in personas}
    return [each for each in found.values() if not any(map(usual.find, each.names))]


def _read(saved: str, data_dir: Path) -> Persona:
    """Its picture is in this data directory, wherever that was when it was added."""
    fields = json.loads(saved)
    if picture := fields.get("avatar"):
        path = data_dir.absolute() / IMPORTED / "avatars" / PureWindowsPath(picture).name
        fields["avatar"] = path if path.is_file() else None
    return Persona.model_validate(fields)


def _words_of(persona: Persona) -> set[str]:
    return {persona.voice, persona.lens, *persona.topics}


class Casts:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._made: LRUCache[Hashable, Ensemble] = LRUCache(256)  # Threads share their parent's.
        self._embedders: dict[str, Embedder] = {}

    async def of(self, community: str) -> list[Persona]:
        return list(map(self._read, await self._services.store.personas.of(community)))

    async def added_by(self, author: str) -> list[tuple[str, Persona]]:
        return [
            (home, self._read(saved)) for home, saved in await self._services.store.personas.added_by(author)
        ]

    async def added(self, room: RoomRecord) -> list[Persona]:
        services = self._services
        return await added_to(room, services.store, services.cast, services.config.data_dir)

    async def erase_traces(self, old: Persona, rooms: Sequence[str]) -> None:
        """Of one that was removed or edited: its picture, and its words in stored prompts."""
        store = self._services.store
        others = [*self._services.cast, *map(self._read, await store.personas.all())]
        if old.avatar and all(each.avatar != old.avatar for each in others):
            await asyncio.to_thread(old.avatar.unlink, missing_ok=True)
        in_use = {text for each in others for text in _words_of(each)}
        await store.people.erase_wording(rooms, sorted(_words_of(old) - in_use))
        await self._services.logs.rewrite()
        await store.people.sweeps.sweep_pages()

    def _read(self, saved: str) -> Persona:
        return _read(saved, self._services.config.data_dir)

    async def available(self, room: RoomRecord) -> list[Persona]:
        return [*self._services.cast, *await self.added(room)]

    async def ensemble(self, room: RoomRecord) -> Ensemble | None:
        """None if the config's will do."""
        services, chosen, guests = self._services, room.setup.cast, room.setup.guests
        model = services.config.embedding.model_for(services.config.room.with_changes(room.settings).language)
        usual = model == services.config.embedding.model
        if usual and not (chosen or guests):
            return None
        personas = taking_part(room, services.cast, await self.available(room))
        key = model, *(each.model_dump_json() for each in personas)
        if key not in self._made:
            embedder = (
                services.embedder
                if usual
                else self._embedders.setdefault(model, embedder_for(services.config, model))
            )
            try:
                self._made[key] = await ensemble_of(services, Cast(personas), embedder)
            except EmbeddingError as error:
                log.error("%s Until then, %s makes do with the English one.", error, room.name)
                return await ensemble_of(services, Cast(personas))
        return self._made[key]

    def start_anew(self) -> None:
        """After an edit to the config, or when a model server has come up."""
        self._made.clear()
