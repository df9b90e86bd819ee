"""Hosted models as they behave on the wire: what they refuse, how they end, reason and ask us to wait."""

import asyncio
import os
import time
from dataclasses import replace
from email.utils import formatdate

import pytest

from bot.config import load_config
from bot.errors import ModelError, ModelUnavailable, NoUsableDraft, PromptRefused
from bot.models import Priority, base
from bot.models.pool import kind_of
from bot.models.refusals import Complaint
from personas import Sampling
from storage.settings.files import DocumentError
from tests.fakes.model_server import Reply
from tests.models.test_backends import CHAT, opened

TURN = Sampling(temperature=0.7, top_p=0.9, max_tokens=100, seed=1)
SHAPED = replace(TURN, pattern="^Hi$")
BASIC = {"model", "messages", "stream", "stream_options", "max_tokens", "temperature", "top_p"}


@pytest.fixture
async def hosted(cast, model):
    async with opened(cast, url=f"{model.url}/v1") as ready:
        yield ready


@pytest.fixture(params=["", "/v1"])
async def either(request, cast, model):
    async with opened(cast, url=model.url + request.param, name="scripted") as ready:
        yield ready


def ask(model, sampling=TURN):
    return model.complete(CHAT, sampling, Priority.TALK)


def refusal(message, status=400, **more):
    return Reply(status=status, error={"error": {"message": message, **more}})


def limit(chat):
    return chat.get("max_tokens") or chat["options"]["num_predict"]


def gpt_5(body):
    if "chat_template_kwargs" in body:
        return refusal("Unknown parameter: 'chat_template_kwargs'.", param="chat_template_kwargs")
    if "max_tokens" in body:
        message = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
        return refusal(message, param="max_tokens", code="unsupported_parameter")
    if body.get("reasoning_effort") == "none":
        message = "Unsupported value: 'reasoning_effort' does not support 'none' with this model."
        return refusal(message, param="reasoning_effort", code="unsupported_value")
    for name in {"temperature", "top_p"} & body.keys():
        return refusal(f"Unsupported value: '{name}' does not support that.", param=name)
    return None


def o3_through_litellm(body):
    if (effort := body.get("reasoning_effort")) in ("none", "minimal"):
        return refusal(f"litellm.UnsupportedParamsError: reasoning_effort={effort} is not supported for o3.")
    if "temperature" in body:
        return refusal("No temperature=0.7 while reasoning is active, unless reasoning_effort is 'none'.")
    return None


def claude(body):
    if "seed" in body:
        return refusal(
            "litellm.UnsupportedParamsError: anthropic does not support parameters: ['seed']", code="400"
        )
    if "chat_template_kwargs" in body:
        return refusal(
            'AnthropicException - {"message":"chat_template_kwargs: Extra inputs are not permitted"}'
        )
    if {"temperature", "top_p"} <= body.keys():
        return refusal("`temperature` and `top_p` cannot both be specified for this model.")
    return None


def gemini(body):
    unknown = [
        f'Unknown name "{name}": Cannot find field.' for name in body.keys() - BASIC - {"reasoning_effort"}
    ]
    thinks = body.get("reasoning_effort") in ("none", "minimal") and "This model only works in thinking mode."
    error = [{"error": {"code": 400, "message": "\n".join(unknown) or thinks, "status": "INVALID_ARGUMENT"}}]
    return Reply(status=400, error=error) if unknown or thinks else None


def validator(body):
    extra = [
        {"type": "extra_forbidden", "loc": ["body", name], "msg": "No", "input": body}
        for name in body.keys() - BASIC
    ]
    return Reply(status=422, error={"detail": extra}) if extra else None


def taciturn(body):
    return refusal("Bad request") if body.keys() - BASIC else None


def unverified(body):
    return refusal("You must be verified to stream this model.", param="stream") if "stream" in body else None


def without_system(body):
    return refusal("System role not supported") if body["messages"][0]["role"] == "system" else None


