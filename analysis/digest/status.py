"""A line or two on the latest turns."""

from collections.abc import Sequence

from analysis.basins.names import MEANINGS
from analysis.basins.scorer import label_windows
from analysis.fitted import fitted_for
from analysis.geometry import velocities
from analysis.metrics import novelties
from analysis.series import Floats
from analysis.talk import WINDOW, read_talk
from analysis.turns import Turn


def write_status(turns: Sequence[Turn], vectors: Floats, model: str) -> str:
    if len(turns) < 2:
        return "Too short for live metrics."
    talk = read_talk(turns[-WINDOW:], vectors[-WINDOW:])
    figures = (
        f"semantic velocity {velocities(talk.vectors).mean():z.2f}, novelty {novelties(talk).mean():z.2f}"
    )
    if windows := label_windows(talk, fitted_for(model, vectors.shape[1])):
        basin, confidence = windows[0].basin, min(windows[0].confidence, 0.99)
        pattern = f"The talk {MEANINGS[basin]}: **{basin}** (confidence {confidence:.0%})."
    else:
        pattern = f"A basin takes {WINDOW} turns{'' if talk.is_english else ' of English'}."
    return f"Last {len(talk.turns)} turns: {figures}. {pattern}"
