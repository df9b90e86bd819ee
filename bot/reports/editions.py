"""Gathers what a digest is made from, for a room's days or for one dialogue."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from babel.dates import format_date

from analysis.dialogue import METHOD
from analysis.digest.contents import Digest, Past
from analysis.digest.story import Story, tell
from analysis.digest.tally import tally
from analysis.embeddings import Embedder
from analysis.map.judge import DEFAULT_JUDGE, Judge
from analysis.members.lines import meaning_of
from analysis.members.standing import Standing
from analysis.series import spread
from analysis.turns import Case, Injection, Job
from bot.locale import ENGLISH, language
from bot.reports.decisions import as_turn
from bot.reports.outcomes import outcomes_between
from bot.reports.standings import Standings
from bot.reports.vectors import vectors_of
from bot.rooms.base import CONSOLE, TERMINAL
from personas import Cast
from storage import Message, RoomRecord, Store
from storage.analyses import Span, orbits_in
from storage.progress import counted
from storage.redaction import redact
from storage.text.markup import in_plain_sight

DAY, NEVER = timedelta(days=1), datetime.max.replace(tzinfo=UTC)
ORBIT_POINTS = 120


@dataclass(frozen=True)
class _Told:
    story: Story
    result: dict[str, Any]
    persona_turns: list[int]
    places: list[tuple[int, int | None]]  # Each turn's id, and its number in the dialogue.
    dialogue: int
    times: tuple[datetime, datetime]  # Of its first and last turn.


class Editions:
    def __init__(
        self, store: Store, cast: Cast, embedder: Embedder, judge: Judge | None = DEFAULT_JUDGE
    ) -> None:
        self._judge = judge
        self._store = store
        self._cast = cast
        self._embedder = embedder
        self.standings = Standings(store, embedder)
        self._working = asyncio.Lock()  # One dialogue at a time, however many rooms are due.

    async def of_days(self, room: RoomRecord, first: date, last: date, zone: ZoneInfo) -> Digest | None:
        since, until = _midnight(first, zone), _midnight(last + DAY, zone)
        days = f"{last:%A} {last.day} {last:%B %Y}"
        if first != last:
            days = f"{first.day} {first:%B} to {last.day} {last:%B %Y}"
        if language() != ENGLISH:
            days = " – ".join(format_date(day, "long", language()) for day in dict.fromkeys([first, last]))
        digest = await self._of_period(f"{room.name}, {days}", room, since, until, zone)
        if not (digest.stories or digest.outcomes):
            return None
        return replace(digest, past=await self._past(room, first, first != last, zone), weekly=first != last)

    async def of_span(
        self, room: RoomRecord, since: datetime, until: datetime, zone: ZoneInfo
    ) -> Digest | None:
        """A followed question's standing is given even if nothing was said."""
        title = f"{room.name}, {since.astimezone(zone):%Y-%m-%d %H:%M %Z} →"
        digest = await self._of_period(title, room, since, until, zone)
        if not (digest.stories or digest.outcomes or digest.standing):
            return None
        return replace(digest, weekly=until - since > DAY)

    async def of_dialogue(self, dialogue: int, zone: ZoneInfo) -> Digest | None:
        told = await self._tell(dialogue, zone, None, None)
        if not (
            told and (began := told.story.began) and (record := await self._store.dialogues.get(dialogue))
        ):
            return None
        title, until = f"Dialogue {dialogue}, {began.day} {began:%B %Y, %H:%M %Z}", record.ended_at or NEVER
        return await self._digest(title, [told], record.room, began, until)

    async def story_of(self, dialogue: int) -> tuple[Story, list[tuple[int, int | None]]] | None:
        """With the id and number of each of its turns."""
        told = await self._tell(dialogue, ZoneInfo("UTC"), None, None)
        return (told.story, told.places) if told else None

    async def is_true_to_the_store(self, digest: Digest) -> bool:
        """Whether every quotation is, at this moment, in the message that it is taken from."""
        recorded = {source for each in digest.outcomes for source in each.sources}
        if len(await self._store.messages.among(recorded)) < len(recorded):
            return False
        quotes = digest.quotes()
        for start in range(0, len(quotes), 500):
            page = quotes[start : start + 500]
            sources = await self._store.messages.among({quote.source for quote in page})
            texts = {source.id: redact(source.text) for source in sources}
            if not all(quote.source in texts and quote.text in texts[quote.source] for quote in page):
                return False
        return True

    async def _digest(
        self, title: str, told: Sequence[_Told], room: str, since: datetime, until: datetime
    ) -> Digest:
        outcomes = await outcomes_between(self._store, room, since, until)
        main = max(told, key=lambda each: each.story.turns).persona_turns if told else []
        charted = [main[row] for row in spread(len(main), ORBIT_POINTS)]
        orbits = orbits_in(await self._store.analyses.snapshots(charted))
        tokens = await self._store.analyses.tokens([turn for each in told for turn in each.persona_turns])
        return Digest(
            title=title,
            stories=[each.story for each in told],
            tally=tally([(each.story.turns, each.result) for each in told]),
            colours={persona.name: persona.colour for persona in self._cast},
            orbits={name: np.array(points) for name, points in orbits.items()},
            tokens=tokens if any(tokens) else None,
            outcomes=outcomes,
            made_from=[
                *(source for each in outcomes for source in each.sources),
                *(turn for each in told for turn, _ in each.places),
                *(quote.source for each in told for quote in each.story.quotes()),
            ],
        )

    async def _of_period(
        self, title: str, room: RoomRecord, since: datetime, until: datetime, zone: ZoneInfo
    ) -> Digest:
        """With the standing of a followed question, or else of the longest dialogue that members led."""
        spans = await self._store.analyses.spans(room.id, since, until)
        told = [
            each
            for span in counted(spans, "Reading dialogues")
            if (each := await self._tell(span.dialogue, zone, since, until))
        ]
        digest = await self._digest(title, told, room.id, since, until)
        led = [each for each in told if 2 * len(each.persona_turns) < each.story.turns]
        standing: Standing | None = None
        if followed := await self._store.followed.during(room.id, since, until):
            standing = await self.standings.of_followed(followed, since, until, zone)
            led = [
                each
                for each in led
                if each.times[1] >= followed.question.time and each.times[0] < followed.until
            ]
        elif led := sorted(led, key=lambda each: each.story.turns)[-1:]:
            standing = await self.standings.of_dialogue(led[0].dialogue, since, until)
            standing = standing if standing and len(standing.points) > 1 else None
        hears_all = followed or room.id in (TERMINAL, CONSOLE) or room.id.startswith("import:")
        return replace(
            digest,
            standing=standing,
            in_standing=[each.story for each in led] if standing else (),
            heard=[] if hears_all else [each.times for each in told],
            made_from=[*digest.made_from, *(standing.sources() if standing else ())],
        )

    async def _past(self, room: RoomRecord, first: date, weekly: bool, zone: ZoneInfo) -> Past:
        """Cut as earlier digests were, so that their stored results serve again."""
        results, periods, step = [], 0, 7 if weekly else 1
        for back in range(7, 0, -step):
            since, until = (_midnight(first - days * DAY, zone) for days in (back, back - step))
            spans = await self._store.analyses.spans(room.id, since, until)
            periods += bool(spans)
            for span in counted(spans, "Reading earlier dialogues"):
                if result := await self._store.analyses.get(span, METHOD, self._embedder.name):
                    results.append((span.turns, result))
                elif told := await self._tell(span.dialogue, zone, since, until, judged=False):
                    results.append((told.story.turns, told.result))
        return Past(tally(results), periods)

    async def _tell(
        self,
        dialogue: int,
        zone: ZoneInfo,
        since: datetime | None,
        until: datetime | None,
        *,
        judged: bool = True,
    ) -> _Told | None:
        """Analyse afresh, and store the result."""
        store, model = self._store, self._embedder.name
        async with self._working:
            said = [m async for m in store.messages.stream(dialogue=dialogue, since=since, until=until)]
            turns, notes = [m for m in said if m.is_turn], [m for m in said if m.kind == "injection"]
            if not turns:
                return None
            opening = await store.messages.opening(dialogue)
            earlier = opening if opening and opening.id < turns[0].id else None
            links = await store.messages.links([m.id for m in (*said, earlier) if m])
            vectors, note_vectors = [await vectors_of(own, store, self._embedder) for own in (turns, notes)]
            ids = [turn.id for turn in turns]
            opening_vector = (await vectors_of([earlier], store, self._embedder))[0] if earlier else None
            sides = await store.analyses.dealt_sides(ids)
            dealt_with = {each.number for each in await store.decisions.recorded([turns[0].room])}
            # The sides of a later question say nothing of the opening one.
            dealt = {
                turn: side
                for turn, (side, question) in sides.items()
                if opening and question in (None, opening.id)
            }
            verdicts = await store.ledgers.verdicts(opening.id) if opening else {}
            case, jobs = await _on_record(store, opening)
            dealt |= {
                each.id: _side_of(each, verdicts[each.id], case) for each in turns if each.id in verdicts
            }
            times = turns[0].time.astimezone(zone), turns[-1].time.astimezone(zone)
            is_overheard = not any(each.kind == "persona" for each in turns) and await store.followed.during(
                turns[0].room, *times
            )

            def work() -> _Told:
                injections = [
                    Injection(redact(n.text), int(np.searchsorted(ids, n.id)), links.get(n.id), n.id)
                    for n in notes
                ]
                story = tell(
                    [
                        replace(
                            as_turn(turn, links.get(turn.id)), side=dealt.get(turn.id), job=jobs.get(turn.id)
                        )
                        for turn in turns
                    ],
                    vectors,
                    model,
                    injections=list(zip(injections, note_vectors, strict=True)),
                    began=turns[0].time.astimezone(zone),
                    earlier_opening=as_turn(earlier, links.get(earlier.id)) if earlier else None,
                    opening_erased=not opening and turns[0].turn is not None,
                    opening_vector=opening_vector,
                    judge=self._judge if judged and not is_overheard else None,
                    case=case,
                )
                stated = [each for each in story.map.decisions if each.words.source not in dealt_with]
                story = replace(story, map=replace(story.map, decisions=stated), dialogue=dialogue)
                personas = [turn.id for turn in turns if turn.kind == "persona"]
                places = [(turn.id, turn.turn) for turn in turns]
                return _Told(story, story.analysis.to_json(windows=False), personas, places, dialogue, times)

            told = await asyncio.to_thread(work)
        await store.analyses.save(Span(dialogue, ids[0], ids[-1], len(ids)), METHOD, model, told.result)
        return told


async def _on_record(store: Store, opening: Message | None) -> tuple[Case | None, dict[int, Job]]:
    """What the ledger of the opening question knows, and by turn. One from format 8 has no points."""
    record = await store.ledgers.get(opening.id) if opening else None
    if not (record and record.entries.get("searched")):
        return None, {}
    notes, jobs = record.notes, {}
    standing = {None, *(each["note"] for each in record.entries.get("points", ()))}
    for turn, job in (await store.analyses.jobs(record.question.dialogue or 0, record.question.id)).items():
        point, target = notes.get(job["point"]), notes.get(job["target"])
        aim = job["aim"] if job["point"] in standing else "dropped"  # A member has corrected its figure.
        jobs[turn] = Job(aim, point.text if point else "", target.through if target else None)
    answers = tuple(in_plain_sight(redact(notes[each].text)) for each in record.entries["answers"])
    return Case(record.entries["kind"], answers), jobs


def _side_of(line: Message, verdict: str, case: Case | None) -> int:
    side = meaning_of(line.text, verdict, 1, is_motion=bool(case and case.kind == "motion")).side
    return 0 if side is None else 1 - 2 * side


def _midnight(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone)
