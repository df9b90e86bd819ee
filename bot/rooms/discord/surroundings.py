"""Reads a channel back, for the context of a question."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import discord

from bot.rooms.base import TITLE, Incoming, Person
from bot.rooms.discord import access, threads, translate
from bot.rooms.discord.room import DiscordRoom, room_id
from storage import Post

_SAID = (discord.MessageType.default, discord.MessageType.reply, discord.MessageType.chat_input_command)


def title_of(name: str) -> str:
    return f"The title here: {name}"


class ChannelHistory:
    def __init__(self, room: DiscordRoom) -> None:
        self._room = room

    async def history(self, before: str | None, limit: int) -> Sequence[Incoming]:
        with access.explained(self._room.channel):
            start = discord.Object(int(before)) if before else None
            found = [each async for each in self._room.channel.history(before=start, limit=limit)]
        # A webhook may speak for someone who has opted out, and nothing says for whom.
        said = [each for each in found if each.type in _SAID and not translate.may_be_proxied(each)]
        return [await self._read(each) for each in reversed(said)]

    async def fetch(self, post: str) -> Incoming | None:
        with access.explained(self._room.channel), suppress(discord.NotFound):
            return await self._read(await self._room.channel.fetch_message(int(post)))
        return None

    async def backdrop(self) -> Sequence[Incoming]:
        thread = self._room.channel
        if not isinstance(thread, discord.Thread):
            return []
        # Our title repeats a person's words. Stored under our name, they would outlast a `forget`.
        if threads.is_ours(thread):
            return await self._task_of_the_council()
        # The opening post has the thread's id. Under a text channel it lies in the parent.
        home = thread.parent if isinstance(thread.parent, discord.TextChannel) else thread
        owner, opening = Person(translate.person_id(thread.owner_id), "Thread"), None
        with access.explained(self._room.channel), suppress(discord.NotFound, discord.Forbidden):
            opening = await self._read(await home.fetch_message(thread.id))
        if not opening and home is thread:  # A forum's post, deleted.
            return []
        origin = opening or Incoming(owner, "", Post(str(thread.id)), room=room_id(home.id))
        title = Incoming(owner, title_of(thread.name), Post(TITLE), thread.created_at, origin=origin)
        return [title, *filter(None, [opening])]

    async def _task_of_the_council(self) -> list[Incoming]:
        """As it is stored in the channel above."""
        store = self._room.identities.store
        if not (council := await store.councils.in_thread(self._room.id)):
            return []
        task = council.task
        asker, posts = Person(task.author or "", task.speaker), await store.messages.posts(task.id)
        return [Incoming(asker, task.text, post, task.time, room=task.room) for post in posts[:1]]

    async def _read(self, message: discord.Message) -> Incoming:
        identities = self._room.identities
        incoming = await translate.incoming_of(message, self._room, identities)
        if message.author.bot:  # Its embeds are its words.
            text = "\n".join(filter(None, [incoming.text, *(each.text for each in incoming.quotations)]))
            incoming = replace(incoming, text=text, quotations=())
        ours = translate.is_ours(message, identities)
        post = Post(str(message.id), message.jump_url)
        return replace(incoming, post=post, ours=ours, room=room_id(message.channel.id))
