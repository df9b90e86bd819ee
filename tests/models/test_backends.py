"""One contract for the three back ends: against real servers and weights, then their faults on the wire."""

import asyncio
import os
from contextlib import asynccontextmanager
from dataclasses import replace

import ollama as ollama_client
import pytest
import regex

from bot.config import Config, ModelSettings, load_config
from bot.config.loading import assemble_cast
from bot.debate import speech, tasks
from bot.errors import ModelError, ModelTooSlow, ModelUnavailable, SetupError
from bot.models import Models, Priority
from bot.models import ollama as ollama_backend
from bot.models.embedded.catalogue import default_model
from bot.models.replies import unwrapped
from personas import Sampling
from tests.fakes.model_server import FakeModelServer, Reply
from tests.support.harness import until
from tests.support.ollama import SMOLLM2, TEST_MODEL, free_port

CHAT = [
    {"role": "system", "content": "Be helpful."},
    {"role": "user", "content": "Tell me a very long story."},
]
BRIEF = Sampling(temperature=0.7, top_p=0.9, max_tokens=6, seed=1)
ENDLESS = Sampling(temperature=0.7, top_p=0.9, max_tokens=1000, seed=1)


@asynccontextmanager
async def opened(cast, **settings):
    async with Models.open(ModelSettings(retry_seconds=0, **settings), cast) as models:
        await models.prepare()
        yield models.main


@pytest.fixture(params=["ollama", "openai", "embedded"])
def real(request):
    if request.param == "embedded":
        return {"backend": "embedded", "name": SMOLLM2[TEST_MODEL]}
    url = request.getfixturevalue("real_ollama")
    return {"name": TEST_MODEL, "url": url + ("/v1" if request.param == "openai" else "")}


@pytest.fixture(params=["", "/v1"])
def wire(request, model):
    return {"name": "scripted", "url": model.url + request.param}


async def test_a_real_model_streams_counts_repeats_and_can_be_stopped(cast, real):
    async with opened(cast, **real) as model:
        seen = []
        first = await model.complete(CHAT, BRIEF, Priority.TALK, lambda text: seen.append(text))
        assert first.finish.cut_off and first.finish.reply_tokens == 6 and first.finish.prompt_tokens > 10
        assert len(seen) > 1 and seen[-1] == first.text

        started = asyncio.Event()
        endless = asyncio.create_task(
            model.complete(CHAT, ENDLESS, Priority.TALK, lambda text: started.set())
        )
        await started.wait()
        endless.cancel()
        # A cached prompt is rounded differently from one just read, so only two cached calls must agree.
        cached = [(await model.complete(CHAT, BRIEF, Priority.TALK)).text for _ in range(2)]
        reseeded = [await model.complete(CHAT, replace(BRIEF, seed=n), Priority.TALK) for n in range(2, 6)]
        assert cached[0] == cached[1] and {each.text for each in reseeded} != {cached[0]}

        short = [CHAT[0], {"role": "user", "content": "What is the capital of France? Answer in one word."}]
        answer = await model.complete(short, Sampling(0.1, 0.9, 60, 1), Priority.TALK)
        assert "Paris" in answer.text and not answer.finish.cut_off


@pytest.mark.parametrize("real", ["ollama", "embedded"], indirect=True)
async def test_a_real_model_keeps_to_the_form_of_a_turn(cast, real):
    pattern = tasks.one_sentence("That assumes Zoë")
    async with opened(cast, **real) as model:
        reply = await model.complete(CHAT, Sampling(0.7, 0.9, 40, 1, pattern), Priority.TALK)
    text = unwrapped(reply.text)
    assert text.startswith("That assumes Zoë")
    assert regex.fullmatch(pattern, text, partial=reply.finish.cut_off)


@pytest.mark.parametrize("real", ["ollama", "embedded"], indirect=True)
async def test_a_real_model_keeps_to_the_shape_of_a_debate(cast, real):
    pattern = speech.shape(2)
    asked = [{"role": "user", "content": "What is the capital of France?"}]
    async with opened(cast, **real) as model:
        reply = await model.complete(asked, Sampling(0.1, 0.9, 90, 1, pattern), Priority.TALK)
    text = unwrapped(reply.text)
    assert "Paris" in text and regex.fullmatch(pattern, text, partial=reply.finish.cut_off)


async def test_real_ollama_keeps_one_context_size_within_the_trained_one(cast, real_ollama):
    async with opened(cast, name=TEST_MODEL, url=real_ollama, context_tokens=100_000) as model:
        await model.complete(CHAT, BRIEF, Priority.TALK)
        assert model.context_tokens == ollama_client.Client(real_ollama).ps().models[0].context_length == 8192


