"""The group `circle`: more ways to ask, and what a member may do about the replies."""

from bot.commands.base import Call, Reply
from bot.commands.table import Parameter, Reaction, command
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.base import Incoming
from bot.rooms.markdown import plain, shown
from storage import Message


@command(
    "circle redo",
    later("Have the last reply to you written again"),
    private=True,
    featured=True,
    reaction=Reaction("🔁", on="turn"),
)
async def redo(call: Call) -> Reply:
    turn = await _own_turn(call)
    await call.coordinator.withdraw(turn, again_for=call.person)
    return Reply(say("{speaker} will try again.", speaker=plain(turn.speaker)))


@command(
    "circle withdraw",
    later("Have the last reply to you taken down"),
    private=True,
    reaction=Reaction("🗑", on="turn"),
)
async def withdraw(call: Call) -> Reply:
    turn = await _own_turn(call)
    await call.coordinator.withdraw(turn)
    return Reply(say("{speaker}'s reply is withdrawn.", speaker=plain(turn.speaker)))


@command(
    "circle round",
    later("One line from everyone"),
    Parameter("text", "What you ask"),
    featured=True,
    stores_words=True,
    reposts=True,
    examples=(later("What is one thing that we should try?"),),
)
async def go_round(call: Call, text: str) -> Reply:
    message = await call.coordinator.go_round(call.incoming(text))
    return Reply(
        say("**{name} asks everyone:** {text}", name=plain(call.person.name), text=shown(text)),
        repeats=message,
    )


@command(
    "circle about",
    later("Ask the circle about the message that you reply to"),
    stores_words=True,
    menu="Ask the circle",
    needs_message=True,
    needs=lambda room: not room.direct,
    reaction=Reaction("⭕", on="anything"),
)
async def about(call: Call) -> Reply:
    if not call.target:
        raise Refusal(
            say("Give this as a reply to a message, or choose Ask the circle in the message's menu.")
        )
    await call.coordinator.require_consent(call.person)
    question = say("What do you make of this?")
    message = await call.coordinator.take(
        Incoming(call.person, question, call.post, call.time, call.target, to_circle=True)
    )
    posts = await call.store.messages.posts(message.reply_to or 0) if message else []
    link = posts[0].link if posts else None
    text = say(
        "**{name} asks the circle:** {question} {link}",
        name=plain(call.person.name),
        question=question,
        link=link or "",
    )
    return Reply(text.rstrip(), repeats=message)


async def _own_turn(call: Call) -> Message:
    """The turn that the command points at, or else the latest that answers the person."""
    messages, room, person = call.store.messages, call.coordinator.room.id, call.person
    turn = await (
        messages.by_post(room, call.target) if call.target else messages.last_answer_to(room, person.id)
    )
    if not turn or turn.kind != "persona":
        raise Refusal(say("There is no reply to you here."))
    cause = await (messages.get(turn.reply_to) if turn.reply_to else messages.opening(turn.dialogue or 0))
    if not (person.moderator or (cause and cause.author == person.id)):
        raise Refusal(say("Only whoever asked, or a host, may do that."))
    return turn
