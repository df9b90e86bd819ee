"""The stored state, and the changes to it that both REST and people make. Each change sends its event."""

import bisect
import secrets
import time
from datetime import UTC, datetime

from . import mentions, payloads
from .gateway import CONTENT, MESSAGES, TYPING, Gateway
from .model import Message, Role, Snowflakes, User, Webhook


class World:
    def __init__(self):
        self.origin = None
        self.ids = Snowflakes()
        self.owner = User(self.ids.next(), "owner")
        self.bots = {}
        self.guilds = {}
        self.channels = {}
        self.hooks = {}
        self.interactions = {}  # by token
        self.posted = []
        self.typing = []
        self.requests = []
        self.violations = []
        self.refused_names = set()
        self.interaction_deadline_s = 3.0
        self.file_limit_bytes = 10 * 1024 * 1024
        self.gateway = Gateway(self)

    @property
    def api_url(self):
        return f"{self.origin}/api/v10"

    @property
    def gateway_url(self):
        return f"{self.origin.replace('http', 'ws', 1)}/gateway"

    def bot_with_token(self, token):
        return next((bot for bot in self.bots.values() if bot.token == token), None)

    def webhooks(self, channel):
        return [hook for hook in self.hooks.values() if hook.channel is channel]

    def post(self, channel, author, *, name=None, age_s=0, deliver=True, **fields):
        message = Message(self.ids.next(age_s), channel, author, name or author.name, **fields)
        message.pings = mentions.pings(message)
        self.posted.append(message)
        if not message.ephemeral:
            if channel.archived:
                self.archive(channel, archived=False)
            bisect.insort(channel.messages, message, key=lambda each: each.id)
            if deliver:
                self.deliver(message)
        return message

    def deliver(self, message, event="MESSAGE_CREATE"):
        """Send a message's event. Calling it again gives the duplicate that Discord is allowed to send."""

        def seen_by(session):
            return payloads.message_event(message, self.origin, session.bot, bool(session.intents & CONTENT))

        self._publish_in(message.channel, event, seen_by)

    def revise(self, message, **fields):
        for name, value in fields.items():
            setattr(message, name, value)
        message.edited_at = datetime.now(UTC)
        message.pings = mentions.pings(message)
        if not message.ephemeral:
            self.deliver(message, "MESSAGE_UPDATE")

    def delete(self, message):
        message.deleted = True
        if not message.ephemeral:
            message.channel.messages.remove(message)
            self._publish_in(message.channel, "MESSAGE_DELETE", {"id": str(message.id)})

    def bulk_delete(self, messages):
        messages = list(messages)
        channel = messages[0].channel
        for message in messages:
            message.deleted = True
            channel.messages.remove(message)
        self._publish_in(channel, "MESSAGE_DELETE_BULK", {"ids": [str(each.id) for each in messages]})

    def start_typing(self, user, channel):
        member = payloads.member(user, channel.guild)
        data = {"user_id": str(user.id), "timestamp": int(time.time()), "member": member}
        self._publish_in(channel, "TYPING_START", data, intent=TYPING)

    def archive(self, thread, *, archived=True):
        thread.archived = archived
        self.gateway.publish("THREAD_UPDATE", payloads.channel(thread), guild=thread.guild, channel=thread)

    def add_role(self, guild, name, *, permissions=0, **fields):
        role = Role(self.ids.next(), guild, name, int(permissions), **fields)
        guild.roles[role.id] = role
        self._publish_role("GUILD_ROLE_CREATE", role)
        return role

    def edit_role(self, role, **fields):
        for name, value in fields.items():
            setattr(role, name, int(value) if name == "permissions" else value)
        self._publish_role("GUILD_ROLE_UPDATE", role)

    def delete_role(self, role):
        guild = role.guild
        del guild.roles[role.id]
        for member in guild.members.values():
            member.roles = [held for held in member.roles if held is not role]
        data = {"guild_id": str(guild.id), "role_id": str(role.id)}
        self.gateway.publish("GUILD_ROLE_DELETE", data, guild=guild)

    def add_webhook(self, channel, name, *, creator=None, avatar=None):
        """Without a creator, this is a foreign webhook that the owner made by hand."""
        hook = Webhook(self.ids.next(), channel, name, secrets.token_hex(34), creator or self.owner, avatar)
        self.hooks[hook.id] = hook
        self.announce_webhooks(channel)
        return hook

    def delete_webhook(self, hook):
        del self.hooks[hook.id]
        self.announce_webhooks(hook.channel)

    def announce_webhooks(self, channel):
        self._publish_in(channel, "WEBHOOKS_UPDATE", {}, intent=1 << 5)

    def _publish_role(self, event, role):
        data = {"guild_id": str(role.guild.id), "role": payloads.role(role)}
        self.gateway.publish(event, data, guild=role.guild)

    def _publish_in(self, channel, event, data, *, intent=MESSAGES):
        if not callable(data):
            data = data | {"channel_id": str(channel.id), "guild_id": str(channel.guild.id)}
        self.gateway.publish(event, data, guild=channel.guild, channel=channel, intent=intent)
