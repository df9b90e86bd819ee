"""Commands that convene and stop a council."""

from bot.commands.base import Call, Reply
from bot.locale import say
from bot.rooms.markdown import plain, shown


async def convene(call: Call, task: str) -> Reply:
    record = await call.circle.councils.convene(call.coordinator, call.person, task, call.incoming(task))
    if call.post:
        await call.coordinator.posted(record.task, call.post)
    return Reply(
        say("**{name} asks the council:** {task}", name=plain(call.person.name), task=shown(task)),
        repeats=record.task,
    )


async def cancel(call: Call) -> Reply:
    await call.circle.councils.cancel(call.coordinator, call.person)
    return Reply(say("The council is cancelled."))
