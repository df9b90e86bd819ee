"""Who a persona is on Discord: a webhook and a role to mention, or a bot account of its own."""

import asyncio
import copy
from collections.abc import Mapping

import aiohttp
import discord

from bot.rooms.base import AVATAR, CIRCLE
from bot.rooms.discord.access import SPEAKING, Channel, lacking
from bot.rooms.discord.members import Members
from bot.rooms.discord.webhooks import Webhooks
from personas import Cast, Persona
from storage import Store


class Identities:
    def __init__(
        self,
        cast: Cast,
        store: Store,
        accounts: Mapping[str, discord.Client],
        session: aiohttp.ClientSession | None = None,
    ) -> None:
        self.cast = self._configured = cast
        self.webhooks = Webhooks(store, session)
        self.store = store
        self.session = session
        self._accounts = accounts
        self.members = Members()
        self._roles: dict[str, int] = {}  # By their keys in the store.
        self._making_roles = asyncio.Lock()

    def recast(self, cast: Cast) -> None:
        self.cast = self._configured = cast
        self._roles.clear()
        self.webhooks.choose_again()

    def within(self, cast: Cast) -> "Identities":
        """The same webhooks, roles and accounts, as a room with this cast sees them."""
        view = copy.copy(self)
        view.cast = cast
        return view

    def account(self, persona: Persona, channel: Channel) -> discord.Client | None:
        """The persona's own bot, if it may speak there. Elsewhere the persona uses a webhook."""
        client = self._accounts.get(persona.name)
        guild = client and client.get_guild(channel.guild.id)
        if not guild:
            return None
        if isinstance(channel, discord.Thread):
            home = guild.get_channel(channel.parent_id)
            held = home.permissions_for(guild.me) if home else discord.Permissions.none()
            return client if held.view_channel and held.send_messages_in_threads else None
        own = guild.get_channel(channel.id)
        return client if isinstance(own, Channel) and not lacking(own, SPEAKING) else None

    def persona_of_user(self, user: int | None) -> str | None:
        found = (name for name, bot in self._accounts.items() if bot.user and bot.user.id == user)
        return next(filter(self.cast.find, found), None)

    async def persona_of_role(self, role: discord.Role) -> str | None:
        if role.tags and role.tags.bot_id:
            return self.persona_of_user(role.tags.bot_id)
        by_name = self.cast.find(role.name)
        return (await self._known_roles(role.guild)).get(role.id) or (by_name.name if by_name else None)

    async def prepare(self, channel: Channel) -> list[str]:
        """Make what is missing and reuse the rest. Returns what an admin should know."""
        hooked = [persona for persona in self.cast if not self.account(persona, channel)]
        for persona in hooked:
            await self.webhook_of(persona, channel)
        advice = [
            f"{persona.name}'s own bot cannot speak here, so a webhook stands in. "
            "`circle setup discord` shows its invite link."
            for persona in hooked
            if persona.name in self._accounts
        ]
        async with self._making_roles:
            public = [each for each in hooked if not self._is_private(each, channel)]
            roleless = [p.name for p in public if not await self._has_role(p, channel.guild)]
        if roleless:
            advice.append(
                f"{', '.join(roleless)} will not show in the @ menu. Give Circle the Manage Roles "
                "permission and run `/enable` again, or make a mentionable role of each name yourself. "
                f"Typing `@{roleless[0]}`, replying and `/ask` work all the same."
            )
        return advice

    async def webhook_of(self, persona: Persona, channel: Channel) -> discord.Webhook:
        """A webhook belongs to the channel above a thread, where its name and picture can be seen."""
        stand_in = persona.model_copy(update={"name": CIRCLE, "avatar": AVATAR})
        return await self.webhooks.of(stand_in if self._is_private(persona, channel) else persona, channel)

    def _is_private(self, persona: Persona, channel: Channel) -> bool:
        """It may have been added in this private thread."""
        is_private = isinstance(channel, discord.Thread) and channel.is_private()
        return is_private and not self._configured.find(persona.name)

    async def _has_role(self, persona: Persona, guild: discord.Guild) -> bool:
        known = await self._known_roles(guild)
        ours = [role for role in guild.roles if known.get(role.id) == persona.name]
        by_hand = [
            r for r in guild.roles if r.mentionable and not r.managed and self.cast.find(r.name) is persona
        ]
        if role := next(iter(ours + by_hand), None):
            return role.mentionable
        if not guild.me.guild_permissions.manage_roles:
            return False
        try:
            role = await guild.create_role(
                name=persona.name,
                mentionable=True,
                permissions=discord.Permissions.none(),  # Unless told, Discord copies those of @everyone.
                colour=discord.Colour.from_str(persona.colour),
                reason="So that people can @mention this persona",
            )
        except discord.HTTPException:
            return False
        self._roles[_role_key(guild, persona.name)] = role.id
        await self.store.rooms.remember(_role_key(guild, persona.name), str(role.id))
        return True

    async def _known_roles(self, guild: discord.Guild) -> dict[int, str]:
        """The roles that we made, by id, so that an admin may rename them."""
        keys = {_role_key(guild, name): name for name in self.cast.names}
        for key in keys.keys() - self._roles.keys():
            self._roles.setdefault(key, int(await self.store.rooms.recall(key) or 0))
        return {self._roles.get(key, 0): name for key, name in keys.items()}


def _role_key(guild: discord.Guild, persona: str) -> str:
    return f"discord role {guild.id} {persona}"
