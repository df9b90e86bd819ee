"""A channel or thread as a room: everything that is sent to it."""

import asyncio
import hashlib
import io
import re
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from itertools import count
from typing import Any, TypeVar

import discord

from bot.errors import Refusal, RoomError, RoomUnreachable
from bot.retries import retrying
from bot.rooms.base import Attachment, Notice, Place, Polls, Surroundings
from bot.rooms.discord import access, buttons, threads
from bot.rooms.discord.access import Channel
from bot.rooms.discord.identities import Identities
from bot.rooms.discord.sent import Sent, link_line
from bot.rooms.markdown import split
from bot.tasks import Backoff
from bot.timings import Timings
from personas import Cast, Persona
from storage import Message, Post

MESSAGE_LIMIT = 2000
LINK_ALLOWANCE = 130
FILE_LIMIT_BYTES = 10 * 1024 * 1024
TYPING_EVERY_SECONDS = 8
SEND_ATTEMPTS = 3
_WEBHOOK_GONE = (10015, 50027)  # Deleted, or its token reset.

# On every send: text from a model or a person never pings, and its links get no preview.
QUIETLY: dict[str, Any] = {"allowed_mentions": discord.AllowedMentions.none(), "suppress_embeds": True}

Result = TypeVar("Result")


def room_id(channel: int) -> str:
    return f"discord:{channel}"


def role_id(role: int) -> str:
    return f"discord role:{role}"


def post_of(message: discord.Message | discord.PartialMessage, channel: Channel) -> Post:
    return _post_of(message.id, channel)


def _post_of(message: int, channel: Channel) -> Post:
    return Post(str(message), f"https://discord.com/channels/{channel.guild.id}/{channel.id}/{message}")


def packed(notice: Notice, *, may_attach: bool = True) -> list[tuple[str, list[discord.File]]]:
    """A notice as messages within Discord's limits, with its files on the last."""
    fitting = [each for each in notice.attachments if may_attach and len(each.content) <= FILE_LIMIT_BYTES]
    text = notice.text
    if len(fitting) < len(notice.attachments):
        reason = "it is over 10 MB; use `circle export`" if may_attach else "Circle lacks Attach Files here"
        text += f"\n-# A file is left out: {reason}."
    *first, last = split(text, MESSAGE_LIMIT)
    return [*((part, []) for part in first), (last, [_file(each) for each in fitting])]


