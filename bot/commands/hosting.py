"""Commands that give a room its cast, its brief and its roles."""

import re

from bot.commands.base import Call, Reply
from bot.commands.table import Parameter, command
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.base import Interactive
from bot.rooms.markdown import plain, shown
from personas import Persona
from personas.persona import MAX_CAST, fold
from storage.settings.spelling import suggest

LONGEST_BRIEF = 500  # Characters. Every turn reads it.
_WORD = re.compile(r"[^\s,;@]+")


@command(
    "host cast",
    later("Show or choose who takes part"),
    Parameter("names", "Their names, or default", required=False),
    who="hosts",
    private=True,
    examples=("{persona}", "default"),
)
async def cast(call: Call, names: str | None) -> Reply:
    room = await call.configured()
    available = await call.circle.casts.available(room)
    if names:
        await set_cast(call, None if names.casefold() == "default" else _named(names, available))
    others = [each.name for each in available if not call.cast.find(each.name)]
    lines = [say("The cast here: {names}.", names=plain(", ".join(call.cast.names)))]
    lines += [say("Also to be had: {names}.", names=plain(", ".join(others)))] if others else []
    return Reply("\n".join([*lines, *(await call.coordinator.room.prepare() if names else ())]))


@command(
    "host brief",
    later("Show or set what every persona is told"),
    Parameter("text", "The brief, or off", required=False),
    who="hosts",
    private=True,
    stores_words=True,
    examples=(later("We are reading Solaris. No spoilers past chapter 6."),),
)
async def brief(call: Call, text: str | None) -> Reply:
    if text:
        await set_brief(call, None if text.casefold() in ("off", "none") else text)
    standing = await call.store.messages.get((await call.configured()).setup.brief or 0)
    if not standing:
        return Reply(
            say(
                "This room has no brief. To give it one: `{prefix}host brief We are reading Solaris`.",
                prefix=call.prefix,
            )
        )
    return Reply(
        say(
            "**The brief, from {speaker}:** {text}",
            speaker=plain(standing.speaker),
            text=shown(standing.text),
        )
    )


async def set_brief(call: Call, text: str | None) -> None:
    if text and len(text) > LONGEST_BRIEF:
        raise Refusal(
            say(
                "A brief may have {most} characters, and this one has {length:,}.",
                most=LONGEST_BRIEF,
                length=len(text),
            )
        )
    old = await call.store.messages.get((await call.configured()).setup.brief or 0)
    new = await call.coordinator.keep(call.person, text, "brief", call.post) if text else None
    await call.update_setup(brief=new and new.id)
    if old and all(each.setup.brief != old.id for each in await call.store.rooms.all()):
        await call.coordinator.discard(old)


async def set_cast(call: Call, names: list[str] | None) -> None:
    """None stands for the config's."""
    if names is not None and not 1 <= len(names) <= MAX_CAST:
        raise Refusal(say("A cast has 1 to {max_cast} personas.", max_cast=MAX_CAST))
    await call.update_setup(cast=names, guests=None)


@command(
    "host roles",
    later("Show or set who may use the circle, and who hosts it"),
    Parameter("role", "Which", "word", required=False, choices=("users", "hosts")),
    Parameter("who", "Roles and people, or default", required=False),
    who="moderators",
    needs=lambda room: not room.direct,
    private=True,
    examples=("hosts @Committee",),
)
async def roles(call: Call, role: str | None, who: str | None) -> Reply:
    room = call.coordinator.room
    if role and who:
        if not isinstance(room, Interactive):
            raise Refusal(say("There are no roles here."))
        listed = (
            {}
            if who.casefold() in ("everyone", "@everyone", "nobody", "default")
            else await room.roles_in(who)
        )
        await call.update_setup(**{role: listed})
    setup = (await call.configured()).setup
    users, hosts = (plain(", ".join((each or {}).values())) for each in (setup.users, setup.hosts))
    return Reply(
        "\n".join(
            [
                say("Who may use the circle: {users}, and its hosts.", users=users)
                if users
                else say("Everyone may use the circle."),
                say("Its hosts: moderators and {hosts}.", hosts=hosts)
                if hosts
                else say("Its hosts are the moderators."),
            ]
        )
    )


def _named(names: str, available: list[Persona]) -> list[str]:
    """The personas in a list of names. Commas or spaces divide it, and a name may have several words."""
    known = {fold(" ".join(_WORD.findall(name))): each.name for each in available for name in each.names}
    words, chosen = _WORD.findall(names), dict[str, None]()
    while words:
        size = next((n for n in range(min(len(words), 8), 0, -1) if fold(" ".join(words[:n])) in known), 0)
        if size:
            chosen[known[fold(" ".join(words[:size]))]] = None
        elif words[0].casefold() not in ("and", "y", "&"):
            hint = suggest(words[0], [each.name for each in available])
            raise Refusal(say("Nobody here is called {name}. {hint}", name=plain(words[0][:80]), hint=hint))
        del words[: size or 1]
    return list(chosen)
