"""Messages that a bot sends and reads under its own account."""

import time

from .. import payloads, permissions, rules
from ..errors import Refusal, invalid
from ..model import EPHEMERAL, Typing
from ..permissions import Permission
from .access import channel_for, message_in, needed_for_extras, require, require_active
from .table import route

MESSAGES = "/channels/{channel_id}/messages"
MESSAGE = MESSAGES + "/{message_id}"
NONCE_WINDOW_S = 120  # Discord says only "a few minutes"


@route("POST", MESSAGES, fields=rules.NEW_FIELDS | {"nonce", "enforce_nonce", "message_reference"})
def create_message(world, request):
    bot, body = request.bot, request.body
    channel = channel_for(world, request)
    if channel.forum:
        raise Refusal(50008)
    require(bot, channel, permissions.to_send(channel) | needed_for_extras(body, request.files))
    if channel.locked and not permissions.has(bot, channel, Permission.MANAGE_THREADS):
        raise Refusal(160005)
    fields = rules.message_fields(world, body, request.files)
    nonce = body.get("nonce")
    if nonce is not None:
        rules.length(str(nonce), 0, 25, "nonce")
    message = _earlier(world, bot, nonce) if body.get("enforce_nonce") and nonce is not None else None
    if message is None:
        reference = _reply_target(bot, channel, body.get("message_reference"))
        flags = (body.get("flags") or 0) & ~EPHEMERAL
        message = world.post(channel, bot, reference=reference, nonce=nonce, flags=flags, **fields)
    return payloads.message(message, world.origin, bot) | {"nonce": nonce}


@route("GET", MESSAGES, query={"after", "before", "limit"})
def get_history(world, request):
    channel = channel_for(world, request)
    query = {key: int(value) for key, value in request.query.items()}
    limit = query.get("limit", 50)
    if not 1 <= limit <= 100:
        raise invalid("limit", "Must be between 1 and 100.")
    if "after" in query and "before" in query:
        raise invalid("after", "before and after are mutually exclusive.")
    if not permissions.has(request.bot, channel, Permission.READ_MESSAGE_HISTORY):
        return []
    # With `after` the page is the oldest one past the id, yet it is still ordered newest first.
    if "after" in query:
        page = [each for each in channel.messages if each.id > query["after"]][:limit]
    else:
        page = [each for each in channel.messages if each.id < query.get("before", 1 << 64)][-limit:]
    return [payloads.message(each, world.origin, request.bot) for each in reversed(page)]


@route("GET", MESSAGE)
def get_message(world, request):
    channel = channel_for(world, request)
    if not permissions.has(request.bot, channel, Permission.READ_MESSAGE_HISTORY):
        raise Refusal(50001)
    return payloads.message(message_in(channel, request), world.origin, request.bot)


@route("PATCH", MESSAGE, fields=rules.SEND_FIELDS)
def edit_message(world, request):
    message = message_in(channel_for(world, request, needed_for_extras(request.body, request.files)), request)
    if message.author is not request.bot:
        raise Refusal(50005)
    require_active(message.channel)
    world.revise(message, **rules.message_fields(world, request.body, request.files, message))
    return payloads.message(message, world.origin, request.bot)


@route("DELETE", MESSAGE)
def delete_message(world, request):
    message = message_in(channel_for(world, request), request)
    # The posts of a bot's own webhook count as someone else's here.
    if message.author is not request.bot:
        require(request.bot, message.channel, Permission.MANAGE_MESSAGES)
    world.delete(message)


@route("POST", "/channels/{channel_id}/typing")
def trigger_typing(world, request):
    channel = channel_for(world, request)
    require(request.bot, channel, permissions.to_send(channel))
    world.typing.append(Typing(request.bot, channel))
    world.start_typing(request.bot, channel)


def _earlier(world, bot, nonce):
    since = time.time() - NONCE_WINDOW_S
    same = (each for each in world.posted if each.author is bot and each.nonce == nonce)
    return next((each for each in same if each.created_at.timestamp() > since), None)


def _reply_target(bot, channel, reference):
    if reference is None:
        return None
    rules.only(reference, {"type", "message_id", "channel_id", "guild_id", "fail_if_not_exists"}, "the reply")
    if not permissions.has(bot, channel, Permission.READ_MESSAGE_HISTORY):
        raise Refusal(160002)
    if int(reference.get("channel_id") or channel.id) != channel.id:
        raise invalid("message_reference", "Cannot reply to a message in a different channel")
    target = channel.find(int(reference["message_id"]))
    if target is None and reference.get("fail_if_not_exists", True):
        raise invalid("message_reference", "Unknown message")
    return target
