"""Discord's permission arithmetic, written apart from discord.py's so that each checks the other."""

import enum


class Permission(enum.IntFlag):
    ADMINISTRATOR = 1 << 3
    MANAGE_CHANNELS = 1 << 4
    MANAGE_GUILD = 1 << 5
    ADD_REACTIONS = 1 << 6
    VIEW_CHANNEL = 1 << 10
    SEND_MESSAGES = 1 << 11
    MANAGE_MESSAGES = 1 << 13
    EMBED_LINKS = 1 << 14
    ATTACH_FILES = 1 << 15
    READ_MESSAGE_HISTORY = 1 << 16
    MENTION_EVERYONE = 1 << 17
    MANAGE_ROLES = 1 << 28
    MANAGE_WEBHOOKS = 1 << 29
    USE_APPLICATION_COMMANDS = 1 << 31
    MANAGE_THREADS = 1 << 34
    CREATE_PUBLIC_THREADS = 1 << 35
    CREATE_PRIVATE_THREADS = 1 << 36
    SEND_MESSAGES_IN_THREADS = 1 << 38
    CREATE_EVENTS = 1 << 44
    SEND_POLLS = 1 << 49


ALL = (1 << 53) - 1
OLD_INVITE = 310043069440  # what a server that invited the bot before it sent polls has granted
INVITE = int(OLD_INVITE | Permission.SEND_POLLS)
SPEAK_ONLY = 68608
MEMBER = int(
    SPEAK_ONLY
    | Permission.EMBED_LINKS
    | Permission.ATTACH_FILES
    | Permission.USE_APPLICATION_COMMANDS
    | Permission.CREATE_PUBLIC_THREADS
    | Permission.SEND_MESSAGES_IN_THREADS
    | Permission.SEND_POLLS
)
MODERATOR = int(
    Permission.MANAGE_GUILD
    | Permission.MANAGE_CHANNELS
    | Permission.MANAGE_MESSAGES
    | Permission.MANAGE_THREADS
    | Permission.MENTION_EVERYONE
)


def in_guild(user, guild):
    member = guild.members.get(user.id)
    if member is None:
        return 0
    bits = guild.everyone.permissions
    for role in member.roles:
        bits |= role.permissions
    return ALL if user is guild.owner or bits & Permission.ADMINISTRATOR else bits


def in_channel(user, channel):
    """A thread has its parent's bits. Denying Send Messages there takes nothing else from the thread."""
    guild = channel.guild
    bits = in_guild(user, guild)
    if user.id not in guild.members or bits == ALL:
        return bits
    overwrites = (channel.parent or channel).overwrites
    for layer in ([guild.everyone], guild.members[user.id].roles, [user]):
        found = [overwrites[target] for target in layer if target in overwrites]
        for _, deny in found:
            bits &= ~deny
        for allow, _ in found:
            bits |= allow
    return bits if bits & Permission.VIEW_CHANNEL else 0


def has(user, channel, needed):
    bits = in_channel(user, channel)
    # The bits do not show this, so a client cannot work it out from them either.
    if channel.private and user not in channel.members and not bits & Permission.MANAGE_THREADS:
        return False
    return bits & needed == needed


def can_view(user, channel):
    return has(user, channel, Permission.VIEW_CHANNEL)


def to_send(channel):
    """Threads have a send permission of their own and ignore the ordinary one."""
    return Permission.SEND_MESSAGES_IN_THREADS if channel.parent else Permission.SEND_MESSAGES


def outranks(user, role):
    """Among roles with one position, the older is the higher."""
    held = role.guild.members[user.id].roles
    return any((own.position, -own.id) > (role.position, -role.id) for own in held)
