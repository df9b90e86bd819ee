"""Fixtures for the whole suite, and its two rules: stay on loopback, and in CI skip nothing."""

import os

import pytest

from analysis.embeddings import Embedder
from bot.config import Config
from bot.config.loading import assemble_cast
from storage import Store
from tests.support import network

network.refuse_outside_connections()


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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CIRCLE_FORBID_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipping is forbidden here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def embedder(pytestconfig):
    """The real embedding model."""
    return Embedder(Config().embedding.model, pytestconfig.cache.mkdir("embeddings"))


@pytest.fixture(scope="session")
def cast():
    return assemble_cast(Config().cast)


@pytest.fixture
async def store(tmp_path):
    async with Store.open(tmp_path / "data") as opened:
        yield opened
