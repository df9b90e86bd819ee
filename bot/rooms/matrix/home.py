"""The room that set-up makes."""

from collections.abc import Sequence

from bot.errors import SetupError
from bot.rooms.base import CIRCLE
from bot.rooms.matrix import members
from bot.rooms.matrix.client import Client, Json, api

TOPIC = "People and AI personas in conversation. Start with !provoke QUESTION, or see !help."
ENCRYPTION = {"algorithm": "m.megolm.v1.aes-sha2"}
ADMIN_LEVEL = 100
# Invitations made with the room spare the message limit, but Synapse takes only a burst of them.
FIRST_INVITED = 8


async def find(main: Client, saved: str | None) -> str | None:
    """A room of our making counts even if set-up was stopped before it could note it."""
    joined: list[str] = (await main.request("GET", api("joined_rooms")))["joined_rooms"]
    if saved in joined:
        return saved
    for room in joined:
        if (await members.creation_of(main, room))["sender"] == main.user_id:
            return room
    return None


async def create(main: Client, personas: Sequence[Client], *, encrypted: bool) -> str:
    wanted: Json = {
        "name": CIRCLE,
        "topic": TOPIC,
        "preset": "private_chat",
        "invite": [persona.user_id for persona in personas[:FIRST_INVITED]],
        "initial_state": [{"type": "m.room.encryption", "content": ENCRYPTION}] if encrypted else [],
    }
    return str((await main.request("POST", api("createRoom"), wanted))["room_id"])


async def furnish(
    main: Client, room: str, personas: Sequence[Client], people: Sequence[str], *, encrypted: bool
) -> None:
    """People are invited last, so that they find everything in place."""
    encryption = api("rooms", room, "state", "m.room.encryption")
    if encrypted and await main.lookup(encryption) is None:
        await main.request("PUT", encryption, ENCRYPTION)
    if left_out := await members.bring_in(main, room, personas):
        raise SetupError(f"{', '.join(left_out)} cannot join the room. If that is a ban, lift it.")
    levels = await members.levels_of(main, room) or {}
    listed = levels.get("users", {})
    if new := {user: ADMIN_LEVEL for user in people if user not in listed}:
        await main.request(
            "PUT", api("rooms", room, "state", "m.room.power_levels"), levels | {"users": listed | new}
        )
    for user in people:
        await members.invite(main, room, user)
