"""A model inside this process, so that Circle works with nothing set up.

All work happens in one worker thread, which looks at a stop flag between tokens and slices of a prompt.
"""

import asyncio
import threading
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor

from bot.config import ModelSettings
from bot.errors import ModelError, ModelUnavailable
from bot.models.base import Chat, Finish
from bot.models.embedded import weights
from bot.models.embedded.llama_cpp import LlamaCpp
from bot.models.embedded.transformer import Transformer
from personas import Sampling
from storage.progress import progress


class EmbeddedBackend:
    kind = "embedded"
    where = "this process"

    def __init__(self, settings: ModelSettings) -> None:
        self._context_tokens = settings.context_tokens
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="embedded-model")
        self._loaded: dict[str, LlamaCpp | Transformer] = {}
        self.sizes: dict[str, int] = {}
        self._closing = threading.Event()

    async def installed(self) -> list[str]:
        return sorted({*self._loaded, *weights.fetched()})

    async def prepare(self, model: str) -> int:
        try:
            loaded = await asyncio.get_running_loop().run_in_executor(self._worker, self._load, model)
        except Exception as error:  # The hub, the loaders and the network each raise their own kinds.
            cause = str(error).strip().partition("\n")[0]
            raise ModelUnavailable(
                f"Cannot load the embedded model '{model}' ({cause}). Check the connection to "
                "huggingface.co, or set 'model.name' to another name, a GGUF file or a folder."
            ) from error
        self._loaded[model], self.sizes[model] = loaded, loaded.size
        return min(self._context_tokens, loaded.trained_tokens or self._context_tokens)

    async def stream(self, model: str, chat: Chat, sampling: Sampling) -> AsyncGenerator[str | Finish]:
        loop = asyncio.get_running_loop()
        pieces: asyncio.Queue[str | Finish | Exception] = asyncio.Queue()
        stop = threading.Event()

        def send(piece: str | Finish | Exception) -> None:
            loop.call_soon_threadsafe(pieces.put_nowait, piece)

        def work() -> None:
            try:
                self._loaded[model].generate(chat, sampling, send, stop.is_set)
            except Exception as error:  # Handed to the caller, who would otherwise wait for ever.
                send(error)

        self._worker.submit(work)
        try:
            while isinstance(piece := await pieces.get(), str):
                yield piece
            if isinstance(piece, Exception):
                raise ModelError(
                    f"The embedded model {model} failed: {piece}. Try Ollama instead."
                ) from piece
            yield piece
        finally:
            stop.set()

    async def close(self) -> None:
        self._closing.set()
        await asyncio.to_thread(self._worker.shutdown, cancel_futures=True)
        self._loaded.clear()

    def _load(self, model: str) -> LlamaCpp | Transformer:
        file = weights.gguf_file(model, self._closing.is_set)
        if not file:
            return Transformer(model)
        with progress(f"Loading {model}"):
            return LlamaCpp(file, model, self._context_tokens)
