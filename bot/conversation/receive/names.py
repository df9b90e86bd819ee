"""The name under which a person's words are stored. Two people with one nickname get two."""

from itertools import count

from bot.rooms.base import Person
from personas import Cast
from personas.persona import fold
from storage.messages import Messages

LOOK_BACK = 500  # Messages.


class Names:
    def __init__(self, messages: Messages, room: str) -> None:
        self._messages = messages
        self._room = room
        self._holders: dict[str, str] | None = None  # By folded name, its author.

    def forget(self) -> None:
        """After an erasure."""
        self._holders = None

    async def of(self, person: Person, cast: Cast) -> str:
        if self._holders is None:
            speakers = await self._messages.recent_speakers(self._room, LOOK_BACK)
            self._holders = {fold(name): author for name, author in speakers}
        name = " ".join(person.name.split()) or "Someone"
        if cast.find(name):
            name += " (human)"  # Or the personas would take these words for their own.
        numbered = (f"{name} {number}" if number > 1 else name for number in count(1))
        return next(each for each in numbered if self._holders.setdefault(fold(each), person.id) == person.id)