@pytest.mark.parametrize(
    ("server", "kept"),
    [
        (gpt_5, {"max_completion_tokens": 100, "reasoning_effort": "minimal", "seed": 1}),
        (o3_through_litellm, {"reasoning_effort": "low", "temperature": None}),
        (claude, {"max_tokens": 100, "reasoning_effort": "none", "temperature": 0.7}),
        (gemini, {"max_tokens": 100, "reasoning_effort": "low", "top_p": 0.9}),
        (validator, {"max_tokens": 100, "temperature": 0.7, "stream_options": {"include_usage": True}}),
        (taciturn, {"max_tokens": 100, "temperature": 0.7}),
        (unverified, {"stream_options": None, "seed": 1}),
        (
            without_system,
            {"messages": [{"role": "user", "content": "Be helpful.\n\nTell me a very long story."}]},
        ),
    ],
)
async def test_a_refused_field_is_renamed_or_dropped_and_that_is_remembered(hosted, model, server, kept):
    model.responder = lambda body: server(body) or "Hi"
    assert (await ask(hosted)).text == "Hi"
    calls = len(model.chats)
    assert (await ask(hosted)).text == "Hi" and len(model.chats) == calls + 1
    assert {name: model.chats[-1].get(name) for name in kept} == kept


@pytest.mark.parametrize(
    "reply",
    [
        refusal("'max_tokens' is too large for this model's maximum context length", param="max_tokens"),
        refusal("max_tokens: must be at least 16"),
        refusal("temperature, top_p, seed, max_tokens, max_completion_tokens: none will do"),
    ],
)
async def test_a_refusal_that_no_change_mends_teaches_nothing(hosted, model, reply):
    model.responder = lambda body: reply
    with pytest.raises(ModelUnavailable):
        await ask(hosted)
    model.responder = None
    await ask(hosted)
    assert model.chats[-1] == model.chats[0] and len(model.chats) < 10


async def test_thinking_is_switched_off_and_the_config_has_the_last_word(cast, model, tmp_path):
    fields = "{top_k: 20, user: '7', seed: null, stop: [END, 1.5], chat_template_kwargs: {brief: true}}"
    (tmp_path / "config.yaml").write_text(f"model: {{extra_body: {fields}}}")
    extra = load_config().model.extra_body
    async with opened(cast, url=f"{model.url}/v1", extra_body=extra) as hosted:
        await ask(hosted)
        model.say(refusal("Unknown field: top_k"))
        with pytest.raises(ModelUnavailable, match=r"top_k.*model\.extra_body"):
            await ask(hosted)
    async with opened(cast, url=model.url, name="scripted", extra_body=extra | {"think": "high"}) as local:
        await ask(local)
    sent, _, native = model.chats
    assert (sent["top_k"], sent["user"], sent["stop"], "seed" in sent) == (20, "7", ["END", 1.5], False)
    assert sent["chat_template_kwargs"] == {"enable_thinking": False, "brief": True}
    assert (sent["reasoning_effort"], native["think"], native["options"]["top_k"]) == ("none", "high", 20)
    (tmp_path / "config.yaml").write_text("model: {extra_body: {messages: []}}")
    with pytest.raises(DocumentError, match="fills in 'messages' itself"):
        load_config()


async def test_only_some_finish_reasons_are_a_cut_off(hosted, model):
    whole, cut = (
        ["stop", "end_turn", "STOP", "eos", "stop_sequence", None],
        ["length", "MAX_TOKENS", "content_filter"],
    )
    model.say(*(Reply("Hi", ends=reason) for reason in whole + cut))
    assert [(await ask(hosted)).finish.cut_off for _ in whole + cut] == [False] * 6 + [True] * 3
    model.say(Reply("Hi", ends="abort"), Reply("", ends="content_filter"))
    with pytest.raises(ModelError, match="broke off"):
        await ask(hosted)
    with pytest.raises(PromptRefused):
        await ask(hosted)


