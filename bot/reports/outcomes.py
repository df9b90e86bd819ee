"""What a room came to, in words: its decisions, its votes and its councils' advice."""

import re
from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from babel.dates import format_date

from analysis.digest.contents import Outcome
from analysis.digest.markup import linked, plain, quoted
from analysis.digest.quotes import Quote, shorten
from analysis.map.quoting import matter_of
from bot.locale import ENGLISH, language, say
from bot.reports.decisions import Decision, Record
from bot.reports.votes import Count
from bot.rooms.base import Attachment, Notice
from bot.text.answers import split_dissent
from storage import Store
from storage.redaction import redact
from storage.text.markup import in_plain_sight

LONGEST_DECISION = 1000  # Characters.
MOST_IN_FULL, MOST_LISTED = 2, 8
IN_A_LINE = 160  # Characters of a quotation.

_ASKS_WHAT_WAS_DECIDED = re.compile(
    r"(?i)\b(?:(?:what|when|where|which \w+|who|how \w+) (?:did|have|had) (?:we|the (?:group|committee|board|"
    r"meeting|members)) (?:\w+ ){0,2}?(?:decided?|agreed?|settled?)|"
    r"what (?:was|has been|got) (?:decided|agreed)(?= (?:about|on|regarding|re)\b|\W*$)|"
    r"what(?: was| is|['’]?s) (?:the|our) (?:final )?decision|(?:did|have) we (?:\w+ )?(?:decided?)|"
    r"what we (?:decided|agreed)|qu[eé] (?:decidimos|hemos decidido|acordamos|se decidi[oó]))"
    r"(?: (?:about|on|regarding|re|sobre|con))?\b(?P<matter>[^?.!\n]*)"
)


def matter_asked_about(text: str) -> str | None:
    """What follows "what did we decide about". None if the text asks no such thing."""
    asked = _ASKS_WHAT_WAS_DECIDED.search(text[:500])
    return asked["matter"].strip() if asked else None


def matching(decisions: Sequence[Decision], query: str) -> list[Decision]:
    """Those that match best, if they hold at least half of what the query is about."""
    if not query:
        return list(decisions)
    if numbered := [each for each in decisions if str(each.number) == query.lstrip("#")]:
        return numbered
    best = max((each.match(query) for each in decisions), default=0)
    return [each for each in decisions if each.match(query) == best >= 0.5]


def answering(decisions: Sequence[Decision], matter: str) -> list[Decision]:
    """For a question in chat. "What did we decide in the end?" asks for the latest."""
    if matter_of(
        re.sub(r"(?i)\b(?:end|finally|today|yesterday|night|time|week|month|meeting)\b", "", matter)
    ):
        return matching(decisions, matter)[:MOST_IN_FULL]
    return list(decisions[:1]) if matter.isascii() else matching(decisions, matter)[:MOST_IN_FULL]


def decisions_notice(decisions: Sequence[Decision], zone: ZoneInfo) -> Notice:
    """A few in full, or else a list. One that is too long for a post comes as a file too."""
    sources = [source for each in decisions for source in each.sources]
    whole = "\n\n".join(in_full(each, zone) for each in decisions)
    if len(decisions) <= MOST_IN_FULL:
        return Notice(whole, made_from=sources)
    lines = [
        f"- `{each.number}` {linked(_date(each.time, zone), each.words.link)}: "
        + _quoted(each.words, IN_A_LINE)
        for each in decisions[:MOST_LISTED]
    ]
    if len(decisions) <= MOST_LISTED:
        return Notice("\n".join(lines), made_from=sources)
    lines.append(say("The file has all {count}.", count=len(decisions)))
    return Notice("\n".join(lines), (Attachment("decisions.md", whole.encode()),), made_from=sources)


def in_full(decision: Decision, zone: ZoneInfo) -> str:
    title = say("Decision {number}", number=decision.number)
    lines = [f"**{title}**, {linked(_date(decision.time, zone), decision.words.link)} ({standing(decision)})"]
    if question := decision.question:
        lines.append(f"**{linked(say('Asked'), question.link)}:** {_quoted(question)}")
    lines.append(f"**{say('Decided')}:** {_quoted(decision.words, LONGEST_DECISION)}")
    if decision.vote:
        lines.append(f"**{say('Vote')}:** {decision.vote.result()}")
    if hands := decision.hands:
        lines.append(f"**{linked(say('Count'), hands.link)}:** {_quoted(hands)}")
    for side in decision.sides:
        lines.append(f"\n**{plain(in_plain_sight(side.answer or say('Views')))}**")
        lines += [f"- {linked(plain(in_plain_sight(each.text)), each.link)}" for each in side.points]
    return "\n".join(lines)


def standing(decision: Decision) -> str:
    if not (row := decision.recorded):
        return say("stated by a member")
    if row.edited:
        return say("edited since a host recorded it")
    return say("recorded by a host") if row.words == row.number else say("corrected by a host")


async def outcomes_between(store: Store, room: str, since: datetime, until: datetime) -> list[Outcome]:
    """For a digest, which finds the decisions that members stated itself."""
    found, rows = [], await store.decisions.recorded([room])
    rows = [each for each in rows if since <= each.time < until or since <= each.recorded_at < until]
    for each in filter(None, [await Record(store).recorded(row) for row in rows]):
        label = linked(say("Decision {number}", number=each.number), each.words.link)
        count = each.vote.result() if each.vote else _quoted(each.hands, IN_A_LINE) if each.hands else ""
        said = [_quoted(each.question, IN_A_LINE) if each.question else "", _quoted(each.words)]
        found.append(
            Outcome("Decided", f"{' → '.join(filter(None, said))} ({label}) {count}".strip(), each.sources)
        )
    for vote in await store.votes.counted_between(room, since, until):
        if vote.totals and (question := await store.messages.get(vote.question)):
            motion = await _linked_words(store, question.id, (tally := Count(vote, question)).motion)
            found.append(Outcome("Vote", f"{motion} {tally.result()}", [question.id]))
    for council in await store.councils.answered_between(room, since, until):
        if answer := split_dissent((council.report or {}).get("final_response") or "")[0]:
            task = await _linked_words(store, council.task.id, council.task.text)
            advice = _quoted(Quote(redact(answer), 0, None, None))
            found.append(Outcome("A council's advice", f"{task} → {advice}", [council.task.id]))
    return found


async def _linked_words(store: Store, message: int, words: str) -> str:
    link = (await store.messages.links([message])).get(message)
    return linked(plain(shorten(" ".join(in_plain_sight(redact(words)).split()), IN_A_LINE)), link)


def _quoted(quote: Quote, most: int = 280) -> str:
    return quoted(Quote(" ".join(in_plain_sight(quote.text).split()), 0, None, None, cut=quote.cut), most)


def _date(time: datetime, zone: ZoneInfo) -> str:
    return format_date(time.astimezone(zone).date(), "long", "en_GB" if language() == ENGLISH else language())
