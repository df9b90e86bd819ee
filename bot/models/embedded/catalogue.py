"""The models that Circle chooses from by itself, and how it chooses."""

import functools
from dataclasses import dataclass
from pathlib import Path

import psutil

GB = 10**9
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")

_TURNS = (
    "{%% for each in messages %%}<|im_start|>{{ each.role }}\n{{ each.content }}%s<|im_end|>\n{%% endfor %%}"
)
_REPLY = "{%% if add_generation_prompt %%}<|im_start|>assistant\n%s{%% endif %%}"
CHAT_ML = _TURNS % "" + _REPLY % ""
# SmolLM3's own template adds a dated header, which costs reading time, and makes it think aloud.
WITHOUT_THINKING = (
    _TURNS % "{{ '\\n/no_think' if each.role == 'system' else '' }}" + _REPLY % "<think>\n\n</think>\n"
)


@dataclass(frozen=True)
class Known:
    memory: float  # GB that must be free.
    ready_made: str | None  # The hub's repository with a GGUF file of it.
    quantisation: str  # Of the file that is made here when that cannot be had.
    word_splitting: str  # llama.cpp's name for the pre-tokenizer.
    template: str


DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
KNOWN = {  # The best first.
    DEFAULT_MODEL: Known(4, "ggml-org/SmolLM3-3B-GGUF", "Q4_0", "smaug-bpe", WITHOUT_THINKING),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": Known(
        3, "HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF", "Q4_0", "smollm", CHAT_ML
    ),
    # These are too small to bear four bits.
    "HuggingFaceTB/SmolLM2-360M-Instruct": Known(
        0, "HuggingFaceTB/SmolLM2-360M-Instruct-GGUF", "Q8_0", "smollm", CHAT_ML
    ),
    "HuggingFaceTB/SmolLM2-135M-Instruct": Known(0, None, "Q8_0", "smollm", CHAT_ML),
}


def default_model() -> str:
    return next(name for name, known in KNOWN.items() if known.memory <= free_memory())


def shortfall(name: str) -> str | None:
    """What to tell someone whose machine gets this model for want of memory."""
    if name == DEFAULT_MODEL or name != default_model():
        return None
    return (
        f"{DEFAULT_MODEL} needs {KNOWN[DEFAULT_MODEL].memory:g} GB of memory, and {free_memory():.1f} GB are "
        f"free, so the smaller {name} stands in and the talk will be rougher. Free some memory and start "
        "again, or set 'model.url' to a server."
    )


@functools.cache  # Once a model is loaded, less is free.
def free_memory() -> float:
    """In GB."""
    free = psutil.virtual_memory().available
    if CONTAINER_LIMIT.is_file() and (limit := CONTAINER_LIMIT.read_text().strip()).isdigit():
        free = min(free, max(int(limit) - GB, 0))  # The rest of Circle takes about one.
    return float(free / GB)
