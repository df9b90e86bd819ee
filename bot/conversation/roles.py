"""Who may use the circle in a room, and who hosts it. A room's `setup` lists people's and roles' ids."""

from bot.rooms.base import MODERATORS, Person
from storage import RoomRecord
from storage.erasure.forgotten import pseudonym


def hosts(person: Person, room: RoomRecord) -> bool:
    return person.moderator or _is_among(person, room.setup.hosts)


def may_use(person: Person, room: RoomRecord) -> bool:
    users = room.setup.users
    return not users or _is_among(person, users) or hosts(person, room) or MODERATORS in person.roles


def _is_among(person: Person, listed: dict[str, str] | None) -> bool:
    return not {person.id, pseudonym(person.id), *person.roles}.isdisjoint(listed or ())
