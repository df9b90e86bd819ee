"""Who is in a room, and with what power."""

import math
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass

from bot.rooms.matrix.client import Client, Json, Refused, Revoked, api

# From version 12 on, creators outrank everyone and are left out of the power levels. nio ranks them lowest.
_VERSIONS_THAT_LIST_CREATORS = {str(number) for number in range(1, 12)}


@dataclass(frozen=True)
class Powers:
    creation: Json  # The m.room.create event.
    levels: Json | None  # The content of m.room.power_levels.

    def of(self, user: str) -> float:
        content, creator = self.creation["content"], self.creation["sender"]
        listed = content.get("room_version", "1") in _VERSIONS_THAT_LIST_CREATORS
        if not listed and user in (creator, *content.get("additional_creators", ())):
            return math.inf
        if self.levels is None:
            return 100 if user == creator else 0
        return int(self.levels.get("users", {}).get(user, self.levels.get("users_default", 0)))

    def to_send(self, kind: str) -> int:
        levels = self.levels or {}
        return int(levels.get("events", {}).get(kind, levels.get("events_default", 0)))


async def creation_of(client: Client, room: str) -> Json:
    """Only the whole state comes with senders."""
    state: list[Json] = await client.request("GET", api("rooms", room, "state"))
    return next(event for event in state if event["type"] == "m.room.create")


async def levels_of(client: Client, room: str) -> Json | None:
    levels: Json | None = await client.lookup(api("rooms", room, "state", "m.room.power_levels"))
    return levels


async def membership(client: Client, room: str, user: str) -> str:
    member = await client.lookup(api("rooms", room, "state", "m.room.member", user))
    return str(member["membership"]) if member else "leave"


async def invite(host: Client, room: str, user: str) -> None:
    if await membership(host, room, user) not in ("invite", "join"):
        await host.request("POST", api("rooms", room, "invite"), {"user_id": user})


async def bring_in(host: Client, room: str, guests: Iterable[Client]) -> list[str]:
    """Returns the guests who could not get in."""
    left_out = []
    for guest in guests:
        if await membership(host, room, guest.user_id) == "join":
            continue
        # Without an invitation there is still a way into a public room.
        await _allowed(invite(host, room, guest.user_id))
        if not await _allowed(guest.request("POST", api("rooms", room, "join"), {})):
            left_out.append(guest.user_id)
    return left_out


async def _allowed(request: Awaitable[object]) -> bool:
    try:
        await request
    except Revoked:
        raise
    except Refused:
        return False
    return True
