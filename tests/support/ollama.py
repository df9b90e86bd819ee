"""A real Ollama on loopback, with SmolLM2 imported from its safetensors. Benchmarks use it too."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import ollama
from filelock import FileLock
from huggingface_hub import hf_hub_download

# Imported models are kept between runs, apart from the user's own.
MODELS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "circle" / "ollama-models"
SMOLLM2 = {
    f"smollm2:{size.lower()}": f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M", "1.7B")
}
TEST_MODEL = "smollm2:135m"
MODEL_FILES = (
    "model.safetensors",
    "config.json",
    "generation_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
)


def program():
    return shutil.which("ollama")


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def serve(log, **environment):
    """Yields the server's address."""
    url = f"http://127.0.0.1:{free_port()}"
    MODELS.mkdir(parents=True, exist_ok=True)
    settings = {"OLLAMA_HOST": url, "OLLAMA_MODELS": str(MODELS), "OLLAMA_NO_CLOUD": "1", **environment}
    settings["OLLAMA_NOPRUNE"] = "1"  # Or it would delete what another server is in the middle of importing.
    with Path(log).open("w") as output:
        server = subprocess.Popen(
            [program(), "serve"], env=os.environ | settings, stdout=output, stderr=output
        )
    try:
        _wait_for(url, server, log)
        yield url
    finally:
        server.terminate()
        server.wait(30)


def _wait_for(url, server, log):
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        try:
            ollama.Client(url).list()
            return
        except ConnectionError:
            time.sleep(0.1)
    raise RuntimeError(f"Ollama did not start. See {log}.")


def quantisation(name):
    """What Ollama's library would use for the larger model; the small ones do not bear it."""
    return "q4_K_M" if name == "smollm2:1.7b" else "q8_0"


def download(name):
    """File by file, since a mirror of the hub may serve the files and not their listing."""
    paths = [Path(hf_hub_download(SMOLLM2[name], file)) for file in MODEL_FILES]
    return paths[0].parent


def import_model(url, name):
    with FileLock(MODELS / f"{name.replace(':', '-')}.lock"):
        _import_model(ollama.Client(url), name)


def _import_model(client, name):
    if name not in [model.model for model in client.list().models]:
        folder = download(name)
        files = [path for path in folder.iterdir() if path.suffix in (".json", ".safetensors")]
        client.create(
            name, files={path.name: client.create_blob(path) for path in files}, quantize=quantisation(name)
        )
    # Ollama's threads wait for each other by spinning: with any other load, two are far slower than one.
    if "num_thread" not in (client.show(name).parameters or ""):
        client.create(name, from_=name, parameters={"num_thread": 1})
