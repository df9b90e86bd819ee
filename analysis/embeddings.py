"""Sentence embeddings. This module is blocking: call it from a worker thread."""

import functools
import hashlib
import logging
import math
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from analysis.hub import NotLoaded, from_disk_or_hub
from analysis.series import spread

Vectors = NDArray[np.floating[Any]]

log = logging.getLogger(__name__)

_next_in_line, _in_use = threading.Lock(), threading.Lock()
AT_ONCE = 1200  # Characters, about. The model is let go after so many, so that a long text holds nobody up.
ALONE_AT_ONCE = 5000  # Faster, where nobody else waits for the model.
MOST_PIECES = 8
# For the model's own markers, and for a word that a cut splits into more tokens.
_SPARE_TOKENS = 8
_PROBE = "Seven voices weigh one question."
_SAME_MODEL = 0.999  # A cosine. Two machines round a little differently.


class EmbeddingError(Exception):
    """The embedding model cannot be loaded."""


class Embedder:
    """Texts in, unit vectors out. The model loads on first use.

    The latest `remembered` texts are not embedded again, whoever asks for them.
    """

    def __init__(
        self, name: str, cache_folder: Path | None = None, *, remembered: int = 0, at_once: int = AT_ONCE
    ) -> None:
        self.name, self._at_once = name, at_once
        self._cache_folder = cache_folder
        self._latest: LRUCache[bytes, Vectors] = LRUCache(remembered)  # By hash, so that no words are kept.
        self._remembering = threading.Lock()
        self._signature: Vectors | None = None

    def load(self) -> None:
        with _turn():
            _load(self.name)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A text too long for the model is embedded as the mean of its pieces, or of a sample of them."""
        keys = {text: hashlib.sha256(text.encode(errors="surrogatepass")).digest() for text in texts}
        if not keys:
            return np.empty((0, 0), np.float32)
        with self._remembering:
            found = {text: self._latest[key] for text, key in keys.items() if key in self._latest}
        if new := [text for text in keys if text not in found]:
            found |= zip(new, _encode(new, self.name, self._at_once), strict=True)
            with self._remembering:
                if self._latest.maxsize:  # Copies, since a row would keep its whole batch alive.
                    self._latest.update((keys[text], found[text].copy()) for text in new)
        return np.array([found[text] for text in texts], dtype=np.float32)

    def signature(self) -> Vectors:
        """The vector of one fixed sentence. It tells apart two models that go by the same name."""
        if self._signature is None:
            self._signature = self.embed([_PROBE])[0]
        return self._signature

    def made(self, signature: Vectors) -> bool:
        own = self.signature()
        return own.shape == signature.shape and float(own @ signature) > _SAME_MODEL

    def embed_cached(self, texts: Sequence[str]) -> Vectors:
        """For fixed texts such as a cast's topics: a later start need not even load the model."""
        if self._cache_folder is None:
            return self.embed(texts)
        key = hashlib.sha256("\0".join([self.name, *texts, _PROBE]).encode()).hexdigest()[:24]
        path = self._cache_folder / f"{key}.npy"
        with suppress(OSError, ValueError, EOFError):
            saved = np.asarray(np.load(path), dtype=np.float32)  # Its last row is the signature.
            if self._signature is None or self.made(saved[-1]):
                return saved[:-1]
        vectors = self.embed(texts)
        try:
            self._cache_folder.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}.npy")  # Another process may be reading.
            np.save(draft, np.array([*vectors, self.signature()]))
            draft.replace(path)
        except OSError as error:
            log.debug("Embeddings were not cached: %s", error)
        return vectors


@contextmanager
def _turn() -> Iterator[None]:
    """A tokenizer must not be used by two threads at once. With one lock, its holder could jump the line."""
    with _next_in_line:
        _in_use.acquire()
    try:
        yield
    finally:
        _in_use.release()


def _encode(texts: Sequence[str], name: str, at_once: int) -> Vectors:
    pieces = []
    for text in texts:
        with _turn():
            pieces.append(_pieces(text, model := _load(name)))
    flat = [piece for own in pieces for piece in own]
    waiting = sorted(range(len(flat)), key=lambda row: -len(flat[row]))  # Like lengths pad least.
    found: dict[int, Vectors] = {}
    while waiting:
        count = min(max(at_once // (len(flat[waiting[0]]) + 1), 1), 16)
        batch, waiting = waiting[:count], waiting[count:]
        with _turn():
            made = model.encode(
                [flat[row] for row in batch], normalize_embeddings=True, show_progress_bar=False
            )
        found.update(zip(batch, made, strict=True))
    vectors = np.array([found[row] for row in range(len(flat))])
    # The pieces of one text are equally long, so their sum points the same way as that average.
    sums: Vectors = np.add.reduceat(vectors, np.cumsum([0, *map(len, pieces[:-1])]))
    sums /= np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
    return sums


def _pieces(text: str, model: Any) -> list[str]:
    room = (model.max_seq_length or math.inf) - _SPARE_TOKENS
    if len(text.encode()) <= room:  # No token is shorter than a byte.
        return [text]
    spans = model.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    starts = [start for start, _ in spans["offset_mapping"]]
    count = math.ceil(len(starts) / room)
    cuts = [0, *(starts[len(starts) * piece // count] for piece in range(1, count)), len(text)]
    whole = [text[start:end] for start, end in pairwise(cuts)]
    return [whole[row] for row in spread(len(whole), MOST_PIECES)]


@functools.cache
def _load(name: str) -> Any:
    def load(local_files_only: bool) -> Any:
        from sentence_transformers import SentenceTransformer  # This is most of the wait.

        return SentenceTransformer(name, local_files_only=local_files_only)

    try:
        return from_disk_or_hub(load, f"the embedding model {name}")
    except NotLoaded as error:
        raise EmbeddingError(
            f"Cannot load the embedding model '{name}' ({error}). Check the connection to huggingface.co, "
            "or set 'embedding.model' to another name or a local folder."
        ) from error
