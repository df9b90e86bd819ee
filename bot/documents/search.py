"""Chooses what is read of some texts: all of them if they are short, or else what bears on a question."""

import asyncio
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from wordfreq import zipf_frequency

from analysis.embeddings import Embedder, Vectors
from analysis.series import spread
from bot.documents.outline import LENGTH, Piece, pieces_of
from storage import Message
from storage.prompts import Passage
from storage.text.words import stem, words

MOST_EMBEDDED = 16  # For a question. Of longer texts, shared words make the shortlist.
# A piece bears on a question at this cosine, or with this share of its telling words.
# What was shared in the talk is likelier to be meant than what lies on the shelf.
ON_THE_SHELF, IN_THE_TALK = (0.3, 0.5), (0.17, 0.3)
NEARLY_AS_GOOD = 0.7  # Of the best piece's score. Where a person waits, a worse one is not read.
GRAMMAR = 5.6  # On the Zipf scale. Commoner words tell nothing.
LONGEST_READING = 30_000  # Characters.

# By model and the hash of a piece, so that no words are kept here.
_vectors: LRUCache[tuple[str, int], Vectors] = LRUCache(4096)


@dataclass(frozen=True)
class Hit:
    message: Message
    piece: Piece
    score: float = 0
    bears: bool = False

    @property
    def passages(self) -> list[Passage]:
        return [Passage(self.message, *span) for span in self.piece.spans]

    @property
    def text(self) -> str:
        return "\n".join(each.text for each in self.passages)


def characters_for(context_tokens: int) -> int:
    """How much of documents a prompt may hold."""
    return min(context_tokens * 6 // 5, LONGEST_READING)


async def search(
    texts: Sequence[Message],
    question: str,
    about: Vectors,
    embedder: Embedder,
    most: int,
    meant: Collection[Message] = (),
    *,
    briefly: bool = False,
) -> list[Passage]:
    """At most `most` characters, in order. A text that is not `meant` is read if it bears on the question.

    `briefly` is for when a person waits: where passages must be chosen, they fill only half of the room.
    """
    hits = []
    for hit in await asyncio.to_thread(_shortlist, texts, question, {each.id for each in meant}):
        cosine = float(await _embedded(hit.text, embedder) @ about)
        near, most_words = ON_THE_SHELF if hit.message.source == "shelf" else IN_THE_TALK
        bears = cosine >= near or hit.score >= most_words
        hits.append(Hit(hit.message, hit.piece, cosine + hit.score / 2, bears))
    hits.sort(key=lambda each: -each.score)
    wanted = {each.id: each for each in (*meant, *(hit.message for hit in hits if hit.bears))}
    if sum(len(each.text) for each in wanted.values()) <= most:
        return passages_of(Hit(each, piece) for each in wanted.values() for piece in pieces_of(each.text))
    if not any(hit.bears for hit in hits):  # It asks about the whole.
        return passages_of(hit for each in meant for hit in sample(each, most // len(meant)))
    # Each text that is meant gets its best piece.
    best = {hit.message.id: hit for hit in reversed(hits)}
    chosen = [best[each.id] for each in meant if each.id in best][-max(most // LENGTH, 1) :]
    room = most // (1 + briefly) - sum(len(hit.text) for hit in chosen[:1])
    room = min(room, most - sum(len(hit.text) for hit in chosen))
    for hit in hits:
        if briefly and chosen and hit.score < NEARLY_AS_GOOD * hits[0].score:
            break
        if hit not in chosen and hit.message.id in wanted and (len(hit.text) <= room or not chosen):
            chosen.append(hit)
            room -= len(hit.text)
    return passages_of(chosen)


def sample(text: Message, most: int, pieces: Sequence[Piece] = ()) -> list[Hit]:
    """About `most` characters, spread evenly over the text or over these of its pieces."""
    hits = [Hit(text, each) for each in pieces or pieces_of(text.text)]
    length = sum(end - start for hit in hits for start, end in hit.piece.blocks)
    return (
        hits if length <= most else [hits[at] for at in spread(len(hits), max(len(hits) * most // length, 1))]
    )


def passages_of(hits: Iterable[Hit]) -> list[Passage]:
    """In order, and each heading once."""
    found = {(hit.message.id, each.start): each for hit in hits for each in hit.passages}
    return [found[key] for key in sorted(found)]


def terms(text: str) -> set[str]:
    """The stems of its words, and the numbers of its rules."""
    return {stem(word.removesuffix("'s").removesuffix("s")) for word in words(text)} | set(
        re.findall(r"\d+(?:\.\d+)+", text)
    )


def telling_terms(text: str) -> set[str]:
    common = (word for word in set(words(text)) if word.isalpha() and zipf_frequency(word, "en") > GRAMMAR)
    return terms(text) - terms(" ".join(common))


def _shortlist(texts: Sequence[Message], question: str, meant: set[int]) -> list[Hit]:
    """Each scores its share of the question's terms, of which the rarer weigh more."""
    wanted = np.array([hash(term) for term in telling_terms(question[-2000:])], np.int64)
    tables = []
    for text in texts:
        hashes, rows = _index(text.text)
        has, found = np.zeros((len(pieces_of(text.text)), len(wanted))), np.isin(hashes, wanted)
        has[rows[found], (hashes[found, None] == wanted).nonzero()[1]] = 1
        has[:, np.isin(wanted, [hash(term) for term in terms(text.speaker)])] += 0.3
        tables.append(has.clip(max=1))
    every = np.vstack(tables)
    weights = np.log1p(len(every) / np.maximum(every.sum(axis=0), 1))
    hits, others = [], []
    for text, table in zip(texts, tables, strict=True):
        shares, pieces = table @ weights / (weights.sum() or 1), pieces_of(text.text)
        own = [Hit(text, pieces[at], shares[at]) for at in np.argsort(-shares, kind="stable")[:MOST_EMBEDDED]]
        assured = max(MOST_EMBEDDED // 2 // len(meant), 2) if text.id in meant else 0
        hits += own[:assured]
        others += own[assured:]
    return hits + sorted(others, key=lambda each: -each.score)[: max(MOST_EMBEDDED - len(hits), 4)]


@cached(LRUCache(256), key=hash, lock=Lock())
def _index(text: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The hash of each term in each piece, and that piece's number."""
    pairs = [
        (hash(term), row)
        for row, piece in enumerate(pieces_of(text))
        for term in terms(" ".join(text[start:end] for start, end in piece.spans))
    ]
    table = np.array(pairs, np.int64).reshape(-1, 2)
    return table[:, 0], table[:, 1]


async def _embedded(text: str, embedder: Embedder) -> Vectors:
    """One at a time, so that other rooms get the model in between."""
    key = embedder.name, hash(text)
    if (vector := _vectors.get(key)) is None:
        vector = _vectors[key] = (await asyncio.to_thread(embedder.embed, [text]))[0]
    return vector
