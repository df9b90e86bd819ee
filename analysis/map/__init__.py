"""The map of a dialogue: sides, points, stands, decisions and open questions. All of it is quotation."""

from dataclasses import asdict, dataclass, field
from typing import Any

from analysis.digest.quotes import Quote
from analysis.map import outcomes, points, recorded, sides, threads
from analysis.map.decisions import Stated, decided
from analysis.map.judge import Judge
from analysis.map.points import Point
from analysis.map.sides import Motion, Stand
from analysis.talk import Talk


@dataclass(frozen=True)
class Map:
    sides: list[int | None] = field(default_factory=list)  # For each turn: 1 for the motion, -1 against.
    points: list[Point] = field(default_factory=list)  # Or, in talk that is no debate, its conversations.
    stands: list[Stand] = field(default_factory=list)
    granted: list[Quote] = field(default_factory=list)
    decisions: list[Stated] = field(default_factory=list)
    answers: tuple[str, ...] = ()  # What the sides are called, if it is not "in favour" and "against".

    @property
    def is_debate(self) -> bool:
        return any(self.sides)

    def shown_points(self) -> list[Point]:
        """Those that are clear. A side with none is shown by its best."""
        quoted = [each for each in self.points if each.quote.text]
        lacking = {1, -1} - {each.side for each in quoted if each.clear}
        best = [next((each for each in quoted if each.side == side), None) for side in lacking]
        return [each for each in quoted if each.clear or each in best]

    def point_of_turns(self) -> dict[int, int]:
        return {turn: index for index, point in enumerate(self.points) for turn in point.turns}

    def quotes(self) -> list[Quote]:
        held = [quote for point in self.points for quote in (point.quote, point.outcome)]
        held += [quote for each in self.decisions for quote in (each.words, each.count)]
        return list(filter(None, [*held, *(each.quote for each in self.stands), *self.granted]))

    def to_json(self) -> dict[str, Any]:
        found = {key: value for key, value in asdict(self).items() if key != "sides"}
        return found | {
            "decisions": [each["words"] | {"count": each["count"]} for each in found["decisions"]]
        }


def draw_map(talk: Talk, motion: Motion | None, judge: Judge | None) -> Map:
    decisions = decided(talk.turns)
    leanings = sides.leanings(talk, motion, judge) if motion else None
    if motion and motion.case and leanings is not None and any(turn.job for turn in talk.turns):
        members = leanings * [not turn.persona for turn in talk.turns]
        found = [*recorded.points(talk), *points.of_debate(talk, motion, members, judge)]
        granted = [*recorded.granted(talk), *outcomes.concessions(talk, sides.taken(members))]
        answers = motion.case.answers if motion.case.kind == "choice" else ()
        return Map(sides.taken(leanings), found, recorded.stands(talk), granted, decisions, answers)
    if motion and leanings is not None and any(taken := sides.taken(leanings)):
        found = points.of_debate(talk, motion, leanings, judge)
        return Map(taken, found, sides.stands(talk, taken), outcomes.concessions(talk, taken), decisions)
    if motion and 2 * sum(turn.persona for turn in talk.turns) >= len(talk.turns):
        found = points.of_views(talk, motion)
    else:
        found = points.of_conversations(talk, threads.conversations(talk))
    return Map([None] * len(talk.turns), found, decisions=decisions)
