"""The common hosts, each replayed as its users have reported it: set-up passes, and a debate is whole."""

import asyncio
import os
import time
from dataclasses import replace

import pytest

from bot.doctor.trial import try_model
from bot.errors import ModelUnavailable, RateLimited
from bot.models import Asker
from bot.models.meter import paid_by
from bot.models.refusals import Complaint, KeyRefused
from tests.fakes.model_server import Reply
from tests.models.test_backends import opened
from tests.models.test_hosted import TURN, ask, gpt_5, refusal
from tests.support.harness import ADA

TOO_FEW = (
    "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16, but got 8 instead."
)
RAN_OUT = (
    "Could not finish the message because max_tokens or model output limit was reached. "
    "Please try again with higher max_tokens."
)
NO_ENDPOINTS = (
    "No endpoints available matching your guardrail restrictions and data policy. "
    "Configure: https://openrouter.ai/settings/privacy"
)


def limit(body):
    return body.get("max_tokens") or body["max_completion_tokens"]


def openrouter(body):
    raw = f'{{"error": {{"message": "{TOO_FEW}", "param": "max_output_tokens"}}}}'
    return limit(body) < 16 and refusal("Provider returned error", code=400, metadata={"raw": raw})


def gateway_in_mid_stream(body):
    return limit(body) < 16 and Reply(chunks=[{"error": {"code": 400, "message": TOO_FEW}}])


def gateway_that_gives_no_reason(body):
    return limit(body) < 16 and refusal("Provider returned error")


def openai(body):
    if "thinking" in body:
        return refusal("Unknown parameter: 'thinking'.", param="thinking")
    return gpt_5(body) or (limit(body) < 300 and refusal(RAN_OUT, type="invalid_request_error"))


def google_error(status, message, name, *details):
    error = {"code": status, "message": message, "status": name, "details": details}
    return Reply(status=status, error=[{"error": error}])


def gemini_3(body):
    for name in sorted(body.keys() & {"chat_template_kwargs", "thinking", "seed"}):
        said = f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.'
        return google_error(400, said, "INVALID_ARGUMENT")
    if body.get("reasoning_effort") in ("none", "minimal"):
        return google_error(400, "Request contains an invalid argument.", "INVALID_ARGUMENT")
    usage = {"prompt_tokens": 100, "completion_tokens": 1, "total_tokens": 100 + limit(body)}
    few = {"choices": [{"delta": {"content": "The"}, "finish_reason": "length"}], "usage": usage}
    return limit(body) < 300 and Reply(chunks=[few], ends="crash")


def deepseek(body):
    if body.get("reasoning_effort") in ("none", "minimal"):
        return refusal(
            "Failed to deserialize the JSON body into the target type: reasoning_effort: unknown variant "
            f"`{body['reasoning_effort']}`, expected one of `high`, `low`, `medium`, `max`, `xhigh`"
        )
    return body.get("thinking") != {"type": "disabled"} and Reply(thinking="Hm.", ends="length")


def over_the_quota(seconds, quota="GenerateRequestsPerMinutePerProjectPerModel-FreeTier"):
    return google_error(
        429,
        f"You exceeded your current quota, please check your plan and billing details.\n"
        f"Please retry in {seconds:f}s.",
        "RESOURCE_EXHAUSTED",
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{int(seconds)}s"},
    )


class FiveCalls:
    """In each span of `seconds`, which stands for a minute."""

    def __init__(self, seconds, refuse):
        self._seconds, self._refuse = seconds, refuse
        self._served, self.refused = [], 0

    def __call__(self, body):
        now = time.monotonic()
        self._served = [each for each in self._served if each > now - self._seconds]
        if len(self._served) < 5:
            return self._served.append(now)
        self.refused += 1
        return self._refuse(self._served[0] + self._seconds - now)


async def provoked(harness, model, **settings):
    served = {"url": f"{model.url}/v1", "warm_up": False} | settings
    await harness.start(voices={"views": True}, model=served, room={"answer_seconds": 0})
    room = await harness.room()
    await room.command("/provoke Should our library stop charging late fees?", ADA)
    return room


