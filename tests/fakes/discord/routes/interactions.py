"""Answers to commands and clicks. They need the interaction's token and no channel permission."""

from .. import payloads, rules
from ..errors import Refusal, Violation
from ..interactions import AUTOCOMPLETE, CLICK, COMMAND
from ..model import LOADING
from .access import flag
from .commands import check_choices
from .table import route

WEBHOOK = "/webhooks/{webhook_id}/{webhook_token}"
ORIGINAL = WEBHOOK + "/messages/@original"
FOLLOW_UP = WEBHOOK + "/messages/{message_id}"
BY_TOKEN = {"needs_bot": False, "for_interaction": True}
MESSAGE, DEFER, DEFER_UPDATE, UPDATE, CHOICES = 4, 5, 6, 7, 8
CALLBACKS = {
    COMMAND: (MESSAGE, DEFER),
    CLICK: (MESSAGE, DEFER, DEFER_UPDATE, UPDATE),
    AUTOCOMPLETE: (CHOICES,),
}
TOKEN_LIFETIME_S = 15 * 60


@route(
    "POST",
    "/interactions/{interaction_id}/{interaction_token}/callback",
    fields={"type", "data"},
    query={"with_response"},
    needs_bot=False,
)
def interaction_callback(world, request):
    interaction = world.interactions.get(request.params["interaction_token"])
    if interaction is None or interaction.id != request.params["interaction_id"]:
        raise Refusal(10062)
    if interaction.acknowledged:
        raise Refusal(40060)
    if interaction.age_s > world.interaction_deadline_s:
        interaction.late = True
        raise Refusal(10062)
    kind, data = request.body.get("type"), request.body.get("data") or {}
    if kind not in CALLBACKS[interaction.kind]:
        raise Violation(f"callback type {kind} does not answer this interaction")
    if kind == CHOICES:
        rules.only(data, {"choices"}, "data")
        check_choices(data["choices"], "data.choices")
        interaction.choices = [(choice["name"], choice["value"]) for choice in data["choices"]]
    elif kind == DEFER:
        rules.only(data, {"flags"}, "data")
        interaction.original = _post(world, interaction, flags=(data.get("flags") or 0) | LOADING)
        interaction.deferred = True
    elif kind == DEFER_UPDATE:
        rules.only(data, {"flags"}, "data")
        # From here on, "the original" is the clicked message.
        interaction.original = interaction.target
        interaction.deferred = True
    elif kind == UPDATE:
        rules.only(data, rules.SEND_FIELDS, "data")
        if interaction.target.deleted:
            raise Refusal(10008)
        _revise(world, interaction, interaction.target, data, request.files)
        interaction.original = interaction.target
    else:
        rules.only(data, rules.NEW_FIELDS, "data")
        fields = rules.message_fields(world, data, request.files)
        interaction.original = _post(world, interaction, flags=data.get("flags") or 0, **fields)
    interaction.acknowledged, interaction.callback_type = True, kind
    return _receipt(world, interaction, kind) if flag(request, "with_response") else None


@route("POST", WEBHOOK, fields=rules.NEW_FIELDS, query={"wait", "with_components"}, **BY_TOKEN)
def follow_up(world, request):
    interaction = _interaction(world, request)
    # The first follow-up after a defer fills the placeholder, so its own ephemeral flag is ignored.
    if interaction.original.loading and not interaction.original.deleted:
        return _edit(world, request, interaction.original)
    fields = rules.message_fields(world, request.body, request.files)
    message = _post(world, interaction, flags=request.body.get("flags") or 0, **fields)
    interaction.followups.append(message)
    return payloads.message(message, world.origin)


@route("GET", ORIGINAL, **BY_TOKEN)
def get_original(world, request):
    return payloads.message(_message(world, request), world.origin)


@route("PATCH", ORIGINAL, fields=rules.NEW_FIELDS, query={"with_components"}, **BY_TOKEN)
def edit_original(world, request):
    return _edit(world, request, _message(world, request))


@route("DELETE", ORIGINAL, **BY_TOKEN)
def delete_original(world, request):
    world.delete(_message(world, request))


@route("PATCH", FOLLOW_UP, fields=rules.SEND_FIELDS, query={"with_components"}, **BY_TOKEN)
def edit_follow_up(world, request):
    return _edit(world, request, _message(world, request))


@route("DELETE", FOLLOW_UP, **BY_TOKEN)
def delete_follow_up(world, request):
    world.delete(_message(world, request))


def _interaction(world, request):
    interaction = world.interactions.get(request.params["webhook_token"])
    if interaction is None or interaction.age_s > TOKEN_LIFETIME_S:
        raise Refusal(50027)
    if interaction.original is None or interaction.bot.id != request.params["webhook_id"]:
        raise Refusal(10015)
    return interaction


def _message(world, request):
    interaction = _interaction(world, request)
    wanted = request.params.get("message_id", interaction.original.id)
    for message in (interaction.original, *interaction.followups):
        if message.id == wanted and not message.deleted:
            return message
    raise Refusal(10008)


def _post(world, interaction, **fields):
    return world.post(interaction.channel, interaction.bot, interaction=interaction, **fields)


def _edit(world, request, message):
    _revise(world, _interaction(world, request), message, request.body, request.files)
    return payloads.message(message, world.origin)


def _revise(world, interaction, message, body, files):
    fields = rules.message_fields(world, body, files, message)
    world.revise(message, flags=message.flags & ~LOADING, **fields)
    interaction.updated |= message is interaction.target


def _receipt(world, interaction, kind):
    summary = {"id": str(interaction.id), "type": interaction.kind}
    resource = {"type": kind}
    if message := interaction.original:
        summary["response_message_id"] = str(message.id)
        summary["response_message_loading"] = message.loading
        summary["response_message_ephemeral"] = message.ephemeral
        if kind in (MESSAGE, UPDATE):
            resource["message"] = payloads.message(message, world.origin)
    return {"interaction": summary, "resource": resource}
