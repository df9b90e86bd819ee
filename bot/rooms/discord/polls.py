"""Discord's own polls. The bot posts them, since a webhook's cannot be ended early."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta

import discord

from bot.rooms.discord import access
from bot.rooms.discord.room import DiscordRoom, post_of
from storage import Post

LASTS = timedelta(hours=1)  # The least that Discord allows. We end it sooner.


class ChannelPolls:
    def __init__(self, room: DiscordRoom) -> None:
        self._room = room

    def check(self) -> None:
        if names := access.lacking(self._room.channel, discord.Permissions(send_polls=True)):
            raise access.missing_permissions(self._room.channel, names)

    async def open(self, question: str, answers: Sequence[str], key: str) -> Post:
        channel, poll = self._room.channel, discord.Poll(question, LASTS)
        for answer in answers:
            poll.add_answer(text=answer)
        with access.explained(channel):
            return post_of(
                await channel.send(poll=poll, nonce=hashlib.sha256(key.encode()).hexdigest()[:25]), channel
            )

    async def close(self, post: str, answers: int) -> list[int]:
        """The final count can take hours, and the one at hand is near enough."""
        with access.explained(self._room.channel):
            message = await self._room.channel.fetch_message(int(post))
            if message.poll and (message.poll.expires_at or message.created_at) > discord.utils.utcnow():
                message = await message.end_poll()
        return [each.vote_count for each in message.poll.answers] if message.poll else [0] * answers
