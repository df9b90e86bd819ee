"""How far each turn agrees. Three weak signs are added with equal weight; read it over several turns."""

import numpy as np

from analysis.fitted import project
from analysis.series import Floats
from analysis.talk import Talk

# About one standard deviation of each sign.
PHRASE_SCALE, SENTIMENT_SCALE = 1.5, 0.6


def stances(talk: Talk, directions: Floats | None) -> Floats:
    """Above 0 leans to agreement. NaN for a turn that is not in English."""
    wording = talk.wording
    opening = wording.opening
    confronting = opening["negation"] + opening["second_person"] + np.minimum(wording.questions, 2)
    phrases = 1.5 * opening["assent"] + 0.5 * opening["praise"] - opening["dissent"] - opening["insult"]
    signs = [
        np.clip((phrases - 0.3 * confronting) / PHRASE_SCALE, -2, 2),
        wording.sentiment / SENTIMENT_SCALE / 2,
    ]
    if directions is not None:
        signs.append(project(talk.vectors, directions[-1:])[:, 0])
    return np.where(wording.english, np.mean(signs, axis=0), np.nan)
