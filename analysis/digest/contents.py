"""What a digest is made from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from analysis.dialogue import METHOD
from analysis.digest.quotes import Quote
from analysis.digest.standing import standing_json
from analysis.digest.story import Story
from analysis.digest.tally import Tally
from analysis.members.standing import Standing
from analysis.series import Floats

MOST_SPANS = 4


@dataclass(frozen=True)
class Past:
    """The seven days before."""

    tally: Tally
    periods: int  # How many of the days had talk; for a weekly digest, 1.


@dataclass(frozen=True)
class Outcome:
    """A recorded decision, a vote or a council's advice, as one line of Markdown."""

    label: str
    text: str
    sources: Sequence[int]  # The ids of the messages that it quotes.


@dataclass(frozen=True, eq=False)
class Digest:
    title: str
    stories: list[Story]  # In order of time. Outcomes and a standing need none.
    tally: Tally
    colours: dict[str, str] = field(default_factory=dict)
    orbits: dict[str, Floats] = field(default_factory=dict)  # In the main story; column 0 is the topic.
    tokens: tuple[int, int] | None = None  # Read and written.
    past: Past | None = None
    weekly: bool = False
    translations: Mapping[str, str] = field(default_factory=dict)  # Of the note's labels.
    made_from: Sequence[int] = ()  # The ids of its messages.
    outcomes: Sequence[Outcome] = ()
    standing: Standing | None = None  # Of a question that members talked over among themselves.
    in_standing: Sequence[Story] = ()  # Those that it speaks for.
    heard: Sequence[tuple[datetime, datetime]] = ()  # When Circle was reading, if it missed the rest.

    @property
    def told_apart(self) -> list[Story]:
        return [each for each in self.stories if each not in self.in_standing]

    def only_news(self) -> "Digest | None":
        """Without the talk and its standing, if members only chatted beside the question that they follow."""
        decided = any(each.map.decisions for each in self.stories)
        if self.told_apart or decided or (self.standing and self.standing.has_news):
            return self
        return replace(self, stories=[], standing=None, heard=()) if self.outcomes else None

    @property
    def coverage(self) -> str:
        if not self.heard:
            return ""
        spans = dict.fromkeys(f"{since:%H:%M}–{until:%H:%M}" for since, until in self.heard)
        times = "" if self.weekly or len(spans) > MOST_SPANS else f" ({', '.join(spans)})"
        return f"{self.say('This covers only the time in which a dialogue was open')}{times}."

    @property
    def recalled(self) -> list[int]:
        """The ids of the messages behind its outcomes and its standing, which may be of earlier days."""
        found = [source for each in self.outcomes for source in each.sources]
        return sorted({*found, *(self.standing.sources() if self.standing else ())})

    def quotes(self) -> list[Quote]:
        own = self.standing.quotes() if self.standing else ()
        return [*own, *(quote for story in self.stories for quote in story.quotes())]

    def say(self, label: str, **values: object) -> str:
        return self.translations.get(label, label).format(**values)

    @cached_property
    def main(self) -> Story:
        return max(self.stories, key=lambda story: story.turns)

    @property
    def shares(self) -> list[tuple[str | None, float]]:
        """Personas by their share of the turns, and last all people together."""
        turns: Counter[str | None] = Counter()
        for story in self.stories:
            turns.update(story.shares)
        ranked = sorted(turns.items(), key=lambda item: (item[0] is None, -item[1]))
        return [(name, count / self.tally.turns) for name, count in ranked]

    def to_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "method": METHOD,
            "totals": asdict(self.tally),
            "shares": {name: share for name, share in self.shares if name},
            "people_share": dict(self.shares).get(None, 0.0),
            "tokens": self.tokens and {"read": self.tokens[0], "written": self.tokens[1]},
            "previous_seven_days": self.past and asdict(self.past),
            "outcomes": [{"label": each.label, "markdown": each.text} for each in self.outcomes],
            "standing": self.standing and standing_json(self.standing),
            "recalled": self.recalled,
            "dialogues": [story.to_json() for story in self.stories],
        }
