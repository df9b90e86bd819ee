"""What batching saves, and whether recall's shortlist finds what a full search would."""

import asyncio
import time

import numpy as np

from analysis.embeddings import Embedder
from bot.conversation.write.recall import MOST_RECALLED, RELATED
from bot.models.batches import Batches
from storage.sketches import Sketches
from tests.support import corpus

TIMED, QUESTIONS = 96, 200


async def measure(arguments, folder):
    embedder, batches = Embedder(arguments.embedding), Batches()
    examples = [*corpus.tuning(), *corpus.held_out()]
    turns = [turn.text for each in examples if each.setting.startswith("persona") for turn in each.turns]
    texts = np.random.default_rng(0).permutation(turns)[:TIMED].tolist()
    embedder.embed(texts[:2])
    started = time.process_time()
    for text in texts:
        await batches.embed(embedder, text)
    singly, started = time.process_time() - started, time.process_time()
    await asyncio.gather(*(batches.embed(embedder, text) for text in texts))
    together = time.process_time() - started
    print(
        f"A turn of {np.mean([len(text.split()) for text in texts]):.0f} words takes "
        f"{singly / TIMED * 1000:.0f} ms of CPU time alone, and {together / TIMED * 1000:.0f} ms when many "
        f"rooms wait: {singly / together:.2f} times as fast"
    )

    vectors = embedder.embed(list(dict.fromkeys(turn.text for each in examples for turn in each.turns)))
    ids = np.arange(len(vectors))
    sketches, wanted, found = Sketches.of(ids, np.zeros(len(ids), bool), vectors), 0, 0
    for question in np.random.default_rng(0).permutation(ids)[:QUESTIONS]:
        scores = np.where(ids == question, -1, vectors @ vectors[question])
        best = {int(turn) for turn in np.argsort(-scores)[:MOST_RECALLED] if scores[turn] >= RELATED}
        wanted += len(best)
        found += len(best & set(sketches.nearest(vectors[question], [question])))
    print(f"Among {len(ids):,} turns, the shortlist held {found} of the {wanted} that a full search recalls")
