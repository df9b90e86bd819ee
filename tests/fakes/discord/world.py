"""The stored state, and the changes to it that both REST and people make. Each change sends its event."""

import bisect
import secrets
import time
from datetime import UTC, datetime

from . import mentions, payloads, permissions, polls
from .gateway import CONTENT, GUILDS, MESSAGES, TYPING, Gateway
from .model import POLL_RESULT, Channel, Message, Role, Snowflakes, User, Webhook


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
        self.downloads = []  # the File behind each attachment fetched, in order
        self.violations = []
        self.refused_names = set()
        self.interaction_deadline_s = 3.0
        self.file_limit_bytes = 10 * 1024 * 1024
        self.finalizes_polls = True  # False leaves a poll that a bot ended without its final count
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

    def post(self, channel, author, *, id=None, name=None, age_s=0, deliver=True, **fields):
        message = Message(id or self.ids.next(age_s), channel, author, name or author.name, **fields)
        message.pings = mentions.pings(message)
        self.posted.append(message)
        if not message.ephemeral:
            if channel.archived:
                self.archive(channel, archived=False)
            if channel.parent:
                self._draw_in(message)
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

    def unfurl(self, message, embed):
        """Add a link's preview, as Discord does a moment after the message. It does not count as an edit."""
        message.embeds = [*message.embeds, {"type": "link"} | embed]
        if not message.ephemeral:
            self.deliver(message, "MESSAGE_UPDATE")

    def end_poll(self, message, *, finalize=True):
        """Close a poll as its time running out would. The final count brings Discord's announcement."""
        poll = message.poll
        assert not poll.finalized, f"{message} has had its final count"
        poll.ended_at, poll.finalized = poll.ended_at or datetime.now(UTC), finalize
        self.deliver(message, "MESSAGE_UPDATE")
        if finalize:
            self.post(
                message.channel,
                message.author,
                name=message.author_name,
                system_type=POLL_RESULT,
                reference=message,
                embeds=[polls.result_embed(poll)],
                allowed_mentions={"parse": []},
            )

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

    def open_thread(self, parent, owner, name, *, id=None, **fields):
        members = [owner] if isinstance(owner, User) else []
        thread = Channel(
            id or self.ids.next(), parent.guild, name, parent, owner=owner, members=members, **fields
        )
        self.channels[thread.id] = thread
        if not thread.archived:
            self._publish_thread("THREAD_CREATE", thread, newly_created=True)
        return thread

    def add_to_thread(self, thread, user):
        """A bot that is added learns of the thread, which it may not have been able to see before."""
        assert thread.parent, f"#{thread.name} is not a thread"
        if user in thread.members:
            return
        thread.members.append(user)
        if thread.archived or not permissions.can_view(user, thread):
            return
        update = {
            "id": str(thread.id),
            "guild_id": str(thread.guild.id),
            "member_count": len(thread.members),
            "added_members": [payloads.thread_member(user, thread)],
        }
        for session in self._own_sessions(user, thread.guild):
            session.send("THREAD_CREATE", payloads.channel(thread, user))
            session.send("THREAD_MEMBERS_UPDATE", update)

    def archive(self, thread, *, archived=True):
        thread.archived = archived
        self._publish_thread("THREAD_UPDATE", thread)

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

    def _draw_in(self, message):
        """Posting in a thread joins it, and being mentioned there adds anyone who can see its parent."""
        thread = message.channel
        ids = message.pings.users if message.webhook_id else {message.author.id, *message.pings.users}
        for id_ in sorted(ids & thread.guild.members.keys()):
            user = thread.guild.members[id_].user
            if permissions.can_view(user, thread.parent):
                self.add_to_thread(thread, user)

    def _own_sessions(self, user, guild):
        """Without the Members intent, a bot hears of changes to no member but itself."""
        return [
            each for each in self.gateway.sessions_of(user) if each.intents & GUILDS and each.serves(guild)
        ]

    def _publish_thread(self, event, thread, **extra):
        def seen_by(session):
            return payloads.channel(thread, session.bot) | extra

        self.gateway.publish(event, seen_by, guild=thread.guild, channel=thread)

    def _publish_role(self, event, role):
        data = {"guild_id": str(role.guild.id), "role": payloads.role(role)}
        self.gateway.publish(event, data, guild=role.guild)

    def _publish_in(self, channel, event, data, *, intent=MESSAGES):
        if not callable(data):
            data = data | {"channel_id": str(channel.id), "guild_id": str(channel.guild.id)}
        self.gateway.publish(event, data, guild=channel.guild, channel=channel, intent=intent)
