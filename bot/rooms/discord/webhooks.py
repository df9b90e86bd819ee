"""One webhook per persona and channel, which carries the persona's name and avatar."""

import asyncio
import hashlib
import logging
from collections import defaultdict

import aiohttp
import discord

from bot.errors import RoomError
from bot.rooms.discord.access import SEND_ERRORS, Channel
from personas import Persona
from storage import Store

_TOO_MANY = (30007, 30058)
_INVALID = 50035
REQUEST_SECONDS = 30

log = logging.getLogger(__name__)


def sending_session() -> aiohttp.ClientSession:
    """Keeps discord.py from sending again after a 5xx, when Discord may have stored the message."""

    async def raise_server_errors(response: aiohttp.ClientResponse) -> None:
        if response.status >= 500:
            response.raise_for_status()

    timeout = aiohttp.ClientTimeout(total=REQUEST_SECONDS)
    return aiohttp.ClientSession(raise_for_status=raise_server_errors, timeout=timeout)


class Webhooks:
    """Tokens stay in memory: Discord hands them out again, so the store need hold no secret."""

    def __init__(self, store: Store, session: aiohttp.ClientSession | None = None) -> None:
        self._store = store
        self._session = session
        self._ours: dict[int, dict[str, discord.Webhook]] = {}
        self._by_id: dict[int, discord.Webhook] = {}
        self._chosen: dict[tuple[int, str], discord.Webhook] = {}
        self._locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    def by_id(self, webhook: int | None) -> discord.Webhook | None:
        return self._by_id.get(webhook or 0)

    def forget(self, webhook: discord.Webhook) -> None:
        """It was deleted. Using it again would earn a restriction."""
        self._ours.pop(webhook.channel_id or 0, None)
        self._by_id.pop(webhook.id, None)
        self._chosen = {key: hook for key, hook in self._chosen.items() if hook.id != webhook.id}

    def choose_again(self) -> None:
        """So that a changed avatar is put on."""
        self._chosen.clear()

    async def of(self, persona: Persona, channel: Channel) -> discord.Webhook:
        home = channel.parent if isinstance(channel, discord.Thread) else channel
        if home is None:
            raise RoomError(
                f"Circle cannot see the channel above #{channel.name}. Allow it View Channel there."
            )
        async with self._locks[home.id]:
            if not (hook := self._chosen.get((home.id, persona.name))):
                try:
                    hook = self._chosen[home.id, persona.name] = await self._find_or_make(persona, home)
                except SEND_ERRORS:
                    self._ours.pop(home.id, None)  # One may have been made, or deleted, without our knowing.
                    raise
            return hook

    def _adopt(self, hook: discord.Webhook) -> discord.Webhook:
        hook.session = self._session or hook.session
        self._by_id[hook.id] = hook
        return hook

    async def _find_or_make(
        self, persona: Persona, home: discord.TextChannel | discord.VoiceChannel | discord.ForumChannel
    ) -> discord.Webhook:
        if home.id not in self._ours:
            me = home.guild.me.id
            listed = await home.webhooks()
            self._ours[home.id] = {
                h.name: self._adopt(h) for h in listed if h.name and h.token and h.user and h.user.id == me
            }
        ours = self._ours[home.id]
        avatar = await asyncio.to_thread(_avatar_of, persona)
        picture = hashlib.sha256(avatar or b"").hexdigest()[:16]
        if hook := ours.get(persona.name):
            if await self._store.rooms.recall(f"discord avatar {hook.id}") == picture:
                return hook
            await hook.edit(avatar=avatar)
        else:
            try:
                made = await home.create_webhook(name=persona.name, avatar=avatar)
                hook = ours[persona.name] = self._adopt(made)
            except discord.HTTPException as error:
                if error.code == _INVALID:
                    reason = " ".join(error.text.split())
                    raise RoomError(
                        f"Discord refuses the name or avatar of {persona.name} ({reason}). "
                        "Change it in the persona's file."
                    ) from None
                if error.code not in _TOO_MANY:
                    raise
                full = (
                    f"#{home.name} has no room for {persona.name}'s webhook. Delete some under Integrations."
                )
                if not ours:
                    raise RoomError(full) from None
                log.warning("%s Until then, %s borrows another's avatar.", full, persona.name)
                return next(iter(ours.values()))
        await self._store.rooms.remember(f"discord avatar {hook.id}", picture)
        return hook


def _avatar_of(persona: Persona) -> bytes | None:
    try:
        return persona.avatar.read_bytes() if persona.avatar else None
    except OSError:  # It was deleted since the cast was loaded.
        return None
