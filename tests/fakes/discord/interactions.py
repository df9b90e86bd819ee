"""Commands and clicks as Discord's app submits them, and the handle through which a test sees the answer."""

import secrets
import time

from . import payloads, permissions
from .errors import ImpossibleAction
from .model import SLASH, Channel, File, Role, User

COMMAND, CLICK, AUTOCOMPLETE = 2, 3, 4
SUBCOMMAND, GROUP, STRING, INTEGER, BOOLEAN, USER, CHANNEL, ROLE, MENTIONABLE, NUMBER = range(1, 11)
ATTACHMENT = 11
VALUE_TYPES = {
    STRING: str,
    INTEGER: int,
    BOOLEAN: bool,
    USER: User,
    CHANNEL: Channel,
    ROLE: Role,
    MENTIONABLE: User | Role,
    NUMBER: int | float,
    ATTACHMENT: File,
}


class Interaction:
    def __init__(self, world, bot, user, channel, command, kind, age_s, target=None):
        self._world = world
        self._started = time.monotonic() - age_s
        self.id = world.ids.next(age_s)
        self.token = secrets.token_hex(40)
        self.bot, self.user, self.channel, self.command = bot, user, channel, command
        self.kind = kind
        self.is_autocomplete = kind == AUTOCOMPLETE
        self.target = target  # the message under a button or a menu
        self.files = []
        self.callback_type = None
        self.updated = False  # whether the answer to a click has changed the target
        self.acknowledged = False  # in time; a late attempt sets `late` instead
        self.late = False
        self.deferred = False
        self.choices = None
        self.original = None
        self.followups = []

    def __repr__(self):
        state = "late" if self.late else "acknowledged" if self.acknowledged else "unacknowledged"
        return f"</{self.command} by {self.user.name}, {state}, {self.messages}>"

    @property
    def age_s(self):
        return time.monotonic() - self._started

    @property
    def messages(self):
        """The answers now on the user's screen, without the "thinking" placeholder.

        The clicked message is one of them once the answer has changed it.
        """
        untouched = self.original is self.target and not self.updated
        every = self.followups if untouched else [self.original, *self.followups]
        return [each for each in every if each and not each.deleted and not each.loading]

    @property
    def answer_type(self):
        """The message type of the answers."""
        if self.kind == CLICK:
            return 0
        return 23 if self.target else 20

    async def response(self, timeout=10):
        """Wait for the first real answer, past any defer."""
        await self._world.until(lambda: self.messages or self.late, timeout, what=f"an answer to {self}")
        assert not self.late, f"/{self.command} was acknowledged after the deadline"
        return self.messages[0]

    def metadata(self):
        data = {"id": str(self.id), "type": self.kind, "user": payloads.user(self.user)}
        if self.target:
            data["interacted_message_id" if self.kind == CLICK else "target_message_id"] = str(self.target.id)
        return data

    def payload(self, data):
        guild = self.channel.guild
        granted = {"permissions": str(permissions.in_channel(self.user, self.channel))}
        event = {
            "id": str(self.id),
            "application_id": str(self.bot.id),
            "type": self.kind,
            "token": self.token,
            "version": 1,
            "data": data,
            "guild_id": str(guild.id),
            "guild": {"id": str(guild.id), "locale": "en-US", "features": []},
            "channel_id": str(self.channel.id),
            "channel": payloads.channel(self.channel) | granted,
            "member": payloads.member(self.user, guild) | granted,
            "app_permissions": str(permissions.in_channel(self.bot, self.channel)),
            "locale": "en-US",
            "guild_locale": "en-US",
            "context": 0,
            "entitlements": [],
            "authorizing_integration_owners": {"0": str(guild.id)},
            "attachment_size_limit": self._world.file_limit_bytes,
        }
        if self.kind == CLICK:
            event["message"] = payloads.message(self.target, self._world.origin)
        return event


def find_command(bots, guild, name, kind=SLASH):
    offered = [
        (bot, command)
        for bot in bots
        if bot.id in guild.members or bot.id in guild.commands_only
        for scope in (guild.id, None)
        for command in bot.commands.get(scope, [])
        if command["type"] == kind
    ]
    found = [(bot, command) for bot, command in offered if command["name"] == name]
    if not found:
        raise ImpossibleAction(
            f"/{name} is not registered; there are {[each['name'] for _, each in offered]}"
        )
    if len({bot for bot, _ in found}) > 1:
        raise ImpossibleAction(f"several bots registered /{name}; choose one with bot=")
    return found[0]


def command_data(command, path, values, focused, user, channel, origin):
    resolved = {}

    def options_of(node, rest):
        declared = {option["name"]: option for option in node.get("options") or []}
        branches = [name for name, option in declared.items() if option["type"] in (SUBCOMMAND, GROUP)]
        if rest or branches:
            if not rest or rest[0] not in branches:
                raise ImpossibleAction(f"{node['name']} has the subcommands {branches}, not {rest}")
            child = declared[rest[0]]
            return [{"name": child["name"], "type": child["type"], "options": options_of(child, rest[1:])}]
        if unknown := values.keys() - declared.keys():
            raise ImpossibleAction(f"{node['name']} has the options {list(declared)}, not {sorted(unknown)}")
        missing = [name for name, option in declared.items() if option.get("required") and name not in values]
        if missing and not focused:
            raise ImpossibleAction(f"{node['name']} requires {missing}")
        return [filled(declared[name], value) for name, value in values.items()]

    def filled(option, value):
        entry = {"name": option["name"], "type": option["type"]}
        if option["name"] == focused:
            if not option.get("autocomplete"):
                raise ImpossibleAction(f"{focused} has no autocomplete")
            return entry | {"value": str(value), "focused": True}
        _check_value(option, value)
        if isinstance(value, User | Role | Channel | File):
            for kind, payload in _resolve(value, user, channel, origin).items():
                resolved.setdefault(kind, {})[str(value.id)] = payload
            value = str(value.id)
        return entry | {"value": value}

    data = {key: command[key] for key in ("id", "name", "type", "guild_id") if key in command}
    if options := options_of(command, path):
        data["options"] = options
    return data | {"resolved": resolved} if resolved else data


def _check_value(option, value):
    """Fixed choices and ranges bind the user. Autocomplete suggestions do not."""
    kind = option["type"]
    fits = isinstance(value, VALUE_TYPES.get(kind, ())) and isinstance(value, bool) == (kind == BOOLEAN)
    if fits and option.get("choices"):
        fits = value in [choice["value"] for choice in option["choices"]]
    if fits and kind == STRING:
        fits = option.get("min_length", 1) <= len(value) <= option.get("max_length", 6000)
    if fits and kind in (INTEGER, NUMBER):
        fits = option.get("min_value", value) <= value <= option.get("max_value", value)
    if fits and option.get("channel_types"):
        fits = payloads.channel(value)["type"] in option["channel_types"]
    if not fits:
        raise ImpossibleAction(f"{value!r} does not fit the option {option}")


def _resolve(value, user, channel, origin):
    if isinstance(value, File):
        return {"attachments": payloads.attachment(value, origin) | {"ephemeral": True}}
    if isinstance(value, Role):
        return {"roles": payloads.role(value)}
    if isinstance(value, Channel):
        return {
            "channels": payloads.channel(value) | {"permissions": str(permissions.in_channel(user, value))}
        }
    if value.id not in channel.guild.members:
        return {"users": payloads.user(value)}
    member = payloads.member(value, channel.guild, with_user=False)
    granted = {"permissions": str(permissions.in_channel(value, channel))}
    return {"users": payloads.user(value), "members": member | granted}
