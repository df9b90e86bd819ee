"""`help` and the welcome: what one person may do here, and what the circle can see."""

from collections.abc import Iterable
from itertools import groupby

from bot.commands.base import Call, Reply
from bot.commands.table import COMMANDS, Parameter, command
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.markdown import plain
from bot.safeguard import is_child
from storage.settings.spelling import suggest

ABOUT = later(
    "The personas are simulated perspectives, written by a language model, and none gives professional "
    "advice."
)


@command(
    "help",
    later("What you can do here"),
    Parameter("name", "One command", required=False),
    who="anyone",
    private=True,
    anywhere=True,
)
async def show_help(call: Call, name: str | None) -> Reply:
    if not name:
        return Reply(_overview(call))
    wanted = f"{name.casefold().lstrip('/!')} "
    if not (found := [each for each in COMMANDS.values() if f"{each.name} ".startswith(wanted)]):
        raise Refusal(no_such_command(name, call.prefix))
    return Reply("\n".join(f"`{each.usage(call.prefix)}` {say(each.description)}" for each in found))


def no_such_command(name: str, prefix: str) -> str:
    hint = suggest(name, list(COMMANDS))
    return say("There is no command {name}. {hint}", name=plain(prefix + name[:80]), hint=hint)


def _overview(call: Call) -> str:
    example, prefix = next(iter(call.cast)).name, call.prefix
    usable = [each for each in COMMANDS.values() if each.allows(call)]
    lines = [
        say(
            "Talk to a persona with `@{example}`, with “{example}, why?” or by replying to it.",
            example=example,
        ),
        "",
    ]
    lines += [f"`{each.usage(prefix)}` {say(each.description)}" for each in usable if each.featured]
    if others := [each.name for each in usable if not each.featured and each.who in ("anyone", "members")]:
        lines.append(say("Also: {others}", others=_listed(others, prefix)))
    if running := [each.name for each in usable if each.who in ("hosts", "moderators")]:
        lines.append(say("To run the room: {running}", running=_listed(running, prefix)))
    lines.append(say("`{prefix}help NAME` explains one.", prefix=prefix))
    return "\n".join([*lines, "", what_it_sees(call), " ".join([say(ABOUT), *_caveats(call)])])


def what_it_sees(call: Call) -> str:
    text = say("It reads and stores what is written while a dialogue is open, with files and forwards.")
    if (count := call.coordinator.settings.context_messages) and call.coordinator.room.surroundings:
        text += say(
            " When it is called, it also reads the message replied to and the {count} before.", count=count
        )
    config = call.circle.config
    text += say(" It opens links.") if config.reading.links else say(" It opens no links.")
    return text + (say(" Privacy policy: <{url}>", url=url) if (url := config.privacy.policy_url) else "")


def _listed(names: Iterable[str], prefix: str) -> str:
    """Commands by name, with each group named once."""
    groups = groupby((name.partition(" ") for name in sorted(names)), lambda words: words[0])
    return ", ".join(
        f"`{prefix}{first} {'|'.join(each[2] for each in own)}".rstrip() + "`" for first, own in groups
    )


def _caveats(call: Call) -> list[str]:
    found = (
        (each.name, each.caveat or (later("no child") if is_child(each) else None)) for each in call.cast
    )
    return [
        plain(say("{name} is {caveat}.", name=name, caveat=say(caveat))) for name, caveat in found if caveat
    ]
