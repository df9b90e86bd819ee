"""Commands that open, steer and close a dialogue."""

from dataclasses import replace

from bot.commands.base import Call, Reply
from bot.errors import Refusal
from bot.rooms.base import Notice, surroundings_of
from bot.rooms.markdown import plain
from personas import Persona


async def provoke(call: Call, question: str) -> Reply:
    room, asked, name = call.coordinator, call.incoming(question or ""), plain(call.person.name)
    await room.require_fit(asked.text)
    thread = None
    if room.settings.threads and not room.record.parent:
        await room.require_may_provoke(call.person)
        room.allowance.admit(call.person)
        thread = await call.circle.branch(room, f"{call.person.name}: {asked.text or asked.files[0].name}")
    if not thread:
        message = await room.open_debate(asked)
        return Reply(
            f"**{name} asks the circle:** {plain(message.text)}", repeats=message, opened=message.dialogue
        )
    async with thread.outbox.holding_turns():  # The question is shown before its first answer.
        message = await thread.open_debate(asked, surroundings_of(room.room))
        shown = Notice(f"**{name} asks the circle:** {plain(message.text)}")
        posts = await thread.outbox.notify(shown, for_seconds=60)
        await thread.posted(message, posts[0])
    return Reply(
        f"{name} has asked the circle something, in a thread: {posts[0].link}", opened=message.dialogue
    )


async def ask(call: Call, persona: Persona, text: str) -> Reply:
    asked = replace(call.incoming(f"@{persona.name} {text}"), mentions=(persona.name,))
    await call.coordinator.require_consent(call.person)
    await call.coordinator.require_fit(asked.text, [persona.name])
    message = await call.coordinator.take(asked)
    return Reply(f"**{plain(call.person.name)} asks {plain(persona.name)}:** {plain(text)}", repeats=message)


async def inject(call: Call, persona: Persona | None, text: str) -> Reply:
    message = await call.coordinator.inject(call.person, text, persona.name if persona else None, call.post)
    steered = plain(persona.name) if persona else "the circle"
    return Reply(f"**{plain(call.person.name)} steers {steered}:** {plain(text)}", repeats=message)


async def buy(call: Call, turns: int | None) -> Reply:
    about = await call.store.messages.by_post(call.coordinator.room.id, call.target) if call.target else None
    if about and about.kind == "persona" and about.dialogue != call.coordinator.require_dialogue().id:
        raise Refusal("That talk is over. Please ask anew.")
    left = await call.coordinator.buy(call.person, turns)
    waiting = f", after `{call.prefix}resume`" if call.coordinator.record.paused else ""
    return Reply(f"{left} more {'turn' if left == 1 else 'turns'} to come{waiting}.")


async def pause(call: Call) -> Reply:
    await call.coordinator.update_room(paused=True)
    return Reply(f"Paused. `{call.prefix}resume` goes on.")


async def resume(call: Call) -> Reply:
    if not call.coordinator.record.paused:
        raise Refusal(f"The circle is not paused. `{call.prefix}continue` adds more turns.")
    await call.coordinator.update_room(paused=False)
    return Reply("Resumed.")


async def end(call: Call) -> Reply:
    call.coordinator.require_dialogue()
    if not (dialogue := await call.coordinator.end()):
        raise Refusal("The dialogue has just been ended.")
    report = await call.coordinator.studio.reports.dialogue(dialogue.id, call.coordinator.settings.zone)
    return Reply(f"The dialogue has ended.\n{report.text}", report.attachments)
