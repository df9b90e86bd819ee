"""Finds the edits and deletions of a gap, which Discord never replays, by comparing store and channel.

It goes from the newest stored message back to the oldest, a few pages at a time.
"""

from collections.abc import Awaitable, Callable

import discord

from bot.circle import Circle
from bot.conversation.coordinator import Coordinator
from bot.rooms.base import TITLE
from bot.rooms.discord import access, attachments, translate
from bot.rooms.discord.room import DiscordRoom, room_id
from bot.rooms.discord.surroundings import title_of

PAGE = 100  # The most that Discord gives.
_AFTER_EVERY_ID = "a"

OnEdit = Callable[[discord.Message], Awaitable[None]]


class Audit:
    def __init__(
        self, room: DiscordRoom, circle: Circle, coordinator: Coordinator, edited_elsewhere: OnEdit
    ) -> None:
        self._edited_elsewhere = edited_elsewhere
        self._circle = circle
        self._room = room
        self._coordinator = coordinator
        self._before: str | None = None  # What is older than this post is still to be compared.

    def begin(self) -> None:
        self._before = _AFTER_EVERY_ID

    async def go_on(self, pages: int) -> None:
        if self._before == _AFTER_EVERY_ID:
            await self._compare_opening()
        for _ in range(pages):
            if self._before:
                self._before = await self._compare(self._before)

    async def amend(self, message: discord.Message) -> None:
        text = await translate.text_of(message, self._room, self._room.identities)
        files = [each.name for each in attachments.files_of(message, None)]
        await self._coordinator.edited(str(message.id), text, files)

    async def _compare_opening(self) -> None:
        """A thread's title, and its opening post. That lies in the parent, which may have no reader."""
        thread, store = self._room.channel, self._circle.store
        if not isinstance(thread, discord.Thread):
            return
        await self._coordinator.edited(TITLE, title_of(thread.name))
        stored = await store.messages.by_post(room_id(thread.parent_id), str(thread.id))
        if not (stored and isinstance(thread.parent, discord.TextChannel)):
            return
        try:
            now = await thread.parent.fetch_message(thread.id)
        except discord.NotFound:
            await self._circle.erase(stored.room, [stored.id])
        except discord.Forbidden:
            return
        else:
            if now.edited_at and translate.may_be_a_persons(now):
                await self._edited_elsewhere(now)

    async def _compare(self, before: str) -> str | None:
        """Returns where to go on."""
        room, channel = self._room, self._room.channel
        stored = await self._coordinator.services.store.messages.posts_before(room.id, before, PAGE)
        if not (stored := [post for post in stored if post.id.isdecimal()]):
            return None
        newest = discord.Object(int(stored[0].id) + 1)
        shown = {each.id: each async for each in channel.history(before=newest, limit=PAGE)}
        # Without Read Message History the page is empty, which must not pass for a wiped channel.
        if not shown and access.lacking(channel, discord.Permissions(read_message_history=True)):
            return None
        oldest = min(shown) if len(shown) == PAGE else 0
        covered = [int(post.id) for post in stored if int(post.id) >= oldest]
        await self._coordinator.deleted([str(post) for post in covered if post not in shown])
        for post in covered:
            if (now := shown.get(post)) and now.edited_at and translate.may_be_a_persons(now):
                await self.amend(now)
        return str(covered[-1])
