"""Works out whom a message really notifies."""

import re

from . import permissions
from .model import Bot, Pings, Webhook


def pings(message):
    guild, author = message.channel.guild, message.author
    allowed = message.allowed_mentions
    if allowed is None:
        parse = ["users"] if message.webhook_id else ["users", "roles", "everyone"]
        allowed = {"parse": parse, "replied_user": True}
    parse = allowed.get("parse") or []

    def written(pattern, kind):
        ids = {int(found) for found in re.findall(pattern, message.content)}
        return ids if kind in parse else ids & {int(listed) for listed in allowed.get(kind) or []}

    unrestricted = isinstance(author, Webhook) or permissions.has(
        author, message.channel, permissions.Permission.MENTION_EVERYONE
    )

    def reachable(role):
        # People often pick a bot's managed role in place of the bot, so tests must be able to as well.
        return unrestricted or role.mentionable or (role.bot and not isinstance(author, Bot))

    users = written(r"<@!?(\d+)>", "users") & guild.members.keys()
    target = message.reference
    if target and allowed.get("replied_user") and not isinstance(target.author, Webhook):
        users.add(target.author.id)
    roles = {
        id_ for id_ in written(r"<@&(\d+)>", "roles") & guild.roles.keys() if reachable(guild.roles[id_])
    }
    everyone = unrestricted and "everyone" in parse and re.search("@(everyone|here)", message.content)
    return Pings(frozenset(users), frozenset(roles), bool(everyone))
