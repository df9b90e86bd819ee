"""Measures of English wording: sentiment, hedging, how far personas differ, and the moves of an argument."""

from dataclasses import dataclass

import numpy as np

from analysis.series import Floats
from analysis.talk import Talk

SHORT_QUESTION_WORDS = 35


@dataclass(frozen=True)
class Dialectic:
    challenge_density: float  # Phrases a turn.
    politeness_overhead: float  # Phrases a turn.
    refuting_question_rate: float  # Share of turns.
    moves: dict[str, int]  # Turns of each kind.


@dataclass(frozen=True)
class Rhetoric:
    sentiment_mean: float
    sentiment_variance: float
    hedging: float  # Phrases a word, as are the next two.
    certainty: float
    self_disclosure: float
    question_rate: float
    affective_divergence: float | None
    dialectic: Dialectic


def rhetoric(talk: Talk) -> Rhetoric | None:
    if not talk.is_english:
        return None
    wording, english = talk.wording, talk.wording.english
    counts = {kind: each[english] for kind, each in wording.counts.items()}
    words = max(wording.length[english].sum(), 1)
    return Rhetoric(
        sentiment_mean=float(wording.sentiment[english].mean()),
        sentiment_variance=float(wording.sentiment[english].var()),
        hedging=float((counts["hedge"] + counts["doubt"]).sum() / words),
        certainty=float(counts["certainty"].sum() / words),
        self_disclosure=float(counts["disclosure"].sum() / words),
        question_rate=float(np.mean(wording.questions[english] > 0)),
        affective_divergence=_divergence(talk),
        dialectic=_dialectic(counts, wording.questions[english], wording.length[english]),
    )


def _divergence(talk: Talk) -> float | None:
    """Between the personas, or between all speakers if none is a persona. No speaker's own figure is kept."""
    wording = talk.wording
    personas = np.array([turn.persona for turn in talk.turns])
    used = wording.english & (personas if personas.any() else True)
    speakers = np.unique(talk.speakers[used], return_inverse=True)[1]
    if speakers.max(initial=0) < 1:
        return None
    sentiment = np.bincount(speakers, wording.sentiment[used]) / np.bincount(speakers)
    hedges = np.bincount(speakers, (wording.counts["hedge"] + wording.counts["doubt"])[used])
    hedging = hedges / np.maximum(np.bincount(speakers, wording.length[used]), 1)
    return float(
        np.mean([np.tanh(each.std() / max(abs(each.mean()), 1e-9)) for each in (sentiment, hedging)])
    )


def _dialectic(counts: dict[str, Floats], questions: Floats, length: Floats) -> Dialectic:
    challenges = counts["dissent"] > 0
    asks = (questions >= 2) | ((questions == 1) & (length < SHORT_QUESTION_WORDS))
    names = np.array(["antithesis", "question", "synthesis", "antithesis", "thesis", "build"])
    tests = [asks & challenges, asks, counts["synthesis"] > 0, challenges, counts["thesis"] > 0]
    moves = names[np.select(tests, range(len(tests)), len(tests))]
    return Dialectic(
        challenge_density=float(counts["dissent"].mean()),
        politeness_overhead=float(counts["politeness"].mean()),
        refuting_question_rate=float(np.mean((questions > 0) & challenges)),
        moves={name: int(np.sum(moves == name)) for name in sorted(set(names.tolist()))},
    )
