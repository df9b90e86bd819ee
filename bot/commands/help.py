"""`help` and the welcome: what one person may do here, and what the circle can see."""

from collections.abc import Callable, Iterable
from itertools import groupby

from bot.commands.base import Call, Command
from bot.locale import later, say
from bot.rooms.base import surroundings_of
from bot.rooms.markdown import plain
from bot.safeguard import is_child

# A member sees these in full, and the rest by name.
FIRST = (
    "provoke",
    "continue",
    "council",
    "recap",
    "circle round",
    "circle redo",
    "circle stop",
    "forget",
    "optout",
)


def help_text(call: Call, commands: Iterable[Command], may_use: Callable[[Command], bool], about: str) -> str:
    example, prefix = next(iter(call.cast)).name, call.prefix
    usable = [each for each in commands if may_use(each)]
    lines = [
        say(
            "Talk to a persona with `@{example}`, with “{example}, why?” or by replying to it.",
            example=example,
        ),
        "",
    ]
    lines += [f"`{each.usage(prefix)}` {say(each.description)}" for each in usable if each.name in FIRST]
    if others := [each.name for each in usable if each.name not in FIRST and not each.moderators]:
        lines.append(say("Also: {others}", others=_listed(others, prefix)))
    if running := [each.name for each in usable if each.moderators]:
        lines.append(say("To run the room: {running}", running=_listed(running, prefix)))
    lines.append(say("`{prefix}help NAME` explains one.", prefix=prefix))
    return "\n".join([*lines, "", what_it_sees(call), " ".join([about, *_caveats(call)])])


def what_it_sees(call: Call) -> str:
    text = say("It reads and stores what is written while a dialogue is open, with files and forwards.")
    if (count := call.coordinator.settings.context_messages) and surroundings_of(call.coordinator.room):
        text += say(
            " When it is called, it also reads the message replied to and the {count} before.", count=count
        )
    config = call.circle.config
    text += say(" It opens links.") if config.reading.links else say(" It opens no links.")
    return text + (say(" Privacy policy: <{url}>", url=url) if (url := config.privacy.policy_url) else "")


def _listed(names: Iterable[str], prefix: str) -> str:
    """A group is named once."""
    groups = groupby((name.partition(" ") for name in names), lambda words: words[0])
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
