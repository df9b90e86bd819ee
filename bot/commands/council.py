"""Commands that convene and stop a council."""

from bot.commands.base import Call, Reply
from bot.commands.table import FILE, Parameter, command
from bot.locale import later, say
from bot.rooms.markdown import plain, shown


@command(
    "council",
    later("Have the cast reach one answer"),
    Parameter("task", "What to decide"),
    FILE,
    featured=True,
    stores_words=True,
    reposts=True,
    examples=(later("How should we spend the grant?"),),
)
async def convene(call: Call, task: str) -> Reply:
    record = await call.circle.councils.convene(call.coordinator, call.person, task, call.incoming(task))
    if call.post:
        await call.coordinator.posted(record.task, call.post)
    return Reply(
        say("**{name} asks the council:** {task}", name=plain(call.person.name), task=shown(task)),
        repeats=record.task,
    )


# Anywhere, since the circle may be off in a council's thread.
@command("cancel", later("Stop the council"), anywhere=True, unlimited=True)
async def cancel(call: Call) -> Reply:
    await call.circle.councils.cancel(call.coordinator, call.person)
    return Reply(say("The council is cancelled."))
