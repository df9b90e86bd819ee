"""Runs a model that has no GGUF file through transformers, which is several times slower."""

import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import regex

from analysis.hub import from_disk_or_hub
from bot.models.base import Chat, Finish
from bot.models.embedded.llama_cpp import PROMPT_SLICE, TOP_K
from personas import Sampling


class Transformer:
    def __init__(self, name: str) -> None:
        from_disk_or_hub(functools.partial(self._load, name), f"the language model {name}")
        self.trained_tokens: int | None = getattr(self._model.config, "max_position_embeddings", None)
        self.size: int = self._model.num_parameters()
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

    def generate(
        self,
        chat: Chat,
        sampling: Sampling,
        send: Callable[[str | Finish], None],
        stopped: Callable[[], bool],
    ) -> None:
        for piece in self._pieces(chat, sampling, stopped):
            send(piece)

    def _pieces(self, chat: Chat, sampling: Sampling, stopped: Callable[[], bool]) -> Iterator[str | Finish]:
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
