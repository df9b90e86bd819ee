"""Embeds the texts of many rooms together, in one worker thread at a time.

A thread for each text would fill the pool that logs, reports and name look-ups share, only to wait there for
the one model. A text that finds the model free is not held back.
"""

import asyncio
from collections import deque
from dataclasses import dataclass

from analysis.embeddings import AT_ONCE, Embedder, Vectors

MOST_TEXTS = 16


@dataclass(frozen=True)
class _Job:
    embedder: Embedder
    text: str
    vector: asyncio.Future[Vectors]


class Batches:
    def __init__(self) -> None:
        self._jobs: deque[_Job] = deque()
        self._long = asyncio.Lock()
        self._worker: asyncio.Task[None] | None = None

    async def embed(self, embedder: Embedder, text: str) -> Vectors:
        if len(text) > AT_ONCE:  # It takes turns with the batches, a piece at a time.
            async with self._long:
                vector: Vectors = (await asyncio.to_thread(embedder.embed, [text]))[0]
            return vector
        job = _Job(embedder, text, asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await job.vector

    async def _work(self) -> None:
        while self._jobs:
            embedder, batch = self._jobs[0].embedder, list[_Job]()
            while self._jobs and self._jobs[0].embedder is embedder and len(batch) < MOST_TEXTS:
                if not (job := self._jobs.popleft()).vector.cancelled():
                    batch.append(job)
            if batch:
                await _embed(batch)


async def _embed(batch: list[_Job]) -> None:
    try:
        vectors = await asyncio.to_thread(batch[0].embedder.embed, [job.text for job in batch])
    except Exception as error:
        if len(batch) > 1:  # One room's text must not fail the others'.
            for job in batch:
                await _embed([job])
        elif not batch[0].vector.cancelled():
            batch[0].vector.set_exception(error)
        return
    for job, vector in zip(batch, vectors, strict=True):
        if not job.vector.cancelled():
            job.vector.set_result(vector.copy())  # A view would keep the whole batch alive.
            await asyncio.sleep(0)  # Or all these rooms would build their prompts in one round of the loop.
