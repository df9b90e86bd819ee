"""Commands with which people control what is kept of them. They hold for every room."""

from bot.commands.base import Call, Reply


async def forget(call: Call) -> Reply:
    count = await call.circle.forget(call.person.id)
    return Reply(
        f"Erased {count} of your messages from Circle's store and logs, with the summaries and saved digests "
        "made from them, and your words where personas repeated them. "
        "What is posted in the room stays there, as do backups and exports that someone has taken. "
        f"`{call.prefix}optout` stops new ones being stored."
    )


async def opt_out(call: Call) -> Reply:
    await call.services.store.people.set_opted_out(call.person.id, True)
    return Reply(
        "The circle will not store, read or answer what you write. "
        f"`{call.prefix}forget` erases what it already has."
    )


async def opt_in(call: Call) -> Reply:
    await call.services.store.people.set_opted_out(call.person.id, False)
    return Reply("The circle will read and store what you write in a dialogue again.")
