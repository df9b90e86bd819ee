"""Makes a GGUF file of a SmolLM's safetensors, for a hub that serves nothing else."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from safetensors import safe_open

from bot.models.embedded.catalogue import Known

ROWS_AT_A_TIME = 1024  # So that converting needs less memory than running.
END_OF_TURN = "<|im_end|>"
SHAPE = {  # GGUF's name for each, and transformers'.
    "block_count": "num_hidden_layers",
    "context_length": "max_position_embeddings",
    "embedding_length": "hidden_size",
    "feed_forward_length": "intermediate_size",
    "head_count": "num_attention_heads",
    "head_count_kv": "num_key_value_heads",
    "layer_norm_rms_eps": "rms_norm_eps",
    "rope_freq_base": "rope_theta",
    "vocab_size": "vocab_size",
}


def convert(original: Path, target: Path, known: Known, bar: type[Any]) -> None:
    config = json.loads((original / "config.json").read_text("utf-8"))
    family, head_size = config["model_type"], config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(target, family)
    for setting, key in SHAPE.items():
        getattr(writer, f"add_{setting}")(config[key])
    writer.add_rope_dimension_count(head_size)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    _add_vocabulary(writer, original, config["vocab_size"], known)

    renamed = gguf.TensorNameMap(gguf.MODEL_ARCH[family.upper()], config["num_hidden_layers"])
    files = sorted(original.glob("*.safetensors"))
    with bar(total=sum(file.stat().st_size for file in files), unit="B", unit_scale=True) as progress:
        for file in files:
            with safe_open(file, "pt") as tensors:
                for key in sorted(tensors.keys()):
                    tensor = tensors.get_tensor(key)
                    _add_tensor(writer, str(renamed.get_name(key, [".weight"])), tensor, head_size, known)
                    progress.update(tensor.nbytes)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tensor(writer: gguf.GGUFWriter, name: str, tensor: Any, head_size: int, known: Known) -> None:
    if tensor.ndim == 1:
        writer.add_tensor(name, tensor.float().numpy())
        return
    if name.endswith((".attn_q.weight", ".attn_k.weight")):
        # transformers rotates a head's first half against its second; llama.cpp, each row against the next.
        tensor = tensor.unflatten(0, (-1, 2, head_size // 2)).transpose(1, 2).flatten(0, 2)
    # The embedding also scores the next token, and suffers most from few bits.
    kind = gguf.GGMLQuantizationType["Q8_0" if name == "token_embd.weight" else known.quantisation]
    packed = [gguf.quantize(rows.float().numpy(), kind) for rows in tensor.split(ROWS_AT_A_TIME)]
    writer.add_tensor(name, np.concatenate(packed), raw_dtype=kind)


def _add_vocabulary(writer: gguf.GGUFWriter, original: Path, size: int, known: Known) -> None:
    tokenizer, kinds = json.loads((original / "tokenizer.json").read_text("utf-8")), gguf.TokenType
    by_id = {number: (text, kinds.NORMAL) for text, number in tokenizer["model"]["vocab"].items()} | {
        each["id"]: (each["content"], kinds.CONTROL if each["special"] else kinds.USER_DEFINED)
        for each in tokenizer["added_tokens"]
    }
    texts, types = zip(*(by_id.get(n, (f"<unused {n}>", kinds.UNUSED)) for n in range(size)), strict=True)
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(known.word_splitting)
    writer.add_token_list(texts)
    writer.add_token_types(types)
    writer.add_token_merges([" ".join(pair) if isinstance(pair, list) else pair for pair in merges])
    writer.add_eos_token_id(texts.index(END_OF_TURN))
    writer.add_add_bos_token(False)
    writer.add_chat_template(known.template)
