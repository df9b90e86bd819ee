"""Hands the main bot's events to the reader of their channel, and has readers catch up after a gap."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import partial

import discord

from bot.circle import Circle
from bot.conversation.coordinator import Coordinator
from bot.rooms.base import TITLE
from bot.rooms.catching_up import STILL_RECENT, cursor_key
from bot.rooms.discord import access, threads, translate
from bot.rooms.discord.access import Channel
from bot.rooms.discord.identities import Identities
from bot.rooms.discord.polls import ChannelPolls
from bot.rooms.discord.reader import Reader, enabled_key
from bot.rooms.discord.room import DiscordRoom, room_id
from bot.rooms.discord.surroundings import ChannelHistory, title_of
from bot.tasks import Background
from storage import Message, Post, RoomRecord, StoreError

DORMANT_AFTER = timedelta(days=7)
RELEASED_AFTER = 2 * STILL_RECENT

log = logging.getLogger(__name__)


class Listener:
    def __init__(self, client: discord.Client, circle: Circle, identities: Identities) -> None:
        self._client = client
        self._circle = circle
        self._store = circle.store
        self.identities = identities
        self._rooms: dict[int, DiscordRoom] = {}
        self._readers: dict[int, Reader] = {}
        self._reading: dict[int, asyncio.Task[None]] = {}
        self._missing: set[str] = set()
        self._background = Background()
        for name in dir(self):
            if name.startswith("on_"):
                setattr(client, name, getattr(self, name))

    async def run(self) -> None:
        """Discord says that an event may never come. So now and then every room is looked at."""
        async with self._background:
            while True:
                # One by one: all at once would stall the loop, and run into Discord's rate limit.
                pause = self._circle.services.timings.discord_sweep / (len(self._readers) + 1)
                for channel, reader in list(self._readers.items()):
                    await asyncio.sleep(pause)
                    if self._client.is_ready() and self._is_in_sight(channel):
                        reader.add(reader.sweep)
                await asyncio.sleep(pause)
                await self.release_quiet_threads()
                if self._client.is_ready():
                    await self._join_enabled_rooms(threads_too=False)

    async def release_quiet_threads(self) -> None:
        """A server has ever more threads. Each comes back with its next event."""
        for channel, reader in list(self._readers.items()):
            is_quiet = abs(self._circle.clock() - reader.wanted_at) > RELEASED_AFTER
            if (
                is_quiet
                and reader.is_idle
                and reader.coordinator.record.parent
                and self._circle.release(reader.room.id)
            ):
                del self._readers[channel]
                self._reading.pop(channel).cancel()
        self._rooms = {channel: room for channel, room in self._rooms.items() if self._circle.joined(room.id)}

    def room(self, channel: Channel) -> DiscordRoom:
        if channel.id not in self._rooms:
            self._rooms[channel.id] = room = DiscordRoom(
                self._client, self.identities, channel, self._circle.services.timings, self.find_room
            )
            room.surroundings, room.polls = ChannelHistory(room), ChannelPolls(room)
            room.own_cast = lambda: joined.cast if (joined := self._circle.joined(room.id)) else None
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
        """Once it has heard what came before."""
        reader = await self._reader(room)
        await reader.drained()
        return reader.coordinator

    async def mark_read(self, message: int, room: str) -> None:
        """Nothing up to this message is ever caught up on. A forum has no reader."""
        if reader := next((each for each in self._readers.values() if each.room.id == room), None):
            await reader.mark_read(message)
        await self._store.rooms.remember(enabled_key(room), str(message))

    async def branch(self, room: DiscordRoom, title: str) -> Coordinator | None:
        thread = await threads.open_in(room.channel, title)
        return await self.coordinator(self.room(thread)) if thread else None

    async def posted(self, room: DiscordRoom, message: Message, post: Post) -> None:
        """Note the post that shows a command's words. A full disk only puts that off."""
        reader = await self._reader(room)
        reader.add(partial(reader.coordinator.posted, message, post))

    def prepare_again(self) -> None:
        for reader in self._readers.values():
            reader.add(reader.prepare)

    async def on_connect(self) -> None:
        # A new session, unlike a resumed one, replays nothing. What it brings must wait for what was missed.
        if not self._client.shard_count:
            for reader in self._readers.values():
                reader.add(reader.read_on)

    async def on_shard_connect(self, shard: int) -> None:
        for reader in self._readers_where(lambda guild: guild.shard_id == shard):
            reader.add(reader.read_on)

    async def on_guild_available(self, available: discord.Guild) -> None:
        """In each new session, and after an outage of that one server."""
        for reader in self._readers_where(lambda guild: guild.id == available.id):
            reader.add(reader.catch_up)

    async def on_ready(self) -> None:
        log.info("Connected to Discord as %s.", self._client.user)
        await self._join_enabled_rooms(threads_too=True)
        if not self._client.guilds:
            link = discord.utils.oauth_url(self._client.application_id or 0, permissions=access.INVITED)
            log.warning("The bot is in no server yet. Invite it: %s", link)
        elif not (self._readers or self._missing):
            log.info("Type /enable in a channel to bring the circle there.")

    async def on_message(self, message: discord.Message) -> None:
        if not isinstance(message.channel, Channel):
            return
        if webhook := self.identities.webhooks.by_id(message.webhook_id):
            await self.room(message.channel).drop_if_repeat(message, webhook)
        elif translate.may_be_a_persons(message) and (reader := await self._known(message.channel.id)):
            reader.add(partial(reader.created, message))

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if translate.may_be_a_persons(event.message) and (reader := await self._known(event.channel_id)):
            reader.add(partial(reader.edited, event.message))

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._deleted(event.channel_id, [event.message_id])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self._deleted(event.channel_id, event.message_ids)

    async def on_raw_thread_update(self, event: discord.RawThreadUpdateEvent) -> None:
        is_stored = await self._store.messages.by_post(room_id(event.thread_id), TITLE)
        if is_stored and (reader := await self._known(event.thread_id)):
            reader.add(partial(reader.coordinator.edited, TITLE, title_of(event.data["name"])))

    async def on_raw_typing(self, event: discord.RawTypingEvent) -> None:
        coordinator = self._circle.joined(room_id(event.channel_id))
        if coordinator and not (event.user and event.user.bot):
            coordinator.typing(translate.person_id(event.user_id))

    async def _edited_unseen(self, message: discord.Message) -> None:
        """An edit that another channel's audit found. It waits, so that nobody answers the old words."""
        if reader := await self._known(message.channel.id):
            reader.add(partial(reader.edited, message))
            await reader.drained()

    async def _deleted(self, channel: int, messages: Iterable[int]) -> None:
        posts = [str(message) for message in messages]
        if reader := await self._known(channel):
            reader.add(partial(reader.deleted, posts))
        else:  # It may be a council's thread.
            await self._circle.posts_deleted(room_id(channel), posts)

    async def _join_enabled_rooms(self, *, threads_too: bool) -> None:
        """What fails here is tried again at the next sweep."""
        try:
            for record in await self._store.rooms.all():
                platform, _, channel = record.id.partition(":")
                if not (record.enabled and platform == "discord") or int(channel) in self._readers:
                    continue
                is_in_use = (
                    threads_too or record.setup.schedule or await self._store.followed.current(record.id)
                )
                if record.parent and not is_in_use:
                    continue
                seen = self._client.get_channel(int(channel))
                # A forum has no chat of its own.
                if isinstance(seen, discord.ForumChannel) or (not seen and await self._is_dormant(record)):
                    continue
                if room := await self.find_room(int(channel)):
                    await self._reader(room)
                elif record.id not in self._missing:
                    self._missing.add(record.id)
                    log.warning("%s is gone, or Circle lacks View Channel there.", record.name)
            recent = discord.utils.time_snowflake(self._circle.clock() - STILL_RECENT)
            for thread in (each for guild in self._client.guilds for each in guild.threads):
                if (thread.last_message_id or 0) > recent:
                    await self._known(thread.id)
        except StoreError as error:
            log.error("%s", error)

    async def _is_dormant(self, thread: RoomRecord) -> bool:
        """A server has many old threads, and each comes back with its next message."""
        last = int(await self._store.rooms.recall(cursor_key(thread.id)) or thread.id.partition(":")[2])
        return (
            bool(thread.parent) and self._circle.clock() - discord.utils.snowflake_time(last) > DORMANT_AFTER
        )

    async def _known(self, channel: int) -> Reader | None:
        """Edits and deletions count in a room that has been disabled since, too."""
        if reader := self._readers.get(channel):
            reader.wanted_at = self._circle.clock()
            return reader
        is_ours = await self._store.rooms.get(room_id(channel)) or await self._is_under_an_enabled_room(
            channel
        )
        room = await self.find_room(channel) if is_ours else None
        return await self._reader(room) if room else None

    async def _is_under_an_enabled_room(self, channel: int) -> bool:
        thread = self._client.get_channel(channel)
        if not isinstance(thread, discord.Thread) or thread.is_private():
            return False
        parent = await self._store.rooms.get(room_id(thread.parent_id))
        return bool(parent and parent.enabled)

    async def _reader(self, room: DiscordRoom) -> Reader:
        channel = room.channel.id
        if channel not in self._readers:
            coordinator = await self._circle.join(room, start=False)
            reader = Reader(
                room, self._circle, coordinator, self.identities, self._background, self._edited_unseen
            )
            if self._readers.setdefault(channel, reader) is reader:
                self._reading[channel] = self._background.start(reader.run())
        self._readers[channel].wanted_at = self._circle.clock()
        return self._readers[channel]

    def _is_in_sight(self, channel_id: int) -> bool:
        """Not deleted, archived or hidden from us. Asking for such a channel would only fill the log."""
        channel = self._client.get_channel(channel_id)
        return isinstance(channel, Channel) and not access.lacking(
            channel, discord.Permissions(view_channel=True)
        )

    def _readers_where(self, wanted: Callable[[discord.Guild], bool]) -> list[Reader]:
        return [reader for reader in self._readers.values() if wanted(reader.room.channel.guild)]
