"""What an operator or a server's admin does. All of it works before and after bots connect."""

import secrets

from . import payloads
from .model import Bot, Channel, Guild, Member, Role, User
from .permissions import INVITE, MEMBER, MODERATOR
from .world import World


class Admin(World):
    def add_guild(self, name="Guild"):
        guild = Guild(self.ids.next(), name, self.owner)
        # Anything granted to @everyone would reach the bots too, and hide an invite that asks for too little.
        guild.roles[guild.id] = Role(guild.id, guild, "@everyone", position=0)
        guild.members[self.owner.id] = Member(self.owner, [])
        self.guilds[guild.id] = guild
        self.add_role(guild, "Moderators", permissions=MODERATOR)
        self.add_role(guild, "Members", permissions=MEMBER)
        return guild

    def add_channel(self, guild, name="general"):
        return self._create(Channel(self.ids.next(), guild, name))

    def add_forum(self, guild, name="forum"):
        return self._create(Channel(self.ids.next(), guild, name, forum=True))

    def add_thread(self, parent, name="thread", *, archived=False, locked=False, on=None, private=False):
        """A thread `on` a message has that message's id. The guild's owner opens it, and is alone in it."""
        assert not parent.forum, "a forum's threads are opened with add_post"
        assert not (on and private), "a thread on a message is public"
        return self.open_thread(
            parent,
            parent.guild.owner,
            name,
            id=on and on.id,
            archived=archived,
            locked=locked,
            private=private,
        )

    def delete_channel(self, channel):
        for each in [each for each in self.channels.values() if channel in (each, each.parent)]:
            del self.channels[each.id]
        for hook in self.webhooks(channel):
            del self.hooks[hook.id]
        event = "THREAD_DELETE" if channel.parent else "CHANNEL_DELETE"
        hidden = channel if channel.private else None
        self.gateway.publish(event, payloads.channel(channel), guild=channel.guild, channel=hidden)

    def add_member(self, guild, name, *, nick=None, global_name=None, moderator=False, permissions=0):
        """Add a person, with `permissions` on top of an ordinary member's or a moderator's."""
        user = User(self.ids.next(), name, global_name)
        roles = [guild.role_named("Members")]
        if moderator:
            roles.append(guild.role_named("Moderators"))
        if permissions:
            roles.append(self.add_role(guild, f"Granted to {name}", permissions=permissions))
        guild.members[user.id] = Member(user, roles, nick)
        return user

    def remove_member(self, guild, user):
        """The person leaves. Their messages stay."""
        del guild.members[user.id]

    def give_role(self, user, role):
        self._set_roles(user, role.guild, [*self._roles_but(user, role), role])

    def take_role(self, user, role):
        self._set_roles(user, role.guild, self._roles_but(user, role))

    def add_bot(self, name, guild=None, *, message_content=True, permissions=INVITE, token=None):
        """Create an application, and invite it if a guild is given."""
        bot = Bot(
            self.ids.next(), name, token=token or secrets.token_hex(30), message_content=message_content
        )
        self.bots[bot.id] = bot
        if guild:
            self.invite(bot, guild, permissions=permissions)
        return bot

    def invite(self, bot, guild, *, permissions=INVITE):
        role = self.add_role(guild, bot.name, permissions=permissions, bot=bot)
        guild.members[bot.id] = Member(bot, [role])
        for session in self.gateway.sessions_of(bot):
            self.gateway.send_guild(session, guild)

    def kick(self, bot, guild):
        del guild.members[bot.id]
        self.delete_role(guild.role_of(bot))
        for session in self.gateway.sessions_of(bot):
            session.send("GUILD_DELETE", {"id": str(guild.id)})

    def outage(self, bot, guild):
        for session in self.gateway.sessions_of(bot):
            session.send("GUILD_DELETE", {"id": str(guild.id), "unavailable": True})

    def set_permissions(self, bot, guild, permissions):
        self.edit_role(guild.role_of(bot), permissions=permissions)

    def revoke(self, bot, guild, permissions):
        self.set_permissions(bot, guild, guild.role_of(bot).permissions & ~int(permissions))

    def overwrite(self, channel, target, *, allow=0, deny=0):
        """Replace the channel's overwrite for a role, a person or a bot."""
        assert channel.parent is None, "threads take their overwrites from their parent"
        channel.overwrites[target] = (int(allow), int(deny))
        self.gateway.publish(
            "CHANNEL_UPDATE", lambda session: payloads.channel(channel, session.bot), guild=channel.guild
        )

    def rename_role(self, role, name):
        self.edit_role(role, name=name)

    def _create(self, channel):
        self.channels[channel.id] = channel
        self.gateway.publish("CHANNEL_CREATE", payloads.channel(channel), guild=channel.guild)
        return channel

    def _roles_but(self, user, role):
        return [held for held in role.guild.members[user.id].roles if held is not role]

    def _set_roles(self, user, guild, roles):
        guild.members[user.id].roles = roles
        for session in self._own_sessions(user, guild):
            session.send("GUILD_MEMBER_UPDATE", payloads.member(user, guild) | {"guild_id": str(guild.id)})
