"""What we have sent to a channel, and how to tell whether a send that failed got through after all.

Webhooks have no nonce, and a bot's lasts only minutes. So the channel's own history is the witness.
"""

import re
from collections.abc import AsyncIterator, Hashable, Sequence
from datetime import timedelta

import discord
from cachetools import FIFOCache

from bot.rooms.discord.access import Channel
from storage import Post, Store

REMEMBERED = 50
FARTHEST_LOOK = 2000  # Messages.
NEAREST_LOOK = 100
REPEATS_WITHIN = timedelta(minutes=2)

_LINK_LINE = re.compile(r"\A-# \[in reply to this\]\(\S+\)\n")


def link_line(question: Post) -> str:
    return f"-# [in reply to this]({question.link})\n"


def gist(text: str) -> int:
    """Equal for a text and its echo, from which Discord may have removed characters."""
    return hash(re.sub(r"\W+", "", _LINK_LINE.sub("", text)))


class Sent:
    def __init__(self, room: str, store: Store) -> None:
        self._room = room
        self._store = store
        # Each part of a turn: the id of its post, and who said what.
        self._parts: FIFOCache[Hashable, tuple[int, tuple[str, int]]] = FIFOCache(REMEMBERED)

    def note(self, part: Hashable, post: int, persona: str, text: str) -> None:
        self._parts[part] = post, (persona, gist(text))

    def id_of(self, part: Hashable) -> int | None:
        return self._parts[part][0] if part in self._parts else None

    def has(self, post: int) -> bool:
        return any(known == post for known, _ in self._parts.values())

    async def is_repeat(self, echo: discord.Message) -> bool:
        """Whether a webhook's post says what another has just said, and belongs to no turn."""
        words = echo.author.name, gist(echo.content)
        twins = [discord.utils.snowflake_time(post) for post, said in self._parts.values() if said == words]
        is_close = any(abs(echo.created_at - twin) < REPEATS_WITHIN for twin in twins)
        return is_close and not await self._is_taken(echo.id)

    async def find_turn(self, channel: Channel, persona: str, account: int | None, text: str) -> int | None:
        """By name, since the webhook that sent it may have been replaced since."""
        async for post in channel.history(limit=FARTHEST_LOOK):
            if not (post.author.id == account or (post.webhook_id and post.author.name == persona)):
                continue
            # Turns go out in order, so the one in doubt comes after every one on record.
            if await self._store.messages.knows(self._room, str(post.id)):
                break
            if gist(post.content) == gist(text) and not self.has(post.id):
                return post.id
        return None

    async def find_notice(
        self, channel: Channel, text: str, files: Sequence[str], reply_to: Post | None
    ) -> int | None:
        question = int(reply_to.id) if reply_to else None
        async for post in _notices(channel, FARTHEST_LOOK if question or files else NEAREST_LOOK, question):
            if post.reference and post.reference.message_id != question:
                continue
            if await self._store.messages.knows(self._room, str(post.id)):  # An earlier one that reads alike.
                continue
            if gist(post.content) == gist(text):
                return post.id
            # A digest that is made again may be worded differently, but for its title and its files' names.
            same_title = gist(post.content.partition("\n")[0]) == gist(text.partition("\n")[0])
            if files and same_title and [each.filename for each in post.attachments] == list(files):
                return post.id
        return None

    async def _is_taken(self, post: int) -> bool:
        return self.has(post) or await self._store.messages.knows(self._room, str(post))


async def _notices(channel: Channel, limit: int, after: int | None) -> AsyncIterator[discord.Message]:
    """Newest first. The answers to slash commands come by webhook, and are none."""
    async for post in channel.history(limit=limit):
        if after and post.id <= after:
            return
        if post.author.id == channel.guild.me.id and not post.webhook_id:
            yield post
