"""A dialogue's map, with every point linked to the turns that make it."""

from analysis.digest.quotes import Quote
from analysis.map.points import Point
from bot.console.desk import Desk
from bot.console.panels import READ_TURNS
from bot.console.wire import Json
from storage import DialogueRecord

MOST_POINTS = 20
MOST_LINKS = 24  # Of one point.


async def map_of(desk: Desk, dialogue: DialogueRecord) -> Json | None:
    """An ended dialogue's is that of its report. None without turns.

    An open one is drawn again at every turn, so it reads only the latest, and gives members no
    sides: the judge would take the processor from the model that is writing.
    """
    ended = bool(dialogue.ended_at)
    latest = [] if ended else await desk.store.analyses.recent_turns(dialogue.id, READ_TURNS)
    editions = desk.sources_of(dialogue.room).reports.editions
    if not (told := await editions.story_of(dialogue.id, latest[0].time if latest else None, judged=ended)):
        return None
    story, places = told

    def point(each: Point) -> Json:
        links = [
            {"id": places[row - 1][0], "turn": places[row - 1][1], "persona": story.personas[row - 1]}
            for row in each.turns[:MOST_LINKS]
        ]
        return {
            "side": each.side,
            "quote": _quoted(each.quote),
            "outcome": each.outcome and _quoted(each.outcome),
            "count": len(each.turns),
            "turns": links,
        }

    points = [each for each in story.map.points if each.quote.text]
    return {
        "ended": ended,
        "answers": story.map.answers,
        "span": [places[0][1], places[-1][1]],
        "points": [point(each) for each in points[:MOST_POINTS]],
        "more": max(len(points) - MOST_POINTS, 0),
        "granted": [_quoted(each) for each in story.map.granted],
        "decisions": [_quoted(each.words) for each in story.map.decisions],
        "open_questions": [_quoted(each) for each in story.open_questions],
    }


def _quoted(quote: Quote) -> Json:
    return {"id": quote.source, "text": quote.text + "…" * quote.cut, "persona": quote.persona}
