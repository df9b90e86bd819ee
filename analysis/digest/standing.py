"""Where a question stands, in words. Each member's line is a quotation, linked to its message."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from analysis.digest.markup import linked, plain, quoted, units_seen
from analysis.digest.quotes import LONGEST, Quote, shorten
from analysis.members.standing import Point, Standing, missing_points

MOST_SEEN = 2800  # Units. Two posts on Discord, and the links take as much again.
# From the fullest form down: the longest quotation, and the most entries in a list.
_FORMS = ((200, 8), (160, 6), (130, 5), (110, 4), (100, 3), (80, 2), (60, 1))
IN_FULL = LONGEST, 200
SIDES = ("In favour", "Against")


def write_standing(standing: Standing, say: Callable[..., str], *, in_full: bool = False) -> str:
    for most, entries in [IN_FULL] if in_full else _FORMS:
        if units_seen(text := _Writer(standing, say, most, entries).text()) <= MOST_SEEN:
            break
    return text


def standing_json(standing: Standing) -> dict[str, Any]:
    def listed(points: Sequence[Point]) -> list[dict[str, Any]]:
        return [
            {"side": each.side, "members": len(each.lines), "new": each.is_new}
            | {
                "text": unnamed(each.quote, standing).text,
                "source": each.quote.source,
                "link": each.quote.link,
            }
            for each in points
        ]

    lists = {
        name: listed(getattr(standing, name))
        for name in ("points", "compromises", "changes", "open_questions")
    }
    unraised = [{"side": each.side, "text": each.text} for each in missing_points(standing)]
    question = standing.question
    return {"question": question.turn.text, "answers": question.answers, **lists, "unraised": unraised}


def unnamed(quote: Quote, standing: Standing) -> Quote:
    """With a mark in place of each mention, and of each member's name."""
    names = {
        form
        for name in standing.names
        for each in (name, *name.split()[:1])
        for form in (each, each.capitalize())
    }
    named = "".join(f"|{re.escape(name)}" for name in sorted(names, key=len, reverse=True) if len(name) > 1)
    return replace(quote, text=re.sub(rf"(?<!\w)(?:@[\w.:-]*\w{named})(?!\w)", "[…]", quote.text))


@dataclass(frozen=True)
class _Writer:
    standing: Standing
    say: Callable[..., str]
    most: int  # The longest quotation.
    entries: int  # In a list.

    def text(self) -> str:
        standing, say, asked = self.standing, self.say, self.standing.question.turn
        words = " ".join(re.sub(r"^(?:@\w+\W*)+", "", asked.text).split())
        question = quoted(unnamed(Quote(words, asked.id, None, None), standing))
        sides = [self._side(side) for side in range(len(standing.question.answers))]
        parts = [
            f"**{linked(say('Where it stands'), asked.link)}:** {question}",
            *self._by_side(sides),
            self._points(say("Compromises"), standing.compromises),
            self._points(say("Changed their mind"), standing.changes[::-1]),
            self._points(say("Left open"), standing.open_questions),
            self._list(say("Nobody has raised (the circle's own points)"), self._missing(sides)),
            self._basis(),
        ]
        return "\n\n".join(filter(None, parts))

    def _by_side(self, sides: Sequence[str]) -> list[str]:
        points = self.standing.points
        sided = [each for each in points if each.side is not None]
        if 2 * len(sided) < len(points):  # A few would pass for the whole of a side.
            sided = []
        rest = [each for each in points if each.side is None or not sided]
        roomier = replace(self, entries=max(2 * self.entries - len(sided), self.entries))
        return [
            *(
                self._points(name, [each for each in sided if each.side == at])
                for at, name in enumerate(sides)
            ),
            roomier._points(self.say("Other points" if sided else "Views"), rest),
        ]

    def _side(self, side: int) -> str:
        question = self.standing.question
        return (
            self.say(SIDES[side])
            if question.kind == "motion"
            else plain(shorten(question.answers[side], 80).rstrip("."))
        )

    def _points(self, heading: str, points: Sequence[Point]) -> str:
        """What is new is not crowded out by what has long been said."""
        kept = {*[each.quote for each in points if each.is_new][: self.entries // 2]}
        kept |= {*[each.quote for each in points if each.quote not in kept][: self.entries - len(kept)]}
        lines = [self._point(each) for each in points if each.quote in kept]
        if more := len(points) - len(lines):
            lines.append(self.say("{count} more in the full report", count=more))
        return self._list(heading, lines)

    def _point(self, point: Point) -> str:
        count, say = len(point.lines), self.say
        who = linked(say("a member") if count == 1 else say("{count} members", count=count), point.quote.link)
        is_marked = point.is_new and not all(each.is_new for each in self.standing.points)
        marks = ", ".join([who, *[say("new")] * is_marked])
        return f"{quoted(unnamed(point.quote, self.standing), self.most)} ({marks})"

    def _missing(self, sides: Sequence[str]) -> list[str]:
        return [
            plain(each.text) + (f" ({sides[each.side]})" if sides and each.side is not None else "")
            for each in missing_points(self.standing)
        ]

    def _basis(self) -> str:
        standing, say = self.standing, self.say
        said = [
            say(
                "Messages on the question: {count}. Members who wrote them: {members}.",
                count=len(standing.said),
                members=standing.members,
            )
        ]
        if standing.unread:
            said += [say("Messages that no model has sorted yet: {count}.", count=standing.unread)]
        if standing.heard:
            since, until = standing.heard[0], standing.heard[1] - timedelta(microseconds=1)
            said += [
                say(
                    "Followed from {since} to {until}.",
                    since=f"{since:%Y-%m-%d %H:%M}",
                    until=f"{until:%Y-%m-%d %H:%M %Z}",
                )
            ]
        return " ".join(said)

    @staticmethod
    def _list(heading: str, lines: Sequence[str]) -> str:
        return "\n".join([f"**{heading}**", *(f"- {each}" for each in lines)]) if lines else ""
