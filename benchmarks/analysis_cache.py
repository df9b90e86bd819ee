"""An embedder that remembers each text between benchmark runs, since embedding takes most of their time."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np

from analysis.embeddings import Embedder

MPNET = "sentence-transformers/all-mpnet-base-v2"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
CACHE = Path(tempfile.gettempdir()) / "circle-benchmark-embeddings.db"


class RememberingEmbedder(Embedder):
    def embed(self, texts):
        with closing(sqlite3.connect(CACHE, timeout=60)) as cache:
            cache.execute(
                "CREATE TABLE IF NOT EXISTS vectors (model, text, vector, PRIMARY KEY (model, text))"
            )
            query = "SELECT vector FROM vectors WHERE model = ? AND text = ?"
            missing = sorted(
                {t for t in texts if not cache.execute(query, (self.name, t)).fetchall()}, key=len
            )
            for start in range(0, len(missing), 64):
                batch = missing[start : start + 64]
                rows = [(self.name, t, v.tobytes()) for t, v in zip(batch, super().embed(batch), strict=True)]
                with cache:
                    cache.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
            found = (cache.execute(query, (self.name, text)).fetchone()[0] for text in texts)
            return np.array([np.frombuffer(vector, np.float32) for vector in found])
