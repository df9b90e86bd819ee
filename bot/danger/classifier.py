"""A multilingual encoder, tuned to tell a person in danger from talk about danger. It blocks.

The tuning is a low-rank change to each of its linear layers, which `python -m benchmarks.danger fit` writes.
"""

import functools
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from analysis.embeddings import EmbeddingError
from analysis.hub import NotLoaded, from_disk_or_hub

BASE = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
TUNING = Path(__file__).with_name("tuning.safetensors")
WINDOW, OVERLAP = 80, 24  # Tokens. A longer text is read in pieces, and its worst piece counts.
ENDS = 2000  # Characters. Of a longer paste, only so many are read at each end.

_in_use = threading.Lock()


def load() -> None:
    with _in_use:
        _tuned()


def score(text: str) -> float:
    """Above zero, it tells of danger."""
    import torch

    text = text if len(text) <= 2 * ENDS else f"{text[:ENDS]} {text[-ENDS:]}"
    with _in_use:
        tokenizer, encoder, head = _tuned()
        whole = tokenizer.encode(text.encode(errors="replace").decode())
    with torch.inference_mode():  # With no lock, so that a long text holds up no other.
        return float((pooled(encoder, [whole, *whole.overflowing]) @ head[:-1] + head[-1]).max())


def pooled(encoder: Any, pieces: Sequence[Any]) -> Any:
    """The mean of each piece's token vectors."""
    import torch

    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(each.ids) for each in pieces], True, padding_value=-1)
    mask = ids >= 0
    vectors = encoder(
        input_ids=ids.where(mask, encoder.config.pad_token_id), attention_mask=mask
    ).last_hidden_state
    return (vectors * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def untuned() -> tuple[Any, Any]:
    """The tokenizer and the encoder."""
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer
    from transformers import XLMRobertaModel

    def load(**where: bool) -> tuple[Any, Any]:
        tokenizer = Tokenizer.from_file(hf_hub_download(BASE, "tokenizer.json", **where))
        tokenizer.no_padding()
        tokenizer.enable_truncation(WINDOW, stride=OVERLAP)
        return tokenizer, XLMRobertaModel.from_pretrained(BASE, add_pooling_layer=False, **where)

    try:
        return from_disk_or_hub(load, f"{BASE}, which notices a person in danger")
    except NotLoaded as error:
        raise EmbeddingError(
            f"Cannot load '{BASE}', which notices a person in danger ({error}). "
            "Check the connection to huggingface.co."
        ) from error


@functools.cache
def _tuned() -> tuple[Any, Any, Any]:
    from safetensors.torch import load_file

    tokenizer, encoder = untuned()
    tuning = {name: each.float() for name, each in load_file(TUNING).items()}
    for name, layer in encoder.named_modules():
        if f"{name}.up" in tuning:
            layer.weight.data = layer.weight.data + tuning[f"{name}.up"] @ tuning[f"{name}.down"]
    return tokenizer, encoder, tuning["head"]
