"""Loads the models that the suite uses, as Circle does, so that no worker sits waiting for a download."""

from concurrent.futures import ThreadPoolExecutor

from analysis.embeddings import Embedder
from analysis.map.judge import Judge
from bot.config import Config
from bot.danger import classifier
from bot.models.embedded import weights
from tests.support import ollama

if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        downloads = [
            pool.submit(ollama.download, ollama.TEST_MODEL),
            pool.submit(weights.gguf_file, ollama.SMOLLM2[ollama.TEST_MODEL], lambda: False),
        ]
        Embedder(Config().embedding.model).load()
        classifier.untuned()
        Judge(Config().embedding.sides).support(["Yes."], "Yes.")
    for download in downloads:
        download.result()
