"""Finds earlier turns of the same room that bear on what a person has just said."""

import re
from collections.abc import Collection

import numpy as np

from analysis.embeddings import Vectors
from storage import Message, Store

SEARCHED_TURNS = 3000
MOST_RECALLED = 3
# Cosines. Everything recalled delays the answer, and personas say much that is merely on the same topic,
# so theirs must match closely unless the person is asking about the past.
RELATED, NEARLY_THE_SAME = 0.35, 0.75

_ABOUT_THE_PAST = re.compile(
    r"\b(?:said|say about|did (?:\w+ ){1,2}(?:say|call|mean|suggest|propose|tell)|told|mention\w*|remember|"
    r"remind|recall|earlier|before|yesterday|ago|last (?:time|night|week)|again|what was|who was)\b",
    re.IGNORECASE,
)


async def recall(
    store: Store, model: str, question: Message, vector: Vectors, in_prompt: Collection[int]
) -> list[Message]:
    """Oldest first."""
    shown = [question.id, *in_prompt]
    ids, by_people, vectors = await store.messages.near(question.room, model, SEARCHED_TURNS, vector, shown)
    if not len(ids):
        return []
    scores = vectors @ vector
    needed = np.where(by_people | bool(_ABOUT_THE_PAST.search(question.text)), RELATED, NEARLY_THE_SAME)
    found = np.flatnonzero(scores >= needed)
    best = found[np.argsort(-scores[found])[:MOST_RECALLED]]
    return await store.messages.among(ids[best].tolist())
