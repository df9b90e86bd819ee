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
        channel = Channel(self.ids.next(), guild, name)
        self.channels[channel.id] = channel
        self.gateway.publish("CHANNEL_CREATE", payloads.channel(channel), guild=guild)
        return channel

    def add_thread(self, parent, name="thread", *, archived=False, locked=False, on=None):
        """A thread `on` a message has that message's id."""
        thread = Channel(on.id if on else self.ids.next(), parent.guild, name, parent, archived, locked)
        self.channels[thread.id] = thread
        if not archived:
            data = payloads.channel(thread) | {"newly_created": True}
            self.gateway.publish("THREAD_CREATE", data, guild=parent.guild, channel=thread)
        return thread

    def delete_channel(self, channel):
        for each in [each for each in self.channels.values() if channel in (each, each.parent)]:
            del self.channels[each.id]
        for hook in self.webhooks(channel):
            del self.hooks[hook.id]
        event = "THREAD_DELETE" if channel.parent else "CHANNEL_DELETE"
        self.gateway.publish(event, payloads.channel(channel), guild=channel.guild)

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
        self.gateway.publish("CHANNEL_UPDATE", payloads.channel(channel), guild=channel.guild)

    def rename_role(self, role, name):
        self.edit_role(role, name=name)
