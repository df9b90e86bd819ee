"""Gathers what a question's standing is made from. It asks no model: each line was read as it came."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from analysis.digest.standing import unnamed
from analysis.embeddings import Embedder
from analysis.members.standing import Line, Prepared, Question, Standing, standing_of
from bot.debate.ledger import Ledger
from bot.reports.decisions import POINTS_A_SIDE, Decision, Side, as_turn
from bot.reports.vectors import vectors_of
from storage import Message, Store
from storage.followed import Followed
from storage.redaction import redact
from storage.text.markup import in_plain_sight


class Standings:
    """Each is as it stood at `until`, and what came after `since` is new."""

    def __init__(self, store: Store, embedder: Embedder) -> None:
        self._store, self._embedder = store, embedder

    async def of_followed(
        self, followed: Followed, since: datetime, until: datetime, zone: ZoneInfo
    ) -> Standing:
        question = followed.question
        said = self._store.messages.stream(
            room=question.room, since=question.time, until=min(until, followed.until)
        )
        standing = await self._of(question, [each async for each in said], since)
        return replace(standing, heard=(question.time.astimezone(zone), followed.until.astimezone(zone)))

    async def of_dialogue(self, dialogue: int, since: datetime, until: datetime) -> Standing | None:
        """Of its opening question. None unless members' lines were read for that."""
        store = self._store
        if not (
            (question := await store.messages.opening(dialogue)) and await store.ledgers.verdicts(question.id)
        ):
            return None
        said = [each async for each in store.messages.stream(dialogue=dialogue, until=until)]
        return await self._of(question, said, since)

    async def with_members_points(self, decision: Decision) -> Decision:
        """Where members argued its question themselves, its main points are theirs, as they stood then."""
        store, asked, until = self._store, decision.asked, decision.time
        if not (asked and await store.ledgers.verdicts(asked.id)):
            return decision
        said = [each async for each in store.messages.stream(room=asked.room, since=asked.time, until=until)]
        standing = await self._of(asked, said, until)
        sides = []
        answers: list[tuple[int | None, str | None]] = [*enumerate(standing.question.answers)]
        for side, answer in answers or [(None, None)]:
            own = [unnamed(each.quote, standing) for each in standing.points if side in (None, each.side)]
            circles = [each for held in decision.sides if held.answer == answer for each in held.points]
            points = [*own, *(each for each in circles if each.source not in standing.sides)]
            sides += [Side(answer, points[: POINTS_A_SIDE + 1])] * bool(points)
        return replace(decision, sides=sides)

    async def _of(self, asked: Message, said: Sequence[Message], since: datetime) -> Standing:
        store, embedder = self._store, self._embedder
        turns = await store.messages.readable(each.id for each in said if each.is_turn and each.id > asked.id)
        vector, *vectors = await vectors_of([asked, *turns], store, embedder)
        links = await store.messages.links([each.id for each in (asked, *turns)])
        record = await store.ledgers.get(asked.id)
        ledger = Ledger.from_record(record) if record else Ledger(asked, "plain")

        def work() -> Standing:
            unsaid = [each for each in ledger.reasons() if not (each.holder or each.backers)]
            found = list(embedder.embed([each.text for each in unsaid])) if unsaid else []
            case = [
                Prepared(each.id, each.side if ledger.is_two_sided else None, _openly(each.text), own)
                for each, own in zip(unsaid, found, strict=True)
            ]
            answers = [_openly(each.text) for each in ledger.answers]
            groups = {line: number for number, own in enumerate(ledger.alike) for line in own}
            talk = [
                Line(
                    replace(as_turn(turn, links.get(turn.id)), speaker=turn.author or turn.speaker),
                    *(own, ledger.verdicts.get(turn.id), turn.reply_to, turn.time >= since),
                    groups.get(turn.id),
                )
                for turn, own in zip(turns, vectors, strict=True)
            ]
            opening = as_turn(asked, links.get(asked.id))
            question = Question(
                opening, vector, ledger.kind, answers, case, embedder.name, not ledger.uncompared()
            )
            names = {each.speaker for each in (asked, *said) if each.kind == "human"}
            return replace(standing_of(question, talk), names=sorted(names))

        return await asyncio.to_thread(work)


def _openly(text: str) -> str:
    return in_plain_sight(redact(text))