async def debate(harness, model, **settings):
    """The jobs of its turns."""
    room = await provoked(harness, model, **settings)
    whys = [(await harness.store.generations.get(turn.id)).why for turn in room.turns]
    return [(why.get("job") or {}).get("aim") for why in whys]


@pytest.mark.parametrize(
    "host", [openrouter, gateway_in_mid_stream, gateway_that_gives_no_reason, openai, gemini_3, deepseek]
)
async def test_each_host_passes_the_trial_and_holds_a_debate(harness, cast, model, host):
    model.host = host
    async with opened(cast, url=f"{model.url}/v1") as hosted:
        assert (await try_model(hosted)).doubt is None
    jobs = await debate(harness, model)
    assert all(jobs) and jobs[-1] == "close"


@pytest.mark.parametrize("refuse", [over_the_quota, lambda seconds: refusal("Rate limit exceeded", 429)])
async def test_at_five_calls_a_minute_a_debate_is_whole(harness, model, refuse):
    model.host = FiveCalls(0.5, refuse)
    jobs = await debate(harness, model, retry_seconds=0.5 / 120)  # The default, to the same scale.
    assert all(jobs) and jobs[-1] == "close" and model.host.refused


@pytest.mark.parametrize(
    ("step", "reply", "cause"),
    [("label", refusal("Flagged by moderation", 400), "refused the prompt"), ("reasons", "", "nothing fit")],
)
async def test_a_room_is_told_once_why_it_has_no_debate(harness, model, step, reply, cause):
    model.framing |= dict.fromkeys((step, "lens"), reply)
    room = await provoked(harness, model)
    [told] = [each.text for each in room.notices if "could not prepare the debate" in each.text]
    assert cause in told and room.turns


async def test_a_spent_quota_is_named_in_the_room_and_nothing_else_is_said(harness, model):
    model.host = lambda body: over_the_quota(30, "GenerateRequestsPerDayPerProjectPerModel-FreeTier")
    room = await provoked(harness, model, name="scripted")
    assert ["daily quota" in each.text for each in room.notices] == [True]


async def test_a_call_waits_its_turn_for_as_long_as_others_get_through(cast, model):
    model.host = FiveCalls(0.2, over_the_quota)
    async with opened(cast, url=f"{model.url}/v1", parallel=40) as hosted:
        assert all(each.text for each in await asyncio.gather(*(ask(hosted) for _ in range(40))))


@pytest.mark.parametrize(
    ("reply", "calls"),
    [
        (over_the_quota(30, "GenerateRequestsPerDayPerProjectPerModel-FreeTier"), 1),
        (refusal("Rate limit exceeded: free-models-per-day. Add 10 credits", 429), 1),
        (refusal("Rate limit reached. Please try again in 7m12.5s.", 429), 1),
        (refusal("Slow down", 429), 5),
    ],
)
async def test_a_limit_that_will_not_pass_soon_is_named(cast, model, reply, calls):
    model.responder = lambda body: reply
    async with opened(cast, url=f"{model.url}/v1") as hosted:
        with pytest.raises(RateLimited, match=r"rate limit|day's quota"):
            await Asker(hosted).text("Be brief.", "Hello.", 20)
    assert len(model.chats) == calls


@pytest.mark.parametrize(
    ("body", "seconds"),
    [
        (over_the_quota(36.5).error, 36.5),
        ({"error": {"message": "Quota", "details": [{"retryDelay": "7s"}]}}, 7),
        ({"error": {"message": "Please try again in 1m2.5s. Visit the console."}}, 62.5),
        ({"error": {"message": "Please try again in 820ms."}}, 0.82),
        ({"error": {"message": "Please retry after 20 seconds."}}, 20),
        ({"error": {"message": "Please try again in a while."}}, None),
    ],
)
def test_a_wait_is_read_from_the_body(body, seconds):
    assert Complaint.read(429, body).retry_after == pytest.approx(seconds)


