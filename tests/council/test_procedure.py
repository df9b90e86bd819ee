"""Whole councils against the scripted model server."""

import asyncio
import itertools
import json

import pytest

from bot.config.council import CouncilSettings
from bot.council import rescore
from bot.council.tree import Plan
from bot.errors import SetupError
from storage import Store
from storage.text.words import words
from tests.council.conftest import TASK
from tests.fakes.model_server import Reply
from tests.support.harness import until

SEVEN = {"depth": 3, "children": 2}
SAME = "Build it, and start with the east side."


def metrics(result):
    return result.report["summary_metrics"]


@pytest.mark.parametrize(
    ("settings", "calls"),
    [
        ({}, 23),
        ({"depth": 2, "children": 6, "downward_signals": False, "max_rounds": 1}, 13),
        ({"depth": 4, "children": 1, "max_rounds": 2}, 11),
        ({"max_rounds": 1, "strange_loop_count": 2, "domain_instructions": "Be brief."}, 10),
        ({"max_calls": 22}, 15),
    ],
)
async def test_the_calls_planned_made_and_reported_agree(convene, model, settings, calls):
    result = await convene(**settings)
    assert Plan.of(CouncilSettings(**settings)).calls == len(model.chats) == result.calls == calls
    assert metrics(result)["prompt_tokens"] == 100 * calls and not metrics(result)["tokens_estimated"]
    assert result.stop_reason == ("budget" if "max_calls" in settings else "round_limit")
    assert result.report["convergence"]["converged"] is False


async def test_each_step_sees_what_it_should_and_every_signal_is_read(convene, voices, model):
    result = await convene(**SEVEN)
    history, asked = result.state["agent_history"], voices.asked()
    assert len(asked) == 45 and all(TASK in each.user for each in asked)

    def readers(text):
        return sorted(each.step for each in asked if " ".join(text.split()) in each.user)

    # Its author and one sibling, but no cousin; and a revision is seen by no sibling.
    assert readers(history["L3N1"][0]["response"]) == ["exchange", "exchange"]
    assert readers(history["L3N1"][0]["lateral_response"]) == ["answer", "observe", "signal"]
    assert readers(history["L2N1"][0]["lateral_response"]) == ["integrate", "observe", "signal", "signal"]
    for number in (0, 1):
        assert readers(history["L1N1"][number]["signal_sent"]) == ["observe", "observe"]
        assert readers(history["L2N2"][number]["signal_sent"]) == ["answer", "answer"]
        assert history["L3N4"][number]["signal_received"] == history["L2N2"][number]["signal_sent"]
    assert len(voices.asked("signal")) == 6
    assert set(history["L1N1"][2]) == {"response", "revised"}
    assert {chat["options"]["temperature"] for chat in model.chats} == {0.7}

    assert result.state["final_response"] == history["L1N1"][2]["response"]
    assert (result.state["current_round"], len(result.state["convergence_scores"])) == (4, 2)
    assert result.report["rounds"][0]["convergence_score"] is None
    assert result.report["config"]["perspectives"] == ["analytical", "creative", "critical", "practical"]
    assert "Dissent" not in result.answer and result.dissent[0]["text"] == "the cost is disputed."
    for name, document in (("final_state.json", result.state), ("mca_report.json", result.report)):
        assert json.loads((result.folder / name).read_text()) == document


async def test_the_calls_of_a_step_run_together_within_the_limit(convene, voices, model, config):
    gate = asyncio.Event()
    voices.say["answer"] = Reply("Wait for it.", gate=gate)
    three = config.model_copy(update={"model": config.model.model_copy(update={"parallel": 3})})
    council = asyncio.create_task(convene(config=three, children=5, max_rounds=1))
    await until(lambda: model.active == 3)
    gate.set()
    await council
    assert model.most_active == 3


