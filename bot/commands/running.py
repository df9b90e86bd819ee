"""Runs a command: who may, with which arguments, and what to say if it cannot be done."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from bot.commands.base import Call, Command, Parameter, Reply
from bot.commands.steering import begins_with_a_name, steered
from bot.commands.table import COMMANDS, GROUPS, may_use
from bot.config import Config
from bot.config.schema import MAX_TURNS
from bot.conversation import roles
from bot.conversation.receive.allowance import LimitHit
from bot.conversation.receive.intake import KEPT_FOR_ROLES
from bot.errors import InDanger, Refusal, RoomError, SetupError
from bot.locale import say
from bot.rooms.markdown import plain
from personas import Cast
from personas.persona import fold
from personas.spelling import suggest
from storage import StoreError

# Those that lead to turns are counted there. These cost no tokens, but much work.
COSTLY = ("analyze", "recap", "digest", "export")
# These store the words that they are given.
WORDED = (
    "ask",
    "provoke",
    "inject",
    "council",
    "circle round",
    "circle vote",
    "circle about",
    "host brief",
    "host queue",
)
# Whoever is over a limit can still take their words back, and stop the circle.
NEVER_LIMITED = ("forget", "optout", "optin", "pause", "end", "cancel", "disable", "circle stop")

log = logging.getLogger(__name__)


def is_restricted(command: Command, config: Config) -> bool:
    return command.moderators and command.name not in config.commands.open_to_members


def check_command_settings(config: Config) -> None:
    for name in config.commands.open_to_members:
        if name not in COMMANDS:
            raise SetupError(
                f"'commands.open_to_members' names no command '{name}'. {suggest(name, list(COMMANDS))}"
            )


def split_name(line: str) -> tuple[str, str]:
    """A command's name, which in a group has two words, and the rest of the line."""
    name, rest = [*line.split(maxsplit=1), "", ""][:2]
    if name.casefold() not in GROUPS or not rest:
        return name, rest
    second, rest = [*rest.split(maxsplit=1), ""][:2]
    # On Discord, hosts reach the moderators' commands through their group. So that works everywhere.
    plain_one = COMMANDS.get(second.casefold())
    return second if name.casefold() == "host" and plain_one and plain_one.hosts else f"{name} {second}", rest


async def run_typed(call: Call, line: str) -> Reply:
    """Run a command typed as one line, without its prefix."""
    with call.coordinator.in_its_language():
        return await _run_typed(call, line)


async def _run_typed(call: Call, line: str) -> Reply:
    name, rest = split_name(line)
    if name.casefold() in GROUPS:
        return await run_command(call, COMMANDS["help"], {"name": name})
    if not (command := COMMANDS.get(name.casefold())):
        hint = suggest(name, list(COMMANDS))
        return _mistyped(
            call, say("There is no command {name}. {hint}", name=plain(call.prefix + name), hint=hint)
        )
    if helping := await _help_for(call, command, rest):  # A mistyped name would cut the words off.
        return helping
    arguments, extra = _split(command, rest.strip(), call.cast)
    if extra:
        return _mistyped(
            call, say("Too much after the command. Write `{usage}`.", usage=command.usage(call.prefix))
        )
    return await run_command(call, command, arguments)


async def run_command(call: Call, command: Command, arguments: Mapping[str, Any]) -> Reply:
    with call.coordinator.in_its_language():
        return await _run(call, command, arguments)


async def _run(call: Call, command: Command, arguments: Mapping[str, Any]) -> Reply:
    allowance = call.coordinator.allowance
    try:
        worded = (arguments.get(each.name) for each in command.parameters if each.kind == "text")
        if helping := await _help_for(call, command, " ".join(filter(None, worded))):  # Before every limit.
            return helping
        forbidden = not may_use(call, command)
        if forbidden or command.name not in NEVER_LIMITED:
            allowance.admit_message(call.person.id)
        if forbidden and not command.moderators:
            raise Refusal(say(KEPT_FOR_ROLES))
        if forbidden:
            raise Refusal(
                say("`{prefix}{name}` is for this room's moderators.", prefix=call.prefix, name=command.name)
            )
        if command.name != "help" and roles.hosts(call.person, call.coordinator.record):
            call = replace(
                call, person=replace(call.person, moderator=True)
            )  # A host is not held to a member's limits.
        if (
            command.reposts
            and not (call.post or call.person.moderator)
            and call.coordinator.settings.reposts == "hosts"
        ):
            raise Refusal(
                say(
                    "Here only hosts may have the bot post their words. Write a message, and mention a "
                    "persona in it."
                )
            )
        if not (command.anywhere or call.coordinator.record.enabled):
            raise Refusal(
                say(
                    "The circle is off here. A moderator can switch it on with `{prefix}enable`.",
                    prefix=call.prefix,
                )
            )
        values = {}
        for parameter in (each for each in command.parameters if each.kind != "file"):
            given = "" if arguments.get(parameter.name) is None else str(arguments[parameter.name]).strip()
            if parameter.required and not given and not (command.name == "provoke" and call.files):
                raise Refusal(
                    say(
                        "The {name} is missing. Write `{usage}`.",
                        name=parameter.name,
                        usage=command.usage(call.prefix),
                    )
                )
            muted = call.coordinator.record.muted if command.name == "unmute" else ()
            values[parameter.name] = _converted(parameter, given, call.cast, muted) if given else None
        if command.name in WORDED and await _is_forgotten(call):
            raise Refusal(
                say("This came before your `{prefix}forget`, so it was not stored.", prefix=call.prefix)
            )
        if command.name in COSTLY:
            allowance.admit(call.person, tokens=False)
        return await command.handler(call, **values)
    except InDanger as answer:
        return Reply(str(answer), refused=True, helps=True)
    except LimitHit as hit:
        return _over_limit(call, hit)
    except (Refusal, RoomError) as refusal:
        return Reply(str(refusal), refused=True)
    except Exception as error:  # The person is waiting for an answer, whatever went wrong.
        log.error("%s failed: %s", command.name, error, exc_info=not isinstance(error, StoreError))
        return Reply(say("That did not work. Whoever runs Circle can see why in its log."), refused=True)


