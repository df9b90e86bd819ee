"""The model in this process: where its file comes from, and which one a machine gets."""

import asyncio
import logging
import shutil
import threading
from pathlib import Path

import pytest
from aiohttp import web

from bot.config import ModelSettings
from bot.errors import ModelUnavailable
from bot.models import Models, Priority, embedded
from bot.models.embedded import catalogue, transformer, weights
from personas import Sampling
from tests.models.test_backends import CHAT, opened
from tests.support.ollama import SMOLLM2, TEST_MODEL, download

SMALLEST = SMOLLM2[TEST_MODEL]
FRANCE = [{"role": "user", "content": "What is the capital of France? Answer in one word."}]


@pytest.fixture
def gguf_file():
    return weights.gguf_file(SMALLEST, lambda: False)


@pytest.fixture
async def hub(monkeypatch, tmp_path):
    """A hub on loopback with one repository. Yields the names of the files that were fetched."""
    files = ["README.md", "m-Q8_0.gguf", "mmproj-Q4_K_M.gguf"]
    files += [f"m-Q4_K_M-0000{part}-of-00002.gguf" for part in (1, 2)]
    fetched = []

    async def listing(request):
        return web.json_response({"id": "owner/m", "siblings": [{"rfilename": name} for name in files]})

    async def file(request):
        name = request.match_info["name"]
        fetched.extend([name] * (request.method == "GET"))
        return web.Response(
            body=b"x" * 3_000_000, headers={"ETag": f'"{files.index(name):040}"', "X-Repo-Commit": "0" * 40}
        )

    app = web.Application()
    app.add_routes([web.get("/api/models/owner/m", listing), web.get("/owner/m/resolve/main/{name}", file)])
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    address = f"http://127.0.0.1:{runner.addresses[0][1]}"
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(weights, "_cache", lambda: tmp_path / "models")
    yield fetched
    await runner.cleanup()


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("owner/m", ["m-Q4_K_M-00001-of-00002.gguf", "m-Q4_K_M-00002-of-00002.gguf"]),
        ("owner/m:q8_0", ["m-Q8_0.gguf"]),
        ("hf.co/owner/m/m-Q8_0.gguf", ["m-Q8_0.gguf"]),
    ],
)
async def test_a_hub_name_is_fetched_once_with_its_size_shown(hub, capsys, name, files):
    for _ in range(2):
        found = await asyncio.to_thread(weights.gguf_file, name, lambda: False)
    assert hub == files and found.name == files[0] and weights.fetched() == [name]
    assert "/3.00M" in capsys.readouterr().err


async def test_a_download_that_is_stopped_leaves_no_model_and_a_wrong_name_lists_the_files(hub):
    with pytest.raises(InterruptedError):
        await asyncio.to_thread(weights.gguf_file, "owner/m", lambda: True)
    assert weights.fetched() == []
    with pytest.raises(FileNotFoundError, match=r"no 'Q2_K', but m-Q8_0\.gguf"):
        await asyncio.to_thread(weights.gguf_file, "owner/m:Q2_K", lambda: False)


@pytest.mark.parametrize("name", ["mine/own.gguf", "mine"])
async def test_a_gguf_file_or_its_folder_can_be_named(cast, gguf_file, name):
    Path("mine").mkdir()
    shutil.copy(gguf_file, "mine/own.gguf")
    async with opened(cast, backend="embedded", name=name, context_tokens=10_000) as model:
        answer = await model.complete(FRANCE, Sampling(0.1, 0.9, 20, 1), Priority.TALK)
    assert "Paris" in answer.text and model.context_tokens == 8192


@pytest.mark.parametrize(
    ("name", "cause"), [("./none.gguf", "no such file"), ("notes.gguf", "llama.cpp cannot")]
)
async def test_a_file_that_is_no_model_is_named(cast, name, cause):
    Path("notes.gguf").write_text("My shopping list.")
    with pytest.raises(ModelUnavailable, match=f"{name}.*{cause}"):
        async with opened(cast, backend="embedded", name=name):
            pass


async def test_a_folder_of_safetensors_still_runs_and_reads_only_what_is_new(cast, monkeypatch):
    read, reads = transformer.Transformer._read, []

    def counted(self, tokens):
        reads.append((len(tokens), threading.current_thread()))
        return read(self, tokens)

    monkeypatch.setattr(transformer.Transformer, "_read", counted)
    async with opened(cast, backend="embedded", name=str(download(TEST_MODEL))) as model:
        for ending in ("Orin?", "Luma?"):
            reads.clear()
            chat = [CHAT[0], {"role": "user", "content": "A long shared start. " * 20 + ending}]
            completion = await model.complete(chat, Sampling(1, 1, 1, 0), Priority.TALK)
    [(tokens, thread)] = reads
    assert tokens < 12 < 100 < completion.finish.prompt_tokens and thread is not threading.main_thread()


@pytest.mark.parametrize(("free", "size"), [(16, "SmolLM3-3B"), (3.5, "1.7B"), (1, "360M")])
async def test_a_machine_gets_the_best_model_that_fits_and_is_told_of_a_smaller(
    cast, monkeypatch, caplog, free, size
):
    async def fetch_nothing(self, name):
        return 4096

    monkeypatch.setattr(catalogue, "free_memory", lambda: free)
    monkeypatch.setattr(embedded.EmbeddedBackend, "prepare", fetch_nothing)
    with caplog.at_level(logging.WARNING):
        async with Models.open(ModelSettings(backend="embedded"), cast) as models:
            await models.prepare()
            assert size in models.main.name
    assert (f"{free:.1f} GB are free" in caplog.text) == (free < 4)
