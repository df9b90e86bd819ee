"""Commands that open, steer and close a dialogue."""

from dataclasses import replace

from bot.commands.arguments import steered
from bot.commands.base import Call, Reply
from bot.commands.table import FILE, PERSONA, Parameter, Reaction, command
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.base import Notice
from bot.rooms.markdown import plain, shown
from personas import Persona
from storage import Message
from storage.text.markup import in_plain_sight
from storage.votes import Vote


@command(
    "provoke",
    later("Have the circle debate a question, a link or a file"),
    Parameter("question", "What to talk about", or_file=True),
    FILE,
    featured=True,
    stores_words=True,
    reposts=True,
    starts_talk=True,
    examples=(later("Should our library stop charging late fees?"),),
)
async def provoke(call: Call, question: str) -> Reply:
    return await open_debate(call, question)


async def open_debate(
    call: Call, question: str, *, vote: Vote | None = None, queued: Message | None = None
) -> Reply:
    room, asked, name = call.coordinator, call.incoming(question or ""), plain(call.person.name)
    await room.require_fit(asked.text)
    thread, branches = None, room.settings.threads and not room.record.parent
    if branches:
        await room.require_may_provoke(call.person)
        room.allowance.admit(call.person)
        subject = in_plain_sight(asked.text) or "".join(each.name for each in asked.files[:1])
        thread = await call.circle.branch(room, f"{call.person.name}: {subject}")
    home = thread or room
    async with home.outbox.holding_turns():  # The question is shown before its first answer.
        around = room.room.surroundings if thread else None
        message = await home.open_debate(asked, around, vote=vote, queued=queued, is_counted=branches)
        text = say("**{name} asks the circle:** {text}", name=name, text=shown(message.text))
        posts = await home.outbox.notify(Notice(text), for_seconds=60) if thread and not queued else []
        for post in posts[:1]:
            await home.posted(message, post)
    call.circle.votes.take_up(home)
    if not posts:
        return Reply(text, repeats=message, opened=message.dialogue)
    return Reply(
        say("{name} has asked the circle something, in a thread: {link}", name=name, link=posts[0].link),
        opened=message.dialogue,
    )


@command(
    "ask",
    later("Ask one persona"),
    PERSONA,
    Parameter("text", "What you ask"),
    FILE,
    stores_words=True,
    reposts=True,
    examples=(later("{persona} What would you change first?"),),
)
async def ask(call: Call, persona: Persona, text: str) -> Reply:
    asked = replace(call.incoming(f"@{persona.name} {text}"), mentions=(persona.name,))
    await call.coordinator.require_consent(call.person)
    await call.coordinator.require_fit(asked.text, [persona.name])
    message = await call.coordinator.take(asked)
    return Reply(
        say(
            "**{name} asks {persona}:** {text}",
            name=plain(call.person.name),
            persona=plain(persona.name),
            text=shown(text),
        ),
        repeats=message,
    )


@command(
    "inject",
    later("Steer the dialogue"),
    Parameter("persona", "Only this one reads it", "persona", required=False),
    Parameter("text", "The note"),
    who="hosts",
    stores_words=True,
    examples=(later("Think of those who work nights."), later("@{persona} Give an example.")),
)
async def inject(call: Call, persona: Persona | None, text: str) -> Reply:
    names = [persona.name] if persona else steered(text, call.cast)[0]
    message = await call.coordinator.inject(call.person, text, "\n".join(names) or None, call.post)
    return Reply(
        say(
            "**{name} steers {steered}:** {text}",
            name=plain(call.person.name),
            steered=plain(", ".join(names)) or say("the circle"),
            text=shown(text),
        ),
        repeats=message,
    )


@command(
    "continue",
    later("Hear more"),
    Parameter("turns", "How many", "turns", required=False),
    featured=True,
    starts_talk=True,
    button="Go on",
    reaction=Reaction("▶️", on="turn"),
    examples=("4",),
)
async def go_on(call: Call, turns: int | None) -> Reply:
    about = await call.store.messages.by_post(call.coordinator.room.id, call.target) if call.target else None
    if about and about.kind == "persona" and about.dialogue != call.coordinator.require_dialogue().id:
        raise Refusal(say("That talk is over. Please ask anew."))
    left = await call.coordinator.buy(call.person, turns)
    waiting = say(", after `{prefix}resume`", prefix=call.prefix) if call.coordinator.record.paused else ""
    return Reply(
        say("1 more turn to come{waiting}.", waiting=waiting)
        if left == 1
        else say("{left} more turns to come{waiting}.", left=left, waiting=waiting)
    )


@command("pause", later("Stop at once"), who="hosts", unlimited=True)
async def pause(call: Call) -> Reply:
    await call.coordinator.update_room(paused=True)
    return Reply(say("Paused. `{prefix}resume` goes on.", prefix=call.prefix))


@command("resume", later("Go on after a pause"), who="hosts")
async def resume(call: Call) -> Reply:
    if not call.coordinator.record.paused:
        raise Refusal(
            say("The circle is not paused. `{prefix}continue` adds more turns.", prefix=call.prefix)
        )
    await call.coordinator.update_room(paused=False)
    return Reply(say("Resumed."))


@command("end", later("Close the dialogue and post its analysis"), who="hosts", unlimited=True)
async def end(call: Call) -> Reply:
    call.coordinator.require_dialogue()
    if not (dialogue := await call.coordinator.end()):
        raise Refusal(say("The dialogue has just been ended."))
    report = await call.coordinator.services.reports.dialogue(dialogue.id, call.coordinator.settings.zone)
    return Reply.of(replace(report, text=say("The dialogue has ended.\n{text}", text=report.text)))
