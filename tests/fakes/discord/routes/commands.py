"""Registration of slash commands and context menus, with Discord's limits on their shape."""

import re

from .. import rules
from ..errors import Refusal, invalid
from ..model import MESSAGE_MENU, SLASH, USER_MENU
from .access import guild_for
from .table import route

GLOBAL = "/applications/{application_id}/commands"
IN_GUILD = "/applications/{application_id}/guilds/{guild_id}/commands"
SUBCOMMAND, GROUP = 1, 2
LIMITS = {SLASH: 100, USER_MENU: 15, MESSAGE_MENU: 15}
SHARED_FIELDS = {"type", "name", "description", "options", "name_localizations", "description_localizations"}
COMMAND_FIELDS = SHARED_FIELDS | {
    *("id", "nsfw", "default_member_permissions", "dm_permission", "contexts", "integration_types")
}
OPTION_FIELDS = SHARED_FIELDS | {
    *("required", "choices", "autocomplete", "channel_types"),
    *("min_value", "max_value", "min_length", "max_length"),
}


@route("GET", GLOBAL, query={"with_localizations"})
def list_global_commands(world, request):
    return request.bot.commands.get(_scope(world, request), [])


@route("GET", IN_GUILD, query={"with_localizations"})
def list_guild_commands(world, request):
    return request.bot.commands.get(_scope(world, request), [])


@route("PUT", GLOBAL, fields=None)
def sync_global_commands(world, request):
    return _overwrite(world, request)


@route("PUT", IN_GUILD, fields=None)
def sync_guild_commands(world, request):
    return _overwrite(world, request)


def check_choices(choices, path):
    rules.at_most(choices, 25, path)
    for index, choice in enumerate(choices):
        rules.only(choice, {"name", "value", "name_localizations"}, "a choice")
        rules.length(choice.get("name"), 1, 100, f"{path}.{index}.name")
        rules.length(str(choice["value"]), 0, 100, f"{path}.{index}.value")


def _scope(world, request):
    if request.params["application_id"] != request.bot.id:
        raise Refusal(20012)
    return guild_for(world, request).id if "guild_id" in request.params else None


def _overwrite(world, request):
    bot, scope, commands = request.bot, _scope(world, request), request.body or []
    for kind, limit in LIMITS.items():
        same = [command for command in commands if _kind(command) == kind]
        if len(same) > limit:
            raise Refusal(30032, message=f"Maximum number of application commands reached ({limit})")
        _check_unique(same, "commands")
    for index, command in enumerate(commands):
        rules.only(command, COMMAND_FIELDS, "a command")
        if _kind(command) != SLASH:
            _check_menu(command, str(index))
        elif _check(command, str(index), {SUBCOMMAND, GROUP}) > 8000:
            raise invalid(str(index), "Command exceeds maximum size (8000)")
    ids = {(command["type"], command["name"]): command["id"] for command in bot.commands.get(scope, [])}

    def stored(command):
        needed = command.get("default_member_permissions")
        data = {"description": ""} | command | {"type": _kind(command)}
        data["id"] = ids.get((data["type"], data["name"])) or str(world.ids.next())
        data["application_id"] = str(bot.id)
        data["version"] = str(world.ids.next())
        data["default_member_permissions"] = None if needed is None else str(needed)
        return data | {"guild_id": str(scope)} if scope else data

    bot.commands[scope] = [stored(command) for command in commands]
    return bot.commands[scope]


def _kind(command):
    return command.get("type") or SLASH


def _check_menu(command, path):
    if command["type"] not in LIMITS:
        raise invalid(f"{path}.type", "Not a valid enum value.")
    rules.length(command.get("name"), 1, 32, f"{path}.name")
    for field in ("description", "options"):
        if command.get(field):
            raise invalid(f"{path}.{field}", f"Context menu commands cannot have {field}")


def _check(node, path, nestable):
    """Check a command or an option, and return how many characters it counts for."""
    name = node.get("name", "")
    if not re.fullmatch(r"[-'\w]{1,32}", name) or name != name.lower():
        raise invalid(f"{path}.name", "Command name is invalid")
    rules.length(node.get("description"), 1, 100, f"{path}.description")
    choices, options = node.get("choices") or [], node.get("options") or []
    check_choices(choices, f"{path}.choices")
    if choices and node.get("autocomplete"):
        raise invalid(f"{path}.autocomplete", "Cannot be combined with choices")
    rules.at_most(options, 25, f"{path}.options")
    _check_unique(options, f"{path}.options")
    kinds = {option["type"] for option in options}
    branches = kinds & {SUBCOMMAND, GROUP}
    if branches - nestable or (branches and kinds - branches):
        raise invalid(f"{path}.options", "Invalid option type at this depth")
    required = [bool(option.get("required")) for option in options]
    if required != sorted(required, reverse=True):
        raise invalid(f"{path}.options", "Required options must be placed before non-required options")
    size = len(name) + len(node["description"])
    size += sum(len(choice["name"]) + len(str(choice["value"])) for choice in choices)
    for index, option in enumerate(options):
        rules.only(option, OPTION_FIELDS, "an option")
        size += _check(option, f"{path}.options.{index}", {SUBCOMMAND} if option["type"] == GROUP else set())
    return size


def _check_unique(nodes, path):
    if len({node.get("name") for node in nodes}) < len(nodes):
        raise invalid(path, "Names must be unique")