@pytest.mark.parametrize(
    ("phase", "say", "settings"),
    [
        ("converged_hierarchical", {"integrate": SAME}, SEVEN),
        ("converged_collapsed", {"integrate": SAME, "exchange": "We all agree."}, {}),
        ("converged_unmeasured", {"integrate": SAME}, {"children": 1}),
        ("stuck", {"exchange": lambda asked: f"As {asked.who}, never."}, {"max_rounds": 2}),
        ("oscillating", {}, {"max_rounds": 2}),
        ("unknown", {}, {"max_rounds": 1}),
    ],
)
async def test_each_phase_is_reached(convene, voices, phase, say, settings):
    voices.say = say
    result = await convene(**settings)
    assert result.phase == phase
    assert result.report["convergence"]["converged"] == phase.startswith("converged")
    if phase.startswith("converged"):
        assert result.report["convergence"]["rounds_used"] == 2
        assert "signal_sent" not in result.state["agent_history"]["L1N1"][1]


async def test_the_phase_metrics_are_those_worked_out_by_hand(convene, voices):
    first = {"analytical": "a b", "creative": "a c", "critical": "x y", "practical": "z w"}
    revised = {"analytical": "a b c", "creative": "a b c", "critical": "x y", "practical": "x y a"}
    answers = itertools.cycle(["Trams win.\nDissent: none", "Buses instead.\nDissent: none"])
    voices.say = {
        "answer": lambda asked: first[asked.who],
        "exchange": lambda asked: revised.get(asked.who, "groups differ"),
        "observe": "groups differ",
        "integrate": lambda asked: next(answers),
    }
    result = await convene(**SEVEN)
    assert result.report["rounds"][0]["phase_metrics"] == {
        "sibling_similarity_by_group": {"L1N1": 1.0, "L2N1": 1.0, "L2N2": 0.667},
        "mean_leaf_sibling_similarity": 0.833,
        "cross_group_similarity": 0.1,
    }
    analysis = metrics(result)["phase_analysis"]
    assert (analysis["baseline_sibling_similarity"], analysis["final_minus_baseline"]) == (0.167, 0.666)
    assert (analysis["within_minus_cross"], analysis["mean_agent_stability"]) == (0.733, 1.0)
    assert analysis["root_similarity_trajectory"] == [0.333, 0.333] and analysis["cycle_detected"]
    assert (metrics(result)["lateral_exchanges"], metrics(result)["lateral_revision_rate"]) == (18, 0.5)
    assert metrics(result)["mean_lateral_change"] == round((0.2 + 0.2 + 1) / 6, 3)
    assert result.calls == 45 and result.dissent == []


async def test_an_answer_and_its_negation_are_not_the_same_answer(convene, voices):
    answers = iter(
        f"We should {word}build the new tram line now, for everyone." for word in ("", "not ", "not ")
    )
    voices.say["integrate"] = lambda asked: f"{next(answers)}\nDissent: none"
    result = await convene(children=1)
    assert result.state["convergence_scores"][0] > 0.85
    assert (result.stop_reason, result.report["convergence"]["rounds_used"]) == ("converged", 3)


async def test_a_paraphrase_settles_by_embedding_and_a_saved_run_is_rescored(
    convene, voices, model, embedder
):
    answers = itertools.cycle(
        ["The town should build the tram line.", "The town ought to build a tram line."]
    )
    voices.say["integrate"] = lambda asked: next(answers)
    by_words = await convene(children=1, max_rounds=2)
    assert (by_words.stop_reason, by_words.phase) == ("round_limit", "oscillating")
    assert by_words.dissent[0] | {"text": ""} == {
        "node": "L2N1",
        "member": "Analytical specialist",
        "text": "",
        "stated": False,
    }

    calls = len(model.chats)
    report, path = rescore(by_words.folder, embedder=embedder)
    assert report["summary_metrics"]["phase_analysis"]["phase_classification"] == "converged_unmeasured"
    assert path.name == "mca_report_embedding.json" and len(model.chats) == calls
    again, _ = rescore(path, embedder=embedder)
    assert again["summary_metrics"] == metrics(by_words)
    assert (await convene(children=1, similarity="embedding")).stop_reason == "converged"


async def test_replies_do_not_grow_however_much_the_model_writes(convene, voices):
    numbers = itertools.count()

    def longer(asked):
        number = next(numbers)
        return " ".join(f"Point{number} is part{part} of it." for part in range(7 if number < 6 else 21))

    voices.say = {"answer": longer, "exchange": longer}
    history = (await convene()).state["agent_history"]["L2N1"]
    assert [len(words(record["lateral_response"])) for record in history] == [35, 40, 40]


