"""What `circle doctor` checks on Discord: tokens, the intent, and the permissions in each channel.

Permissions come with a gateway session. Ours asks for no messages, so a running circle loses none to it.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, suppress

import discord

from bot.config.findings import Finding, failure, fine, warning
from bot.errors import SetupError
from bot.rooms.discord import access
from bot.rooms.discord.access import Application, Channel
from bot.tasks import Background
from personas import Cast

CONNECT_SECONDS = 30
MOST_WEBHOOKS = 15
MOST_UNUSED_CHANNELS = 10

_FOR_DIGESTS = access.SPEAKING | discord.Permissions(attach_files=True)


async def check_discord(
    token: str, cast: Cast, rooms: Mapping[str, str], digest_rooms: Sequence[str] = ()
) -> AsyncIterator[Finding]:
    """`rooms` are the enabled ones, by id with their names."""
    application = await access.identify(token, access.TOKEN)
    yield fine(f"{access.TOKEN} belongs to {application.name}.")
    if application.reads_messages:
        yield fine("The Message Content intent is on.")
    else:
        yield failure(access.missing_intent(application.id))

    async with AsyncExitStack() as stack:
        accounts: dict[str, discord.Client] = {}
        holders = {application.id: access.TOKEN}
        for persona, own_token in access.persona_tokens(cast).items():
            variable = access.token_variable(persona)
            try:
                own = await access.identify(own_token, variable)
                if (holder := holders.setdefault(own.id, variable)) != variable:
                    raise SetupError(
                        f"{variable} and {holder} belong to the same bot. Give {persona} an application of "
                        f"its own, or unset {variable}."
                    )
                accounts[persona] = await _connect(stack, own_token)
                yield fine(f"{variable} belongs to {own.name}.")
            except SetupError as error:
                yield failure(error)

        client = await _connect(stack, token)
        if not client.guilds:
            yield failure(f"{application.name} is in no server. Invite it: {application.invite_link()}")
            return
        for room in (*rooms, *digest_rooms):
            if isinstance(forum := client.get_channel(_number(room)), discord.ForumChannel):
                yield fine(f"The circle is in every post of {access.name_of(forum)}.")
            elif not (channel := await _find(client, room)) or channel.name == access.HIDDEN:
                yield _unseen(room, rooms.get(room), deleted=await _is_deleted(client, room))
            elif room in rooms:
                async for finding in _check_channel(channel, cast, accounts):
                    yield finding
            elif names := access.lacking(channel, _FOR_DIGESTS):
                yield failure(access.missing_permissions(channel, names))
            else:
                yield fine(f"{_place(channel)} can take digests.")
        used = {channel.guild.id for room in rooms if (channel := await _find(client, room))}
        for guild in client.guilds:
            for finding in _check_server(guild, application, cast, in_use=guild.id in used):
                yield finding


async def _connect(stack: AsyncExitStack, token: str) -> discord.Client:
    client = discord.Client(intents=discord.Intents(guilds=True), max_messages=None)
    background = await stack.enter_async_context(Background())
    await stack.enter_async_context(client)

    async def listen() -> None:
        # The AttributeError is discord.py's own, when its very first handshake fails.
        with suppress(discord.DiscordException, AttributeError, *access.NETWORK_ERRORS):
            await client.start(token, reconnect=False)

    async def see_every_server() -> None:
        """discord.py is ready only two seconds after that, or after giving up on a server that is down."""
        await client.wait_for("connect")
        while any(guild.unavailable for guild in client.guilds):
            await client.wait_for("guild_available")

    ready = {background.start(see_every_server()), background.start(client.wait_until_ready())}
    waits = [background.start(listen()), *ready]
    done, _ = await asyncio.wait(waits, timeout=CONNECT_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    if not done & ready:
        raise SetupError(
            "Cannot connect to Discord's gateway. Let this machine open WebSockets, and try again."
        )
    return client


def _number(room: str) -> int:
    return int(number) if (number := room.partition(":")[2]).isdecimal() else 0


async def _find(client: discord.Client, room: str) -> Channel | None:
    """An archived thread is in no cache."""
    if not (number := _number(room)):
        return None
    try:
        found = client.get_channel(number) or await client.fetch_channel(number)
    except (discord.NotFound, discord.Forbidden):
        return None
    return found if isinstance(found, Channel) else None


async def _is_deleted(client: discord.Client, room: str) -> bool:
    """Discord calls a hidden channel forbidden, and only a deleted one unknown."""
    try:
        await client.fetch_channel(int(room.partition(":")[2]))
    except (discord.NotFound, discord.Forbidden, ValueError) as error:
        return isinstance(error, discord.NotFound)
    return False


def _unseen(room: str, name: str | None, *, deleted: bool) -> Finding:
    """`name` is None for a room that only takes digests."""
    unseen = f"Circle cannot see {name or 'the digest room'} ({room})"
    if not deleted:
        return failure(f"{unseen}. Allow it View Channel there, or invite it to that server again.")
    if not name:
        return failure(f"{unseen}: Discord has no such channel. Choose another `digest_room`.")
    # No failure, since nobody can run `/disable` there any more.
    return warning(
        f"{unseen}: it was deleted. That harms no other room. What was said there is erased after "
        "'privacy.removal_days'."
    )


async def _check_channel(
    channel: Channel, cast: Cast, accounts: Mapping[str, discord.Client]
) -> AsyncIterator[Finding]:
    hooked = set(cast.names)
    for persona, account in accounts.items():
        own = await _find(account, f"discord:{channel.id}")
        if names := access.lacking(own, access.SPEAKING) if own else ["View Channel"]:
            yield warning(
                f"{persona}'s own bot lacks {', '.join(names)} in {_place(channel)}, so a webhook stands in. "
                "Allow that, or invite it: `circle setup discord` shows the link."
            )
        else:
            hooked.remove(persona)
    needed = access.NEEDED if hooked else access.NEEDED & ~discord.Permissions(manage_webhooks=True)
    if names := access.lacking(channel, needed):
        yield failure(f"{channel.guild.name}: {access.missing_permissions(channel, names)}")
        return
    if isinstance(channel, discord.Thread) and channel.locked:
        yield failure(f"{_place(channel)} is locked. Unlock the thread.")
        return
    yield fine(f"{_place(channel)} grants what Circle needs.")
    home = channel.parent if isinstance(channel, discord.Thread) else channel
    if hooked and home:
        webhooks = await home.webhooks()
        ours = {
            hook.name for hook in webhooks if hook.token and hook.user and hook.user.id == home.guild.me.id
        }
        if (excess := len(webhooks) + len(hooked - ours) - MOST_WEBHOOKS) > 0:
            text = (
                f"{_place(channel)} has no room for {excess} of the webhooks. Delete some under Integrations."
            )
            yield warning(text) if ours or len(webhooks) < MOST_WEBHOOKS else failure(text)
    if isinstance(channel, discord.TextChannel) and access.lacking(
        channel, discord.Permissions(create_public_threads=True)
    ):
        yield warning(
            f"Councils get no thread in {_place(channel)}. Allow Circle Create Public Threads there."
        )


def _check_server(
    guild: discord.Guild, application: Application, cast: Cast, *, in_use: bool
) -> Iterator[Finding]:
    if guild.unavailable:
        yield warning(f"Discord reports an outage of the server {guild.id}. Try again later.")
        return
    roles = {role.name.casefold() for role in guild.roles if role.mentionable}
    roleless = [name for name in cast.names if name.casefold() not in roles]
    if roleless and not guild.me.guild_permissions.manage_roles:
        yield warning(
            f"{guild.name}: {', '.join(roleless)} may not show in the @ menu. Give Circle Manage Roles and "
            "run `/enable`, or make a mentionable role of each name."
        )
    if in_use:
        if not guild.me.guild_permissions.send_polls:
            yield warning(
                f"{guild.name}: Circle lacks Create Polls, so a debate there can carry no vote. Invite "
                f"it again: "
                f"{application.invite_link()}"
            )
        return
    lacks = {channel: access.lacking(channel, access.NEEDED) for channel in guild.text_channels}
    if ready := [f"#{channel.name}" for channel, names in lacks.items() if not names]:
        yield fine(
            f"{guild.name}: the circle is off. `/enable` works in {', '.join(ready[:MOST_UNUSED_CHANNELS])}."
        )
    else:
        yield failure(
            f"{guild.name}: no channel grants what Circle needs. Invite it again: {application.invite_link()}"
        )
    # A channel that the bot may not see was most likely hidden from it on purpose.
    short = [(channel, names) for channel, names in lacks.items() if names and names != ["View Channel"]]
    for channel, names in short[:MOST_UNUSED_CHANNELS]:
        yield warning(f"{guild.name}: {access.missing_permissions(channel, names)}")


def _place(channel: Channel) -> str:
    return f"{access.name_of(channel)} of {channel.guild.name}"
