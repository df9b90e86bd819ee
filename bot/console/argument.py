"""A dialogue's argument: its ledgers, and the map that its report draws. Every point leads to its turns."""

from collections.abc import Sequence
from dataclasses import asdict

from analysis.digest.quotes import Quote
from analysis.digest.story import Story
from analysis.map.points import Point
from bot.commands.views import sides_of
from bot.console.readings import kept
from bot.console.services import ConsoleServices
from bot.console.wire import Json, excerpt
from bot.debate.ledger import Ledger
from bot.reports.decisions import Record, as_turn
from storage import DialogueRecord

MOST_POINTS = 20
MOST_LINKS = 24  # Of one point.
_LISTS = ("granted", "decisions", "open_questions")


async def ledgers_of(console: ConsoleServices, dialogue: DialogueRecord) -> list[Json]:
    """Who holds which point on each question that was argued, the latest first."""
    records = [
        await console.store.ledgers.get(each) for each in await console.browsing.questions(dialogue.id)
    ]
    return [
        {
            "question": excerpt(ledger.question.text),
            "asked_in": ledger.question.id,
            "sides": list(map(asdict, sides_of(ledger))),
            "sources": await _sources(console, ledger),
        }
        for ledger in (Ledger.from_record(each) for each in records if each and each.entries)
        if ledger.points or ledger.sides
    ]


async def _sources(console: ConsoleServices, ledger: Ledger) -> dict[int, str]:
    """The names of the documents that its points come from, which may lie on the shelf."""
    documents = await console.store.messages.among(
        {each.passage[0] for each in ledger.points if each.passage}
    )
    return {each.id: each.speaker for each in documents}


async def map_of(console: ConsoleServices, dialogue: DialogueRecord) -> Json | None:
    """That of its report. None without turns, and while the circle talks: it would take the model's time."""
    coordinator = console.chat.circle.joined(dialogue.room) if console.chat else None
    if coordinator and coordinator.is_busy and not dialogue.ended_at:
        return None

    async def draw() -> Json:
        told = await console.sources_of(dialogue.room).reports.editions.story_of(dialogue.id)
        return await _without_words(console, *told) if told else {}

    if not (drawn := await kept(console, dialogue, "map", draw)):
        return None
    points = drawn["points"]
    quotes = [*(each[part] for each in points for part in ("quote", "outcome"))]
    quotes = [*filter(None, quotes), *(each for name in _LISTS for each in drawn[name])]
    texts = await _texts(console, [each["id"] for each in quotes])
    for quote in quotes:
        start, end = quote.pop("within")
        quote["text"] = texts.get(quote["id"], "")[start:end] + "…" * quote.pop("cut")
    return drawn | {"ended": bool(dialogue.ended_at), "decisions": await _decided(console, dialogue, drawn)}


async def _without_words(
    console: ConsoleServices, story: Story, places: Sequence[tuple[int, int | None]]
) -> Json:
    texts = await _texts(console, [each.source for each in story.quotes()])

    def placed(quote: Quote) -> Json:
        start = texts.get(quote.source, "").find(quote.text)
        within = [start, start + len(quote.text)] if start >= 0 else [0, 0]
        return {"id": quote.source, "within": within, "cut": quote.cut, "persona": quote.persona}

    def point(each: Point) -> Json:
        links = [
            {"id": places[row - 1][0], "turn": places[row - 1][1], "persona": story.personas[row - 1]}
            for row in each.turns[:MOST_LINKS]
        ]
        return {
            "side": each.side,
            "quote": placed(each.quote),
            "outcome": each.outcome and placed(each.outcome),
            "count": len(each.turns),
            "turns": links,
        }

    points = story.map.shown_points()
    return {
        "span": [places[0][1], places[-1][1]],
        "points": [point(each) for each in points[:MOST_POINTS]],
        "more": max(len(points) - MOST_POINTS, 0),
        "granted": list(map(placed, story.map.granted)),
        "decisions": [placed(each.words) for each in story.map.decisions],
        "open_questions": list(map(placed, story.open_questions)),
    }


async def _decided(console: ConsoleServices, dialogue: DialogueRecord, drawn: Json) -> list[Json]:
    """Those that members stated, as hosts have since dealt with them, and those that hosts recorded."""
    rows, record = await console.store.decisions.recorded([dialogue.room]), Record(console.store)
    stated = [each for each in drawn["decisions"] if all(each["id"] != row.number for row in rows)]
    rows = [each for each in rows if dialogue.started_at <= each.time <= (dialogue.ended_at or each.time)]
    recorded = filter(None, [await record.recorded(each) for each in rows])
    return [
        *stated,
        *({"id": each.words.source, "text": each.words.text, "persona": None} for each in recorded),
    ]


async def _texts(console: ConsoleServices, messages: Sequence[int]) -> dict[int, str]:
    return {each.id: as_turn(each).text for each in await console.store.messages.among(messages)}
