"""A Matrix room: everything that is sent to it, and what must be looked up in it."""

import asyncio
import hashlib
import re
import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple
from urllib.parse import quote, unquote

from cachetools import LRUCache

from bot.errors import Refusal, RoomError
from bot.rooms.base import Attachment, Notice, Place, Polls, Surroundings
from bot.rooms.markdown import plain, split
from bot.rooms.matrix import content, members, reactions
from bot.rooms.matrix.account import SENDING_PATIENCE_SECONDS, Account
from bot.rooms.matrix.client import Json, Refused, api, persevere
from bot.rooms.matrix.events import Event
from bot.rooms.matrix.identities import Identities
from bot.tasks import Background
from bot.text.addressing import Addressing
from personas import Cast, Persona
from storage import Message, Post

TYPING_LASTS_SECONDS = 30
TYPING_EVERY_SECONDS = 20
TYPING_LINGERS_SECONDS = 0.2  # So that the message arrives first.


class Origin(NamedTuple):
    sender: str
    thread: str | None


def room_id(address: str) -> str:
    return f"matrix:{address}"


class MatrixRoom:
    command_prefix = "!"
    place = Place()
    direct = False

    def __init__(
        self, address: str, identities: Identities, addressing: Addressing, background: Background
    ) -> None:
        self.id = room_id(address)
        self.address = address  # Matrix's own id for it.
        self.identities = identities
        self.addressing = addressing
        self.thread: str | None = None  # Where turns go that answer nobody.
        self.surroundings: Surroundings | None = None
        self.polls: Polls | None = None
        self.cast: Cast = identities.cast  # This and `addressing` follow the room's coordinator.
        self._main = identities.main
        self._background = background
        self._origins: LRUCache[str, Origin] = LRUCache(2000)
        self._reacted_to: LRUCache[str, str] = LRUCache(200)
        self._creation: Json | None = None
        self._typing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._notifying = asyncio.Lock()

    @property
    def name(self) -> str:
        known = self._main.rooms.get(self.address)
        return (known and known.named_room_name()) or self.address

    def member_name(self, user: str) -> str:
        known = self._main.rooms.get(self.address)
        member = known and known.users.get(user)
        return (member and member.display_name) or user.removeprefix("@").partition(":")[0]

    def post_of(self, event: str) -> Post:
        server = self._main.user_id.partition(":")[2]
        return Post(event, f"https://matrix.to/#/{quote(self.address)}/{quote(event, safe='')}?via={server}")

    def note(self, event: Event) -> None:
        self._origins[event.id] = Origin(event.sender, event.thread)

    def note_reaction(self, reaction: Event, target: str, thread: str | None) -> None:
        self._origins[reaction.id], self._reacted_to[reaction.id] = Origin(reaction.sender, thread), target

    def thread_of(self, event: Event) -> str | None:
        return self._origins[event.id].thread if event.id in self._reacted_to else event.thread

    async def origin(self, event: str) -> Origin:
        """Who sent an event, and in which thread. Neither is ever encrypted."""
        if event not in self._origins:
            fetch = partial(self._main.request, "GET", api("rooms", self.address, "event", event))
            with suppress(Refused):
                self.note(Event(await persevere(fetch, for_seconds=SENDING_PATIENCE_SECONDS)))
        return self._origins.get(event) or Origin("", None)

    async def powers(self) -> members.Powers:
        self._creation = self._creation or await members.creation_of(self._main, self.address)
        return members.Powers(self._creation, await members.levels_of(self._main, self.address))

    async def prepare(self) -> Sequence[str]:
        personas = self.identities.personas.values()
        if left_out := await members.bring_in(self._main, self.address, personas):
            raise RoomError(
                f"Circle cannot bring in {plain(', '.join(left_out))}. Invite them, or let Circle invite "
                "people, and lift any ban. Then write `!enable`."
            )
        powers = await self.powers()
        needed = powers.to_send(
            "m.room.encrypted" if self.address in self._main.encrypted_rooms else "m.room.message"
        )
        if mute := [each.user_id for each in (self._main, *personas) if powers.of(each.user_id) < needed]:
            raise RoomError(
                f"Writing here takes power level {needed}. Give that to {plain(', '.join(mute))}. "
                "Then write `!enable`."
            )
        return []

    async def neighbour(self, reference: str) -> str:
        wanted = unquote(reference.strip()).removeprefix("matrix:").removeprefix("https://matrix.to/#/")
        wanted = wanted.partition("?via=")[0]
        found = [
            address
            for address, known in self._main.rooms.items()
            if wanted in (address, known.canonical_alias, known.name)
        ]
        if len(found) != 1:
            problem = "several rooms of that name" if found else "no such room"
            raise Refusal(f"Circle is in {problem}. Invite it there, and give the room's address or id.")
        return room_id(found[0])

    @asynccontextmanager
    async def composing(self, persona: Persona) -> AsyncIterator[Callable[[str], None]]:
        done = asyncio.Event()
        self._background.start(self._type(self.identities.personas.get(persona.name, self._main), done))
        try:
            yield lambda draft: None
        finally:
            done.set()

    def heard(self, message: Message) -> None:
        """Matrix has shown it already."""

    async def post(
        self, persona: Persona, message: Message, *, answering: Post | None = None, again: bool = False
    ) -> Sequence[Post]:
        thread = (await self.origin(answering.id)).thread if answering else self.thread
        return await self.post_in(thread, persona, message, answering, again)

    async def post_closing(
        self, persona: Persona, message: Message, *, again: bool = False
    ) -> Sequence[Post]:
        posts = await self.post(persona, message, again=again)
        self._background.start(self._offer_reactions(posts[-1].id))
        return posts

    async def withdraw(self, speaker: str, posts: Sequence[Post]) -> None:
        account = self.identities.personas.get(speaker, self._main)
        for post in posts:
            path = api("rooms", self.address, "redact", post.id, _transaction(f"withdraw {post.id}"))
            await persevere(partial(account.request, "PUT", path, {}), for_seconds=SENDING_PATIENCE_SECONDS)

    async def roles_in(self, text: str) -> dict[str, str]:
        """Matrix has no roles. People are named one by one, or by their server."""
        known, found = self._main.rooms.get(self.address), {}
        rest = re.sub(
            r"@?\*:(\S+?)(?=[\s,]|$)", lambda m: found.update({f"matrix:*:{m[1]}": f"*:{m[1]}"}) or "", text
        )
        for name in filter(None, (each.strip(" ,") for each in re.split(r"@|,", rest))):
            users = [
                user for user in (known.users if known else ()) if name in (self.member_name(user), user[1:])
            ]
            if len(users) != 1:
                raise Refusal(
                    f"{plain(name[:80])} is not the name of one member here. Give user ids, or *:example.org."
                )
            found[f"matrix:{users[0]}"] = self.member_name(users[0])
        return found

    async def notify(self, notice: Notice, *, again: bool = False) -> Sequence[Post]:
        return await self.notify_in(None, notice, again)

    async def edit_notice(self, post: Post, text: str) -> None:
        """An edit points at its notice alone, also in a thread. The outer text is for old clients."""
        edit = content.text(f"\\* {text}", "m.notice") | {"body": f"* {text}"}
        edit["m.new_content"] = content.text(text, "m.notice")
        relation = {"m.relates_to": {"rel_type": "m.replace", "event_id": post.id}}
        async with self._notifying:
            compose = partial(_compose, self._main, edit, relation)
            await self._main.say(self.address, secrets.token_hex(16), compose)

    async def open_thread(self, title: str, opening: Notice, *, again: bool = False) -> str | None:
        """Threads have no title here, and any message outside one can be the root of one."""
        return (await self.notify_in(None, opening, again))[-1].id

    async def find_thread(self, thread: str) -> "MatrixThread":
        return MatrixThread(self, thread)

    async def post_in(
        self, thread: str | None, persona: Persona, message: Message, answering: Post | None, again: bool
    ) -> Sequence[Post]:
        account, text = self.identities.personas.get(persona.name), message.text
        if account is None:  # It joined the cast after set-up.
            account, text = self._main, f"**{plain(persona.name)}:** {text}"
        parts = [content.text(part, "m.text") for part in split(text, content.PART_LIMIT)]
        key = f"{message.id} {message.time.timestamp()}"
        try:
            return await self._send(account, key, parts, answering, thread, again)
        except Refused as refusal:
            if refusal.status == 403:
                raise RoomError(f"{refusal} `!enable` brings back a persona who was removed.") from None
            raise

    async def notify_in(self, thread: str | None, notice: Notice, again: bool) -> Sequence[Post]:
        """As `m.notice`, which other bots do not answer. A reply goes where its question is."""
        parts = [content.text(part, "m.notice") for part in split(notice.text, content.PART_LIMIT)]
        async with self._notifying:
            thread = (await self.origin(notice.reply_to.id)).thread if notice.reply_to else thread
            key, files = notice.key or secrets.token_hex(16), notice.attachments
            return await self._send(self._main, key, [*parts, *files], notice.reply_to, thread, again)

    async def _send(
        self,
        account: Account,
        key: str,
        parts: Sequence[Json | Attachment],
        reply_to: Post | None,
        thread: str | None,
        again: bool,
    ) -> list[Post]:
        said = await account.said(self.address) if again else {}
        posts: list[Post] = []
        for number, part in enumerate(parts):
            transaction = _transaction(f"{self.id} {key} {number}")
            target = self._reacted_to.get(reply_to.id, reply_to.id) if reply_to and not number else None
            relation = content.relation(target, thread)
            compose = partial(_compose, account, part, relation)
            posts.append(
                self.post_of(said.get(transaction) or await account.say(self.address, transaction, compose))
            )
        return posts

    async def _offer_reactions(self, event: str) -> None:
        """One tap on any of them then gives its command."""
        with suppress(RoomError):
            for key in reactions.under_a_closing():
                compose = partial(_compose, self._main, reactions.reaction(event, key), {})
                await self._main.say(self.address, _transaction(f"{event} {key}"), compose, "m.reaction")

    async def _type(self, account: Account, done: asyncio.Event) -> None:
        """Sending a message does not clear this, so we do."""
        path = api("rooms", self.address, "typing", account.user_id)
        async with self._typing[account.user_id]:
            with suppress(RoomError):
                while not done.is_set():
                    body = {"typing": True, "timeout": 1000 * TYPING_LASTS_SECONDS}
                    await account.request("PUT", path, body, wait=False)
                    with suppress(TimeoutError):
                        await asyncio.wait_for(done.wait(), TYPING_EVERY_SECONDS)
                await asyncio.sleep(TYPING_LINGERS_SECONDS)
                await account.request("PUT", path, {"typing": False}, wait=False)


@dataclass(frozen=True)
class MatrixThread:
    room: MatrixRoom
    root: str

    async def post(
        self, persona: Persona, message: Message, *, answering: Post | None = None, again: bool = False
    ) -> Sequence[Post]:
        return await self.room.post_in(self.root, persona, message, answering, again)

    async def notify(self, notice: Notice, *, again: bool = False) -> Sequence[Post]:
        return await self.room.notify_in(self.root, notice, again)


def _transaction(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:32]


async def _compose(account: Account, part: Json | Attachment, relation: Json, encrypted: bool) -> Json:
    if not isinstance(part, Attachment):
        return part | relation
    try:
        return await content.file(account, part, encrypted) | relation
    except Refused as refusal:
        return content.text(f"{plain(part.name)} is left out. {refusal}", "m.notice") | relation
