"""From overlapping windows to one sequence of basins, with residence times and transitions."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from analysis.basins.names import CONFLICT, INQUIRY, MIMICRY, QUARREL, TRANSITIONAL
from analysis.basins.scorer import Window
from analysis.talk import WINDOW

SOURED_SHARE = 1 / 3  # A dispute that spent this much of its turns in a quarrel is called one.


@dataclass(frozen=True)
class Episode:
    basin: str
    first: int
    last: int
    confidence: float = 0.0  # The mean of its windows'.

    @property
    def length(self) -> int:
        return self.last - self.first + 1


@dataclass(frozen=True)
class Basins:
    basin: str  # The one that held longest, unless that is a dispute that soured.
    confidence: float  # Its mean probability over all windows.
    scorer: str  # The embedding model that it was fitted for, or "words".
    sequence: list[Episode]
    residence: dict[str, int]  # Turns in each basin, the longest first.
    transitions: dict[str, dict[str, int]]  # From, to, how often.
    inquiry_ratio: float | None  # Inquiry's share of the turns in Inquiry or Mimicry.
    windows: list[Window]

    @property
    def clearest(self) -> Window:
        """The window that shows the main basin best."""
        return max((w for w in self.windows if w.basin == self.basin), key=lambda w: w.confidence)

    def windows_of(self, episode: Episode) -> list[Window]:
        return [w for w in self.windows if episode.first <= w.first + WINDOW // 2 <= episode.last]

    def at(self, turn: int) -> str | None:
        return next(
            (episode.basin for episode in self.sequence if episode.first <= turn <= episode.last), None
        )


def timeline(windows: list[Window], scorer: str) -> Basins | None:
    if not windows:
        return None
    sequence = _episodes(windows)
    residence: Counter[str] = Counter()
    for episode in sequence:
        residence[episode.basin] += episode.length
    transitions: dict[str, dict[str, int]] = {}
    for (old, new), count in Counter(pairwise(episode.basin for episode in sequence)).items():
        transitions.setdefault(old, {})[new] = count
    basin, confidence = _overall(windows, residence)
    either = residence[INQUIRY] + residence[MIMICRY]
    ratio = residence[INQUIRY] / either if either else None
    return Basins(
        basin, confidence, scorer, sequence, dict(residence.most_common()), transitions, ratio, windows
    )


def _overall(windows: list[Window], residence: Counter[str]) -> tuple[str, float]:
    if residence[TRANSITIONAL] * 2 > residence.total():
        return TRANSITIONAL, float(np.mean([w.confidence for w in windows if w.basin == TRANSITIONAL]))
    mean = {b: float(np.mean([w.probabilities[b] for w in windows])) for b in residence if b != TRANSITIONAL}
    basin = max(mean, key=lambda name: (residence[name], mean[name]))
    if basin == CONFLICT and residence[QUARREL] >= SOURED_SHARE * (residence[CONFLICT] + residence[QUARREL]):
        basin = QUARREL
    return basin, mean[basin]


def _episodes(windows: list[Window]) -> list[Episode]:
    """Each turn takes the label of the window whose middle is nearest, if any window holds it."""
    borders = [(one.first + other.first + WINDOW - 1) // 2 for one, other in pairwise(windows)]
    episodes: list[Episode] = []
    total, count = 0.0, 0
    for window, after, through in zip(windows, [0, *borders], [*borders, windows[-1].last], strict=True):
        first, last = max(window.first, after + 1), min(window.last, through)
        if episodes and (episodes[-1].basin, episodes[-1].last + 1) == (window.basin, first):
            first, total, count = episodes.pop().first, total + window.confidence, count + 1
        else:
            total, count = window.confidence, 1
        episodes.append(Episode(window.basin, first, last, total / count))
    return episodes
