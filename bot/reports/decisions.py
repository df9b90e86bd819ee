"""A room's record: the decisions that its hosts recorded, and those that members stated outright.

Nothing here is written by a model, except the points that come from a debate's ledger.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from analysis.digest.quotes import Quote, quotable
from analysis.map import decisions as stating
from analysis.map.quoting import matter_of
from analysis.turns import Turn
from bot.debate.ledger import Ledger
from bot.reports.votes import Count
from storage import Message, RoomRecord, Store
from storage.decisions import Recorded
from storage.redaction import redact
from storage.text.markup import masked
from storage.text.words import folded

ASKED_WITHIN, MOST_QUESTIONS = timedelta(days=90), 30  # Where a decision's question is looked for.
JUST_AFTER = timedelta(days=2)
POINTS_A_SIDE = 2
_OWN_QUESTION = re.compile(r"(?s)(.+?[?？])\s*(\S.*)")


@dataclass(frozen=True)
class Side:
    answer: str | None  # None where the question has no two sides.
    points: list[Quote]


@dataclass(frozen=True)
class Decision:
    number: int
    time: datetime
    message: Message  # That holds its words.
    words: Quote
    recorded: Recorded | None = None  # Unset: a member stated it, and no host has dealt with it.
    question: Quote | None = None
    asked: Message | None = None  # What was debated or voted on.
    hands: Quote | None = None  # A count that a member reported.
    vote: Count | None = None
    sides: list[Side] = field(default_factory=list)

    @property
    def sources(self) -> list[int]:
        quotes = [
            self.words,
            self.question,
            self.hands,
            *(each for side in self.sides for each in side.points),
        ]
        return [*(each.source for each in quotes if each), *([self.asked.id] if self.asked else [])]

    @property
    def matter(self) -> str:
        """The words by which it is found."""
        return " ".join(each.text for each in (self.words, self.question, self.asked) if each)

    def match(self, query: str) -> float:
        """The share of the query's matter that the decision or its question holds."""
        text = folded(self.matter)
        wanted = matter_of(query := folded(query).strip(' "“”?'))
        return 1 if query in text else len(wanted & matter_of(text)) / (len(wanted) or 1)


class Record:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def seen_from(self, room: RoomRecord) -> list[Decision]:
        """Those of a room, its parent and their threads. A private thread's stay in it."""
        threads = await self._store.rooms.threads_of(top := room.parent or room.id)
        return await self.of([room.id, top, *(each.id for each in threads if not each.own.get("private"))])

    async def of(self, rooms: Sequence[str]) -> list[Decision]:
        """The latest first."""
        found = [await self.recorded(each) for each in await self._store.decisions.recorded(rooms)]
        async for line in self._store.decisions.lines_with(rooms, stating.CUES):
            found += [await self._stated(line)] if stating.may_state(line.text) else []
        return sorted(filter(None, found), key=lambda each: (each.time, each.number), reverse=True)

    async def recorded(self, row: Recorded) -> Decision | None:
        """None if it was withdrawn, or its words were erased."""
        store = self._store
        if not (message := await store.messages.get(row.words or 0)):
            return None
        words = await self._quoted(message, message.text)
        words = replace(words, link=words.link or await store.decisions.announcement_of(message.id))
        turns = await self._up_to(await store.messages.get(row.number) or message)
        hands = stating.count_before(turns, len(turns) - 1)
        decision = Decision(row.number, row.time, message, words, row, hands=hands)
        if message.source == "decision" and (own := _OWN_QUESTION.fullmatch(words.text)):
            decision = replace(
                decision, question=replace(words, text=own[1]), words=replace(words, text=own[2])
            )
        return await self._with_its_question(decision, await store.messages.get(row.question or 0))

    async def _stated(self, line: Message) -> Decision | None:
        turns = await self._up_to(line)
        if not (found := stating.stated_at(turns, len(turns) - 1)):
            return None
        words = replace(found[0].words, text="; ".join(each.words.text for each in found))
        return await self._with_its_question(Decision(line.id, line.time, line, words, hands=found[0].count))

    async def _up_to(self, line: Message) -> list[Turn]:
        said = [*await self._store.decisions.lines_before(line, stating.LOOKS_BACK), line]
        links = await self._store.messages.links([each.id for each in said[-1 - stating.COUNT_WITHIN :]])
        return [as_turn(each, links.get(each.id)) for each in said]

    async def _with_its_question(self, decision: Decision, asked: Message | None = None) -> Decision:
        """With the vote on it and its points. Unless a host pointed at it, it is the latest that fits."""
        store, message = self._store, decision.message
        span = decision.time - ASKED_WITHIN, decision.time
        opening = await store.messages.opening(message.dialogue or 0)
        candidates = (
            [asked] if asked else await store.decisions.questions(message.room, *span, MOST_QUESTIONS)
        )
        candidates += [opening] if opening and opening.id < message.id and "?" in opening.text else []
        for each in candidates:
            vote = await store.votes.counted_on(each.id)
            count = Count(vote, each) if vote and vote.totals else None
            words = count.motion if count else _question_in(each.text)
            if each is asked or _is_about(decision, words, count):
                question = decision.question or await self._quoted(each, words)
                return replace(
                    decision, question=question, asked=each, vote=count, sides=await self._sides(each)
                )
        return decision

    async def _sides(self, question: Message) -> list[Side]:
        record = await self._store.ledgers.get(question.id)
        if not (record and record.entries.get("points")):
            return []
        ledger, sides = Ledger.from_record(record), []
        for side in range(len(ledger.answers)) or [None]:
            made = [each for each in ledger.reasons(side) if each.turn]
            made = made[: POINTS_A_SIDE * (2 if side is None else 1)]
            links = await self._store.messages.links([each.turn or 0 for each in made])
            points = [
                Quote(_fit(each.text), each.turn or 0, links.get(each.turn or 0), None) for each in made
            ]
            sides += [Side(None if side is None else _fit(ledger.answers[side].text), points)] * bool(points)
        return sides

    async def _quoted(self, message: Message, words: str) -> Quote:
        links = await self._store.messages.links([message.id])
        return Quote(_fit(words), message.id, links.get(message.id), None)


def as_turn(message: Message, link: str | None = None) -> Turn:
    """Without secrets and spoilers, whose pieces could pass for topics."""
    return Turn(
        message.speaker, _fit(message.text), message.kind == "persona", link, message.id, number=message.turn
    )


def _fit(text: str) -> str:
    return masked(redact(text))


def _question_in(text: str) -> str:
    return " ".join([each.strip() for each in quotable(text) if "?" in each][-1:]) or text


def _is_about(decision: Decision, question: str, count: Count | None) -> bool:
    """More than half of the shorter one's matter is in the other. Just after a vote, less will do."""
    said = matter_of(f"{decision.question.text if decision.question else ''} {decision.words.text}")
    asked = matter_of(question)
    if 2 * len(said & asked) > min(len(said), len(asked)):
        return True
    if not (count and count.vote.ended_at and decision.time - count.vote.ended_at < JUST_AFTER):
        return False
    options = [matter_of(each) for each in count.options] if count.vote.options else []
    return not said or any(each and each <= said for each in options)
