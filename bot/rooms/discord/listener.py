"""Hands the main bot's events to the coordinators, and makes up for those that were missed."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from datetime import timedelta

import discord

from bot.circle import Circle
from bot.conversation.coordinator import Coordinator
from bot.errors import RoomError
from bot.rooms.discord import access, translate
from bot.rooms.discord.access import Channel
from bot.rooms.discord.identities import Identities
from bot.rooms.discord.room import DiscordRoom, room_id

# A message missed for longer than this is let go: its author has moved on.
STILL_RECENT = timedelta(minutes=30)
MOST_MISSED = 1000
RECHECKED = 100  # Stored messages compared with the channel after a gap, for edits and deletions.

log = logging.getLogger(__name__)


class Listener:
    def __init__(self, client: discord.Client, circle: Circle, identities: Identities) -> None:
        self._client = client
        self._circle = circle
        self._store = circle.services.store
        self.identities = identities
        self._rooms: dict[int, DiscordRoom] = {}
        self._caught_up: set[int] = set()
        self._locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        for name in dir(self):
            if name.startswith("on_"):
                setattr(client, name, getattr(self, name))

    def room(self, channel: Channel) -> DiscordRoom:
        if channel.id not in self._rooms:
            self._rooms[channel.id] = DiscordRoom(self._client, self.identities, channel)
        return self._rooms[channel.id]

    async def find_room(self, channel_id: int) -> DiscordRoom | None:
        if channel_id in self._rooms:
            return self._rooms[channel_id]
        try:
            # An archived thread is not in the cache.
            channel = self._client.get_channel(channel_id) or await self._client.fetch_channel(channel_id)
        except access.SEND_ERRORS:
            return None
        return self.room(channel) if isinstance(channel, Channel) and channel.guild.me else None

    async def coordinator(self, room: DiscordRoom) -> Coordinator:
        async with self._in_order(room) as coordinator:
            return coordinator

    async def mark_read(self, room: DiscordRoom, message: int) -> None:
        """Nothing up to this message is ever caught up on."""
        await self._store.rooms.remember(f"cursor {room.id}", str(message))

    async def on_connect(self) -> None:
        # A new session, unlike a resumed one, replays nothing.
        self._caught_up.clear()

    async def on_ready(self) -> None:
        enabled = [r for r in await self._store.rooms.all() if r.enabled and r.id.startswith("discord:")]
        log.info("Connected to Discord as %s.", self._client.user)
        if not self._client.guilds:
            link = discord.utils.oauth_url(self._client.application_id or 0, permissions=access.INVITED)
            log.warning("The bot is in no server yet. Invite it: %s", link)
        elif not enabled:
            log.info("Type /enable in a channel to bring the circle there.")
        for record in enabled:
            if not (room := await self.find_room(int(record.id.partition(":")[2]))):
                log.warning("%s is gone, or Circle lacks View Channel there.", record.name)
                continue
            try:
                for advice in await room.prepare():
                    log.warning("%s: %s", room.name, advice)
            except RoomError as error:
                log.error("%s", error)
            await self.coordinator(room)

    async def on_message(self, message: discord.Message) -> None:
        if not isinstance(message.channel, Channel):
            return
        if webhook := self.identities.webhooks.by_id(message.webhook_id):
            await self.room(message.channel).drop_if_repeat(message, webhook)
        elif translate.is_from_a_person(message) and await self._is_enabled(message.channel.id):
            room = self.room(message.channel)
            async with self._in_order(room) as coordinator:
                await self._hear(room, coordinator, message)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if translate.is_from_a_person(event.message) and (room := await self._known_room(event.channel_id)):
            async with self._in_order(room) as coordinator:
                text = await translate.text_of(event.message, room, self.identities)
                await coordinator.edited(str(event.message_id), text)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._deleted(event.channel_id, [event.message_id])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self._deleted(event.channel_id, event.message_ids)

    async def on_raw_typing(self, event: discord.RawTypingEvent) -> None:
        coordinator = self._circle.joined(room_id(event.channel_id))
        if coordinator and not (event.user and event.user.bot):
            coordinator.typing(translate.person_id(event.user_id))

    async def _deleted(self, channel: int, messages: Iterable[int]) -> None:
        if room := await self._known_room(channel):
            async with self._in_order(room) as coordinator:
                await coordinator.deleted([str(message) for message in messages])

    async def _is_enabled(self, channel: int) -> bool:
        record = await self._store.rooms.get(room_id(channel))
        return bool(record and record.enabled)

    async def _known_room(self, channel: int) -> DiscordRoom | None:
        """Edits and deletions count in a room that has been disabled since, too."""
        return await self.find_room(channel) if await self._store.rooms.get(room_id(channel)) else None

    async def _hear(self, room: DiscordRoom, coordinator: Coordinator, message: discord.Message) -> None:
        room.latest_post = str(message.id)
        await coordinator.hear(await translate.incoming_of(message, room, self.identities))
        await self.mark_read(room, message.id)

    @asynccontextmanager
    async def _in_order(self, room: DiscordRoom) -> AsyncIterator[Coordinator]:
        """A room's events are handled one at a time, and after whatever was missed before them."""
        async with self._locks[room.channel.id]:
            coordinator = await self._circle.join(room, start=False)
            if room.channel.id not in self._caught_up:
                self._caught_up.add(room.channel.id)
                try:
                    if coordinator.state.record.enabled:
                        await self._recheck(room, coordinator)
                        await self._catch_up(room, coordinator)
                except access.SEND_ERRORS as error:
                    log.warning("Missed messages stay unread. %s", access.send_failure(room.channel, error))
                finally:
                    self._circle.start(coordinator)
            yield coordinator

    async def _catch_up(self, room: DiscordRoom, coordinator: Coordinator) -> None:
        if not (cursor := await self._store.rooms.recall(f"cursor {room.id}")):
            return
        recent = discord.utils.time_snowflake(self._circle.services.clock() - STILL_RECENT)
        async for message in room.channel.history(
            after=discord.Object(max(int(cursor), recent)), limit=MOST_MISSED
        ):
            if translate.is_from_a_person(message):
                await self._hear(room, coordinator, message)

    async def _recheck(self, room: DiscordRoom, coordinator: Coordinator) -> None:
        stored = await self._store.messages.recent_posts(room.id, RECHECKED)
        if not stored:
            return
        shown = {}
        oldest = first_stored = min(map(int, stored))
        async for message in room.channel.history(limit=MOST_MISSED):
            shown[str(message.id)], oldest = message, message.id
            if oldest <= first_stored:
                break
        # Without Read Message History the list is empty, which must not pass for a wiped channel.
        if not shown:
            return
        if len(shown) < MOST_MISSED:
            oldest = 0
        await coordinator.deleted([post for post in stored if post not in shown and int(post) > oldest])
        for post in stored:
            if (now := shown.get(post)) and now.edited_at and translate.is_from_a_person(now):
                await coordinator.edited(post, await translate.text_of(now, room, self.identities))
