"""Commands for the documents that a room keeps at hand."""

from bot.commands.base import Call, Reply
from bot.commands.table import FILE, Parameter, command
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.markdown import plain
from storage.settings.spelling import suggest


@command("circle shelf", later("List the documents that this room keeps"), private=True)
async def shelf(call: Call) -> Reply:
    documents = await call.store.shared.shelf(call.coordinator.room.id)
    if not documents:
        return Reply(
            say("The shelf is empty. A host can add a file with `{prefix}host shelve`.", prefix=call.prefix)
        )
    lines = [
        say(
            "{number}. {name} ({length:,} characters, added {day})",
            number=number,
            name=plain(each.speaker),
            length=len(each.text),
            day=each.time.astimezone(call.coordinator.settings.zone).date(),
        )
        for number, each in enumerate(documents, 1)
    ]
    return Reply("\n".join([say("**On the shelf:**"), *lines]), made_from=[each.id for each in documents])


@command(
    "host shelve",
    later("Keep a document on this room's shelf"),
    Parameter("link", "A link, if there is no file", required=False),
    FILE,
    who="hosts",
    private=True,
    costly=True,
    examples=("https://example.org/rules",),
)
async def shelve(call: Call, link: str | None) -> Reply:
    remarks = await call.coordinator.shelve(call.incoming(link or ""), (await call.configured()).id)
    listed = await shelf(call)
    return Reply("\n".join([*remarks, listed.text]), made_from=listed.made_from)


@command(
    "host unshelve",
    later("Take a document off the shelf, and erase it"),
    Parameter("document", "Its name or its number"),
    examples=("rules.pdf",),
    who="hosts",
    private=True,
)
async def unshelve(call: Call, document: str) -> Reply:
    documents, wanted = (
        await call.store.shared.shelf(call.coordinator.room.id),
        document.strip('"“” ').casefold(),
    )
    found = [each for each in documents if each.speaker.casefold() == wanted] or [
        each
        for number, each in enumerate(documents, 1)
        if wanted in (str(number), each.speaker.casefold().rpartition(".")[0])
    ]
    if len(found) != 1:
        hint = suggest(document, [each.speaker for each in documents]) if documents else ""
        told = say("That names no one document on the shelf. {hint}", hint=plain(hint))
        return Reply(told.strip(), refused=True, made_from=[each.id for each in documents])
    if found[0].room not in (call.coordinator.room.id, (await call.configured()).id):
        raise Refusal(say("It is on the channel's shelf. Take it off there."))
    others = [each for each in documents if each.reply_to == found[0].reply_to and each is not found[0]]
    await call.coordinator.erase([found[0].id if others else found[0].reply_to or found[0].id])
    return await shelf(call)
