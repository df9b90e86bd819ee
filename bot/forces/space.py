"""Where personas and messages sit.

Raw embeddings are all about equally far apart, so no pull would stand out. We keep only the directions in
which the cast's homes differ, turn them so that coordinate 0 is the topic axis, and put everything on the
unit sphere there. The `line` space is coordinate 0 alone.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.embeddings import Vectors
from analysis.series import Floats, unit
from bot.config import ForceSettings
from personas import Cast


@dataclass(frozen=True, eq=False)
class Space:
    homes: Floats
    topics: tuple[Floats, ...]  # For each persona, where its topics lie.
    topic_embeddings: tuple[Floats, ...]  # The same before projection: the lens, then each topic.
    projection: Floats  # From an embedding to the sphere's coordinates.
    fingerprint: str  # Saved bodies only make sense in a space with the same one.

    @cached_property
    def across(self) -> Floats:
        """For drawing `meaning`: a direction across the topic axis that keeps the closest homes apart."""
        directions = unit(np.random.default_rng(0).normal(size=(2000, self.homes.shape[1] - 1)))
        first, second = np.triu_indices(len(self.homes), 1)
        gaps = self.homes[first] - self.homes[second]
        closest = np.hypot(gaps[:, :1], gaps[:, 1:] @ directions.T).min(axis=0, initial=np.inf)
        return np.asarray(directions[closest.argmax()], dtype=float)

    def place(self, embedding: Vectors) -> Floats:
        return unit(embedding @ self.projection)[..., : self.homes.shape[1]]

    def nearest_lens(self, embedding: Vectors) -> int:
        """The row of the persona whose lens a text fits best, in either space."""
        lenses = unit(np.array([own.mean(axis=0) for own in self.topic_embeddings]) @ self.projection)
        return int((lenses @ (embedding @ self.projection)).argmax())


def build_space(
    cast: Cast, settings: ForceSettings, embed: Callable[[Sequence[str]], Vectors], embedder_name: str
) -> Space:
    phrases = [[persona.lens, *persona.topics] for persona in cast]
    groups = [settings.subjects, *phrases]
    texts = [text for group in groups for text in group]
    subjects, *topics = np.split(embed(texts).astype(float), np.cumsum([len(g) for g in groups])[:-1])

    lenses = unit(np.array([own.mean(axis=0) for own in topics]))
    projection = _projection(lenses, axis=np.linspace(-1, 1, len(subjects)) @ subjects)
    homes = unit(lenses @ projection)
    if settings.space == "line":
        found = zip(cast, homes, strict=True)
        homes = np.array([[home[0] if p.position is None else p.position] for p, home in found])
    placed = tuple(unit(own @ projection)[:, : homes.shape[1]] for own in topics)
    identity = "\0".join([settings.space, embedder_name, *cast.names, *texts])
    return Space(homes, placed, tuple(topics), projection, hashlib.sha256(identity.encode()).hexdigest()[:16])


def _projection(lenses: Floats, axis: Floats) -> Floats:
    centre = lenses.mean(axis=0)
    if len(lenses) < 3:
        # One or two homes span too little to hold a topic axis, so nothing is centred away.
        span = np.linalg.qr(np.array([axis, *lenses]).T).Q
    else:
        # The centred homes sum to zero, so the last adds no direction of its own.
        span = np.linalg.qr((lenses - centre)[:-1].T).Q
    # Turn the span until its first direction is the one nearest to the topic axis.
    turned = span @ np.linalg.qr((axis @ span)[:, None], mode="complete").Q
    basis: Floats = turned * np.sign(axis @ turned[:, 0])
    if len(lenses) < 3:
        return basis
    # What all lenses share says nothing about which of them fits.
    shared: Floats = np.outer(centre, centre @ basis) / (centre @ centre)
    return basis - shared