async def test_content_may_be_a_list_and_reasoning_is_never_speech(hosted, model):
    deltas = [
        {"reasoning_content": "Muse."},
        {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Muse."}]}]},
        {"content": [{"type": "reasoning", "text": "Muse."}, {"type": "text", "text": "Tea "}]},
        {"content": None},
    ]
    model.say(Reply("is best.", chunks=[{"choices": [{"delta": delta}]} for delta in deltas]))
    assert (await ask(hosted)).text == "Tea is best."


@pytest.mark.parametrize("shown", ["Muse.", ""])
async def test_a_model_that_must_think_gets_room_for_it_but_not_for_speech(either, model, shown):
    model.responder = lambda chat: "Hi" if limit(chat) > 2000 else Reply(thinking=shown, ends="length")
    assert (await ask(either)).text == "Hi"
    model.say("word " * 500, Reply(thinking=shown, ends="length"))
    rambling = await ask(either)
    assert rambling.finish.cut_off and len(rambling.text.split()) == 101
    with pytest.raises(NoUsableDraft, match="still reasoning"):
        await ask(either)
    await ask(either, replace(TURN, max_tokens=1))
    assert list(map(limit, model.chats + model.warm_ups)) == [100, 1124, 4196, 4196, 4196, 1]


async def test_room_for_thinking_stays_inside_a_fixed_window(cast, model):
    model.details = {"max_model_len": 1024}
    model.say(Reply(thinking="Muse.", ends="length"))
    async with opened(cast, url=f"{model.url}/v1") as hosted:
        await ask(hosted)
    assert 900 < limit(model.chats[1]) < 1024


async def test_retry_after_is_obeyed_and_the_call_is_the_same(either, model, monkeypatch):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: sleep(waits.append(seconds) or 0))
    model.say(Reply(status=429, headers={"Retry-After": "40"}), "Hi")
    assert (await ask(either, SHAPED)).text == "Hi"
    assert model.chats[0] == model.chats[1] and 20 < max(waits) <= 40

    model.say(Reply(status=429, headers={"Retry-After": "3600"}))
    for _ in range(2):
        with pytest.raises(ModelUnavailable, match=r"another 3,\d+ s"):
            await ask(either)
    assert len(model.chats) == 3


async def test_a_server_that_always_asks_us_to_wait_is_given_up(either, model):
    model.responder = lambda chat: Reply(status=503, headers={"Retry-After": "0"})
    with pytest.raises(ModelUnavailable):
        await ask(either)
    assert len(model.chats) == len(base.WAITS) + 1


def test_retry_after_in_each_form():
    def wait(**headers):
        return Complaint.read(
            429, "", {key.replace("_", "-"): value for key, value in headers.items()}
        ).retry_after

    assert (wait(retry_after="1.5"), wait(retry_after="9", retry_after_ms="250")) == (1.5, 0.25)
    assert 500 < wait(retry_after=formatdate(time.time() + 600, usegmt=True)) <= 600
    assert wait() is wait(retry_after="soon") is wait(retry_after="-1") is wait(retry_after="nan") is None


@pytest.mark.parametrize(
    ("reply", "kind", "advice"),
    [
        (refusal("Pay up", 402), ModelUnavailable, "no credit"),
        (refusal("You exceeded your quota", 429, code="insufficient_quota"), ModelUnavailable, "no credit"),
        (refusal("Your input was flagged", 403), PromptRefused, "this one prompt"),
        (refusal("Country not supported", 403), ModelUnavailable, "may use 'scripted:latest'"),
        (refusal("Timeout", 408), ModelError, "timed out"),
        (refusal("Budget has been exceeded!", 422), ModelUnavailable, "budget there is spent"),
        (refusal("API key not valid."), ModelUnavailable, "Set OPENAI_API_KEY"),
        (refusal("No", type="exceed_context_size_error"), ModelUnavailable, "model.context_tokens"),
        (refusal("Request too large for gpt-5 on tokens per min", 429), ModelUnavailable, "context_tokens"),
        (Reply(chunks=[{"error": {"code": 402, "message": "Pay up"}}]), ModelUnavailable, "no credit"),
    ],
)
async def test_an_error_names_its_own_cause(hosted, model, reply, kind, advice):
    model.say(reply)
    with pytest.raises(ModelError, match=advice) as raised:
        await ask(hosted)
    assert isinstance(raised.value, ModelUnavailable) == (kind is ModelUnavailable)
    assert isinstance(raised.value, kind) and "model.url" not in str(raised.value) and len(model.chats) == 1


