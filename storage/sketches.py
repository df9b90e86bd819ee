"""Narrows a search among thousands of embeddings to a few dozen, without reading them all each time.

A sketch is the signs of a vector, one bit each, so it is a 32nd of the size. Vectors that point the same
way agree in most signs. Sketches live in memory and only make the shortlist; the store has the last word.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

SHORTLIST = 32  # Of people's turns, and as many of personas'.


@dataclass(frozen=True)
class Sketches:
    ids: NDArray[np.int64]
    by_people: NDArray[np.bool_]
    signs: NDArray[np.uint8]

    @classmethod
    def of(cls, ids: NDArray[np.int64], by_people: NDArray[np.bool_], vectors: NDArray[Any]) -> Self:
        return cls(ids, by_people, np.packbits(vectors > 0, axis=1))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        parts = [part for part in parts if len(part.ids)] or parts[:1]
        return cls(
            np.concatenate([part.ids for part in parts]),
            np.concatenate([part.by_people for part in parts]),
            np.concatenate([part.signs for part in parts]),
        )

    def where(self, kept: NDArray[np.bool_]) -> Self:
        return type(self)(self.ids[kept], self.by_people[kept], self.signs[kept])

    def nearest(self, vector: NDArray[Any], without: Collection[int]) -> list[int]:
        if not len(self.ids):
            return []
        differing = np.bitwise_count(self.signs ^ np.packbits(vector > 0)).sum(axis=1, dtype=np.uint16)
        order = np.argsort(differing, kind="stable")
        order = order[~np.isin(self.ids[order], list(without))]
        people = self.by_people[order]
        return [*self.ids[order[people][:SHORTLIST]].tolist(), *self.ids[order[~people][:SHORTLIST]].tolist()]
