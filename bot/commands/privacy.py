"""Commands with which people control what is kept of them. They hold for every room."""

from bot.commands.base import Call, Reply
from bot.commands.table import command
from bot.locale import later, say

# Nothing may stand between a person and these: no role, no limit and no outage.
_ALWAYS = {"who": "anyone", "private": True, "anywhere": True, "unlimited": True, "never_late": True}


@command("forget", later("Erase what you wrote"), featured=True, **_ALWAYS)
async def forget(call: Call) -> Reply:
    count = await call.circle.forget(call.person.id, call.time)
    return Reply(
        say(
            "Erased {count} of your messages from Circle's store and logs, with the replies, summaries and "
            "saved digests made from them. What is posted in the room stays there, as do backups and "
            "exports that someone has taken. `{prefix}optout` stops new ones being stored.",
            count=count,
            prefix=call.prefix,
        )
    )


@command("optout", later("Stop storing what you write"), featured=True, **_ALWAYS)
async def opt_out(call: Call) -> Reply:
    await call.circle.set_opted_out(call.person.id, True)
    return Reply(
        say(
            "The circle will not store, read or answer what you write. `{prefix}forget` erases what it "
            "already has.",
            prefix=call.prefix,
        )
    )


@command("optin", later("Store what you write again"), **_ALWAYS)
async def opt_in(call: Call) -> Reply:
    await call.circle.set_opted_out(call.person.id, False)
    return Reply(say("The circle will read and store what you write in a dialogue again."))
