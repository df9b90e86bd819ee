"""All that a digest keeps of one dialogue. It is small, so a busy day is read one dialogue at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

import numpy as np
from sklearn.utils.extmath import randomized_svd

from analysis.dialogue import Analysis, analyze_talk
from analysis.digest import moments
from analysis.digest.moments import Disagreement, Steering, Turning
from analysis.digest.quotes import Quote, lines, quote
from analysis.map import Map, draw_map
from analysis.map.judge import Judge
from analysis.map.sides import Motion
from analysis.series import Floats, Indices, spread
from analysis.talk import Talk, read_talk
from analysis.topics import Topics
from analysis.turns import Case, Injection, Turn

PATH_POINTS = 60
FAR = 0.2  # A cosine. Of people's arguments on a motion, about one in a thousand is further from it.
FEWEST_WORDS = 5  # "I agree" is far from any question.


@dataclass(frozen=True, eq=False)
class Path:
    """Turns, or an even sample of them, on the plane in which the dialogue moved most."""

    turns: Indices  # Numbered from 1.
    personas: list[str | None]
    points: Floats


@dataclass(frozen=True, eq=False)
class Story:
    analysis: Analysis
    began: datetime | None
    continued: bool  # Its opening came before these turns.
    opening: Quote | None
    shares: Counter[str | None]  # Turns by persona. All people together are None.
    first_topics: list[str]
    last_topics: list[str]
    turnings: list[Turning]
    disagreement: Disagreement | None
    open_questions: list[Quote]
    steerings: list[Steering]
    links: dict[int, str]  # To the turns behind basin labels.
    path: Path
    map: Map = field(default_factory=Map)
    personas: Sequence[str | None] = ()  # Who spoke each turn. People are None.
    far_turns: int | None = None  # From the opening, if that is a question or a motion.
    is_staged: bool = False  # Most turns did a job that a debate's ledger gave them.
    dialogue: int | None = None  # Its id in the store.
    numbers: dict[int, int] = field(default_factory=dict)  # In the transcript, by each turn's place here.

    def number_of(self, place: int) -> int:
        """What the transcript calls the turn that stands at this place, counted from 1."""
        return self.numbers.get(place, place)

    @property
    def turns(self) -> int:
        return self.shares.total()

    def quotes(self) -> Iterator[Quote]:
        yield from [self.opening] if self.opening else []
        yield from (turning.quote for turning in self.turnings)
        yield from [self.disagreement.claim, self.disagreement.reply] if self.disagreement else []
        yield from (*self.open_questions, *self.map.quotes())
        yield from (steering.note for steering in self.steerings)

    def to_json(self) -> dict[str, Any]:
        return {
            "dialogue": self.dialogue,
            "began": self.began and self.began.isoformat(timespec="seconds"),
            "continued": self.continued,
            "turns": self.turns,
            "opening": self.opening and asdict(self.opening),
            "far_turns": self.far_turns,
            "first_topics": self.first_topics,
            "last_topics": self.last_topics,
            "turnings": [asdict(turning) for turning in self.turnings],
            "disagreement": self.disagreement and asdict(self.disagreement),
            "open_questions": [asdict(question) for question in self.open_questions],
            "injections": [asdict(steering) | {"outcome": steering.outcome} for steering in self.steerings],
            **self.map.to_json(),
        } | self.analysis.to_json()


def tell(
    turns: Sequence[Turn],
    vectors: Floats,
    model: str | None,
    *,
    injections: Sequence[tuple[Injection, Floats]] = (),
    began: datetime | None = None,
    earlier_opening: Turn | None = None,
    opening_erased: bool = False,
    opening_vector: Floats | None = None,
    judge: Judge | None = None,
    case: Case | None = None,
) -> Story:
    """There must be at least one turn.

    Each injection comes with its embedding, and so may an earlier opening.
    """
    talk = read_talk(turns, vectors)
    analysis, topics = analyze_talk(talk, model), Topics(talk)
    opening, part = earlier_opening or turns[0], max(len(turns) // 3, min(len(turns), 6))
    first_topics = topics.of(slice(part))
    last_topics = topics.of(slice(-part, None)) if len(turns) >= 2 * part else []
    shown = {n for window in analysis.basins.windows for n in window.turns} if analysis.basins else set()
    vector = opening_vector if earlier_opening else talk.vectors[0]
    motion = (
        None if vector is None or opening_erased else Motion(opening.text, vector, not earlier_opening, case)
    )
    drawn = draw_map(talk, motion, judge)
    return Story(
        analysis=analysis,
        began=began,
        continued=earlier_opening is not None,
        opening=None
        if opening_erased
        else next((quote(opening, line) for line in lines(opening.text)), None),
        shares=Counter(turn.speaker if turn.persona else None for turn in turns),
        first_topics=first_topics,
        last_topics=[word for word in last_topics if word not in first_topics],
        turnings=moments.turnings(talk, topics),
        disagreement=moments.disagreement(talk, analysis),
        open_questions=[
            each for each in moments.open_questions(talk) if each.turn != 1 or not drawn.is_debate
        ],
        steerings=[moments.steering(talk, analysis, topics, note, vector) for note, vector in injections],
        links={number: link for number in shown if (link := turns[number - 1].link)},
        path=_path(talk),
        map=drawn,
        numbers={place: turn.number for place, turn in enumerate(turns, 1) if turn.number},
        personas=[turn.speaker if turn.persona else None for turn in turns],
        far_turns=_far_turns(talk, motion) if motion and (drawn.is_debate or "?" in motion.text) else None,
        is_staged=2 * sum(bool(turn.job) for turn in turns) > len(turns),
    )


def _far_turns(talk: Talk, motion: Motion) -> int:
    return int(np.sum((talk.vectors @ motion.vector < FAR) & (talk.wording.length >= FEWEST_WORDS)))


def _path(talk: Talk) -> Path:
    rows = spread(len(talk.turns), PATH_POINTS)
    sample = talk.vectors[rows] - talk.vectors[rows].mean(axis=0)
    # The plane is that of the smoothed path. That of single turns shows who spoke, not where the talk went.
    nearness = np.exp(-0.5 * (np.subtract.outer(rows, rows) / max(len(talk.turns) / 20, 0.6)) ** 2)
    smooth = nearness / nearness.sum(axis=1, keepdims=True) @ sample
    plane = randomized_svd(smooth, 2, random_state=0)[2]
    points = np.pad((0.6 * smooth + 0.4 * sample) @ plane.T, ((0, 0), (0, 2 - len(plane))))
    points *= np.where(points[0] > points[-1], -1, 1)  # So that it reads from left to right.
    personas = [talk.turns[row].speaker if talk.turns[row].persona else None for row in rows]
    return Path(rows + 1, personas, points)
