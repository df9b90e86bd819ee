"""Every chat command. They are slash commands on Discord and typed lines elsewhere."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import get_args

from bot.commands import (
    council,
    dialogue,
    help,
    hosting,
    insight,
    personas,
    privacy,
    recap,
    replies,
    room,
    schedule,
)
from bot.commands.base import Call, Command, Parameter, Reply
from bot.config import RoomSettings
from bot.conversation import roles
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.markdown import plain
from personas.spelling import suggest
from storage.exports import Format

ABOUT = later(
    "The personas are simulated perspectives, written by a language model, and none gives professional "
    "advice."
)
# A name of two words is a command in a group.
GROUPS = {
    "circle": "More ways to ask, and your replies",
    "host": "Run this room",
    "persona": "This server's own personas",
}


def may_use(call: Call, command: Command) -> bool:
    room = call.coordinator.record
    if command.moderators and command.name not in call.circle.config.commands.open_to_members:
        return roles.hosts(call.person, room) if command.hosts else call.person.moderator
    return command.name in OPEN_TO_ALL or roles.may_use(call.person, room)


async def show_help(call: Call, name: str | None = None) -> Reply:
    if not name:
        return Reply(help.help_text(call, COMMANDS.values(), partial(may_use, call), say(ABOUT)))
    wanted = f"{name.casefold().lstrip('/!')} "
    if not (found := [each for each in COMMANDS.values() if f"{each.name} ".startswith(wanted)]):
        raise Refusal(
            say(
                "There is no command {name}. {hint}",
                name=plain(call.prefix + name[:80]),
                hint=suggest(name, list(COMMANDS)),
            )
        )
    return Reply("\n".join(f"`{each.usage(call.prefix)}` {say(each.description)}" for each in found))


OPEN_TO_ALL = ("forget", "optout", "optin", "help")

_PERSONA = Parameter("persona", "Who", "persona")
_FILE = Parameter("file", "A document or a picture to read", "file", False)
_WHERE = Parameter("where", "forum: every post of this forum", "word", False, ("here", "forum"))
_NAME = Parameter("name", "Which persona", "word")


def _hosts(
    name: str, description: str, handler: Callable[..., Awaitable[Reply]], given: Parameter
) -> Command:
    return Command(f"host {name}", description, handler, (given,), moderators=True, private=True, hosts=True)


COMMANDS = {
    command.name: command
    for command in (
        Command(
            "provoke",
            later("Have the circle debate a question, a link or a file"),
            dialogue.provoke,
            (Parameter("question", "What to talk about"), _FILE),
            reposts=True,
        ),
        Command(
            "ask",
            later("Ask one persona"),
            dialogue.ask,
            (_PERSONA, Parameter("text", "What you ask"), _FILE),
            reposts=True,
        ),
        Command(
            "inject",
            later("Steer the dialogue"),
            dialogue.inject,
            (Parameter("persona", "Only this one reads it", "persona", False), Parameter("text", "The note")),
            hosts=True,
            moderators=True,
        ),
        Command(
            "continue", later("Hear more"), dialogue.buy, (Parameter("turns", "How many", "turns", False),)
        ),
        Command("pause", later("Stop at once"), dialogue.pause, hosts=True, moderators=True),
        Command("resume", later("Go on after a pause"), dialogue.resume, hosts=True, moderators=True),
        Command(
            "end",
            later("Close the dialogue and post its analysis"),
            dialogue.end,
            hosts=True,
            moderators=True,
        ),
        Command("mute", later("Silence one persona"), room.mute, (_PERSONA,), hosts=True, moderators=True),
        Command(
            "unmute",
            later("Let a persona speak again"),
            room.unmute,
            (_PERSONA,),
            hosts=True,
            moderators=True,
        ),
        Command(
            "council",
            later("Have the cast reach one answer"),
            council.convene,
            (Parameter("task", "What to decide"),),
            reposts=True,
        ),
        # Anywhere, since the circle may be off in a council's thread.
        Command("cancel", later("Stop the council"), council.cancel, anywhere=True),
        Command("why", later("Why the last speaker spoke"), insight.why, private=True),
        Command(
            "status",
            later("State, budget, live metrics and who holds which view"),
            insight.status,
            private=True,
            anywhere=True,
        ),
        Command("personas", later("Meet the cast"), insight.personas, private=True, anywhere=True),
        Command("journal", later("Read a persona's reflections"), insight.journal, (_PERSONA,), private=True),
        Command(
            "recap",
            later("What you missed, decisions first"),
            recap.recap,
            (Parameter("since", "3h, 2 days, yesterday, Monday", "text", False),),
            private=True,
        ),
        Command(
            "circle vote",
            later("A debate, with a vote of the members before and after"),
            dialogue.vote,
            (Parameter("question", "A yes-or-no question"), _FILE),
            reposts=True,
        ),
        Command("analyze", later("Analyse the dialogue so far"), insight.analyze),
        Command(
            "digest",
            later("Post a day's digest"),
            insight.digest,
            (Parameter("date", "today, yesterday or YYYY-MM-DD", "word", False),),
            hosts=True,
            moderators=True,
        ),
        Command(
            "export",
            later("The latest dialogue as a file"),
            insight.export,
            (Parameter("format", "chat unless you choose", "word", False, get_args(Format)),),
            moderators=True,
            private=True,
            anywhere=True,
        ),
        Command(
            "enable",
            later("Switch the circle on here"),
            room.enable,
            (_WHERE,),
            moderators=True,
            anywhere=True,
        ),
        Command("disable", later("Switch the circle off here"), room.disable, (_WHERE,), moderators=True),
        Command(
            "settings",
            later("Show or change this room's settings"),
            room.settings,
            (
                Parameter("setting", "Which one", "word", False, tuple(RoomSettings.model_fields)),
                Parameter("value", "Its new value, or default", "text", False),
            ),
            moderators=True,
            private=True,
            anywhere=True,
        ),
        Command("forget", later("Erase what you wrote"), privacy.forget, private=True, anywhere=True),
        Command("optout", later("Stop storing what you write"), privacy.opt_out, private=True, anywhere=True),
        Command("optin", later("Store what you write again"), privacy.opt_in, private=True, anywhere=True),
        Command(
            "help",
            later("What you can do here"),
            show_help,
            (Parameter("name", "One command", "text", False),),
            private=True,
            anywhere=True,
        ),
        Command(
            "circle round",
            later("One line from everyone"),
            replies.go_round,
            (Parameter("text", "What you ask"),),
            reposts=True,
        ),
        Command("circle redo", later("Have the last reply to you written again"), replies.redo, private=True),
        Command(
            "circle withdraw", later("Have the last reply to you taken down"), replies.withdraw, private=True
        ),
        Command("circle stop", later("Stop the debate that you asked for"), replies.stop),
        Command("circle about", later("Ask the circle about the message that you reply to"), replies.about),
        _hosts(
            "cast",
            later("Show or choose who takes part"),
            hosting.cast,
            Parameter("names", "Their names, or default", "text", False),
        ),
        _hosts(
            "brief",
            later("Show or set what every persona is told"),
            hosting.brief,
            Parameter("text", "The brief, or off", "text", False),
        ),
        _hosts(
            "queue",
            later("Show or add to the weekly questions"),
            schedule.queue,
            Parameter("question", "A question, or drop 1", "text", False),
        ),
        _hosts(
            "schedule",
            later("Show or set when one is asked"),
            schedule.schedule,
            Parameter("when", "Thursday 19:00, or off", "text", False),
        ),
        Command(
            "host roles",
            later("Show or set who may use the circle, and who hosts it"),
            hosting.roles,
            (
                Parameter("role", "Which", "word", False, ("users", "hosts")),
                Parameter("who", "Roles and people, or default", "text", False),
            ),
            moderators=True,
            private=True,
        ),
        Command(
            "persona add",
            later("Add a persona, from one line or from a card or persona file"),
            personas.add,
            (
                Parameter("description", "A retired judge who loves precedent", "text", False),
                Parameter("file", "A character card or a persona file", "file", False),
            ),
            moderators=True,
            private=True,
        ),
        Command(
            "persona edit",
            later("Show or correct a persona that was added here"),
            personas.edit,
            (
                _NAME,
                Parameter("field", "What to change", "word", False, personas.FIELDS),
                Parameter("value", "Its new value", "text", False),
            ),
            moderators=True,
            private=True,
        ),
        Command(
            "persona remove",
            later("Remove a persona that was added here"),
            personas.remove,
            (Parameter("name", "Which persona"),),
            moderators=True,
            private=True,
        ),
    )
}