async def test_pressure_and_perspectives_reach_the_prompts(convene, voices):
    result = await convene(perspectives=["legal", "medical"], lateral_pressure="maintain", max_rounds=1)
    assert sorted(each.who for each in voices.asked("answer")) == ["legal", "legal", "medical"]
    assert all("Stand firm" in each.user for each in voices.asked("exchange"))
    assert "(Legal specialist 2)" in voices.asked("integrate")[0].user
    assert result.report["config"]["perspectives"] == ["legal", "medical"]


async def test_the_strange_loop_keeps_its_draft_from_a_bad_pass_and_rests_when_nothing_changes(
    convene, voices
):
    replies = iter(
        [
            "It is weak on cost.",
            "Final answer: Build it cheaply.\nReason: cost.",
            "**Final answer:** Build it cheaply. Reason: it holds.",
            "Final answer: BUILD IT CHEAPLY.",
        ]
    )
    voices.say = {"integrate": "Build it.\nDissent: Tala objects.", "reflect": lambda asked: next(replies)}
    result = await convene(
        children=1, max_rounds=1, strange_loop_count=9, domain_instructions="Use capitals."
    )
    loops = result.state["strange_loops"]
    assert [(each["accepted"], each["changed"]) for each in loops] == [
        (False, False),
        (True, True),
        (True, False),
        (True, True),
    ]
    assert ["Use capitals." in each["prompt"] for each in loops] == [False, False, False, True]
    assert "Build it.\n" in loops[1]["prompt"] and loops[0]["response"] == "It is weak on cost."
    assert (result.answer, result.dissent[0]["text"]) == ("BUILD IT CHEAPLY.", "Tala objects.")


async def test_a_pass_that_gives_the_draft_back_without_its_dissent_changes_nothing(convene, voices):
    draft = "Build it. Reasons: it pays.\nDissent: Tala objects."
    voices.say = {
        "integrate": draft,
        "reflect": "Final answer: Build it. Reasons: it pays.\nReason: it holds.",
    }
    state = (await convene(children=1, max_rounds=1, strange_loop_count=3)).state
    assert [each["changed"] for each in state["strange_loops"]] == [False]
    assert state["final_response"] == draft


async def test_a_failed_member_is_retried_counted_and_reported(convene, voices, model):
    voices.say["answer"] = lambda asked: {"creative": Reply(status=500), "critical": ""}.get(asked.who)
    result = await convene(**SEVEN, max_rounds=1)
    assert [each.who for each in voices.asked("answer")].count("creative") == 3
    assert sorted(each["node"] for each in result.report["failures"]) == ["L3N2", "L3N3"]
    assert result.state["agent_history"]["L3N2"] == [{"response": "", "revised": False, "absent": True}]
    assert result.answer and result.stop_reason == "round_limit" and result.calls == len(model.chats)


async def test_the_task_said_back_is_no_answer(convene, voices):
    echoes = iter([f"The council is asked: {TASK}"])
    voices.say["integrate"] = lambda asked: next(echoes, None)
    result = await convene(max_rounds=1)
    assert result.answer.startswith("integrate") and len(voices.asked("integrate")) == 2


async def test_others_stand_in_for_a_failed_coordinator_and_integrator(convene, voices):
    voices.say = {"observe": "", "integrate": lambda asked: None if asked.who else ""}
    result = await convene(**SEVEN, max_rounds=1)
    assert result.answer and result.state["agent_history"]["L1N1"][0]["stand_in"] == "L3N1"
    assert "(Practical specialist)" in voices.asked("integrate")[-1].user


async def test_retries_never_take_a_council_past_its_budget(convene, voices, model):
    voices.say["exchange"] = ""
    result = await convene(max_calls=9)
    assert (len(model.chats), result.stop_reason) == (9, "budget") and result.answer


async def test_a_member_that_hangs_meets_its_deadline(convene, voices, config):
    voices.say["answer"] = Reply("Well", ends="never")
    hasty = config.model.model_copy(update={"parallel": 1, "deadline_seconds": 0.2})
    result = await convene(config=config.model_copy(update={"model": hasty}), children=1)
    assert (result.stop_reason, result.calls, result.answer) == ("error", 2, "")


