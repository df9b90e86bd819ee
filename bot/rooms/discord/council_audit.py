"""Finds the council members' posts that were deleted during a gap. It takes a few councils at a time."""

from collections import defaultdict

import discord

from bot.circle import Circle
from bot.council.session import MEMBERS_POSTS
from bot.rooms.discord import access
from bot.rooms.discord.room import DiscordRoom
from storage.sent import SentPost


class CouncilAudit:
    def __init__(self, room: DiscordRoom, circle: Circle) -> None:
        self._room = room
        self._circle = circle
        self._councils: list[list[SentPost]] = []  # The newest last.

    async def begin(self) -> None:
        by_council = defaultdict(list)
        for sent in await self._circle.store.sent.under(self._room.id, MEMBERS_POSTS):
            by_council[sent.place, sent.key.rpartition(" ")[0]].append(sent)
        self._councils = list(by_council.values())

    async def go_on(self, councils: int) -> None:
        for _ in range(min(councils, len(self._councils))):
            await self._compare(self._councils.pop())

    async def _compare(self, posts: list[SentPost]) -> None:
        place = await self._room.find_thread(posts[0].place)
        if not place or access.lacking(place.channel, discord.Permissions(read_message_history=True)):
            return
        ids = {int(each.post.id) for each in posts}
        shown = set()
        async for post in place.channel.history(limit=None, after=discord.Object(min(ids) - 1)):
            shown.add(post.id)
            if post.id >= max(ids):
                break
        await self._circle.posts_deleted(place.id, [str(each) for each in ids - shown])
