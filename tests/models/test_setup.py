"""`circle setup model`."""

import io
import os

import pytest

from bot.cli import model_guide
from bot.config import load_config
from tests.fakes.model_server import Reply
from tests.privacy import conftest

circle = conftest.circle


@pytest.fixture
def setup(circle, monkeypatch):
    def run(*options, answers=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{each}\n" for each in answers)))
        return circle("setup", "model", *options)

    return run


async def test_from_nothing_to_a_hosted_model(setup, circle, model, tmp_path, monkeypatch):
    monkeypatch.setitem(model_guide.PLACES["Google Gemini"], "url", f"{model.url}/v1beta/openai")
    monkeypatch.setattr(model_guide, "is_near", lambda url: False)
    os.environ.pop("GEMINI_API_KEY", None)
    model.models, model.api_key = ["models/flash", "models/pro"], "the-right-key"
    model.say("Hello, all.")
    result = await setup(answers=["9", "4", "a-wrong-key", '"the-right-key"', "flsh", "flash"])
    assert result.code == 0 and '"Hello, all."' in result.out and "privacy policy" in result.err
    assert "-key" not in result.out + result.err + (tmp_path / "data" / "model.yaml").read_text()
    assert (tmp_path / "data" / "secrets.env").stat().st_mode & 0o077 == 0

    del os.environ["GEMINI_API_KEY"]
    assert "flash: used by Elowen" in (await circle("models")).out
    (tmp_path / "config.yaml").write_text("model: {parallel: 2}")
    settings = load_config(data_dir=tmp_path / "data").model
    assert (settings.name, settings.warm_up, settings.parallel) == ("flash", False, 2)
    (tmp_path / "config.yaml").write_text("model: {name: llama3}")
    assert load_config(data_dir=tmp_path / "data").model.url is None


async def test_ollama_pulls_the_suggested_model_and_a_second_run_replaces_the_first(setup, model, tmp_path):
    os.environ.update(OLLAMA_HOST=model.url, OPENAI_API_KEY="meant-for-another")
    assert (await setup("--url", model.url, "--backend", "openai")).code == 0
    assert load_config(data_dir=tmp_path / "data").model.url == f"{model.url}/v1" and not any(model.keys_seen)
    model.pullable.add("qwen3:4b-instruct")
    assert (await setup(answers=["ollama", ""])).code == 0
    settings = load_config(data_dir=tmp_path / "data").model
    assert (settings.backend, settings.name, settings.url) == ("ollama", "qwen3:4b-instruct", None)


async def test_nothing_is_kept_unless_the_model_answers(setup, model, tmp_path):
    model.say(Reply(status=402))
    for options, cause in [
        ([], "--url or --backend"),
        (["--url", "ftp://box"], "no server's address"),
        (["--backend", "olama"], "'ollama'"),
        (["--url", model.url, "--name", "scripted"], "no credit"),
    ]:
        result = await setup(*options)
        assert result.code == 1 and cause in result.err and not (tmp_path / "data").exists()


async def test_a_model_in_the_config_is_tried_and_never_overruled(setup, model, tmp_path):
    (tmp_path / "config.yaml").write_text(f"model: {{url: '{model.url}/v1'}}")
    tried, refused = await setup(), await setup("--backend", "embedded")
    assert tried.code == 0 and "answered" in tried.out
    assert refused.code == 1 and "config.yaml names the model" in refused.err
