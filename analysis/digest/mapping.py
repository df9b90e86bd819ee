"""A dialogue's map in words. Each line is a quotation or a count, and links to the message behind it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from analysis.digest.contents import Digest, Outcome
from analysis.digest.labels import OUTCOMES
from analysis.digest.markup import linked, plain, quoted
from analysis.digest.quotes import Quote, shorten
from analysis.digest.story import Story
from analysis.map import Map
from analysis.map.points import Point

SIDES = {1: "In favour", -1: "Against"}


def side_name(digest: Digest, story: Story, side: int, most: int = 80) -> str:
    """A choice between two things has no side in favour."""
    answers = story.map.answers
    return shorten(answers[side < 0], most).rstrip(".") if answers else digest.say(SIDES[side])


@dataclass(frozen=True)
class Mapping:
    digest: Digest
    most: int  # The longest quotation.
    entries: int  # In a list.

    def outcomes(self, stories: Sequence[Story], recorded: Sequence[Outcome] = ()) -> list[str]:
        """What was decided, voted on and advised. Decisions are the last thing to be left out."""
        lines = {label: [each.text for each in recorded if each.label == label] for label in OUTCOMES}
        for each in (stated for story in stories for stated in story.map.decisions):
            quotes = filter(None, [each.words, each.count])
            lines["Decided"].append(" ".join(self._said(quote, max(self.most, 160)) for quote in quotes))
        return [
            self._list(label, own, 2 * self.entries + 2 if label == "Decided" else self.entries)
            for label, own in lines.items()
        ]

    def open_questions(self, stories: Sequence[Story]) -> str:
        return self._list(
            "Left open", [self._said(each) for story in stories for each in story.open_questions]
        )

    def story(self, story: Story) -> Iterator[str]:
        drawn, say = story.map, self.digest.say
        is_the_circles = 2 * story.shares[None] <= story.turns
        if story.opening and (
            drawn.is_debate or is_the_circles or not any(each.clear for each in drawn.points)
        ):
            verb = (
                "Carried over" if story.continued else "Asked" if "?" in story.opening.text else "Opened with"
            )
            yield f"**{linked(say(verb), story.opening.link)}:** {quoted(story.opening, self.most)}"
        if not drawn.is_debate:
            yield self._list(
                "Views" if is_the_circles else "Talked about",
                self._points(drawn, None),
                self.entries + 2 * is_the_circles,
            )
        for side in SIDES:
            if points := self._points(drawn, side):
                holders = [linked(_name(s.persona), s.quote.link) for s in drawn.stands if s.side == side]
                about = "; ".join(
                    filter(
                        None, [self.turns(drawn.sides.count(side)), ", ".join(holders[: self.entries + 3])]
                    )
                )
                yield "\n".join(
                    [
                        f"**{plain(side_name(self.digest, story, side))}** ({about})",
                        *(f"- {each}" for each in points[: max(self.entries, 1)]),
                    ]
                )
        moves = [f"{self._said(each.quote)} → {say(SIDES[each.side])}" for each in drawn.stands if each.moved]
        yield self._list("Changed sides", moves)
        yield self._list("Granted", [self._said(each) for each in drawn.granted])

    def turns(self, count: int) -> str:
        return (
            self.digest.say("1 turn") if count == 1 else self.digest.say("{count} turns", count=f"{count:,}")
        )

    def _points(self, drawn: Map, side: int | None) -> list[str]:
        return [self._point(each) for each in drawn.shown_points() if each.side == side]

    def _point(self, point: Point) -> str:
        count = f", {self.turns(len(point.turns))}" if len(point.turns) > 1 else ""
        outcome = f" → {self._said(point.outcome)}" if point.outcome else ""
        return f"{quoted(point.quote, self.most)} ({self._who(point.quote)}{count}){outcome}"

    def _said(self, quote: Quote, most: int | None = None) -> str:
        return f"{quoted(quote, most or self.most)} ({self._who(quote)})"

    def _who(self, quote: Quote) -> str:
        return linked(_name(quote.persona) if quote.persona else self.digest.say("a member"), quote.link)

    def _list(self, label: str, lines: Sequence[str], entries: int | None = None) -> str:
        heading, shown = (
            f"**{self.digest.say(label)}:**",
            lines[: self.entries if entries is None else entries],
        )
        if len(shown) == 1:
            return f"{heading} {shown[0]}"
        return "\n".join([heading, *(f"- {each}" for each in shown)]) if shown else ""


def _name(persona: str) -> str:
    return plain(shorten(persona, 32))
