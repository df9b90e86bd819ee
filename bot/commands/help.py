"""`help` and the welcome: what Circle is for, what one person may do here, and what the circle can see."""

from collections.abc import Collection, Iterable
from itertools import groupby

from bot.commands.base import Call, Reply
from bot.commands.following import following
from bot.commands.table import COMMANDS, Command, Parameter, command, split_name
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.markdown import plain
from bot.safeguard import is_child
from storage.settings.spelling import suggest

PURPOSE = later(
    "Circle helps a group think a question through: hear every serious argument and its answer, add your "
    "own, and find later what you decided and why."
)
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
    examples=("provoke",),
)
async def show_help(call: Call, name: str | None) -> Reply:
    if not name:
        return Reply(_overview(call))
    if not (found := _named(name, _offered(call))):
        raise Refusal(no_such_command(name, call))
    return Reply("\n".join(_explained(each, call, in_full=len(found) <= 2) for each in found))


def no_such_command(name: str, call: Call) -> str:
    found, elsewhere = _named(name, _offered(call)), _named(name, COMMANDS.values())
    if elsewhere and not found:
        return say(
            "`{prefix}{name}` is for rooms on Discord and Matrix.", prefix=call.prefix, name=elsewhere[0].name
        )
    hint = suggest(name, [each.name for each in _offered(call) if _is_typed(each, call)])
    if found:  # As "vote" for "circle vote".
        hint = say("Did you mean `{usage}`?", usage=_usage(found[0], call))
    return say("There is no command {name}. {hint}", name=plain(call.prefix + name[:80]), hint=hint)


def what_it_sees(call: Call) -> str:
    text = say("It reads and stores what is written while a dialogue is open, with files and forwards.")
    if (count := call.coordinator.settings.context_messages) and call.coordinator.room.surroundings:
        text += say(
            " When it is called, it also reads the message replied to and the {count} before.", count=count
        )
    text += f" {following(call)}".rstrip()
    config = call.circle.config
    text += say(" It opens links.") if config.reading.links else say(" It opens no links.")
    return text + (say(" Privacy policy: <{url}>", url=url) if (url := config.privacy.policy_url) else "")


def _offered(call: Call) -> list[Command]:
    return [each for each in COMMANDS.values() if each.needs(call.coordinator.room)]


def _named(name: str, offered: Collection[Command]) -> list[Command]:
    """One command, a group's, or those that have the name within a group."""
    wanted = split_name(name.lstrip("/! "))[0].casefold()
    found = [each for each in offered if f"{each.name} ".startswith(f"{wanted} ")]
    return found or [each for each in offered if each.name.endswith(f" {wanted}")]


def _overview(call: Call) -> str:
    example, prefix = next(iter(call.cast)).name, call.prefix
    usable = [each for each in _offered(call) if each.allows(call)]
    typed = [each for each in usable if _is_typed(each, call)]
    talk = say("Talk to a persona with `@{example}` or “{example}, why?”", example=example)
    lines = [say(PURPOSE), "", talk]
    lines += [f"`{_usage(each, call)}` {say(each.description)}" for each in typed if each.featured]
    lines += [_explained(each, call, in_full=False) for each in usable if each not in typed]
    rest = {each: _name(each, call) for each in typed if not each.featured}
    if others := [name for each, name in rest.items() if each.who in ("anyone", "members")]:
        lines.append(say("Also: {others}", others=_listed(others, prefix)))
    if running := [name for each, name in rest.items() if each.who in ("hosts", "moderators")]:
        lines.append(say("To run the room: {running}", running=_listed(running, prefix)))
    lines.append(say("`{prefix}help NAME` explains one.", prefix=prefix))
    return "\n".join([*lines, "", what_it_sees(call), " ".join([say(ABOUT), *_caveats(call)])])


def _explained(command: Command, call: Call, *, in_full: bool) -> str:
    in_a_menu = say("In a message's menu: Apps → {label}", label=command.menu)
    if not _is_typed(command, call):
        return in_a_menu if not in_full else f"{say(command.description)}. {in_a_menu}"
    lines = [f"`{_usage(command, call)}` {say(command.description)}"]
    if not in_full:
        return lines[0]
    if command.is_restricted(call.circle.config):
        lines.append(say("It is for hosts.") if command.who == "hosts" else say("It is for moderators."))
    persona, name = next(iter(call.cast)).name, call.prefix + _name(command, call)
    examples = [f"`{f'{name} {say(each, persona=persona)}'.strip()}`" for each in command.examples or ("",)]
    lines.append(say("For example: {examples}", examples=", ".join(examples)))
    if command.menu and not call.coordinator.room.direct:
        lines.append(say("Give it as a reply to point at a message.") if call.post else in_a_menu)
    return "\n".join(lines)


def _is_typed(command: Command, call: Call) -> bool:
    """Only a command that is itself a message can reply to one."""
    return bool(call.post) or not command.needs_message


def _name(command: Command, call: Call) -> str:
    """Discord hides the moderators' commands from a host, who finds them in the group `host`."""
    is_hidden = command.is_restricted(call.circle.config) and not (call.person.moderator or call.post)
    return (
        f"host {command.name}"
        if is_hidden and command.who == "hosts" and " " not in command.name
        else command.name
    )


def _usage(command: Command, call: Call) -> str:
    return command.usage(call.prefix).replace(command.name, _name(command, call), 1)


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
