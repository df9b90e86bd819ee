"""Commands with which hosts keep the record of a room's decisions, and members read it."""

import re
from dataclasses import replace

from bot.commands.base import Call, Reply
from bot.commands.table import Parameter, command
from bot.errors import Refusal
from bot.locale import later, say
from bot.reports import outcomes
from bot.reports.decisions import Decision, Record

_AMENDS = re.compile(r"(?is)(?:correct #?(?P<corrected>\d{1,12})\b:?\s*(?P<words>.*)|withdraw #?(\d{1,12}))")


@command(
    "decide",
    later("Record, correct or withdraw a decision"),
    Parameter("decision", "What was decided; or correct 12 NEW WORDS; or withdraw 12", required=False),
    who="hosts",
    featured=True,
    stores_words=True,
    menu="Record as a decision",
    examples=(
        later("Which quote do we take? We take Brightwell's, with the screen."),
        later("correct 12 We take Norden's."),
        "withdraw 12",
    ),
)
async def decide(call: Call, decision: str | None) -> Reply:
    room, record = call.coordinator, call.store.decisions
    if amends := _AMENDS.fullmatch(decision or ""):
        return await _amend(call, await _numbered(call, amends["corrected"] or amends[3]), amends["words"])
    if not (decision or call.target):
        raise Refusal(
            say(
                "Say what was decided, as in `{prefix}decide We buy the van`, or give this on the message "
                "that says it.",
                prefix=call.prefix,
            )
        )
    _require_short(decision or "")
    pointed_at = await room.keep_pointed_at(call.incoming("")) if call.target else None
    if decision:
        words = await room.keep(call.person, decision, "decision", call.post)
        await record.record(words.id, words.id, call.circle.clock(), pointed_at.id if pointed_at else None)
    elif pointed_at and pointed_at.kind != "notice":
        words = pointed_at
        await record.record(words.id, words.id, call.circle.clock())
    else:
        raise Refusal(
            say(
                "Circle may not keep that message. Write the decision out: `{prefix}decide We buy the van`.",
                prefix=call.prefix,
            )
        )
    return await _shown(call, words.id)


@command(
    "decisions",
    later("List or search what was decided here"),
    Parameter("search", "Some words, or a decision's number", required=False),
    private=True,
    featured=True,
    anywhere=True,
    examples=(later("heat pumps"),),
)
async def decisions(call: Call, search: str | None) -> Reply:
    everything = await Record(call.store).seen_from(call.coordinator.record)
    if found := outcomes.matching(everything, search or ""):
        return Reply.of(
            await call.coordinator.services.reports.decisions(found, call.coordinator.settings.zone)
        )
    if everything:
        return Reply(
            say(
                "No decision on that is on the record. `{prefix}decisions` lists them all.",
                prefix=call.prefix,
            )
        )
    return Reply(
        say("No decision is on the record yet. A host records one with `{prefix}decide`.", prefix=call.prefix)
    )


async def _amend(call: Call, old: Decision, text: str | None) -> Reply:
    """With no text it is withdrawn."""
    if text == "":
        raise Refusal(say("The new words are missing."))
    _require_short(text or "")
    if text and "?" not in text and old.question and old.question.source == old.words.source:
        text = f"{old.question.text} {text}"
    words = await call.coordinator.keep(call.person, text, "decision", call.post) if text else None
    await call.store.decisions.record(old.number, words.id if words else None, call.circle.clock())
    if old.message.source == "decision":
        await call.coordinator.discard(old.message)
    if words:
        return await _shown(call, old.number)
    return Reply(say("Decision {number} is withdrawn.", number=old.number))


async def _numbered(call: Call, number: str) -> Decision:
    for each in await Record(call.store).seen_from(call.coordinator.record):
        if each.number == int(number):
            return each
    raise Refusal(
        say(
            "There is no decision {number}. `{prefix}decisions` lists them.",
            number=number,
            prefix=call.prefix,
        )
    )


async def _shown(call: Call, number: int) -> Reply:
    room = call.coordinator
    notice = await room.services.reports.decisions([await _numbered(call, str(number))], room.settings.zone)
    days = call.circle.config.privacy.retention_days
    kept = say("\nLike every message here, it is erased after {days:g} days.", days=days) if days else ""
    return Reply.of(replace(notice, text=notice.text + kept))


def _require_short(text: str) -> None:
    if len(text) > outcomes.LONGEST_DECISION:
        raise Refusal(
            say(
                "A decision may have {most:,} characters, and this one has {length:,}.",
                most=outcomes.LONGEST_DECISION,
                length=len(text),
            )
        )
