"""Opening threads and forum posts, and who is in them."""

from .. import payloads, permissions, rules
from ..errors import Refusal, Violation, invalid
from ..model import EPHEMERAL, PRIVATE_THREAD, PUBLIC_THREAD
from ..permissions import Permission
from .access import channel_for, message_in, needed_for_extras, require, require_active
from .table import route

THREAD_FIELDS = {"name", "auto_archive_duration", "rate_limit_per_user"}
MEMBERS = "/channels/{channel_id}/thread-members"


@route("POST", "/channels/{channel_id}/messages/{message_id}/threads", fields=THREAD_FIELDS)
def create_thread(world, request):
    channel = channel_for(world, request, Permission.CREATE_PUBLIC_THREADS)
    if channel.parent or channel.forum:
        raise Refusal(50024)
    message = message_in(channel, request)
    settings = _settings(request.body)
    if message.id in world.channels:
        raise Refusal(160004)
    return payloads.channel(world.open_thread(channel, request.bot, id=message.id, **settings), request.bot)


@route(
    "POST",
    "/channels/{channel_id}/threads",
    fields=THREAD_FIELDS | {"type", "invitable", "message"},
    query={"use_nested_fields"},
)
def create_thread_without_message(world, request):
    channel, body = channel_for(world, request), request.body
    if channel.parent:
        raise Refusal(50024)
    if channel.forum:
        return _open_post(world, request, channel)
    if "message" in body:
        raise Violation("only a forum post is opened with a message")
    kind = body.get("type") or PRIVATE_THREAD
    if kind not in (PUBLIC_THREAD, PRIVATE_THREAD):
        raise invalid("type", "Not a valid enum value.")
    private = kind == PRIVATE_THREAD
    needed = Permission.CREATE_PRIVATE_THREADS if private else Permission.CREATE_PUBLIC_THREADS
    require(request.bot, channel, needed)
    thread = world.open_thread(channel, request.bot, private=private, **_settings(body))
    return payloads.channel(thread, request.bot)


@route("PUT", MEMBERS + "/@me")
def join_thread(world, request):
    thread = _thread(world, request)
    require_active(thread)
    world.add_to_thread(thread, request.bot)


@route("PUT", MEMBERS + "/{user_id}")
def add_thread_member(world, request):
    thread = _thread(world, request)
    require(request.bot, thread, Permission.SEND_MESSAGES_IN_THREADS)
    require_active(thread)
    member = thread.guild.members.get(request.params["user_id"])
    if member is None:
        raise Refusal(10007)
    if not permissions.can_view(member.user, thread.parent):
        raise Refusal(50001)
    world.add_to_thread(thread, member.user)


@route("GET", MEMBERS + "/{user_id}")
def get_thread_member(world, request):
    thread = _thread(world, request)
    for user in thread.members:
        if user.id == request.params["user_id"]:
            return payloads.thread_member(user, thread)
    raise Refusal(10007)


def _thread(world, request):
    thread = channel_for(world, request)
    if thread.parent is None:
        raise Refusal(50024)
    return thread


def _settings(body):
    rules.length(body.get("name"), 1, 100, "name")
    minutes = body.get("auto_archive_duration") or 1440
    if minutes not in (60, 1440, 4320, 10080):
        raise invalid("auto_archive_duration", "Not a valid enum value.")
    return {"name": body["name"], "auto_archive_minutes": minutes}


def _open_post(world, request, forum):
    """This takes Send Messages, and neither of the permissions to create threads."""
    bot, body = request.bot, request.body.get("message")
    if body is None:
        raise invalid("message", "This field is required")
    rules.only(body, rules.NEW_FIELDS, "the post's message")
    require(bot, forum, Permission.SEND_MESSAGES | needed_for_extras(body, request.files))
    fields = rules.message_fields(world, body, request.files)
    thread = world.open_thread(forum, bot, **_settings(request.body))
    starter = world.post(thread, bot, id=thread.id, flags=(body.get("flags") or 0) & ~EPHEMERAL, **fields)
    return payloads.channel(thread, bot) | {"message": payloads.message(starter, world.origin, bot)}
