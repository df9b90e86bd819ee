"""Discord's own polls. The bot posts them, since a webhook's cannot be ended early."""

import hashlib
import math
from collections.abc import Sequence
from datetime import timedelta

import discord

from bot.rooms.discord import access
from bot.rooms.discord.room import DiscordRoom, post_of
from storage import Post

HOUR = timedelta(hours=1)  # Discord counts in these, so we end a poll ourselves.
_EXPIRED = 520001
_ALL = 10**7  # Without a limit, discord.py stops at that inexact count.


class ChannelPolls:
    def __init__(self, room: DiscordRoom) -> None:
        self._room = room

    def check(self) -> None:
        if names := access.lacking(self._room.channel, discord.Permissions(send_polls=True)):
            raise access.missing_permissions(self._room.channel, names)

    async def open(self, question: str, answers: Sequence[str], lasts: timedelta, key: str) -> Post:
        channel, poll = self._room.channel, discord.Poll(question, max(math.ceil(lasts / HOUR), 1) * HOUR)
        for answer in answers:
            poll.add_answer(text=answer)
        with access.explained(channel):
            return post_of(
                await channel.send(poll=poll, nonce=hashlib.sha256(key.encode()).hexdigest()[:25]), channel
            )

    async def close(self, post: str) -> None:
        with access.explained(self._room.channel):
            message = await self._room.channel.fetch_message(int(post))
            try:
                if message.poll and not message.poll.is_finalized():
                    await message.end_poll()
            except discord.HTTPException as error:
                if error.code != _EXPIRED:
                    raise

    async def ballots(self, post: str) -> dict[str, int]:
        """From the lists of voters, since Discord's own count can take hours to become exact."""
        with access.explained(self._room.channel):
            poll = (await self._room.channel.fetch_message(int(post))).poll
            return {
                str(voter.id): place
                for place, answer in enumerate(poll.answers if poll else ())
                async for voter in answer.voters(limit=_ALL)
            }
