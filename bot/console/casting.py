"""The personas that a room has or could have. None of this needs a running circle."""

from bot.cast.ensembles import added_to
from bot.console.desk import Desk
from bot.console.room import ConsoleRoom
from personas import Persona
from storage import RoomRecord


async def available(desk: Desk, room: RoomRecord) -> list[Persona]:
    usual, data_dir = desk.sources.cast, desk.sources.config.data_dir
    return [*usual, *await added_to(room, desk.store, usual, data_dir)]


async def faces(desk: Desk) -> list[Persona]:
    """The console's cast, and after it those who may appear in other dialogues."""
    known: dict[str, Persona] = {}
    for persona in (*desk.cast, *await available(desk, RoomRecord(ConsoleRoom.id, ConsoleRoom.name))):
        known.setdefault(persona.name, persona)
    return list(known.values())
