"""A small model inside this process, so that Circle can be tried with nothing set up.

All work happens in one worker thread, which alone touches the weights and the cache. It looks at a stop
flag between tokens, and between slices of a long prompt.
"""

import asyncio
import inspect
import logging
import threading
from collections.abc import AsyncGenerator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import regex

from analysis.embeddings import quieten_transformers
from bot.config import ModelSettings
from bot.errors import ModelError, ModelUnavailable
from bot.models.base import Chat, Finish
from personas import Sampling

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
PROMPT_SLICE = 128
TOP_K = 40  # As Ollama does by default.

log = logging.getLogger(__name__)


class EmbeddedBackend:
    kind = "embedded"
    where = "this process"

    def __init__(self, settings: ModelSettings) -> None:
        self._context_tokens = settings.context_tokens
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="embedded-model")
        self._loaded: dict[str, _Transformer] = {}

    async def installed(self) -> list[str]:
        from huggingface_hub import try_to_load_from_cache

        downloaded = isinstance(try_to_load_from_cache(DEFAULT_MODEL, "model.safetensors"), str)
        return sorted({*self._loaded, *([DEFAULT_MODEL] if downloaded else [])})

    async def prepare(self, model: str) -> int:
        loaded = await asyncio.get_running_loop().run_in_executor(self._worker, _Transformer, model)
        self._loaded[model] = loaded
        return min(self._context_tokens, loaded.trained_tokens or self._context_tokens)

    async def stream(self, model: str, chat: Chat, sampling: Sampling) -> AsyncGenerator[str | Finish]:
        loop = asyncio.get_running_loop()
        pieces: asyncio.Queue[str | Finish | Exception] = asyncio.Queue()
        stop = threading.Event()

        def work() -> None:
            try:
                for piece in self._loaded[model].generate(chat, sampling, stop.is_set):
                    loop.call_soon_threadsafe(pieces.put_nowait, piece)
            except Exception as error:  # Handed to the caller, who would otherwise wait for ever.
                loop.call_soon_threadsafe(pieces.put_nowait, error)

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
        await asyncio.to_thread(self._worker.shutdown, cancel_futures=True)


class _Transformer:
    def __init__(self, name: str) -> None:
        quieten_transformers()
        try:
            # The copy on disk first, so that a start needs no network.
            self._load(name, local_files_only=True)
        except Exception:
            log.info("Downloading the language model %s. This happens once.", name)
            try:
                self._load(name, local_files_only=False)
            except Exception as error:  # The hub, the loader and the network each raise their own kinds.
                raise ModelUnavailable(
                    f"Cannot load the embedded model '{name}' ({str(error).splitlines()[0]}). Check the "
                    "connection to huggingface.co, or set 'model.name' to another name or a local folder."
                ) from error
        self.trained_tokens: int | None = getattr(self._model.config, "max_position_embeddings", None)
        # transformers is renaming this argument.
        accepted = inspect.signature(self._model.forward).parameters
        self._cache_argument = "cache" if "cache" in accepted else "past_key_values"
        self._cache: Any = None
        self._cached: list[int] = []

    def _load(self, name: str, local_files_only: bool) -> None:
        import torch
        from transformers import AutoModelForCausalLM, AutoTokenizer

        self._tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=local_files_only)
        # bfloat16, the default, reads prompts several times slower on most processors.
        self._model = AutoModelForCausalLM.from_pretrained(
            name, dtype=torch.float32, local_files_only=local_files_only
        )

    def generate(self, chat: Chat, sampling: Sampling, stopped: Callable[[], bool]) -> Iterator[str | Finish]:
        text = self._tokenizer.apply_chat_template(list(chat), add_generation_prompt=True, tokenize=False)
        prompt = self._tokenizer.encode(text, add_special_tokens=False)
        for start in range(self._reuse_cache(prompt), len(prompt), PROMPT_SLICE):
            if stopped():
                return
            logits = self._read(prompt[start : start + PROMPT_SLICE])

        choose = _sampler(sampling)
        reply: list[int] = []
        sent = ""
        while not stopped():
            if sampling.pattern and regex.fullmatch(sampling.pattern, sent):
                yield Finish(False, len(prompt), len(reply))
                return
            token = choose(self._within(sampling.pattern, sent, logits) if sampling.pattern else logits)
            if token == self._tokenizer.eos_token_id:
                yield Finish(False, len(prompt), len(reply))
                return
            reply.append(token)
            # A character may span tokens: hold it back until it is whole.
            decoded = self._tokenizer.decode(reply, clean_up_tokenization_spaces=False).rstrip("\ufffd")
            yield decoded[len(sent) :]
            sent = decoded
            if len(reply) >= sampling.max_tokens:
                yield Finish(True, len(prompt), len(reply))
                return
            logits = self._read([token])

    def _within(self, pattern: str, so_far: str, logits: Any) -> Any:
        """The logits of the likeliest tokens with which the reply can still come to match."""
        allowed: list[int] = []
        special = set(self._tokenizer.all_special_ids)
        for rank, token in enumerate(logits[0].argsort(descending=True).tolist()):
            if allowed and rank >= TOP_K:
                break
            piece = "" if token in special else self._tokenizer.decode([token])
            if piece and regex.fullmatch(pattern, so_far + piece, partial=True):
                allowed.append(token)
        kept = logits.new_full(logits.shape, -float("inf"))
        kept[0, allowed] = logits[0, allowed]
        return kept if allowed else logits

    def _reuse_cache(self, prompt: list[int]) -> int:
        """Keep what the cache shares with this prompt, short of its last token. Returns how much that is."""
        from transformers import DynamicCache

        pairs = list(zip(self._cached, prompt[:-1], strict=False))
        shared = next((index for index, (old, new) in enumerate(pairs) if old != new), len(pairs))
        if shared == 0:
            self._cache = DynamicCache()
        elif shared < len(self._cached):
            self._cache.crop(shared - len(self._cached))
        self._cached = prompt[:shared]
        return shared

    def _read(self, tokens: list[int]) -> Any:
        import torch

        # If this fails half way, the cache is in no known state and must not be reused.
        before, self._cached = self._cached, []
        with torch.inference_mode():
            cache = {self._cache_argument: self._cache}
            output = self._model(torch.tensor([tokens]), use_cache=True, logits_to_keep=1, **cache)
        self._cached = before + tokens
        return output.logits[:, -1].clone()


def _sampler(sampling: Sampling) -> Callable[[Any], int]:
    import torch
    import transformers

    generator = torch.Generator().manual_seed(sampling.seed)
    shape = transformers.LogitsProcessorList(
        [
            transformers.TemperatureLogitsWarper(float(sampling.temperature)),
            transformers.TopKLogitsWarper(TOP_K),
            transformers.TopPLogitsWarper(sampling.top_p),
        ]
    )

    def choose(logits: Any) -> int:
        chances = shape(None, logits).softmax(dim=-1)
        return int(torch.multinomial(chances, 1, generator=generator))

    return choose
