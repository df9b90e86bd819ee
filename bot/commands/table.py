"""Every chat command. They are slash commands on Discord and typed lines elsewhere."""

from typing import get_args

from bot.commands import council, dialogue, insight, privacy, room
from bot.commands.base import Call, Command, Parameter, Reply
from bot.config import RoomSettings
from bot.rooms.markdown import plain
from bot.safeguard import is_child
from personas import Cast
from storage.exports import Format

ABOUT = (
    "The personas are simulated perspectives, written by a language model, and none gives professional "
    "advice. Every turn costs compute. What people write in an open dialogue is stored."
)


async def show_help(call: Call) -> Reply:
    example = next(iter(call.cast)).name
    opened = call.circle.config.commands.open_to_members
    marks = {name: " †" if each.moderators and name not in opened else "" for name, each in COMMANDS.items()}
    lines = [
        f"`{each.usage(call.prefix)}`{marks[name]} {each.description}" for name, each in COMMANDS.items()
    ]
    opening = f"Talk to a persona with `@{example}`, with “{example}, why?” or by replying to it."
    return Reply(
        "\n".join([opening, "", *lines, "† for moderators", "", " ".join([ABOUT, *_caveats(call.cast)])])
    )


def _caveats(cast: Cast) -> list[str]:
    found = ((each.name, each.caveat or ("no child" if is_child(each) else None)) for each in cast)
    return [plain(f"{name} is {caveat}.") for name, caveat in found if caveat]


_PERSONA = Parameter("persona", "Who", "persona")

COMMANDS = {
    command.name: command
    for command in (
        Command(
            "provoke", "Open a dialogue", dialogue.provoke, (Parameter("question", "What to talk about"),)
        ),
        Command("ask", "Ask one persona", dialogue.ask, (_PERSONA, Parameter("text", "What you ask"))),
        Command(
            "inject",
            "Steer the dialogue",
            dialogue.inject,
            (Parameter("persona", "Only this one reads it", "persona", False), Parameter("text", "The note")),
            moderators=True,
        ),
        Command(
            "continue", "Buy more turns", dialogue.buy, (Parameter("turns", "How many", "turns", False),)
        ),
        Command("pause", "Stop at once", dialogue.pause, moderators=True),
        Command("resume", "Go on after a pause", dialogue.resume, moderators=True),
        Command("end", "Close the dialogue and post its analysis", dialogue.end, moderators=True),
        Command("mute", "Silence one persona", room.mute, (_PERSONA,), moderators=True),
        Command("unmute", "Let a persona speak again", room.unmute, (_PERSONA,), moderators=True),
        Command(
            "council",
            "Have the cast reach one answer",
            council.convene,
            (Parameter("task", "What to decide"),),
        ),
        # Anywhere, since a council's thread is a room that nobody has enabled.
        Command("cancel", "Stop the council", council.cancel, anywhere=True),
        Command("why", "Why the last speaker spoke", insight.why, private=True),
        Command(
            "status",
            "State, budget, live metrics and who holds which view",
            insight.status,
            private=True,
            anywhere=True,
        ),
        Command("personas", "Meet the cast", insight.personas, private=True, anywhere=True),
        Command("journal", "Read a persona's reflections", insight.journal, (_PERSONA,), private=True),
        Command("analyze", "Analyse the dialogue so far", insight.analyze),
        Command(
            "digest",
            "Post a day's digest",
            insight.digest,
            (Parameter("date", "today, yesterday or YYYY-MM-DD", "word", False),),
            moderators=True,
        ),
        Command(
            "export",
            "The latest dialogue as a file",
            insight.export,
            (Parameter("format", "chat unless you choose", "word", False, get_args(Format)),),
            moderators=True,
            private=True,
            anywhere=True,
        ),
        Command("enable", "Switch the circle on here", room.enable, moderators=True, anywhere=True),
        Command("disable", "Switch the circle off here", room.disable, moderators=True),
        Command(
            "settings",
            "Show or change this room's settings",
            room.settings,
            (
                Parameter("setting", "Which one", "word", False, tuple(RoomSettings.model_fields)),
                Parameter("value", "Its new value, or default", "text", False),
            ),
            moderators=True,
            private=True,
            anywhere=True,
        ),
        Command("forget", "Erase what you wrote", privacy.forget, private=True, anywhere=True),
        Command("optout", "Stop storing what you write", privacy.opt_out, private=True, anywhere=True),
        Command("optin", "Store what you write again", privacy.opt_in, private=True, anywhere=True),
        Command("help", "List the commands", show_help, private=True, anywhere=True),
    )
}
