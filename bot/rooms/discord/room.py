"""A channel or thread as a room: everything that is sent to it."""

import asyncio
import hashlib
import io
import re
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

import discord

from bot.errors import Refusal
from bot.rooms.base import Attachment, Notice
from bot.rooms.discord import access
from bot.rooms.discord.access import Channel
from bot.rooms.discord.identities import Identities
from bot.rooms.markdown import split
from personas import Persona
from storage import Message, Post

MESSAGE_LIMIT = 2000
LINK_ALLOWANCE = 130
FILE_LIMIT_BYTES = 10 * 1024 * 1024
TYPING_EVERY_SECONDS = 8
SEND_ATTEMPTS = 3
CLOCK_SKEW = timedelta(minutes=1)
_UNKNOWN_WEBHOOK = 10015

# On every send: text from a model or a person never pings, and its links get no preview.
QUIETLY: dict[str, Any] = {"allowed_mentions": discord.AllowedMentions.none(), "suppress_embeds": True}


def room_id(channel: int) -> str:
    return f"discord:{channel}"


def post_of(message: discord.Message | discord.PartialMessage, channel: Channel) -> Post:
    return Post(str(message.id), f"https://discord.com/channels/{channel.guild.id}/{channel.id}/{message.id}")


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

    def __init__(self, client: discord.Client, identities: Identities, channel: Channel) -> None:
        self.id = room_id(channel.id)
        self.latest_post: str | None = None  # The newest message of a person.
        self._client = client
        self._identities = identities
        self._last_known = channel
        self._sending = asyncio.Lock()
        self._sent: deque[discord.Message] = deque(maxlen=20)

    @property
    def channel(self) -> Channel:
        """discord.py rebuilds its objects with each new session, and drops a thread that is archived."""
        if isinstance(current := self._client.get_channel(self._last_known.id), Channel):
            self._last_known = current
        return self._last_known

    @property
    def name(self) -> str:
        return f"#{self.channel.name}"

    async def prepare(self) -> Sequence[str]:
        channel, needed = self.channel, access.NEEDED
        if all(self._identities.account(persona, channel) for persona in self._identities.cast):
            needed = needed & ~discord.Permissions(manage_webhooks=True)
        if names := access.lacking(channel, needed):
            raise access.missing_permissions(channel, names)
        try:
            return await self._identities.prepare(channel)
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
        account = self._identities.account(persona, self.channel)
        parts = split(message.text, MESSAGE_LIMIT - (LINK_ALLOWANCE if answering and not account else 0))
        posts = []
        async with self._sending:
            for number, part in enumerate(parts):
                target = answering if number == 0 else None
                sent = await self._send_once(persona, account, part, message, number, target, again)
                self._sent.append(sent)
                posts.append(post_of(sent, self.channel))
        return posts

    async def notify(self, notice: Notice, *, again: bool = False) -> None:
        channel = self.channel
        may_attach = not access.lacking(channel, discord.Permissions(attach_files=True))
        try:
            for number, (text, files) in enumerate(packed(notice, may_attach=may_attach)):
                if again and await self._find(channel.guild.me.id, text):
                    continue
                nonce = _nonce(notice.key, number) if notice.key else None
                reference = self._reference(notice.reply_to) if number == 0 else {}
                await channel.send(text, files=files, nonce=nonce, **reference, **QUIETLY)  # type: ignore[arg-type]
        except access.SEND_ERRORS as error:
            raise access.send_failure(channel, error) from None

    async def drop_if_repeat(self, echo: discord.Message, webhook: discord.Webhook) -> None:
        """Webhooks have no nonce, so discord.py's retry after a 5xx can post a message twice."""
        async with self._sending:
            twins = [
                sent.id for sent in self._sent if (sent.author.id, sent.content) == (webhook.id, echo.content)
            ]
        if twins and echo.id not in twins:
            with suppress(*access.SEND_ERRORS):
                await webhook.delete_message(echo.id, **self._thread())

    async def _send_once(
        self,
        persona: Persona,
        account: discord.Client | None,
        text: str,
        message: Message,
        number: int,
        answering: Post | None,
        unsure: bool,
    ) -> discord.Message:
        """While it is `unsure` whether an earlier try got through, look before sending."""
        for attempt in range(SEND_ATTEMPTS):
            webhook = None
            try:
                if account and account.user:
                    if unsure and (found := await self._find(account.user.id, text, message.time)):
                        return found
                    nonce = _nonce(f"{message.id} {message.time}", number)
                    sender = account.get_partial_messageable(self.channel.id)
                    return await sender.send(text, nonce=nonce, **self._reference(answering), **QUIETLY)
                webhook = await self._identities.webhooks.of(persona, self.channel)
                if unsure and (found := await self._find(webhook.id, text, message.time)):
                    return found
                sent: discord.Message = await webhook.send(
                    self._link(answering) + text,
                    username=persona.name,
                    wait=True,
                    **self._thread(),
                    **QUIETLY,
                )
                return sent
            except access.SEND_ERRORS as error:
                failure = access.send_failure(self.channel, error)
                if webhook and isinstance(error, discord.NotFound) and error.code == _UNKNOWN_WEBHOOK:
                    self._identities.webhooks.forget(webhook)
                elif isinstance(error, (discord.DiscordServerError, *access.NETWORK_ERRORS)):
                    unsure = True
                    await asyncio.sleep(2 * attempt)
                else:
                    break
        raise failure

    async def _find(self, author: int, text: str, since: datetime | None = None) -> discord.Message | None:
        """A recent post of ours with this text, that no other send accounts for."""
        taken = {sent.id for sent in self._sent}
        async for post in self.channel.history(limit=100):
            if since and post.created_at < since - CLOCK_SKEW:
                break
            ours = post.author.id == author and post.id not in taken
            if ours and "".join(post.content.split()).endswith("".join(text.split())):
                return post
        return None

    def _link(self, answering: Post | None) -> str:
        """A webhook cannot reply. Where other messages have come in between, it points to the question."""
        if answering and answering.link and answering.id != self.latest_post:
            return f"-# [in reply to this]({answering.link})\n"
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


def _nonce(key: str, part: int) -> str:
    return hashlib.sha256(f"{key} {part}".encode()).hexdigest()[:25]


def _file(attachment: Attachment) -> discord.File:
    description = attachment.description[:1024] or None
    return discord.File(io.BytesIO(attachment.content), attachment.name, description=description)