class DiscordRoom:
    command_prefix = "/"
    direct = False

    def __init__(
        self,
        client: discord.Client,
        identities: Identities,
        channel: Channel,
        timings: Timings,
        find_room: Callable[[int], Awaitable["DiscordRoom | None"]] | None = None,
    ) -> None:
        self.id = room_id(channel.id)
        self.latest_post: str | None = None  # The newest message of a person.
        self.surroundings: Surroundings | None = None
        self.polls: Polls | None = None
        self.own_cast: Callable[[], Cast | None] = lambda: None
        self._client, self._timings = client, timings
        self._identities = identities
        self._last_known = channel
        self._find_room = find_room
        self._sending = asyncio.Lock()
        self._sent = Sent(self.id, identities.store)

    @property
    def channel(self) -> Channel:
        """discord.py rebuilds its objects with each new session, and drops a thread that is archived."""
        if isinstance(current := self._client.get_channel(self._last_known.id), Channel):
            self._last_known = current
        return self._last_known

    @property
    def name(self) -> str:
        channel = self.channel
        # The name is stored, and a thread's title is a person's words, which erasing must reach.
        if isinstance(channel, discord.Thread):
            return f"#{channel.parent or 'channel'}, thread {channel.id % 10_000:04}"
        return access.name_of(channel)

    @property
    def identities(self) -> Identities:
        return self._identities.within(self.own_cast() or self._identities.cast)

    @property
    def place(self) -> Place:
        channel = self.channel
        community = f"discord server:{channel.guild.id}"
        if not isinstance(channel, discord.Thread):
            return Place(community)
        in_forum = isinstance(channel.parent, discord.ForumChannel)
        return Place(community, room_id(channel.parent_id), channel.is_private(), in_forum)

    async def prepare(self) -> Sequence[str]:
        channel, needed = self.channel, access.NEEDED
        if all(self._identities.account(persona, channel) for persona in self.identities.cast):
            needed = needed & ~discord.Permissions(manage_webhooks=True)
        if names := access.lacking(channel, needed):
            raise access.missing_permissions(channel, names)
        try:
            return await self.identities.prepare(channel)
        except access.SEND_ERRORS as error:
            raise access.send_failure(channel, error) from None

    async def neighbour(self, reference: str) -> str:
        guild, wanted = self.channel.guild, re.sub(r"^(<?#|discord:)|>$", "", reference.strip())
        channels: list[Channel] = [*guild.text_channels, *guild.threads]
        for channel in channels:
            if wanted in (str(channel.id), channel.name):
                if names := access.lacking(channel, access.SPEAKING):
                    raise access.missing_permissions(channel, names)
                return room_id(channel.id)
        raise Refusal("This server has no such channel. Type # and pick one.")

    @asynccontextmanager
    async def composing(self, persona: Persona) -> AsyncIterator[Callable[[str], None]]:
        # A webhook cannot type, so the main bot does it for the persona.
        client = self._identities.account(persona, self.channel) or self._client

        async def keep_typing() -> None:
            while True:
                with suppress(*access.SEND_ERRORS):
                    await client.get_partial_messageable(self.channel.id).typing()
                await asyncio.sleep(TYPING_EVERY_SECONDS)

        typing = asyncio.create_task(keep_typing())
        try:
            yield lambda draft: None
        finally:
            typing.cancel()

    def heard(self, message: Message) -> None:
        """Discord has shown it already."""

    async def post(
        self, persona: Persona, message: Message, *, answering: Post | None = None, again: bool = False
    ) -> Sequence[Post]:
        return await self._post(persona, message, answering, again, {})

    async def post_closing(
        self, persona: Persona, message: Message, *, again: bool = False
    ) -> Sequence[Post]:
        return await self._post(persona, message, None, again, {"view": buttons.under_a_closing()})

    async def withdraw(self, speaker: str, posts: Sequence[Post]) -> None:
        persona = self.identities.cast.find(speaker)
        account = persona and self._identities.account(persona, self.channel)

        async def delete(_: bool) -> None:
            for post in posts:
                with suppress(discord.NotFound):
                    if persona and not account:
                        webhook = await self._identities.webhook_of(persona, self.channel)
                        await webhook.delete_message(int(post.id), **self._thread())
                    else:
                        place = (account or self._client).get_partial_messageable(self.channel.id)
                        await place.get_partial_message(int(post.id)).delete()

        await self._persist(delete, unsure=False)

    async def roles_in(self, text: str) -> dict[str, str]:
        guild, found = self.channel.guild, {}
        for number, name in re.findall(r"<@[!&]?(\d{1,20})>|([^,<\s][^,<]*)", text):
            wanted = name.strip().removeprefix("@").casefold()
            if role := next(
                (r for r in guild.roles if str(r.id) == number or r.name.casefold() == wanted), None
            ):
                found[role_id(role.id)] = role.name
                continue
            with suppress(*access.SEND_ERRORS):
                if number:
                    found[f"discord:{number}"] = (await guild.fetch_member(int(number))).display_name
                    continue
            raise Refusal("This server has no such role or member. Type @ and pick one.")
        return found

    async def _post(
        self,
        persona: Persona,
        message: Message,
        answering: Post | None,
        again: bool,
        at_the_end: dict[str, Any],
    ) -> Sequence[Post]:
        account = self._identities.account(persona, self.channel)
        parts = split(message.text, MESSAGE_LIMIT - (LINK_ALLOWANCE if answering and not account else 0))
        posts = []
        async with self._sending:
            for number, text in enumerate(parts):
                part, target = f"{message.id} {message.time} {number}", answering if number == 0 else None
                sent = self._sent.id_of(part) if again else None
                extras = QUIETLY | (at_the_end if number == len(parts) - 1 else {})
                sent = sent or await self._say_once(persona, account, text, part, target, again, extras)
                self._sent.note(part, sent, persona.name, text)
                posts.append(_post_of(sent, self.channel))
        return posts

    async def notify(self, notice: Notice, *, again: bool = False) -> Sequence[Post]:
        channel, key = self.channel, notice.key or secrets.token_hex(16)
        may_attach = not access.lacking(channel, discord.Permissions(attach_files=True))

        async def attempt(unsure: bool) -> list[Post]:
            posts = []
            # Packed anew each time, since sending uses up the files.
            for number, (text, files) in enumerate(packed(notice, may_attach=may_attach)):
                reply_to, names = notice.reply_to if number == 0 else None, [each.filename for each in files]
                part = f"{key} {number}"
                # Within minutes the nonce is enough, and unlike the text it is this notice's alone.
                sent = self._sent.id_of(part)
                sent = sent or (again and await self._sent.find_notice(channel, text, names, reply_to))
                if not sent:
                    options = {"files": files, "nonce": _nonce(part), **self._reference(reply_to)}
                    sent = (await channel.send(text, **options, **QUIETLY)).id
                self._sent.note(part, sent, "", text)
                posts.append(_post_of(sent, channel))
            return posts

        return await self._persist(attempt, again)

    async def edit_notice(self, post: Post, text: str) -> None:
        async def edit(_: bool) -> None:
            with suppress(discord.NotFound):
                message = self.channel.get_partial_message(int(post.id))
                await message.edit(content=text, allowed_mentions=discord.AllowedMentions.none())

        await self._persist(edit, unsure=False)

    async def open_thread(self, title: str, opening: Notice, *, again: bool = False) -> str | None:
        if why := threads.hindrance(self.channel):
            opening = replace(opening, text=f"{opening.text}\n-# {why}")
        await self.notify(opening, again=again)
        thread = await threads.open_on(self.channel, opening, title)
        return room_id(thread) if thread else None

    async def find_thread(self, thread: str) -> "DiscordRoom | None":
        return await self._find_room(int(thread.partition(":")[2])) if self._find_room else None

    async def drop_if_repeat(self, echo: discord.Message, webhook: discord.Webhook) -> None:
        """A send that failed may show up in the channel only after we have looked and sent it again."""
        async with self._sending:
            if not await self._sent.is_repeat(echo):
                return
        with suppress(RoomError):
            await self._persist(lambda _: webhook.delete_message(echo.id, **self._thread()), unsure=False)

    async def _say_once(
        self,
        persona: Persona,
        account: discord.Client | None,
        text: str,
        part: str,
        answering: Post | None,
        again: bool,
        extras: dict[str, Any],
    ) -> int:
        user = account.user.id if account and account.user else None

        async def attempt(unsure: bool) -> int:
            if unsure and (found := await self._sent.find_turn(self.channel, persona.name, user, text)):
                return found
            if account:
                sender = account.get_partial_messageable(self.channel.id)
                return (
                    await sender.send(text, nonce=_nonce(part), **self._reference(answering), **extras)
                ).id
            return await self._say_by_webhook(persona, self._link(answering) + text, extras)

        return await self._persist(attempt, again)

    async def _say_by_webhook(
        self, persona: Persona, text: str, extras: dict[str, Any], *, may_replace: bool = True
    ) -> int:
        webhook = await self._identities.webhook_of(persona, self.channel)
        try:
            sent: discord.Message = await webhook.send(
                text, username=persona.name, wait=True, **self._thread(), **extras
            )
        except discord.HTTPException as error:
            if error.code not in _WEBHOOK_GONE:
                raise
            self._identities.webhooks.forget(webhook)
            if not may_replace:
                raise
            return await self._say_by_webhook(persona, text, extras, may_replace=False)
        return sent.id

    async def _persist(self, attempt: Callable[[bool], Awaitable[Result]], unsure: bool) -> Result:
        """Each attempt is told whether an earlier one may have got through, so that it can look first."""
        tries = count()

        async def explained() -> Result:
            try:
                return await attempt(bool(next(tries)) or unsure)
            except access.SEND_ERRORS as error:
                raise access.send_failure(self.channel, error) from None

        return await retrying(RoomUnreachable, Backoff(self._timings.discord_retry), attempts=SEND_ATTEMPTS)(
            explained
        )

    def _link(self, answering: Post | None) -> str:
        """A webhook cannot reply. Where other messages have come in between, it points to the question."""
        if answering and answering.link and answering.id != self.latest_post:
            return link_line(answering)
        return ""

    def _reference(self, post: Post | None) -> dict[str, Any]:
        if post is None or access.lacking(self.channel, discord.Permissions(read_message_history=True)):
            return {}
        reference = discord.MessageReference(
            message_id=int(post.id), channel_id=self.channel.id, fail_if_not_exists=False
        )
        return {"reference": reference}

    def _thread(self) -> dict[str, Any]:
        return {"thread": self.channel} if isinstance(self.channel, discord.Thread) else {}


def _nonce(part: str) -> str:
    return hashlib.sha256(part.encode()).hexdigest()[:25]


def _file(attachment: Attachment) -> discord.File:
    description = attachment.description[:1024] or None
    return discord.File(io.BytesIO(attachment.content), attachment.name, description=description)
