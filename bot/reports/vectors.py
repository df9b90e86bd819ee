"""The embeddings of stored messages. Each is made once, and the model loads only if one is missing."""

import asyncio
import json
import logging
from collections.abc import Sequence

import numpy as np

from analysis.embeddings import Embedder, Vectors
from storage import Message, Store
from storage.messages import PAGE
from storage.progress import counted

BATCH = 8  # Live rooms share the model, and wait for one batch at most.

log = logging.getLogger(__name__)


async def check_stored_vectors(store: Store, embedder: Embedder) -> None:
    """Sets aside those that another model stored under this one's name."""
    signature, key = await asyncio.to_thread(embedder.signature), f"embedding model {embedder.name}"
    saved = await store.rooms.recall(key)
    if saved and embedder.made(np.array(json.loads(saved))):
        return
    # A store from before signatures were kept shows only the width of its vectors.
    if count := await store.messages.disown_embeddings(
        embedder.name, unless_width=0 if saved else len(signature)
    ):
        log.warning(
            "%s is not the model that embedded %d stored turns. They are embedded anew.", embedder.name, count
        )
    await store.rooms.remember(key, json.dumps(signature.round(5).tolist()))


async def vectors_of(messages: Sequence[Message], store: Store, embedder: Embedder) -> Vectors:
    widths = await store.messages.widths([message.id for message in messages], embedder.name)
    if len(widths) > 1 or widths.total() < len(messages):
        await check_stored_vectors(store, embedder)
    table = np.empty((0, 0), np.float32)
    for start in range(0, len(messages), PAGE):
        page = messages[start : start + PAGE]
        found = await store.messages.embeddings([message.id for message in page], embedder.name)
        missing = sorted((m for m in page if m.id not in found), key=lambda m: (len(m.text), m.text))
        for at in counted(range(0, len(missing), BATCH), "Embedding turns, in batches"):
            batch = missing[at : at + BATCH]
            made = await asyncio.to_thread(embedder.embed, [message.text for message in batch])
            await store.analyses.keep_embeddings(embedder.name, list(zip(batch, made, strict=True)))
            found |= {message.id: vector for message, vector in zip(batch, made, strict=True)}
        if not start:
            table = np.empty((len(messages), len(found[page[0].id])), np.float32)
        table[start : start + PAGE] = [found[message.id] for message in page]
    return table
