"""Runs a GGUF file through llama.cpp, on the GPU if the installed binding was built for one."""

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx

from bot.models.base import Chat, Finish, reply_schema
from bot.models.embedded.catalogue import KNOWN
from personas import Sampling

PROMPT_SLICE = 128
TOP_K = 40  # As Ollama does by default.
SPARE_PROMPTS_MB = 512  # For prompts that another room's has displaced.


class LlamaCpp:
    def __init__(self, file: Path, name: str, context_tokens: int) -> None:
        import torch
        import xllamacpp

        settings = xllamacpp.CommonParams()
        settings.model.path = str(file)
        settings.n_ctx, settings.n_parallel = context_tokens, 1
        settings.n_batch = settings.n_ubatch = PROMPT_SLICE
        settings.cache_ram_mib = SPARE_PROMPTS_MB
        # PyTorch counts the real cores, and obeys OMP_NUM_THREADS.
        settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = torch.get_num_threads()
        settings.verbosity = -1
        # The binding always listens on a loopback port. Nobody else may use it.
        settings.api_keys, settings.ui = [secrets.token_hex()], False
        if name in KNOWN:
            settings.chat_template = KNOWN[name].template
        try:
            self._server = xllamacpp.Server(settings)
        except RuntimeError:
            raise ValueError(
                f"llama.cpp cannot load {file}: it is no whole GGUF model, or too large"
            ) from None
        key = {"Authorization": f"Bearer {settings.api_keys[0]}"}
        listed = httpx.get(
            f"{self._server.listening_address}/v1/models", headers=key, trust_env=False, timeout=60
        )
        meta = listed.json()["data"][0]["meta"]
        self.trained_tokens: int | None = meta["n_ctx_train"]
        self.size: int = meta["n_params"]

    def generate(
        self,
        chat: Chat,
        sampling: Sampling,
        send: Callable[[str | Finish], None],
        stopped: Callable[[], bool],
    ) -> None:
        request = {
            "messages": list(chat),
            "stream": True,
            "stream_options": {"include_usage": True},
            "return_progress": True,  # So that a long prompt can be given up half read.
            "chat_template_kwargs": {"enable_thinking": False},
            "max_tokens": sampling.max_tokens,
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            "top_k": TOP_K,
            "min_p": 0,
            "seed": sampling.seed,
        }
        if schema := reply_schema(sampling):
            request["response_format"] = {"type": "json_schema", "json_schema": {"schema": schema}}
        ending: dict[str, Any] = {}

        def receive(events: dict[str, Any] | list[dict[str, Any]]) -> bool:
            for event in events if isinstance(events, list) else [events]:
                if "choices" not in event:
                    ending["error"] = event.get("error", event).get("message")
                ending.update(event.get("usage") or {})
                for choice in event.get("choices", ()):
                    send(choice["delta"].get("content") or "")
                    ending["reason"] = choice["finish_reason"]
            return stopped()

        if not stopped():
            self._server.handle_chat_completions(request, receive)
        if not stopped():
            if not ending.get("reason"):
                raise RuntimeError(ending.get("error") or "it broke off its reply")
            send(Finish(ending["reason"] != "stop", ending["prompt_tokens"], ending["completion_tokens"]))
