"""The JSON forms of stored objects."""

import hashlib
from datetime import timedelta
from urllib.parse import quote

from . import attachments, permissions
from .model import FORUM, HAS_SNAPSHOT, PRIVATE_THREAD, PUBLIC_THREAD, Bot, Role, Webhook, created_at

MESSAGE_CONTENT_LIMITED = 1 << 19  # the flag that the portal's switch sets on an unverified application


def _image_hash(data):
    return hashlib.sha256(data).hexdigest()[:32] if data else None


def _timestamp(snowflake):
    return created_at(snowflake).isoformat()


def user(who):
    data = {
        "id": str(who.id),
        "username": who.name,
        "global_name": who.global_name,
        "discriminator": "0",
        "avatar": _image_hash(who.avatar),
    }
    return data | {"bot": True, "discriminator": "0001"} if isinstance(who, Bot) else data


def application(bot, owner):
    return {
        "id": str(bot.id),
        "name": bot.name,
        "description": "",
        "icon": None,
        "bot": user(bot),
        "bot_public": bot.public,
        "bot_require_code_grant": False,
        "owner": user(owner),
        "verify_key": "0" * 64,
        "flags": MESSAGE_CONTENT_LIMITED if bot.message_content else 0,
    }


def member(who, within, *, with_user=True):
    stored = within.members[who.id]
    data = {
        "nick": stored.nick,
        "roles": [str(held.id) for held in stored.roles],
        "joined_at": _timestamp(max(who.id, within.id)),
        "deaf": False,
        "mute": False,
        "flags": 0,
    }
    return data | {"user": user(who)} if with_user else data


def role(stored):
    data = {
        "id": str(stored.id),
        "name": stored.name,
        "permissions": str(stored.permissions),
        "position": stored.position,
        "color": stored.color,
        "colors": {"primary_color": stored.color, "secondary_color": None, "tertiary_color": None},
        "hoist": stored.hoist,
        "managed": stored.bot is not None,
        "mentionable": stored.mentionable,
        "flags": 0,
    }
    return data | {"tags": {"bot_id": str(stored.bot.id)}} if stored.bot else data


def thread_member(who, thread):
    joined = _timestamp(max(who.id, thread.id))
    return {"id": str(thread.id), "user_id": str(who.id), "join_timestamp": joined, "flags": 0}


def channel(stored, viewer=None):
    """A viewer who is in a thread is told so, and one who may not view a channel is not told its name."""
    data = {
        "id": str(stored.id),
        "guild_id": str(stored.guild.id),
        "name": stored.name,
        "last_message_id": str(stored.messages[-1].id) if stored.messages else None,
        "flags": 0,
    }
    if stored.parent is None:
        overwrites = [
            {
                "id": str(who.id),
                "type": 0 if isinstance(who, Role) else 1,
                "allow": str(allow),
                "deny": str(deny),
            }
            for who, (allow, deny) in stored.overwrites.items()
        ]
        if viewer and not permissions.can_view(viewer, stored):
            data["name"] = "___hidden___"
        kind = FORUM if stored.forum else 0
        return data | {"type": kind, "position": 0, "parent_id": None, "permission_overwrites": overwrites}
    if viewer in stored.members:
        data["member"] = thread_member(viewer, stored)
    return data | {
        "type": PRIVATE_THREAD if stored.private else PUBLIC_THREAD,
        "parent_id": str(stored.parent.id),
        "owner_id": str(stored.owner.id),
        "message_count": len(stored.messages),
        "member_count": len(stored.members),
        "thread_metadata": {
            "archived": stored.archived,
            "locked": stored.locked,
            "auto_archive_duration": stored.auto_archive_minutes,
            "archive_timestamp": _timestamp(stored.id),
        },
    }


def guild(stored, channels, viewer):
    """Without the privileged intents, a bot is told of no member but itself."""
    own = [each for each in channels if each.guild is stored]
    active = [each for each in own if each.parent and not each.archived]
    return {
        "id": str(stored.id),
        "name": stored.name,
        "owner_id": str(stored.owner.id),
        "preferred_locale": "en-US",
        "premium_tier": 0,
        "features": [],
        "emojis": [],
        "stickers": [],
        "large": False,
        "member_count": len(stored.members),
        "members": [member(viewer, stored)],
        "roles": [role(each) for each in stored.roles.values()],
        "channels": [channel(each, viewer) for each in own if not each.parent],
        "threads": [channel(each, viewer) for each in active if permissions.can_view(viewer, each)],
    }


