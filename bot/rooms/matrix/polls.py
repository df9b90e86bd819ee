"""Matrix's polls. The homeserver neither counts nor closes them, so we do."""

import hashlib
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from datetime import timedelta
from urllib.parse import quote, urlencode

from bot.rooms.matrix import content
from bot.rooms.matrix.attachments import POLL, TEXT
from bot.rooms.matrix.client import Json
from bot.rooms.matrix.decryption import Decryption, Undecryptable
from bot.rooms.matrix.events import Event, field
from bot.rooms.matrix.room import MatrixRoom
from storage import Post

MOST_PAGES = 100
_PLACES = {str(place): place for place in range(20)}  # A poll has no more answers.


class RoomPolls:
    def __init__(self, room: MatrixRoom, decryption: Decryption) -> None:
        self._room = room
        self._decryption = decryption

    def check(self) -> None:
        """Whoever may write may post one."""

    async def open(self, question: str, answers: Sequence[str], lasts: timedelta, key: str) -> Post:
        poll = {
            "kind": f"{POLL}.undisclosed",
            "max_selections": 1,
            "question": {TEXT: question},
            "answers": [{"id": str(number), TEXT: answer} for number, answer in enumerate(answers)],
        }
        body = {f"{POLL}.start": poll, TEXT: "\n".join([question, *answers]), "m.mentions": {}}
        return self._room.post_of(
            await self._send("start", key, body | content.relation(None, self._room.thread))
        )

    async def close(self, post: str) -> None:
        relation = {"m.relates_to": {"rel_type": "m.reference", "event_id": post}}
        await self._send("end", post, {f"{POLL}.end": {}, TEXT: "✓"} | relation)

    async def ballots(self, post: str) -> dict[str, int]:
        """Each person's latest vote counts."""
        chosen: dict[str, object] = {}
        async for event in self._references(post):
            if event.type in (f"{POLL}.response", "m.poll.response"):
                given = field(event.content, f"{POLL}.response", "answers", kind=list)
                chosen[event.sender] = next(
                    iter(given or field(event.content, "m.selections", kind=list)), None
                )
            elif event.type == f"{POLL}.end" and event.sender == self._room.identities.main.user_id:
                break
        return {voter: _PLACES[str(answer)] for voter, answer in chosen.items() if str(answer) in _PLACES}

    async def _send(self, step: str, key: str, body: Json) -> str:
        async def compose(encrypted: bool) -> Json:
            return body

        transaction = hashlib.sha256(f"{self._room.id} {step} {key}".encode()).hexdigest()[:32]
        return await self._room.identities.main.say(
            self._room.address, transaction, compose, f"{POLL}.{step}"
        )

    async def _references(self, post: str) -> AsyncIterator[Event]:
        """Oldest first."""
        address, query = self._room.address, {"dir": "f", "limit": "100"}
        path = (
            f"/_matrix/client/v1/rooms/{quote(address, safe='')}/relations/{quote(post, safe='')}/m.reference"
        )
        for _ in range(MOST_PAGES):
            page = await self._room.identities.main.request("GET", f"{path}?{urlencode(query)}")
            for event in map(Event, field(page, "chunk", kind=list)):
                with suppress(Undecryptable):
                    event = (
                        await self._decryption.open(event, address, 0)
                        if event.type == "m.room.encrypted"
                        else event
                    )
                yield event
            if not (following := field(page, "next_batch", kind=str)):
                return
            query["from"] = following
