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
        chosen = None if names.casefold() == "default" else _named(names, available)
        await call.update_setup(cast=chosen, guests=None)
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
    room = await call.configured()
    standing = await call.store.messages.get(room.setup.brief or 0)
    if text:
        if len(text) > LONGEST_BRIEF:
            raise Refusal(
                say(
                    "A brief may have {most} characters, and this one has {length:,}.",
                    most=LONGEST_BRIEF,
                    length=len(text),
                )
            )
        is_off = text.casefold() in ("off", "none")
        old = standing
        standing = None if is_off else await call.coordinator.keep(call.person, text, "brief", call.post)
        await call.update_setup(brief=standing and standing.id)
        if old and all(each.setup.brief != old.id for each in await call.store.rooms.all()):
            await call.coordinator.discard(old)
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
    known = {fold(name): each.name for each in available for name in each.names}
    words, chosen = re.findall(r"[^\s,;@]+", names), dict[str, None]()
    while words:
        size = next((n for n in range(min(len(words), 8), 0, -1) if fold(" ".join(words[:n])) in known), 0)
        if size:
            chosen[known[fold(" ".join(words[:size]))]] = None
        elif words[0].casefold() not in ("and", "y", "&"):
            hint = suggest(words[0], [each.name for each in available])
            raise Refusal(say("Nobody here is called {name}. {hint}", name=plain(words[0][:80]), hint=hint))
        del words[: size or 1]
    if not 1 <= len(chosen) <= MAX_CAST:
        raise Refusal(say("A cast has 1 to {max_cast} personas.", max_cast=MAX_CAST))
    return list(chosen)
