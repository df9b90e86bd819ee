"""Ending a poll and reading its voters. A poll is sent as part of a message."""

from .. import payloads
from ..errors import Refusal, invalid
from .access import channel_for, message_in
from .table import route

POLL = "/channels/{channel_id}/polls/{message_id}"


@route("POST", POLL + "/expire")
def expire_poll(world, request):
    message = message_in(channel_for(world, request), request)
    if message.poll is None:
        raise Refusal(520006)
    # The poll of a bot's own webhook counts as someone else's. The docs name no code for this.
    if message.author is not request.bot:
        raise Refusal(50013)
    if message.poll.ended:
        raise Refusal(520001)
    # The final count is a background job, so the response comes before it.
    world.end_poll(message, finalize=False)
    response = payloads.message(message, world.origin, request.bot)
    if world.finalizes_polls:
        world.end_poll(message)
    return response


@route("GET", POLL + "/answers/{answer_id}", query={"after", "limit"})
def get_voters(world, request):
    poll = message_in(channel_for(world, request), request).poll
    answer_id, after = request.params["answer_id"], int(request.query.get("after", 0))
    if poll is None or answer_id not in poll.tally:
        raise invalid("answer_id", "Unknown answer")
    limit = int(request.query.get("limit", 25))
    if not 1 <= limit <= 100:
        raise invalid("limit", "Must be between 1 and 100.")
    voters = [user for user, chosen in poll.votes if chosen == answer_id and user.id > after]
    return {"users": [payloads.user(user) for user in sorted(voters, key=lambda user: user.id)[:limit]]}
