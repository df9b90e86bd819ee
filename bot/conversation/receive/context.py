"""What a message points at: the message that it replies to, those before it, and what came with each.

`gather` does the slow reading, and `keep` stores the outcome as messages, so that erasing reaches it.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from bot.conversation.receive import sharing
from bot.conversation.receive.sharing import Part
from bot.conversation.state import RoomState
from bot.danger.lookout import tells_of_danger
from bot.errors import Refusal, RoomError
from bot.locale import say
from bot.rooms.base import TITLE, Incoming, Surroundings
from bot.safeguard import Guard
from storage import Message, Post, RoomRecord
from storage.erasure.forgotten import KEPT_FOR

OLDEST = KEPT_FOR - timedelta(days=1)  # So that nothing written before a `forget` is read after it.
MOST_CHARACTERS = 2500  # Of the messages before. The model must read them all before it answers.
WITH_FILES = 3  # Files are read in this many of them.


@dataclass
class Seen:
    """A message in the room, as it is stored or else as the platform gave it."""

    message: Message | Incoming
    parts: list[Part] = field(default_factory=list)


@dataclass
class Gathered:
    earlier: list[Seen] = field(default_factory=list)
    target: Seen | None = None
    parts: list[Part] = field(default_factory=list)

    @property
    def apology(self) -> str | None:
        """What the member must be told. It names no file or link, since erasing does not reach a notice."""
        others = [part for seen in (*self.earlier, self.target) if seen for part in seen.parts]
        return (
            "\n".join(dict.fromkeys(filter(None, (part.why_unread for part in (*self.parts, *others)))))
            or None
        )


@dataclass(frozen=True)
class Kept:
    earlier: list[Message]
    target: Message | None
    parts: list[Message]  # Of those.


class Context:
    def __init__(self, state: RoomState) -> None:
        self._state = state
        self._store = state.store

    async def gather(
        self,
        incoming: Incoming,
        readers: Sequence[str | None] | None,
        *,
        opens: bool,
        around: Surroundings | None = None,
    ) -> Gathered:
        """`readers` are to answer; None if nobody is. Only a message that `opens` a talk brings those before.

        `around` is where it was written, if that is not this room.
        """
        state = self._state
        around = (around or state.room.surroundings) if state.settings.context_messages else None
        sees = self._can_see(readers or [None])
        parts = await self._parts_of(incoming, sees, follow_links=readers is not None)
        gathered = Gathered(parts=parts)
        if post := incoming.reply_to:
            gathered.target = await self._target(post, around if readers is not None else None, sees)
            if not gathered.target and readers is not None:
                why = (
                    say("Circle cannot see it.")
                    if around
                    else say("This room has reading back switched off.")
                )
                told = say("The message replied to was not read. {why}", why=why)
                parts.append(Part("unread", "message", "the message that this replies to", why_unread=told))
        if opens and around and readers is not None:
            with suppress(RoomError):  # An answer without it is better than none.
                gathered.earlier = await self._earlier(incoming, around, sees)
        return gathered

    async def keep(self, gathered: Gathered, dialogue: int | None) -> Kept:
        """Inside `state.changing()`, before the message itself is stored."""
        earlier = [each for seen in gathered.earlier if (each := await self._keep(seen, dialogue))]
        target = await self._keep(gathered.target, dialogue) if gathered.target else None
        # It may have been stored before as a line of context, whose files are not all read.
        if gathered.target and target and not await self._store.shared.parts_of([target.id]):
            await self.keep_parts(target, [each for each in gathered.target.parts if each.taken_from])
        carriers = [each.id for each in (*earlier[-WITH_FILES:], target) if each]
        parts = await self._store.shared.parts_of(carriers) if carriers else []
        return Kept(
            earlier, target, await self._store.messages.readable(each.id for each in parts) if parts else []
        )

    async def keep_parts(
        self, carrier: Message, parts: Sequence[Part], origin: Incoming | None = None
    ) -> list[Message]:
        """What is forwarded stays its first author's, and goes with their message too."""
        author = origin.author.id if origin and not origin.ours else carrier.author
        kept = await sharing.store_parts(self._store, carrier, parts, author)
        for message in kept:
            await self._bind(message, origin)
        return kept

    async def bind_title(self, gathered: Gathered) -> None:
        """Last of all, since the opening post may be the very message that brought the title along."""
        for said in (seen.message for seen in gathered.earlier):
            if isinstance(said, Incoming) and said.post == Post(TITLE):
                title = await self._store.messages.by_post(self._state.room.id, TITLE)
                if title:
                    await self._bind(title, said.origin)

    async def _bind(self, made: Message, origin: Incoming | None) -> None:
        if origin:
            await self._store.links.add(made.id, await self._stored_sources(origin), bound=True)

    async def _stored_sources(self, said: Incoming) -> list[int]:
        """The post's own message, or else those that a post of ours was made from."""
        if not said.post:
            return []
        stored = await self._store.messages.by_post(room := self._room_of(said), said.post.id)
        return [stored.id] if stored else await self._store.sent.sources_of(room, said.post.id)

    async def _parts_of(self, incoming: Incoming, sees: bool, *, follow_links: bool) -> list[Part]:
        if incoming.origin and not await self._may_be_repeated(incoming.origin):
            told = say("The forwarded message was not read. {why}", why=say("Circle cannot see it."))
            return [Part("unread", "message", "a forwarded message", why_unread=told)]
        return await sharing.parts_of(incoming, self._state.config, sees=sees, follow_links=follow_links)

    async def _target(self, post: str, around: Surroundings | None, sees: bool) -> Seen | None:
        if stored := await self._store.messages.by_post(self._state.room.id, post):
            seen = await self._stored(stored)
            if (
                seen
                and around
                and stored.source == "chat"
                and not await self._store.shared.parts_of([stored.id])
            ):
                with suppress(RoomError):
                    if found := await around.fetch(post):
                        seen.parts = await self._parts_of(found, sees, follow_links=True)
            return seen
        with suppress(RoomError):
            if around and (found := await around.fetch(post)):
                return await self._seen(found, sees, follow_links=True)
        return None

    async def _earlier(self, incoming: Incoming, around: Surroundings, sees: bool) -> list[Seen]:
        """People's and other bots' messages. Shown an earlier debate, a small model goes on with it."""
        state, found, length = self._state, list[Seen](), 0
        before = incoming.post.id if incoming.post else None
        recent = await around.history(before, state.settings.context_messages)
        oldest = state.clock() - OLDEST
        for each in reversed([each for each in recent if not each.ours and (each.time or oldest) >= oldest]):
            if (length := length + len(each.text)) > MOST_CHARACTERS and found:
                break
            if await self._is_owed_an_answer(each):
                continue
            found += filter(None, [await self._seen(each, sees, with_files=len(found) < WITH_FILES)])
        # A thread's title and opening post.
        shown = {each.post for each in recent if not each.ours}
        backdrop = [
            await self._seen(each, sees)
            for each in await around.backdrop()
            if each.post not in {*shown, incoming.post} - {None}
        ]
        return [*filter(None, backdrop), *reversed(found)]

    async def _seen(
        self, incoming: Incoming, sees: bool, *, with_files: bool = True, follow_links: bool = False
    ) -> Seen | None:
        post = incoming.post
        if post and (stored := await self._store.messages.by_post(self._room_of(incoming), post.id)):
            return await self._stored(stored)
        if not await self._may_read(incoming):
            return None
        if not incoming.ours and await tells_of_danger(incoming.with_forwards):
            return None
        await Guard(self._state.cast).read_ahead([incoming.text])
        if not with_files or incoming.ours or incoming.post == Post(TITLE):
            return Seen(incoming)
        return Seen(incoming, await self._parts_of(incoming, sees, follow_links=follow_links))

    async def _is_owed_an_answer(self, incoming: Incoming) -> bool:
        """A question that was missed will be caught up on, but not if it is stored as context first."""
        state, post = self._state, incoming.post
        asks = (
            incoming.mentions
            or incoming.to_circle
            or state.services.addressing.find(incoming.text[:MOST_CHARACTERS])
        )
        return bool(asks and post and not await self._store.messages.knows(state.room.id, post.id))

    async def _stored(self, message: Message) -> Seen | None:
        return Seen(message) if await self._store.messages.read(message.id) else None

    async def _may_read(self, incoming: Incoming) -> bool:
        """Of a message that is not stored."""
        post, has_words = incoming.post, incoming.text.strip() or incoming.files or incoming.quotations
        if not has_words or (post and await self._store.messages.knows(self._room_of(incoming), post.id)):
            return False
        origin = incoming.origin if post and post.id == TITLE else None
        return await self._may_be_repeated(incoming) and (not origin or await self._may_be_repeated(origin))

    async def _may_be_repeated(self, said: Incoming) -> bool:
        """Not what was erased, has expired, or is by someone who opted out or has since been forgotten."""
        state, store, author = self._state, self._store, said.author.id
        if sources := await self._stored_sources(said):
            return len(await store.messages.readable(sources)) == len(sources)
        now, days = state.clock(), state.config.privacy.retention_days
        written = said.time or now
        return not (
            said.ours  # Nothing says whose words are in it.
            or (said.post and await store.messages.knows(self._room_of(said), said.post.id))
            or (days and written < now - timedelta(days=days))
            or await store.people.has_opted_out(author)
            or await store.people.forgotten.covers(author, written, now)
        )

    async def _keep(self, seen: Seen, dialogue: int | None) -> Message | None:
        """Checked again, since it may have been stored, erased or forgotten while files were read."""
        state, messages, incoming = self._state, self._store.messages, seen.message
        if isinstance(incoming, Message):
            return await messages.get(incoming.id)
        if not await self._may_read(incoming):
            return (
                await messages.by_post(self._room_of(incoming), incoming.post.id) if incoming.post else None
            )
        name = incoming.author.name if incoming.ours else await state.names.of(incoming.author, state.cast)
        # A line of a thread's parent is stored there, where its edits and its deletion will come.
        if (room := self._room_of(incoming)) != state.room.id and not await self._store.rooms.get(room):
            await self._store.rooms.save(RoomRecord(room, room))
        message = Message(
            *(
                room,
                dialogue if room == state.room.id else None,
                "material",
                name,
                words_of(incoming),
                incoming.time or state.clock(),
            ),
            author=incoming.author.id,
            source="ours" if incoming.ours else "chat",
        )
        message = await messages.add(message)
        await self._bind(message, incoming if incoming.ours else None)
        await messages.mark_posted(message, [incoming.post] if incoming.post else [])
        await self.keep_parts(message, seen.parts, incoming.origin)
        return message

    def _room_of(self, incoming: Incoming) -> str:
        return incoming.room or self._state.room.id

    def _can_see(self, readers: Sequence[str | None]) -> bool:
        """A child persona is shown no picture, since the guard cannot tell what is in one."""
        state = self._state
        able = {each.name for each in state.cast if state.models.sees(each)} - Guard(state.cast).children
        return any(reader in able if reader else bool(able) for reader in readers)


def words_of(incoming: Incoming) -> str:
    """A message that is only a file or a forward still needs a line in the transcript."""
    if incoming.text.strip():
        return incoming.text
    return "[a file]" if incoming.files else f"[a {incoming.quotations[0].source}]"


def question_about(asked: str, gathered: Gathered) -> str:
    """A provocation that is only a link or a file asks what to make of it. Raises Refusal if it is unread."""
    if re.search(r"\w", re.sub(r"https?://\S+", "", asked)) or not gathered.parts:
        return asked
    if not (read := [part for part in gathered.parts if part.source != "unread"]):
        raise Refusal(gathered.apology or "")
    return say("What should we make of “{name}”?", name=read[0].name)
