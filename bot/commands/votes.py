"""Commands that have the members vote, and the one that stops a debate or a vote."""

from datetime import timedelta

from bot.commands.base import Call, Reply
from bot.commands.dialogue import open_debate
from bot.commands.table import FILE, Parameter, command
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.markdown import plain, shown
from bot.votes.options import options_in
from storage.votes import Vote

MOST_OPEN = 5  # In a room.
USUAL_POLL = timedelta(days=1)

_QUESTION = Parameter("question", "Yes or no, or with its options: Where do we meet? Hall | pub | online")
_LASTS = Parameter("lasts", "How long it stays open: 10m, 12h, 3 days", "duration", required=False)


@command(
    "circle poll",
    later("Have the members vote, for a day unless you say otherwise"),
    _QUESTION,
    _LASTS,
    stores_words=True,
    reposts=True,
    starts_talk=True,
    needs=lambda room: bool(room.polls),
    examples=(later("Where do we meet? The hall | the pub | online"), later("Should we buy a van? 3 days")),
)
async def poll(call: Call, question: str, lasts: timedelta | None) -> Reply:
    room, vote = call.coordinator, await _planned(call, question, lasts or USUAL_POLL)
    await room.require_may_provoke(call.person)
    room.allowance.admit(call.person, tokens=False)
    message = await room.keep(call.person, question, "motion", call.post)
    await call.store.votes.add(Vote(vote.options, vote.seconds, message.id))
    call.circle.votes.take_up(room)
    text = say("**{name} calls a vote:** {text}", name=plain(call.person.name), text=shown(question))
    return Reply(text, repeats=message)


@command(
    "circle vote",
    later("A debate, with a vote of the members before and after"),
    _QUESTION,
    _LASTS,
    FILE,
    stores_words=True,
    reposts=True,
    starts_talk=True,
    needs=lambda room: bool(room.polls),
    examples=(later("Which should we choose: Brightwell, Norden or new gas boilers? 2 days"),),
)
async def vote(call: Call, question: str, lasts: timedelta | None) -> Reply:
    lasts = lasts or timedelta(seconds=call.coordinator.settings.vote_seconds)
    return await open_debate(call, question, vote=await _planned(call, question, lasts))


@command(
    "circle stop", later("Stop the debate or the vote that you asked for"), featured=True, unlimited=True
)
async def stop(call: Call) -> Reply:
    room, dialogue = call.coordinator, call.coordinator.dialogue
    vote = await _vote_to_stop(call)
    if vote:
        await call.circle.votes.call_off(room, vote)
    if not vote or (dialogue and dialogue.id == vote.dialogue and dialogue.turns_left):
        await room.stop(call.person)
        return Reply(say("The circle rests. `{prefix}continue` goes on.", prefix=call.prefix))
    return Reply(say("Stopped."))


async def _planned(call: Call, question: str, lasts: timedelta) -> Vote:
    room = call.coordinator.room
    if room.polls:
        room.polls.check()
    if len(await call.store.votes.unfinished(room.id)) >= MOST_OPEN:
        raise Refusal(say("{most} votes are open here already.", most=MOST_OPEN))
    return Vote([list(span) for span in options_in(question)], lasts.total_seconds())


async def _vote_to_stop(call: Call) -> Vote | None:
    """The one replied to, or the running debate's, or if the circle is silent the person's own latest.

    So a host who stops some other talk never ends a poll by accident.
    """
    dialogue, person = call.coordinator.dialogue, call.person
    votes = [
        each for each in await call.store.votes.unfinished(call.coordinator.room.id) if each.state == "open"
    ]
    askers = {each.id: each.author for each in await call.store.messages.among(v.question for v in votes)}
    meant = [each for each in votes if call.target in each.posts] or [
        each for each in votes if dialogue and each.dialogue == dialogue.id
    ]
    if meant and not (person.moderator or askers.get(meant[0].question) == person.id):
        raise Refusal(say("Only whoever asked, or a host, may do that."))
    if not meant and not call.coordinator.is_busy:
        meant = [each for each in reversed(votes) if askers.get(each.question) == person.id]
    return next(iter(meant), None)