async def test_after_a_kill_or_an_outage_no_finished_call_is_repeated(convene, voices, model, config):
    replies = []
    voices.say["observe"] = lambda asked: Reply("Well", ends="never") if "You said" in asked.user else None
    killed = asyncio.create_task(convene(**SEVEN, on_reply=replies.append))
    await until(lambda: len(replies) == 24 and model.active == 2)
    killed.cancel()
    await asyncio.wait([killed])

    voices.say = dict.fromkeys(["observe", "integrate"], Reply(status=500))
    assert (await convene(**SEVEN)).stop_reason == "error"
    voices.say, before = {}, len(model.chats)
    result = await convene(**SEVEN)
    assert len(model.chats) - before == 45 - 24
    assert (result.stop_reason, result.report["failures"]) == ("round_limit", [])
    assert result.calls == len(model.chats) - 2  # All but the two that the kill cut short.
    assert all(json.dumps(reply.text) in json.dumps(result.state) for reply in replies)
    async with Store.open(config.data_dir) as store:
        assert len(await store.councils.recent()) == 1


async def test_an_outage_leaves_no_mark_however_often_the_council_is_stopped_after_it(convene, voices, model):
    small, down = {"children": 2, "max_rounds": 1}, Reply(status=401)
    voices.say = {"exchange": down, "integrate": down}
    assert (await convene(**small)).stop_reason == "error"

    replies = []
    voices.say = {"exchange": lambda asked: Reply("Well", ends="never") if asked.who == "creative" else None}
    killed = asyncio.create_task(convene(**small, on_reply=replies.append))
    await until(lambda: len(replies) == 3 and model.active == 1)
    killed.cancel()
    await asyncio.wait([killed])

    voices.say = {}
    model.chats.clear()
    result = await convene(**small)
    assert (result.stop_reason, result.report["failures"]) == ("round_limit", [])
    assert [each.step for each in voices.asked()] == ["exchange", "integrate"]


async def test_failures_that_were_built_on_stand_when_the_council_goes_on(convene, voices, model):
    voices.say = {
        "answer": lambda asked: "" if asked.who == "creative" else None,
        "integrate": lambda asked: None if asked.who else "",
        "reflect": Reply("Well", ends="never"),
    }
    small = {"children": 2, "max_rounds": 1, "strange_loop_count": 1}
    killed = asyncio.create_task(convene(**small))
    await until(lambda: voices.asked("reflect"))
    killed.cancel()
    await asyncio.wait([killed])
    voices.say = {}
    model.chats.clear()
    assert [each["node"] for each in (await convene(**small)).report["failures"]] == ["L2N2", "L1N1"]
    assert [each.step for each in voices.asked()] == ["reflect"]


async def test_a_finished_council_or_one_with_other_settings_is_not_taken_up(convene, voices, model):
    small = {"children": 1, "max_rounds": 1}
    voices.say["integrate"] = ""
    assert (await convene(**small)).stop_reason == "error"
    voices.say = {}
    for options in ({"words": 20}, {"fresh": True}, {}):
        model.chats.clear()
        await convene(**small, **options)
        assert len(model.chats) == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"depth": 1}, "depth"),
        ({"children": 0}, "children"),
        ({"depth": 10**9, "children": 10**9}, "150 members at most"),
        ({"depth": 8, "children": 2}, "150 members at most"),
        ({"max_rounds": 0}, "max_rounds"),
        ({"convergence_threshold": 1.5}, "convergence_threshold"),
        ({"convergence_threshold": float("nan")}, "convergence_threshold"),
        ({"lateral_pressure": "hard"}, "maintain"),
        ({"strange_loop_count": -1}, "strange_loop_count"),
        ({"perspectives": ["legal", " "]}, "perspectives"),
        ({"dept": 3}, "Did you mean 'depth'"),
        ({"max_calls": 6}, "needs 7 calls"),
        ({"members": "personas", "integrator": "Zed"}, "not in the cast"),
        ({"task": " \n"}, "task is empty"),
        ({"task": "Why? " * 9000}, "would not fit"),
    ],
)
async def test_nonsense_is_refused_before_any_call(convene, model, options, cause):
    with pytest.raises(SetupError, match=cause):
        await convene(**options)
    assert not model.chats