async def _help_for(call: Call, command: Command, words: str) -> Reply | None:
    try:
        if command.name in WORDED:
            await call.coordinator.require_safe(call.incoming(words))
    except InDanger as answer:
        return Reply(str(answer), refused=True, helps=True)
    return None


async def _is_forgotten(call: Call) -> bool:
    forgotten = call.store.people.forgotten
    return call.time is not None and await forgotten.covers(call.person.id, call.time, call.circle.clock())


def _mistyped(call: Call, text: str) -> Reply:
    try:
        call.coordinator.allowance.admit_message(call.person.id)
    except LimitHit as hit:
        return _over_limit(call, hit)
    return Reply(text, refused=True)


def _over_limit(call: Call, hit: LimitHit) -> Reply:
    first = call.coordinator.allowance.is_first_refusal(call.person)
    return Reply(str(hit), refused=True, repeated=not first)


def _split(command: Command, rest: str, cast: Cast) -> tuple[dict[str, str], str]:
    arguments = {}
    for parameter in (each for each in command.parameters if each.kind != "file"):
        if parameter.kind == "text":
            value, rest = rest, ""
        elif command.name == "inject" and begins_with_a_name(rest, cast):
            names, rest = steered(rest, cast)
            value = names[0] if len(names) == 1 else ""
        elif (
            parameter.kind == "persona"
            and command.parameters == (parameter,)
            and not _leading_name(rest, cast, True)[1]
        ):
            value, rest = (
                rest.rstrip(",:"),
                "",
            )  # Whole, since it may be a name of several words that has left.
        elif parameter.kind == "persona":
            value, rest = _leading_name(rest, cast, parameter.required)
        elif parameter.name == "name" and (found := _leading_name(rest, cast, True))[1]:
            value, rest = found
        else:
            value, rest = [*re.split(r"\s*=\s*|\s+", rest, maxsplit=1), ""][:2]
        arguments[parameter.name] = value
    return arguments, rest


def _leading_name(text: str, cast: Cast, required: bool) -> tuple[str, str]:
    """The name that a text starts with, which may be several words, and the rest."""
    word_ends = [word.end() for word in re.finditer(r"[^\s,:]+", text)][:8]
    for end in reversed(word_ends):
        if cast.find(text[:end]):
            marked = text.startswith("@") or text[end:].startswith((":", ","))
            if required or marked:
                return text[:end], text[end:].lstrip(" \t\n,:")
    # An unknown name is passed on, to be refused with a suggestion.
    if word_ends and (required or text.startswith("@")):
        return text[: word_ends[0]], ""
    return "", text


def _converted(parameter: Parameter, given: str, cast: Cast, other_names: Sequence[str]) -> Any:
    """Checked here for every platform: Discord passes on values that it never offered."""
    if parameter.kind == "persona":
        if persona := cast.find(given):
            return persona
        if other := next((name for name in other_names if fold(name) == fold(given.removeprefix("@"))), None):
            return other
        raise Refusal(
            say(
                "Nobody here is called {name}. {hint}",
                name=plain(given[:80]),
                hint=suggest(given, cast.names),
            )
        )
    if parameter.kind == "turns":
        if re.fullmatch(r"[0-9]{1,9}", given) and 1 <= int(given) <= MAX_TURNS:
            return int(given)
        raise Refusal(
            say("The number of turns must be a whole number from 1 to {max_turns}.", max_turns=MAX_TURNS)
        )
    if parameter.choices:
        word = given.casefold().replace("-", "_")
        begun = [choice for choice in parameter.choices if choice.startswith(word)]
        if word in begun or len(begun) == 1:
            return word if word in begun else begun[0]
        raise Refusal(
            say(
                "There is no {name} {given}. {hint}",
                name=parameter.name,
                given=plain(given[:80]),
                hint=suggest(given, list(parameter.choices)),
            )
        )
    return given
