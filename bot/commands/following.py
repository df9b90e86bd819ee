"""The command with which a host has the circle follow a question."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from bot.commands.base import Call, Reply
from bot.commands.table import FILE, Parameter, command
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.markdown import plain, shown
from bot.text.times import deadline

USUAL, LONGEST = timedelta(days=7), timedelta(days=90)

_UNTIL = r"(?:until|till|hasta(?: el)?|for|durante)\s"
# After a question mark, or alone. Anywhere else it may be part of the question.
_ENDS_IN_A_TIME = re.compile(rf"(?is)(?P<question>.*[?？.!]|)[\s,(]*(?P<time>\b{_UNTIL}[^?？]{{1,60}}?)[).]?")


@command(
    "follow",
    later("Listen to the members' talk on a question, for the digest"),
    Parameter(
        "question", "A question, then: until 21 January. Or only: until Friday; or off", required=False
    ),
    FILE,
    who="hosts",
    featured=True,
    stores_words=True,
    examples=(later("Should we accept the quote? until Friday"), later("for 2 weeks"), "off"),
)
async def follow(call: Call, question: str | None) -> Reply:
    room, now = call.coordinator, call.circle.clock().astimezone(call.coordinator.settings.zone)
    asked, until = _parsed(question or "", now)
    if not asked or asked.casefold() in ("off", "stop"):
        if not room.followed:
            example = f"`{call.prefix}follow {say('Should we accept the quote? until Friday')}`"
            return Reply(say("No question is followed here. To begin: {example}", example=example))
        if question:
            await room.follow_until(until or now)
        return Reply(following(call) or say("The question is no longer followed."))
    until = until or now + USUAL
    await room.require_fit(asked)
    message = await room.follow(call.incoming(asked), until)
    await room.tell(
        say(
            "**Circle is listening here until {until}.** It reads and stores what is written, and says "
            "nothing unless it is asked. `{prefix}recap` shows where the question stands, with nobody named. "
            "`{prefix}optout` keeps your words out, and `{prefix}forget` erases them.",
            until=_worded(until, call),
            prefix=call.prefix,
        )
    )
    text = say(
        "**{name} has the circle follow:** {text}", name=plain(call.person.name), text=shown(message.text)
    )
    return Reply(text, repeats=message)


def following(call: Call) -> str:
    """For `status` and `help`. Empty if no question is followed."""
    if not (followed := call.coordinator.followed):
        return ""
    return say(
        "Until {until}, Circle reads and stores all that is written here, to follow the question: {question}",
        until=_worded(followed.until, call),
        question=shown(" ".join(followed.question.text.split())[:200]),
    )


def _parsed(text: str, now: datetime) -> tuple[str, datetime | None]:
    """The question, and until when. As in a poll, a bare time may follow the question mark."""
    if ending := _ENDS_IN_A_TIME.fullmatch(text):
        return ending["question"].strip(), _deadline(ending["time"], now)
    asked, mark, rest = text.rpartition("?")
    with suppress(Refusal):
        if mark and rest.strip():
            return (asked + mark).strip(), _deadline(rest, now)
    return text.strip(), None


def _deadline(text: str, now: datetime) -> datetime:
    if (
        not now
        < (until := deadline(re.sub(rf"(?i)^{_UNTIL}", "", text), now))
        <= now + LONGEST + timedelta(1)
    ):
        raise Refusal(say("Choose a time within the next {days} days.", days=LONGEST.days))
    return until


def _worded(until: datetime, call: Call) -> str:
    last = (until - timedelta(microseconds=1)).astimezone(call.coordinator.settings.zone)
    return f"{last:%Y-%m-%d %H:%M %Z}"
