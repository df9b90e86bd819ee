"""The embeddings of stored messages. Each is made once, and the model loads only if one is missing."""

import asyncio
from collections.abc import Sequence

import numpy as np

from analysis.embeddings import Embedder, Vectors
from storage import Message, Store
from storage.messages import PAGE

BATCH = 8  # Live rooms share the model, and wait for one batch at most.


async def vectors_of(messages: Sequence[Message], store: Store, embedder: Embedder) -> Vectors:
    table = np.empty((0, 0), np.float32)
    for start in range(0, len(messages), PAGE):
        page = messages[start : start + PAGE]
        found = await store.messages.embeddings([message.id for message in page], embedder.name)
        missing = sorted((m for m in page if m.id not in found), key=lambda m: (len(m.text), m.text))
        for at in range(0, len(missing), BATCH):
            batch = missing[at : at + BATCH]
            made = await asyncio.to_thread(embedder.embed, [message.text for message in batch])
            await store.analyses.keep_embeddings(embedder.name, list(zip(batch, made, strict=True)))
            found |= {message.id: vector for message, vector in zip(batch, made, strict=True)}
        if not start:
            table = np.empty((len(messages), len(found[page[0].id])), np.float32)
        table[start : start + PAGE] = [found[message.id] for message in page]
    return table
