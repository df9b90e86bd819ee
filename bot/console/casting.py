"""The personas that a room has or could have. None of this needs a running circle."""

from bot.cast.ensembles import added_to
from bot.console.room import ConsoleRoom
from bot.console.services import ConsoleServices
from personas import Persona
from storage import RoomRecord


async def available(console: ConsoleServices, room: RoomRecord) -> list[Persona]:
    usual, data_dir = console.sources.cast, console.sources.config.data_dir
    return [*usual, *await added_to(room, console.store, usual, data_dir)]


async def faces(console: ConsoleServices) -> list[Persona]:
    """The console's cast, and after it those who may appear in other dialogues."""
    known: dict[str, Persona] = {}
    for persona in (*console.cast, *await available(console, RoomRecord(ConsoleRoom.id, ConsoleRoom.name))):
        known.setdefault(persona.name, persona)
    return list(known.values())