def webhook(stored, viewer=None):
    """A viewer of None stands for a call made with the webhook's token."""
    owned = isinstance(stored.creator, Bot)
    data = {
        "id": str(stored.id),
        "type": 1,
        "guild_id": str(stored.channel.guild.id),
        "channel_id": str(stored.channel.id),
        "name": stored.name,
        "avatar": _image_hash(stored.avatar),
        "application_id": str(stored.creator.id) if owned else None,
    }
    if viewer:
        data["user"] = user(stored.creator)
    # One application never sees the token of another's webhook.
    if not owned or viewer in (None, stored.creator):
        data["token"] = stored.token
    return data


def _author(stored):
    if not isinstance(stored.author, Webhook):
        return user(stored.author)
    return {
        "id": str(stored.author.id),
        "username": stored.author_name,
        "discriminator": "0000",
        "avatar": _image_hash(stored.author.avatar),
        "bot": True,
    }


def attachment(file, origin):
    url = f"{origin}/attachments/{file.id}/{quote(file.filename, safe='')}"
    data = {
        "id": str(file.id),
        "filename": file.filename,
        "description": file.description,
        "size": len(file.data) if file.claimed_size is None else file.claimed_size,
        "url": url,
        "proxy_url": url,
    }
    kind = attachments.content_type(file)
    return data | {"content_type": kind} if kind else data


def _poll(stored):
    poll = stored.poll
    answers = enumerate(poll.answers, 1)
    # An answer without votes is left out.
    counts = [{"id": id_, "count": count, "me_voted": False} for id_, count in poll.tally.items() if count]
    return {
        "question": {"text": poll.question},
        "answers": [{"answer_id": id_, "poll_media": {"text": text}} for id_, text in answers],
        "expiry": (poll.ended_at or stored.created_at + timedelta(hours=poll.hours)).isoformat(),
        "allow_multiselect": poll.multiple,
        "layout_type": 1,
        "results": {"is_finalized": poll.finalized, "answer_counts": counts},
    }


def _type(stored):
    if stored.interaction:
        return stored.interaction.answer_type
    return stored.system_type or (19 if stored.reference else 0)


def _body(stored, origin, readable):
    """What a message shares with a forward's snapshot of it. The author is not part of that."""
    members = stored.channel.guild.members
    return {
        "type": _type(stored),
        "content": stored.content if readable else "",
        "embeds": stored.embeds if readable else [],
        "attachments": [attachment(file, origin) for file in stored.files] if readable else [],
        "components": stored.components if readable else [],
        "mentions": [user(members[id_].user) for id_ in sorted(stored.pings.users & members.keys())],
        "mention_roles": [str(id_) for id_ in sorted(stored.pings.roles)],
        "timestamp": _timestamp(stored.id),
        "edited_timestamp": stored.edited_at and stored.edited_at.isoformat(),
        "flags": stored.flags | (HAS_SNAPSHOT if stored.forward else 0),
    }


def _reference(target, kind):
    return {
        "type": kind,
        "message_id": str(target.id),
        "channel_id": str(target.channel.id),
        "guild_id": str(target.channel.guild.id),
    }


def message(stored, origin, viewer=None, *, content_intent=None, nested=False):
    """A message as REST gives it to `viewer`. None stands for a token holder, who sees it whole."""
    if content_intent is None:
        content_intent = viewer is None or viewer.message_content
    readable = content_intent or viewer is stored.author or viewer.id in stored.pings.users
    data = _body(stored, origin, readable) | {
        "id": str(stored.id),
        "channel_id": str(stored.channel.id),
        "author": _author(stored),
        "mention_everyone": stored.pings.everyone,
        "pinned": False,
        "tts": False,
    }
    if stored.poll and readable:
        data["poll"] = _poll(stored)
    if stored.forward:
        data["message_reference"] = _reference(stored.forward, 1)
        data["message_snapshots"] = [{"message": _body(stored.forward, origin, readable)}]
    if stored.webhook_id:
        data["webhook_id"] = str(stored.webhook_id)
        owner = stored.author if stored.interaction else stored.author.creator
        if isinstance(owner, Bot):
            data["application_id"] = str(owner.id)
    if stored.interaction:
        data["interaction_metadata"] = stored.interaction.metadata()
    if target := stored.reference:
        data["message_reference"] = _reference(target, 0)
        if target.deleted and not nested:
            data["referenced_message"] = None
        elif not nested:
            data["referenced_message"] = message(
                target, origin, viewer, content_intent=content_intent, nested=True
            )
    return data


def message_event(stored, origin, viewer, content_intent):
    """The gateway adds what REST leaves out: the guild, and nicknames by way of member objects."""
    within = stored.channel.guild
    data = message(stored, origin, viewer, content_intent=content_intent) | {"guild_id": str(within.id)}
    if stored.author.id in within.members:
        data["member"] = member(stored.author, within, with_user=False)
    for mentioned in data["mentions"]:
        mentioned["member"] = member(within.members[int(mentioned["id"])].user, within, with_user=False)
    if stored.nonce is not None:
        data["nonce"] = stored.nonce
    return data
