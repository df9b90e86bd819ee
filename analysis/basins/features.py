"""What the basin scorer sees in each turn. A window's feature is the mean over its turns, so every label
can be traced to the turns behind it. The names are shown to readers as evidence.
"""

import numpy as np

from analysis.basins.names import SCORED
from analysis.fitted import project
from analysis.series import Floats
from analysis.talk import WINDOW, Talk
from analysis.topics import content_words

PHRASES = {
    "assent": "assent",
    "dissent": "dissent",
    "concession": "concessions",
    "negation": "negation",
    "hedge": "hedging",
    "doubt": "admitted doubt",
    "testing": "talk of checking",
    "reasoning": "giving reasons",
    "praise": "praise",
    "feeling": "words of feeling",
    "disclosure": "personal stories",
    "communion": "talk of what is shared",
    "self_watching": "self-examination",
    "abstraction": "stock abstractions",
    "abstract_noun": "abstract nouns",
    "play": "playful prompts",
    "detachment": "changes of subject",
    "greeting": "greetings and thanks",
    "practical": "practical matters",
    "first_person": "'I'",
    "second_person": "'you'",
    "pointing": "pointing back",
}
SOURING = {"attack": "personal attacks", "stalemate": "digging in"}


def turn_features(talk: Talk, directions: Floats | None) -> dict[str, Floats]:
    """Questions are left out on purpose: personas end nearly every turn with one, whatever the basin."""
    wording = talk.wording
    # The root of a damped rate means about the same in a line of chat as in a paragraph.
    features = {name: np.sqrt(wording.counts[kind] / (wording.length + 8)) for kind, name in PHRASES.items()}
    # One insult sours a turn of any length.
    features |= {name: np.sqrt(np.minimum(wording.counts[kind], 3)) for kind, name in SOURING.items()}
    features["warm sentiment"] = np.tanh(np.arctanh(wording.sentiment) * np.sqrt(20 / (wording.length + 8)))
    features["long words"] = np.array([sum(len(w) > 7 for w in own) for own in wording.words]) / (
        wording.length + 2
    )
    features["others' words reused"] = _reuse(talk)
    if directions is None:
        return features
    features |= _closeness(talk)
    likeness = project(talk.vectors, directions[: len(SCORED)])
    return features | {f"turns that sound like {name}": likeness[:, i] for i, name in enumerate(SCORED)}


def _reuse(talk: Talk) -> Floats:
    stems = [{word[:5] for word in content_words(own)} for own in talk.wording.words]
    speakers = talk.speakers.tolist()
    shares = np.zeros(len(stems))
    for t, own in enumerate(stems):
        heard = set().union(*(stems[s] for s in range(max(t - 3, 0), t) if speakers[s] != speakers[t]))
        shares[t] = len(own & heard) / (len(own) + 2)
    return np.sqrt(shares)


def _closeness(talk: Talk) -> dict[str, Floats]:
    cosines = talk.cosines[1:, : WINDOW - 1]
    found = {
        "closeness to the turn before": cosines[:, 0],
        "staying on one subject": np.nanmean(cosines, axis=1),
        "answering the last turn above others": cosines[:, 0] - np.nanmax(cosines, axis=1),
    }
    mine, theirs = (nearest[1:] for nearest in _nearest(talk))
    found["following oneself rather than others"] = np.nan_to_num(mine - theirs)
    # Where conversations are interleaved, a reply is seldom to the turn before.
    found["taking up what someone said"] = np.where(np.isnan(theirs), mine, theirs)
    return {name: np.concatenate([values[:1], values]) for name, values in found.items()}


def _nearest(talk: Talk) -> list[Floats]:
    """A turn's cosine to the nearest of its speaker's recent turns, and of anyone else's. NaN for none."""
    earlier = np.arange(len(talk.turns))[:, None] - np.arange(1, WINDOW)
    own = talk.speakers[np.maximum(earlier, 0)] == talk.speakers[:, None]
    cosines = talk.cosines[:, : WINDOW - 1]
    return [np.fmax.reduce(np.where(whose, cosines, np.nan), axis=1) for whose in (own, ~own)]