async def test_reasoning_that_shows_only_in_the_total_earns_room_and_is_paid_for(cast, model):
    class Purse(list):
        pay, check = list.append, lambda self: None

    model.host = gemini_3
    model.say("Tea is best.")
    async with opened(cast, url=f"{model.url}/v1") as hosted:
        with paid_by(purse := Purse()):
            assert (await ask(hosted)).text == "Tea is best."
    assert purse == [200, 103]
    assert model.chats[-1]["reasoning_effort"] == "low" and "stream_options" in model.chats[-1]


async def test_deepseek_does_not_think_unless_the_config_asks_for_it(cast, model):
    model.host = deepseek
    async with opened(cast, url=f"{model.url}/v1") as hosted:
        await ask(hosted)
    model.host = lambda body: None
    async with opened(cast, url=f"{model.url}/v1", extra_body={"reasoning_effort": "high"}) as hosted:
        await ask(hosted)
    plain, thinking = model.chats
    assert (limit(plain), plain["temperature"]) == (100, 0.7) and "thinking" not in thinking


async def test_a_raised_floor_leaves_larger_limits_alone(cast, model):
    model.host = openrouter
    async with opened(cast, url=f"{model.url}/v1") as hosted:
        for tokens in (8, 100, 1):
            await ask(hosted, replace(TURN, max_tokens=tokens))
    assert list(map(limit, model.chats)) == [16, 100, 16] and model.chats[0]["reasoning_effort"] == "none"


async def test_a_data_policy_is_not_taken_for_moderation(cast, model):
    model.say(refusal(NO_ENDPOINTS, 404, code=404))
    async with opened(cast, url=f"{model.url}/v1") as hosted:
        with pytest.raises(ModelUnavailable, match="data_collection: allow") as raised:
            await ask(hosted)
    assert "moderation" not in str(raised.value)


async def test_a_key_that_is_good_for_chat_and_not_for_the_list_is_taken(cast, model):
    model.api_key, model.lists_for_a_key = "right", False
    settings = {"url": f"{model.url}/v1", "name": "scripted", "api_key_env": "MY_KEY"}
    os.environ["MY_KEY"] = "wrong"
    with pytest.raises(KeyRefused):
        async with opened(cast, **settings):
            pass
    os.environ["MY_KEY"] = "right"
    async with opened(cast, **settings) as hosted:
        assert (await ask(hosted)).text


async def test_a_deployment_need_not_be_listed(cast, model):
    model.models, model.unlisted = ["gpt-4o", "gpt-5"], ["our-bot"]
    async with opened(cast, url=f"{model.url}/v1", name="our-bot") as hosted:
        assert (await ask(hosted)).text
    model.say(refusal("Slow down", 429))
    async with opened(cast, url=f"{model.url}/v1", name="our-bot") as busy:
        assert busy.name == "our-bot"


@pytest.mark.parametrize(
    ("refuses", "settings", "step"),
    [
        (lambda body: limit(body) < 16 or body["temperature"] == 0, {}, "sort a question"),
        (lambda body: len(body["messages"]) > 2, {}, "list points"),
        (lambda body: "image_url" in str(body), {"vision": True}, "look at a picture"),
    ],
)
async def test_the_trial_names_the_kind_of_call_that_fails(cast, model, refuses, settings, step):
    model.host = lambda body: refuses(body) and refusal("Forbidden", 403)
    async with opened(cast, url=f"{model.url}/v1", **settings) as hosted:
        with pytest.raises(ModelUnavailable, match=f"{step}.*403"):
            await try_model(hosted)


async def test_the_trial_doubts_a_model_that_sorts_nothing(cast, model):
    model.framing["label"] = "Trams are lovely."
    async with opened(cast, url=f"{model.url}/v1") as hosted:
        assert "debates may not start" in (await try_model(hosted)).doubt
