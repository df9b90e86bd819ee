"""Chooses what a speaker reads of a long text: the passages that bear on the question, and on its lens."""

import asyncio
import re
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache

from analysis.embeddings import Embedder, Vectors
from analysis.series import spread
from storage import Message
from storage.prompts import Passage

LENGTH = 600  # Characters.
MOST_EMBEDDED = 24  # For a question. Of a longer text, shared words make the shortlist.
VAGUE = 0.25  # If no passage is this near the question, it asks about the whole, and the start tells most.

_POINTS = re.compile(
    r"(?i)\b(?:this|that|it|above|file|text|article|essay|document|paper|pdf|link|summar\w+|est[oe]|eso|dies\w*|das|ça|ce(?:ci|la))\b"
)
_BREAK = re.compile(r"\n\s*\n|[.!?。！？]\s*|\s")
# By model, message and the hash of a passage, so that no words are kept here.
_vectors: LRUCache[tuple[str, int], Vectors] = LRUCache(4096)


def passages_of(message: Message) -> list[Passage]:
    """Each ends with a paragraph or else a sentence, where one ends in its second half."""
    text, start, found = message.text, 0, []
    while start < len(text):
        end = start + LENGTH
        if end < len(text):
            breaks = list(_BREAK.finditer(text, start + LENGTH // 2, end))
            best = max(
                breaks, key=lambda each: ("\n\n" in each[0], not each[0].isspace(), each.end()), default=None
            )
            end = best.end() if best else end
        found.append(Passage(message, start, min(end, len(text))))
        start = end
    return found


async def choose(
    texts: Sequence[Message],
    question: str,
    about: Vectors,
    lens: tuple[str, Vectors],
    count: int,
    embedder: Embedder,
    *,
    pointed_at: bool = True,
) -> list[Passage]:
    """In their own order. The last text is the one meant, and is left out only if the talk has moved on."""
    passages = await asyncio.to_thread(lambda: [each for text in texts for each in passages_of(text)])
    if len(passages) <= count:
        return passages
    first = next(row for row, each in enumerate(passages) if each.message is texts[-1])
    rows = sorted({first, *await asyncio.to_thread(_shortlist, passages, question, lens[0])})
    vectors = np.array([await _embedded(passages[row], embedder) for row in rows])
    on_question, on_lens = vectors @ about, vectors @ lens[1]
    by_question = [rows[at] for at in np.argsort(-on_question)]
    by_lens = [rows[at] for at in np.argsort(-on_lens - on_question / 2)]
    vague = on_question.max() < VAGUE
    if vague and not (pointed_at or _POINTS.search(question)):
        return []
    chosen = [first] if vague else by_question[: count - max(count // 3, 1)]
    if all(row < first for row in chosen):
        chosen = [*chosen[: count - 2], next(row for row in by_question if row >= first)]
    chosen += [row for row in by_lens if row not in chosen][: count - len(chosen)]
    return [passages[row] for row in sorted(chosen)]


def _shortlist(passages: Sequence[Passage], question: str, lens: str) -> list[int]:
    if len(passages) <= MOST_EMBEDDED:
        return list(range(len(passages)))
    from sklearn.feature_extraction.text import TfidfVectorizer

    # The first letters of each word stand for its stem, and serve scripts without spaces too.
    vectorizer = TfidfVectorizer(token_pattern=r"\b(\w{2,5})\w*", sublinear_tf=True)
    table = vectorizer.fit_transform([*(each.text for each in passages), question, f"{lens} circle"])
    scores = (table[:-2] @ table[-2:].T).toarray().T
    best = [
        np.argsort(-each)[:count].tolist()
        for each, count in zip(scores, (MOST_EMBEDDED // 2, 4), strict=True)
    ]
    return [*best[0], *best[1], *spread(len(passages), MOST_EMBEDDED // 3).tolist()]


async def _embedded(passage: Passage, embedder: Embedder) -> Vectors:
    """One at a time, so that other rooms get the model in between."""
    key = embedder.name, hash(passage.text)
    if (vector := _vectors.get(key)) is None:
        vector = _vectors[key] = (await asyncio.to_thread(embedder.embed, [passage.text]))[0]
    return vector
