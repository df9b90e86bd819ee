"""What Circle needs from Discord (tokens, an intent, permissions), and how to say what is missing."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import aiohttp
import discord

from bot.config.secrets import secret
from bot.errors import RoomError, RoomUnreachable, SetupError
from personas import Cast

TOKEN = "DISCORD_TOKEN"
PORTAL = "https://discord.com/developers/applications"
LOGIN_SECONDS = 20
HIDDEN = "___hidden___"  # Discord's name for a channel that the bot may not view.

INTENTS = discord.Intents(guilds=True, guild_messages=True, guild_typing=True, message_content=True)
SPEAKING = discord.Permissions(
    view_channel=True, send_messages=True, send_messages_in_threads=True, read_message_history=True
)
NEEDED = SPEAKING | discord.Permissions(embed_links=True, attach_files=True, manage_webhooks=True)
INVITED = NEEDED | discord.Permissions(manage_roles=True, create_public_threads=True, send_polls=True)

# A dropped connection comes out of discord.py as aiohttp's error, not as its own.
NETWORK_ERRORS = (aiohttp.ClientError, OSError, TimeoutError)
SEND_ERRORS = (discord.HTTPException, *NETWORK_ERRORS)

Channel = discord.TextChannel | discord.VoiceChannel | discord.Thread

_AUTOMOD = (200000, 200001)
_AS_IN_SETTINGS = {"send_polls": "Create Polls", "send_messages_in_threads": "Send Messages in Threads"}

# We use no voice, so the libraries for it are not missed.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


class OutOfReach(SetupError):
    """Discord does not answer. Unlike a wrong token, that may pass."""


@dataclass(frozen=True)
class Application:
    id: int
    name: str
    reads_messages: bool

    def invite_link(self, permissions: discord.Permissions = INVITED) -> str:
        return discord.utils.oauth_url(self.id, permissions=permissions)


def token_variable(persona: str) -> str:
    return f"{TOKEN}_" + re.sub(r"\W+", "_", persona).upper()


def persona_tokens(cast: Cast) -> dict[str, str]:
    return {name: token for name in cast.names if (token := secret(token_variable(name)))}


async def identify(token: str, variable: str) -> Application:
    """Log in once, to learn whose token this is."""
    if not re.fullmatch(r"[\w.-]+", token, re.ASCII):
        raise bad_token(variable)
    async with discord.Client(intents=discord.Intents(guilds=True)) as client:
        try:
            await asyncio.wait_for(client.login(token), LOGIN_SECONDS)
        except discord.LoginFailure:
            raise bad_token(variable) from None
        except SEND_ERRORS as error:
            raise OutOfReach(
                f"Cannot reach Discord ({type(error).__name__}). Check this machine's connection."
            ) from None
        assert client.application and client.user
        flags = client.application.flags
        reads = flags.gateway_message_content or flags.gateway_message_content_limited
        return Application(client.application.id, client.user.name, reads)


def bad_token(variable: str) -> SetupError:
    return SetupError(
        f"Discord does not accept {variable}. Open your application at {PORTAL}, choose Bot, then Reset "
        f"Token, and put the new token in {variable}."
    )


def missing_intent(application: int | None) -> SetupError:
    return SetupError(
        f"The bot may not read messages. Open {PORTAL}/{application}/bot, switch on Message Content Intent "
        "under Privileged Gateway Intents, and save. An application with 10,000 users must apply for it."
    )


def lacking(channel: Channel, wanted: discord.Permissions) -> list[str]:
    """The permissions that the channel's own client lacks there, named as Discord's settings name them."""
    in_thread = isinstance(channel, discord.Thread)
    home = channel.parent if isinstance(channel, discord.Thread) else channel
    if home is None:
        return ["View Channel"]
    # For a thread, the bare grants. Its own answer hides its parent's Manage Webhooks, and a read-only
    # parent's takes away Attach Files and Embed Links.
    held = (discord.abc.GuildChannel if in_thread else type(home)).permissions_for(home, channel.guild.me)
    unused = "send_messages" if in_thread else "send_messages_in_threads"
    missing = [name for name, needed in wanted if needed and name != unused and not getattr(held, name)]
    if "read_messages" in missing:
        return ["View Channel"]  # Without it Discord denies the rest, whatever the role grants.
    return [_AS_IN_SETTINGS.get(name) or name.replace("_", " ").title() for name in missing]


def name_of(channel: Channel | discord.ForumChannel) -> str:
    return f"the hidden channel {channel.id}" if channel.name == HIDDEN else f"#{channel.name}"


def missing_permissions(channel: Channel, names: list[str]) -> RoomError:
    return RoomError(
        f"Circle lacks {', '.join(names)} in {name_of(channel)}. Allow it for its role, in Server Settings > "
        "Roles or in the channel's own permissions."
    )


def send_failure(channel: Channel, error: Exception) -> RoomError:
    """Never quotes a network error, whose text may hold a webhook's token."""
    if not isinstance(error, discord.HTTPException) or error.status >= 500 or error.status == 429:
        return RoomUnreachable(f"Discord could not be reached ({type(error).__name__}).")
    if error.code in _AUTOMOD:
        return RoomError("This server's AutoMod blocked the message. Its rules are in Server Settings.")
    if error.status == 403 and (names := lacking(channel, NEEDED)):
        return missing_permissions(channel, names)
    return RoomError(f"Discord refused a request in {name_of(channel)}: {error.text[:200]} ({error.status}).")


@contextmanager
def explained(channel: Channel) -> Iterator[None]:
    try:
        yield
    except SEND_ERRORS as error:
        raise send_failure(channel, error) from None
