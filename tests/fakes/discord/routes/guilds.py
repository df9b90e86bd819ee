"""The bot's own account, channels, members and roles."""

from .. import payloads, permissions, rules
from ..errors import Refusal
from ..permissions import Permission
from .access import channel_for, guild_for
from .table import route

ROLES = "/guilds/{guild_id}/roles"
ROLE_FIELDS = {"name", "permissions", "color", "colors", "hoist", "mentionable"}


@route("GET", "/users/@me")
def get_me(world, request):
    return payloads.user(request.bot)


@route("PATCH", "/users/@me", fields={"username", "avatar"})
def edit_me(world, request):
    bot, body = request.bot, request.body
    name = body.get("username", bot.name)
    if "username" in body:
        rules.length(name, 2, 32, "username")
        rules.webhook_name(name, world.refused_names, "username")
    if "avatar" in body:
        bot.avatar = rules.image(body["avatar"])
    bot.name = name
    for session in world.gateway.sessions_of(bot):
        session.send("USER_UPDATE", payloads.user(bot))
    return payloads.user(bot)


@route("GET", "/oauth2/applications/@me")
def get_application(world, request):
    return payloads.application(request.bot, world.owner)


@route("GET", "/channels/{channel_id}")
def get_channel(world, request):
    return payloads.channel(channel_for(world, request), request.bot)


@route("GET", "/guilds/{guild_id}/members/{user_id}")
def get_member(world, request):
    """Unlike the list of members, this takes no privileged intent."""
    guild = guild_for(world, request)
    member = guild.members.get(request.params["user_id"])
    if member is None:
        raise Refusal(10007)
    return payloads.member(member.user, guild)


@route("GET", ROLES)
def list_roles(world, request):
    return [payloads.role(role) for role in guild_for(world, request).roles.values()]


@route("POST", ROLES, fields=ROLE_FIELDS)
def create_role(world, request):
    guild = guild_for(world, request, Permission.MANAGE_ROLES)
    fields = {"name": "new role", "permissions": guild.everyone.permissions} | _role_fields(request, guild)
    if len(guild.roles) >= 250:
        raise Refusal(30005)
    return payloads.role(world.add_role(guild, **fields))


@route("PATCH", ROLES + "/{role_id}", fields=ROLE_FIELDS)
def edit_role(world, request):
    role = _manageable_role(world, request)
    world.edit_role(role, **_role_fields(request, role.guild))
    return payloads.role(role)


@route("DELETE", ROLES + "/{role_id}")
def delete_role(world, request):
    role = _manageable_role(world, request)
    if role.bot or role is role.guild.everyone:
        raise Refusal(50028)
    world.delete_role(role)


def _manageable_role(world, request):
    role = guild_for(world, request, Permission.MANAGE_ROLES).roles.get(request.params["role_id"])
    if role is None:
        raise Refusal(10011)
    if not permissions.outranks(request.bot, role):
        raise Refusal(50013)
    return role


def _role_fields(request, guild):
    fields = {key: value for key, value in request.body.items() if value is not None}
    if "colors" in fields:
        fields["color"] = fields.pop("colors").get("primary_color") or 0
    if "name" in fields:
        rules.length(fields["name"], 1, 100, "name")
    # Nobody can grant what they do not hold.
    if int(fields.get("permissions", 0)) & ~permissions.in_guild(request.bot, guild):
        raise Refusal(50013)
    return fields
