"""Makes each room's ensemble from its choice of personas and its language."""

import logging
from collections.abc import Hashable

from cachetools import LRUCache

from analysis.embeddings import Embedder, EmbeddingError
from bot.conversation._needs import Ensemble
from bot.services import Services, embedder_for, ensemble_of
from personas import Cast, Persona
from personas.persona import MAX_CAST, fold
from storage import RoomRecord

log = logging.getLogger(__name__)


class Casts:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._made: LRUCache[Hashable, Ensemble] = LRUCache(256)  # Threads share their parent's.
        self._embedders: dict[str, Embedder] = {}

    async def added(self, room: RoomRecord) -> list[Persona]:
        """By moderators of this room's server. If the config has since taken a name, its persona wins."""
        found = map(
            Persona.model_validate_json, await self._services.store.personas.of(room.community or room.id)
        )
        return [each for each in found if not any(map(self._services.cast.find, each.names))]

    async def available(self, room: RoomRecord) -> list[Persona]:
        return [*self._services.cast, *await self.added(room)]

    async def ensemble(self, room: RoomRecord) -> Ensemble | None:
        """None if the config's will do."""
        services, chosen, guests = self._services, room.setup.get("cast"), room.setup.get("guests")
        model = services.config.embedding.model_for(services.config.room.with_changes(room.settings).language)
        usual = model == services.config.embedding.model
        if usual and not (chosen or guests):
            return None
        wanted = set(map(fold, chosen or [*services.cast.names, *(guests or ())]))
        personas = [each for each in await self.available(room) if fold(each.name) in wanted][:MAX_CAST]
        personas = personas or list(services.cast)  # All who were chosen have left the config.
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
