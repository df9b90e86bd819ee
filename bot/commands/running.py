"""Runs a command: checks who may give it, and says why if it cannot be done."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bot.commands.arguments import checked, split
from bot.commands.base import Call, Reply
from bot.commands.help import no_such_command
from bot.commands.table import COMMANDS, GROUPS, Command, split_name
from bot.conversation import roles
from bot.conversation.receive.allowance import LimitHit
from bot.conversation.receive.intake import KEPT_FOR_ROLES
from bot.errors import InDanger, Refusal, RoomError
from bot.locale import say
from storage import StoreError

log = logging.getLogger(__name__)


async def run_typed(call: Call, line: str) -> Reply:
    """Run a command typed as one line, without its prefix."""
    name, rest = split_name(line)
    if name.casefold() in GROUPS:
        return await run_command(call, COMMANDS["help"], {"name": name})
    with call.coordinator.in_its_language():
        if not (command := COMMANDS.get(name.casefold())):
            return _mistyped(call, no_such_command(name, call))
        arguments, extra = split(command, rest.strip(), call.cast)
        if extra:
            usage = command.usage(call.prefix)
            return _mistyped(call, say("Too much after the command. Write `{usage}`.", usage=usage))
        # The whole line is read for danger, since a mistyped name would cut its words off.
        return await _answer(call, command, arguments, rest)


async def run_command(call: Call, command: Command, arguments: Mapping[str, Any]) -> Reply:
    """Run a command whose arguments the platform has told apart."""
    texts = (arguments.get(each.name) for each in command.parameters if each.kind == "text")
    with call.coordinator.in_its_language():
        return await _answer(call, command, arguments, " ".join(filter(None, texts)))


async def _answer(call: Call, command: Command, arguments: Mapping[str, Any], words: str) -> Reply:
    """The handler's reply, or why there is none."""
    try:
        if command.stores_words:  # Before every limit.
            await call.coordinator.require_safe(call.incoming(words))
        call = _admitted(call, command)
        values = checked(call, command, arguments)
        if command.stores_words and await _is_forgotten(call):
            raise Refusal(
                say("This came before your `{prefix}forget`, so it was not stored.", prefix=call.prefix)
            )
        if command.costly:
            call.coordinator.allowance.admit(call.person, tokens=False)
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


def _admitted(call: Call, command: Command) -> Call:
    """The call as the handler gets it, in which a host counts as a moderator. Raises Refusal."""
    room, is_allowed = call.coordinator, command.allows(call)
    if not (is_allowed and command.unlimited):
        room.allowance.admit_message(call.person.id)
    if not command.needs(room.room):
        raise Refusal(
            say("`{prefix}{name}` is for rooms on Discord and Matrix.", prefix=call.prefix, name=command.name)
        )
    if not is_allowed and command.who == "members":
        raise Refusal(say(KEPT_FOR_ROLES))
    if not is_allowed:
        raise Refusal(
            say("`{prefix}{name}` is for this room's moderators.", prefix=call.prefix, name=command.name)
        )
    if command.who != "anyone" and roles.hosts(call.person, room.record):
        call = replace(call, person=replace(call.person, moderator=True))
    if command.reposts and not (call.post or call.person.moderator) and room.settings.reposts == "hosts":
        raise Refusal(
            say(
                "Here only hosts may have the bot post their words. Write a message, and mention a "
                "persona in it."
            )
        )
    if not (command.anywhere or room.record.enabled):
        raise Refusal(
            say(
                "The circle is off here. A moderator can switch it on with `{prefix}enable`.",
                prefix=call.prefix,
            )
        )
    return call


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
