"""Downloads the models that the suite uses, side by side, so that no worker sits waiting for one."""

from concurrent.futures import ThreadPoolExecutor

from huggingface_hub import snapshot_download

from bot.config import Config
from bot.models.embedded import _weights
from tests.support import ollama

if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        wanted = {"allow_patterns": ["*.json", "*.txt", "*.model", "model.safetensors"]}
        downloads = [
            pool.submit(snapshot_download, Config().embedding.model, **wanted),
            pool.submit(snapshot_download, Config().embedding.sides, **wanted),
            pool.submit(ollama.download, ollama.TEST_MODEL),
        ]
    for download in downloads:
        download.result()
    _weights.gguf_file(ollama.SMOLLM2[ollama.TEST_MODEL], lambda: False)
