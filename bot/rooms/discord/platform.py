"""Connects the main bot and any personas' own bots, and keeps them connected."""

import asyncio
import logging
import re
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import discord

from bot.circle import Circle
from bot.conversation.coordinator import Coordinator
from bot.errors import SetupError
from bot.retries import retrying
from bot.rooms.base import AVATAR, Room
from bot.rooms.discord import access
from bot.rooms.discord.client import SHARDS, Client, ShardedClient, sharding
from bot.rooms.discord.identities import Identities
from bot.rooms.discord.listener import Listener
from bot.rooms.discord.slash import SlashCommands
from bot.rooms.discord.webhooks import sending_session
from bot.services import Services
from bot.tasks import Backoff, until_one_ends
from personas import Cast

ACCOUNTS_WAIT_SECONDS = 30
_BAD_TOKEN, _NEEDS_SHARDS = 4004, 4011
_UNKNOWN_CHANNEL = 10003

log = logging.getLogger(__name__)


class DiscordPlatform:
    name = "discord"

    def __init__(self, token: str, cast: Cast, guild_wait_seconds: float = 2) -> None:
        self._token = token
        self._cast = cast
        self._persona_tokens = access.persona_tokens(cast)
        self._guild_wait_seconds = guild_wait_seconds
        self._sharding = sharding()
        self._checked = False
        self._client: discord.Client | None = None
        self._listener: Listener | None = None

    async def check(self) -> None:
        try:
            await self._check_tokens()
        except access.OutOfReach as error:
            log.warning("%s Circle will keep trying.", error)

    async def _check_tokens(self) -> None:
        application = await access.identify(self._token, access.TOKEN)
        if not application.reads_messages:
            raise access.missing_intent(application.id)
        holders = {application.id: access.TOKEN}
        for persona, token in self._persona_tokens.items():
            variable = access.token_variable(persona)
            own = await access.identify(token, variable)
            if (holder := holders.setdefault(own.id, variable)) != variable:
                raise SetupError(
                    f"{variable} and {holder} belong to the same bot. Give {persona} an application of its "
                    f"own, or unset {variable}."
                )
        self._checked = True

    async def run(self, circle: Circle) -> None:
        if not self._checked:
            await retrying(access.OutOfReach, Backoff(1, 60), "Discord")(self._check_tokens)
        async with AsyncExitStack() as clients:
            services = circle.services
            main = await clients.enter_async_context(self._new_client(services, access.INTENTS))
            # These only speak. They ask for no messages, so each message is handled once.
            speaking = discord.Intents(guilds=True)
            accounts = {
                persona: await clients.enter_async_context(self._new_client(services, speaking))
                for persona in self._persona_tokens
            }
            session = await clients.enter_async_context(sending_session())
            identities = Identities(services.cast, services.store, accounts, session)
            self._client = main
            self._listener = listener = Listener(main, circle, identities)
            commands = SlashCommands(main, circle, listener)
            for client in (main, *accounts.values()):  # A click goes to whoever posted the button.
                client.event(commands.on_interaction)

            async def follow_edits() -> None:
                async for _ in services.in_force.changes():
                    if services.cast != identities.cast:
                        identities.recast(services.cast)
                        listener.prepare_again()
                    await commands.refresh()

            async def listen() -> None:
                # Until a persona's bot is ready, a webhook would be made to speak for it.
                with suppress(TimeoutError):
                    async with asyncio.timeout(ACCOUNTS_WAIT_SECONDS):
                        await asyncio.gather(*(account.wait_until_ready() for account in accounts.values()))
                await _stay_connected(main, self._token, access.TOKEN, AVATAR, commands)

            speakers = [
                _stay_connected(accounts[name], token, access.token_variable(name), self._cast[name].avatar)
                for name, token in self._persona_tokens.items()
            ]
            await until_one_ends([listen(), listener.run(), follow_edits(), *speakers])

    async def room(self, room: str) -> Room | None:
        channel = room.partition(":")[2]
        if self._client and self._client.is_ready() and self._listener and channel.isdecimal():
            return await self._listener.find_room(int(channel))
        return None

    async def branch(self, room: str, title: str) -> Coordinator | None:
        parent = self._listener and await self._listener.find_room(int(room.partition(":")[2]))
        return await self._listener.branch(parent, title) if self._listener and parent else None

    async def is_gone(self, room: str, link: str | None) -> bool | None:
        """Deleted, or in a server that the bot has left. A hidden channel and an outage are neither."""
        channel, client = room.partition(":")[2], self._client
        if not (client and client.is_ready() and channel.isdecimal()):
            return None
        if client.get_channel(int(channel)):
            return False
        server = re.search(r"/channels/(\d+)/", link or "")
        guild = client.get_guild(int(server[1])) if server else None
        if guild and guild.unavailable:
            return None
        try:
            await client.fetch_channel(int(channel))
        except discord.NotFound as error:
            return error.code == _UNKNOWN_CHANNEL or None
        except discord.Forbidden:
            return bool(server) and guild is None
        except access.SEND_ERRORS:
            return None
        return False

    def _new_client(self, services: Services, intents: discord.Intents) -> discord.Client:
        return (ShardedClient if self._sharding else Client)(
            services.store,
            services.timings,
            intents=intents,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,  # We use the raw events, and keep no second copy of people's words.
            guild_ready_timeout=self._guild_wait_seconds,
            **self._sharding or {},
        )


async def _stay_connected(
    client: discord.Client,
    token: str,
    variable: str,
    avatar: Path | None,
    commands: SlashCommands | None = None,
) -> None:
    """discord.py reconnects by itself once it has been connected. Before that, it gives up or crashes."""
    introduced = False

    async def connect() -> None:
        nonlocal introduced
        try:
            if not introduced:
                await client.login(token)
                await _wear(client, avatar)
                if commands:
                    await commands.tree.sync()
                introduced = True
            await client.connect()
        except discord.LoginFailure:
            raise access.bad_token(variable) from None
        except discord.PrivilegedIntentsRequired:
            raise access.missing_intent(client.application_id) from None
        except discord.ConnectionClosed as closed:
            if closed.code == _BAD_TOKEN:
                raise access.bad_token(variable) from None
            if closed.code == _NEEDS_SHARDS:
                raise SetupError(
                    f"The bot is in too many servers for its shards. Set {SHARDS}=auto."
                ) from None
            raise SetupError(f"Discord closed the connection for good, with code {closed.code}.") from None
        # The AttributeError is discord.py's own, when its very first handshake fails.
        except (*access.SEND_ERRORS, discord.GatewayNotFound, AttributeError) as error:
            raise access.OutOfReach(f"Cannot reach Discord ({type(error).__name__}).") from None

    await retrying(access.OutOfReach, Backoff(1, 120), "Discord")(connect)


async def _wear(client: discord.Client, avatar: Path | None) -> None:
    """Give a bot that has no picture yet ours."""
    if avatar and client.user and not client.user.avatar:
        with suppress(discord.HTTPException, OSError):
            await client.user.edit(avatar=await asyncio.to_thread(avatar.read_bytes))
