"""Channel webhooks. Managing them takes a permission; using one takes only its token."""

from .. import components, payloads, rules
from ..errors import Refusal, invalid
from ..model import EPHEMERAL, Bot
from ..permissions import Permission
from .access import channel_for, flag, message_in, require, require_active
from .table import route

IN_CHANNEL = "/channels/{channel_id}/webhooks"
BY_ID = "/webhooks/{webhook_id}"
BY_TOKEN = BY_ID + "/{webhook_token}"
MESSAGE = BY_TOKEN + "/messages/{message_id}"
PROFILE = {"name", "avatar"}


@route("POST", IN_CHANNEL, fields=PROFILE)
def create_webhook(world, request):
    channel = _managed_channel(world, request)
    name = rules.webhook_name(request.body.get("name"), world.refused_names)
    avatar = rules.image(request.body.get("avatar"))
    if len(world.webhooks(channel)) >= 15:
        raise Refusal(30007)
    return payloads.webhook(world.add_webhook(channel, name, creator=request.bot, avatar=avatar), request.bot)


@route("GET", IN_CHANNEL)
def list_webhooks(world, request):
    return [payloads.webhook(hook, request.bot) for hook in world.webhooks(_managed_channel(world, request))]


@route("GET", BY_ID)
def get_webhook(world, request):
    return payloads.webhook(_webhook(world, request), request.bot)


@route("GET", BY_TOKEN, needs_bot=False)
def get_webhook_with_token(world, request):
    return payloads.webhook(_webhook(world, request))


@route("PATCH", BY_ID, fields=PROFILE)
def edit_webhook(world, request):
    return payloads.webhook(_edit(world, request), request.bot)


@route("PATCH", BY_TOKEN, fields=PROFILE, needs_bot=False)
def edit_webhook_with_token(world, request):
    return payloads.webhook(_edit(world, request))


@route("DELETE", BY_ID)
def delete_webhook(world, request):
    world.delete_webhook(_webhook(world, request))


@route("DELETE", BY_TOKEN, needs_bot=False)
def delete_webhook_with_token(world, request):
    world.delete_webhook(_webhook(world, request))


@route(
    "POST",
    BY_TOKEN,
    fields=rules.NEW_FIELDS | {"username", "avatar_url", "thread_name"},
    query={"wait", "thread_id", "with_components"},
    needs_bot=False,
)
def execute_webhook(world, request):
    hook, body = _webhook(world, request), request.body
    title = _post_title(request, hook)
    channel = _destination(world, request, hook)
    if channel.locked:
        raise Refusal(160005)
    name = hook.name
    if body.get("username") is not None:
        name = rules.webhook_name(body["username"], world.refused_names, "username")
    rules.length(body.get("avatar_url") or "", 0, 2048, "avatar_url")
    fields = rules.message_fields(world, _heeded(request, hook), request.files)
    if title:
        channel = world.open_thread(channel, hook, title)
        fields["id"] = channel.id
    message = world.post(channel, hook, name=name, flags=(body.get("flags") or 0) & ~EPHEMERAL, **fields)
    return payloads.message(message, world.origin) if flag(request, "wait") else None


@route("GET", MESSAGE, query={"thread_id"}, needs_bot=False)
def get_webhook_message(world, request):
    return payloads.message(_own_message(world, request), world.origin)


@route("PATCH", MESSAGE, fields=rules.SEND_FIELDS, query={"thread_id", "with_components"}, needs_bot=False)
def edit_webhook_message(world, request):
    message = _own_message(world, request)
    require_active(message.channel)
    body = _heeded(request, message.author)
    world.revise(message, **rules.message_fields(world, body, request.files, message))
    return payloads.message(message, world.origin)


@route("DELETE", MESSAGE, query={"thread_id"}, needs_bot=False)
def delete_webhook_message(world, request):
    world.delete(_own_message(world, request))


def _managed_channel(world, request):
    channel = channel_for(world, request, Permission.MANAGE_WEBHOOKS)
    if channel.parent:
        raise Refusal(50024)
    return channel


def _webhook(world, request):
    hook = world.hooks.get(request.params["webhook_id"])
    if hook is None:
        raise Refusal(10015)
    if "webhook_token" not in request.params:
        require(request.bot, hook.channel, Permission.MANAGE_WEBHOOKS)
    elif request.params["webhook_token"] != hook.token:
        raise Refusal(50027)
    return hook


def _edit(world, request):
    hook, body = _webhook(world, request), request.body
    name = rules.webhook_name(body["name"], world.refused_names) if "name" in body else hook.name
    avatar = rules.image(body["avatar"]) if "avatar" in body else hook.avatar
    hook.name, hook.avatar = name, avatar
    world.announce_webhooks(hook.channel)
    return hook


def _post_title(request, hook):
    """The name of the forum post that this request opens, if it opens one."""
    title, in_thread = request.body.get("thread_name"), "thread_id" in request.query
    if not title:
        if hook.channel.forum and not in_thread:
            raise Refusal(220001)
        return None
    if not hook.channel.forum:
        raise Refusal(220003)
    if in_thread:
        raise Refusal(220002)
    rules.length(title, 1, 100, "thread_name")
    return title


def _heeded(request, hook):
    """A webhook that no application owns must ask for components, and even then may send only links."""
    if isinstance(hook.creator, Bot):
        return request.body
    if not flag(request, "with_components"):
        return {key: value for key, value in request.body.items() if key != "components"}
    if components.interactive(request.body.get("components") or []):
        raise invalid("components", "Interactive components need an application-owned webhook")
    return request.body


def _destination(world, request, hook):
    if "thread_id" not in request.query:
        return hook.channel
    thread = world.channels.get(int(request.query["thread_id"]))
    if thread is None or thread.parent is not hook.channel:
        raise Refusal(10003, status=400)
    return thread


def _own_message(world, request):
    hook = _webhook(world, request)
    message = message_in(_destination(world, request, hook), request)
    if message.author is not hook:
        raise Refusal(10008)
    return message
