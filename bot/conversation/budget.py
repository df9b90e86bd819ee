"""What the circle may still say in a room: the answers that it owes, and the turns of its own.

The counts are saved with the open dialogue, and only `Budget` changes them. Call it inside
`RoomState.changing()`.
"""

from collections.abc import Sequence
from typing import Protocol

from bot.config import RoomSettings
from bot.conversation.dialogue import Dialogue
from bot.rooms.base import Person
from storage import Message, Request, Store


class _Room(Protocol):
    dialogue: Dialogue | None
    settings: RoomSettings
    exact_turns: int | None
    store: Store


class Budget:
    def __init__(self, room: _Room) -> None:
        self._room = room

    @property
    def payer(self) -> str | None:
        return self._open.bought_by if self._open.bought else self._open.earned_by

    async def owe(self, message: Message, personas: Sequence[str | None]) -> None:
        """An answer from each of them. None stands for whoever fits."""
        for persona in personas:
            self._open.requests.append(await self._room.store.dialogues.request(message, persona))

    async def settle(self, request: Request) -> None:
        await self._room.store.dialogues.settle(request)
        self._open.requests = [each for each in self._open.requests if each.id != request.id]

    def provoked(self, person: Person, answers: int) -> None:
        """The `answers` that the question asks for count among its turns."""
        exact = self._room.exact_turns
        self._open.bought = max((self._room.settings.provoke_turns if exact is None else exact) - answers, 0)
        self._open.bought_by = person.id

    def extend(self, person: Person, turns: int | None) -> None:
        dialogue, settings = self._open, self._room.settings
        wanted = dialogue.turns_left + (turns or settings.continue_turns)
        # Asking again and again must not pile up more than asking once.
        for_a_member = max(min(wanted, settings.member_turns), dialogue.bought)
        dialogue.bought, dialogue.bought_by = wanted if person.moderator else for_a_member, person.id

    def earn(self, person: Person, turns: int) -> None:
        """A message replaces what the one before it earned."""
        self._open.earned, self._open.earned_by = turns, person.id

    def spend_turn(self) -> None:
        dialogue = self._open
        dialogue.bought, dialogue.earned = max(dialogue.bought - 1, 0), max(dialogue.earned - 1, 0)

    def shorten(self, turns: int) -> None:
        """For talk that needs fewer turns than were bought. An exact number stands."""
        if self._room.exact_turns is None:
            self._open.bought = min(self._open.bought, turns)

    def keep_the_closing(self) -> None:
        """One more turn to answer a member, if the only one left is the closing's."""
        if self._open.bought == 1 and self._room.exact_turns is None:
            self._open.bought = 2

    def answer_failed(self, *, model_works: bool) -> None:
        """With no answer there is nothing to add to, unless an exact number of turns is to be reached."""
        exact = self._room.exact_turns
        self._open.earned = min(self._open.earned + 1, exact) if exact and model_works else 0

    def drop_earned(self) -> None:
        self._open.earned = 0

    def stop_talk(self) -> None:
        """No more turns of its own. Answers stay owed."""
        if dialogue := self._room.dialogue:
            dialogue.bought = dialogue.earned = 0

    async def stop_all(self) -> None:
        self.stop_talk()
        for request in list(self._open.requests):
            await self.settle(request)

    @property
    def _open(self) -> Dialogue:
        assert self._room.dialogue, "Only an open dialogue has a budget."
        return self._room.dialogue