@pytest.mark.parametrize(
    "fault", [Reply("Half", ends="crash"), Reply("Half", ends="error"), Reply(status=500)]
)
async def test_a_reply_that_did_not_end_properly_is_an_error(cast, model, wire, fault):
    model.say(fault)
    async with opened(cast, **wire) as opened_model:
        with pytest.raises(ModelError, match="log"):
            await opened_model.complete(CHAT, BRIEF, Priority.TALK)


async def test_the_deadline_closes_the_stream(cast, model, wire):
    model.say(Reply("Well", ends="never"))
    async with opened(cast, **wire, deadline_seconds=0.2) as opened_model:
        with pytest.raises(ModelTooSlow, match="deadline_seconds"):
            await opened_model.complete(CHAT, BRIEF, Priority.TALK)
        await until(lambda: model.active == 0)


async def test_a_missing_model_is_pulled_with_progress(cast, model, capsys):
    model.pullable.add("qwen3:4b-instruct")
    os.environ["OLLAMA_HOST"] = model.url
    async with opened(cast) as pulled:
        assert pulled.name == "qwen3:4b-instruct"
    captured = capsys.readouterr()
    assert "2.0/2.0 MB" in captured.err and captured.out == ""


async def test_a_model_that_cannot_be_had_lists_those_there_are(cast, wire):
    with pytest.raises(ModelUnavailable, match=r"'nope'.*model\.name.*scripted:latest"):
        async with opened(cast, **wire | {"name": "nope"}):
            pass


async def test_a_key_is_sent_and_a_refused_one_is_named_but_not_shown(cast, model):
    model.api_key = "right"
    os.environ["MY_KEY"] = "wrong"
    with pytest.raises(ModelUnavailable, match="MY_KEY") as raised:
        async with opened(cast, url=f"{model.url}/v1", api_key_env="MY_KEY"):
            pass
    assert "wrong" not in str(raised.value)
    os.environ["MY_KEY"] = "right"
    async with opened(cast, url=f"{model.url}/v1", api_key_env="MY_KEY") as only:
        assert only.name == "scripted:latest"


@pytest.mark.parametrize(
    ("settings", "host"),
    [({"backend": "ollama"}, False), ({"name": "llama3"}, False), ({}, True), ({"url": "DEAD/v1"}, False)],
)
async def test_a_configured_server_that_is_down_is_an_error_and_no_fall_back(
    cast, monkeypatch, settings, host
):
    dead = f"http://127.0.0.1:{free_port()}"
    monkeypatch.setattr(ollama_backend, "LOCAL_SERVER", dead)
    if host:
        os.environ["OLLAMA_HOST"] = dead
    with pytest.raises(ModelUnavailable, match=f"Cannot reach .* at {dead}"):
        async with opened(cast, **{key: value.replace("DEAD", dead) for key, value in settings.items()}):
            pass


async def test_with_nothing_configured_local_ollama_wins_and_else_the_embedded_model(
    cast, model, monkeypatch
):
    async def chosen():
        async with Models.open(ModelSettings(), cast) as models:
            return {(each.backend.kind, each.name) for each in models.assignments.values()}

    monkeypatch.setattr(ollama_backend, "LOCAL_SERVER", model.url)
    assert await chosen() == {("ollama", "qwen3:4b-instruct")}
    await model.stop()
    assert await chosen() == {("embedded", default_model())}


async def test_each_persona_may_have_its_own_model_and_server(harness, model):
    model.models.append("other:1b")
    async with FakeModelServer(["big"]) as second:
        second.say("I run elsewhere.")
        own = {"Orin": {"model": "other:1b"}, "Tala": {"model": {"url": f"{second.url}/v1"}}}
        await harness.start(cast={"personas": own}, room={"follow_up_turns": 0})
        await (await harness.room()).say("@Luma @Orin @Tala hello")
        assert [chat["model"] for chat in model.chats + second.chats] == ["scripted", "other:1b", "big"]


@pytest.mark.fault(11)
async def test_load_options_never_change_between_calls(harness, model):
    await harness.start(room={"provoke_turns": 7})
    await (await harness.room()).command("/provoke Why?")
    calls = model.chats + model.warm_ups
    assert model.warm_ups and {(c["options"]["num_ctx"], c["keep_alive"]) for c in calls} == {(4096, 3600)}


async def test_the_ensemble_preset_assigns_four_models(model):
    os.environ["OLLAMA_HOST"] = model.url
    config = load_config(preset="ensemble")
    async with Models.open(config.model, assemble_cast(config.cast)) as models:
        assert {persona: each.name for persona, each in models.assignments.items()} == {
            **{"Elowen": "llama3", "Ilya": "llama3", "Orin": "mistral", "Sefi": "mistral"},
            **{"Nyra": "gemma2", "Tala": "gemma2", "Luma": "llama3.2"},
        }


async def test_openai_needs_an_address(cast):
    with pytest.raises(SetupError, match=r"model\.url"):
        async with Models.open(Config(model={"backend": "openai"}).model, cast):
            pass
