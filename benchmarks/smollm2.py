"""SmolLM2 in Ollama, with the tokenizer that it was trained with.

Ollama's import does not know SmolLM2's way of splitting text and falls back on a default. That cuts "it's"
into three tokens, and the model then writes "it' s" and "It'a".
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import ollama

from tests.support.ollama import import_model


def install(url, name):
    """Returns the name of the mended model."""
    client, mended = ollama.Client(url), f"{name}-mended"
    if mended not in [model.model for model in client.list().models]:
        import_model(url, name)
        imported = client.show(name)
        weights = re.search(r"^FROM (.+)$", imported.modelfile, re.MULTILINE)[1]
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch) / "model.gguf"
            rewrite = [sys.executable, "-m", "gguf.scripts.gguf_new_metadata", "--pre-tokenizer", "smollm"]
            subprocess.run([*rewrite, "--force", weights, copy], check=True, capture_output=True)
            parameters = {"num_thread": 1, "stop": ["<|im_start|>", "<|im_end|>"]}
            files = {copy.name: client.create_blob(copy)}
            client.create(mended, files=files, template=imported.template, parameters=parameters)
    return mended
