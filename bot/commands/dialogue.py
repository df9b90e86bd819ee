"""Commands that open, steer and close a dialogue."""

from bot.commands.base import Call, Reply
from bot.errors import Refusal
from bot.rooms.base import Incoming
from bot.rooms.markdown import plain
from personas import Persona


async def provoke(call: Call, question: str) -> Reply:
    await call.coordinator.require_fit(question)
    message = await call.coordinator.provoke(call.person, question, call.post)
    return Reply(f"**{plain(call.person.name)} asks the circle:** {plain(question)}", repeats=message)


async def ask(call: Call, persona: Persona, text: str) -> Reply:
    await call.coordinator.require_consent(call.person)
    await call.coordinator.require_fit(f"@{persona.name} {text}", [persona.name])
    message = await call.coordinator.take(
        Incoming(call.person, f"@{persona.name} {text}", call.post, call.time, mentions=(persona.name,))
    )
    return Reply(f"**{plain(call.person.name)} asks {plain(persona.name)}:** {plain(text)}", repeats=message)


async def inject(call: Call, persona: Persona | None, text: str) -> Reply:
    message = await call.coordinator.inject(call.person, text, persona.name if persona else None, call.post)
    steered = plain(persona.name) if persona else "the circle"
    return Reply(f"**{plain(call.person.name)} steers {steered}:** {plain(text)}", repeats=message)


async def buy(call: Call, turns: int | None) -> Reply:
    left = await call.coordinator.buy(call.person, turns)
    waiting = f", after `{call.prefix}resume`" if call.coordinator.record.paused else ""
    return Reply(f"{left} more {'turn' if left == 1 else 'turns'} to come{waiting}.")


async def pause(call: Call) -> Reply:
    await call.coordinator.update_room(paused=True)
    return Reply(f"Paused. `{call.prefix}resume` goes on.")


async def resume(call: Call) -> Reply:
    if not call.coordinator.record.paused:
        raise Refusal(f"The circle is not paused. `{call.prefix}continue` buys more turns.")
    await call.coordinator.update_room(paused=False)
    return Reply("Resumed.")


async def end(call: Call) -> Reply:
    call.coordinator.require_dialogue()
    if not (dialogue := await call.coordinator.end()):
        raise Refusal("The dialogue has just been ended.")
    report = await call.coordinator.studio.reports.dialogue(dialogue.id, call.coordinator.settings.zone)
    return Reply(f"The dialogue has ended.\n{report.text}", report.attachments)
