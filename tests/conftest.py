"""Fixtures for the whole suite, and its two rules: stay on loopback, and in CI skip nothing."""

import os
import re
import subprocess
import sys
import tempfile

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from analysis.embeddings import Embedder
from bot.cli import main
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.danger import classifier
from bot.services import topics_cache
from storage import Store
from tests.fakes.model_server import FakeModelServer
from tests.support import network, nursery, ollama
from tests.support.harness import Harness
from tests.support.launcher import ROOT
from tests.support.synapse import NO_RATE_LIMITS, QUICK, Synapse

network.refuse_outside_connections()
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # As the command line does.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # The other cores have workers of their own.

# The same examples on every run. `--hypothesis-profile thorough` draws many new ones.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), derandomize=False, max_examples=1000)
settings.load_profile("seeded")

STARTS_CIRCLE = re.compile(r"support\.launcher|tests\.faults\.process|create_subprocess")
SLOW_FIXTURES = {"real_ollama": 3, "synapse": 2, "embedder": 1}


def pytest_configure(config):
    """A run in parallel is long enough to be worth a nursery. The workers inherit its address."""
    if sys.platform == "linux" and config.getoption("numprocesses", None):
        folder = tempfile.TemporaryDirectory()
        os.environ[nursery.ADDRESS] = address = f"{folder.name}/socket"
        command = [sys.executable, "-m", nursery.__name__, "--serve", address]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        server = subprocess.Popen(command, cwd=ROOT, env=os.environ | {"OMP_NUM_THREADS": "1"}, **pipes)
        server.stdout.readline()
        config.add_cleanup(folder.cleanup)
        config.add_cleanup(server.communicate)


def pytest_collection_modifyitems(items):
    """Slow files first, so that no worker begins one while the others are finishing."""
    paths = {item.path for item in items}
    slowness = {path: 3 if STARTS_CIRCLE.search(path.read_text("utf-8")) else 0 for path in paths}
    for item in items:
        slowness[item.path] = max(
            slowness[item.path], *(SLOW_FIXTURES.get(name, 0) for name in item.fixturenames)
        )
    items.sort(key=lambda item: -slowness[item.path])


@pytest.fixture(autouse=True)
def clean_slate(monkeypatch, tmp_path):
    """No test sees the developer's config.yaml, .env, tokens or model server."""
    monkeypatch.chdir(tmp_path)
    kept = {
        k: v
        for k, v in os.environ.items()
        if not k.startswith(("DISCORD_TOKEN", "OLLAMA_", "OPENAI_", "MATRIX_"))
    }
    saved = dict(os.environ)
    os.environ.clear()
    os.environ.update(kept)
    yield
    os.environ.clear()
    os.environ.update(saved)


@pytest.fixture(autouse=True)
def nobody_in_danger(request, monkeypatch):
    """The classifier would double the cost of each message. Tests that are about it ask for `lookout`."""
    if "lookout" not in request.fixturenames:
        monkeypatch.setattr(classifier, "load", lambda: None)
        monkeypatch.setattr(classifier, "score", lambda text: -1)


@pytest.fixture
def lookout(monkeypatch):
    """The real classifier, with no verdict left from a test that had none."""
    monkeypatch.setattr("bot.danger.lookout._verdicts", {})


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CIRCLE_FORBID_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipping is forbidden here: {report.longrepr}"
    return report


class RememberingEmbedder(Embedder):
    """Tests say the same things again and again, and embedding them is most of the suite's time."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._known = {}

    def embed(self, texts):
        if new := [text for text in texts if text not in self._known]:
            self._known.update(zip(new, super().embed(new), strict=True))
        return np.array([self._known[text] for text in texts]) if len(texts) else super().embed(texts)


@pytest.fixture(scope="session")
def embedder():
    """The real embedding model."""
    return RememberingEmbedder(Config().embedding.model, topics_cache())


@pytest.fixture(scope="session")
def cast():
    return assemble_cast(Config().cast)


@pytest.fixture
def circle(monkeypatch, capsys):
    """Runs the command line in this process, which has the embedding model loaded already."""

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["circle", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        output = capsys.readouterr()
        assert stopped.value.code == status, output.err
        return output.err if status else output.out

    return run


@pytest.fixture
async def store(tmp_path):
    async with Store.open(tmp_path / "data") as opened:
        yield opened


@pytest.fixture
async def model():
    """A scripted model server on loopback."""
    async with FakeModelServer() as server:
        yield server


@pytest.fixture
async def harness(tmp_path, model, embedder):
    async with Harness(tmp_path / "data", model.url, embedder) as opened:
        yield opened


@pytest.fixture(scope="session")
def real_ollama(tmp_path_factory):
    """The address of a real Ollama that serves `ollama.TEST_MODEL`."""
    if not ollama.program():
        pytest.skip("Ollama is not installed: there is no `ollama` on PATH")
    # On a processor, flash attention takes over twice as long to read a prompt.
    with ollama.serve(tmp_path_factory.mktemp("ollama") / "server.log", OLLAMA_FLASH_ATTENTION="0") as url:
        ollama.import_model(url, ollama.TEST_MODEL)
        yield url


@pytest.fixture(scope="session")
def synapse(tmp_path_factory):
    """A real homeserver, with its rate limits lifted. Tests share it, so each needs names of its own."""
    with Synapse(tmp_path_factory.mktemp("synapse"), **NO_RATE_LIMITS, **QUICK) as server:
        yield server
