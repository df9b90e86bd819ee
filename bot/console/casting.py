"""The personas that a room has or could have. None of this needs a running circle."""

from bot.console.desk import Desk
from bot.console.room import ConsoleRoom
from personas import Persona
from storage import RoomRecord


async def added(desk: Desk, community: str) -> list[Persona]:
    found = map(Persona.model_validate_json, await desk.store.personas.of(community))
    return [each for each in found if not any(map(desk.sources.cast.find, each.names))]


async def available(desk: Desk, room: RoomRecord) -> list[Persona]:
    return [*desk.sources.cast, *await added(desk, room.community or room.id)]


async def faces(desk: Desk) -> list[Persona]:
    """The console's cast, and after it those who may appear in other dialogues."""
    known: dict[str, Persona] = {}
    for persona in (*desk.cast, *desk.sources.cast, *await added(desk, ConsoleRoom.id)):
        known.setdefault(persona.name, persona)
    return list(known.values())