@pytest.mark.parametrize(
    ("refused", "tries"),
    [(Reply(status=400), 1), (refusal("invalid JSON schema in format", 500), 1), (Reply(status=500), 3)],
)
async def test_a_pattern_is_given_up_once_for_a_server_that_refuses_it(cast, model, refused, tries):
    model.responder = lambda chat: refused if chat.get("format") else "Hi"
    async with opened(cast, url=model.url, name="scripted") as local:
        assert [(await ask(local, SHAPED)).text for _ in range(2)] == ["Hi", "Hi"]
    assert [bool(chat.get("format")) for chat in model.chats] == [True] * tries + [False] * 2


async def test_a_pattern_outlasts_a_fault_and_the_refusal_of_another(cast, model):
    model.say(Reply(status=500), "Hi", Reply(status=400))
    async with opened(cast, url=model.url, name="scripted") as local:
        for _ in range(3):
            await ask(local, SHAPED)
    assert [bool(chat.get("format")) for chat in model.chats] == [True, True, True, False, True]


async def test_geminis_address_and_names_a_wildcard_and_a_host_with_no_list(cast, model):
    model.models = ["models/gemini-flash", "anthropic/*"]
    for url, name in (("/v1beta/openai/", "gemini-flash"), ("/v1/chat/completions", "anthropic/claude")):
        async with opened(cast, url=model.url + url, name=name) as hosted:
            assert (await ask(hosted)).text and model.chats[-1]["model"] == name
    model.lists_models = False
    async with opened(cast, url=f"{model.url}/v1", name="any") as hosted:
        assert hosted.name == "any"
    with pytest.raises(ModelUnavailable, match=r"404.*model\.url"):
        async with opened(cast, url=f"{model.url}/v2", name="any"):
            pass
    assert {kind_of(f"http://box{path}") for path in ("", ":11434", "/ollama", "/v1/ollama")} == {"ollama"}


async def test_no_key_is_sent_but_the_one_that_is_named(cast, model):
    os.environ["OPENAI_API_KEY"] = "meant-for-another"
    async with opened(cast, url=f"{model.url}/v1", api_key_env="UNSET_KEY"):
        assert set(model.keys_seen) == {None}
    async with opened(cast, url=f"{model.url}/v1".replace("//", "//a:b@"), api_key_env="UNSET_KEY"):
        assert model.keys_seen[-1] == "Basic YTpi"
    os.environ["OPENAI_API_KEY"] = "sk-…"
    with pytest.raises(ModelUnavailable, match="Copy the key again"):
        async with opened(cast, url=f"{model.url}/v1"):
            pass


async def test_a_cloud_model_is_announced_thinks_little_and_has_errors_of_its_own(cast, model, caplog):
    model.models = ["gpt-oss:120b-cloud"]
    async with opened(cast, url=model.url, name=model.models[0]) as cloud:
        assert "leaves this machine for ollama.com" in caplog.text
        for status, advice in ((401, "ollama signin"), (403, "subscription"), (502, "reach its cloud")):
            model.say(Reply(status=status))
            with pytest.raises(ModelError, match=advice):
                await ask(cloud)
    assert model.chats[0]["think"] == "low"
