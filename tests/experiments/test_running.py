"""Experiments on the real circle and a scripted server: matched, isolated, and the same after any stop."""

import asyncio
import json
from itertools import count
from pathlib import Path

import pytest
from filelock import FileLock

from bot.errors import ModelError, SetupError
from bot.experiments import archive
from bot.experiments.design import DesignFile
from bot.experiments.measures import measurable
from tests.fakes.model_server import NOUNS, Reply
from tests.support.harness import until

ONE_PAIR = ("pairs: 2", "pairs: 1")
PLAIN = "{cast.personality: false}"
COUNCILS = ("measure: words", "measure: sibling_shift"), ("novelty", "rounds"), ONE_PAIR


def results(folder):
    return [json.loads(path.read_bytes()) for path in sorted(Path(folder).glob("runs/*/result.json"))]


def at_call(model, number, reply):
    """From the call with that number on, counted from now, `reply` is given until `mend` is called."""
    usual, first = model.responder, len(model.chats) + number
    model.responder = lambda body: reply if len(model.chats) >= first else usual(body)
    return lambda: setattr(model, "responder", usual)


async def test_a_pair_shares_seed_and_provocation_and_nothing_else_is_shared(run, design, model):
    Path("data").mkdir()
    with FileLock("data/circle.lock"):  # As a running bot holds it.
        report = await run(
            design(), out=None, limits={"daily_tokens": 1}, voices={"steering": True, "views": False}
        )
    folder = Path("data/experiments/trial")
    assert not Path("data/circle.db").exists()
    assert archive.read_report(Path("data"), "trial") == report | {"id": "trial"}
    assert [(each["pair"], each["condition"], each["seed"]) for each in report["runs"]] == [
        (1, "plain", 1),
        (1, "traits", 1),
        (2, "plain", 2),
        (2, "traits", 2),
    ]
    assert [len(each["transcripts"][0]) for each in results(folder)] == [4] * 4
    assert list(report["runs"][0]["values"]) == measurable("dialogue")

    # Each run opens on its provocation alone, and the two of a pair differ only as their conditions do.
    openings = [
        chat
        for chat in model.chats
        if chat["messages"][1]["content"].count("- (") == 1
        and "Take a clear position" in chat["messages"][1]["content"]
    ]
    plain, traits, later, _ = openings
    assert plain["messages"] == traits["messages"] != later["messages"]
    assert plain["options"]["seed"] == traits["options"]["seed"] != later["options"]["seed"]
    assert plain["options"] != traits["options"]

    protocol = report["protocol"]
    assert protocol["models"]["plain"]["Luma"] == {"backend": "ollama", "name": "scripted"}
    assert protocol["settings"]["traits"]["voices"]["steering"] is False
    assert {"python", "scipy", "source"} <= set(protocol["versions"])


async def test_after_a_kill_an_outage_and_a_hiccup_the_result_is_that_of_an_unbroken_run(run, design, model):
    # A long opening in a small context, so that a summary is among what must come out the same.
    long = ("own itself?", "own itself" + ", and understand itself" * 90 + "?")
    file = design(ONE_PAIR, long, ("turns: 3", "turns: 6"), more="settings: {model.context_tokens: 1024}")
    await run(file, "whole")
    unbroken = model.chats.copy()
    assert any("sum up" in prompt for prompt in model.prompts)
    model.chats.clear()

    mend = at_call(model, 4, Reply("Half a", ends="never"))
    task = asyncio.create_task(run(file))
    await until(lambda: len(model.chats) == 4)
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    with next(Path("out").glob("runs/*/tape.jsonl")).open("a") as tape:
        tape.write('\n{"call": "torn')
    mend()
    mend = at_call(model, len(unbroken) - 5, Reply(status=500))
    with pytest.raises(ModelError, match="the same command goes on"):
        await run(file)
    assert len(results("out")) == 1
    mend()
    model.say(Reply("Half a", ends="crash"))
    await run(file)

    assert results("out") == results("whole")
    # Beyond the unbroken run's calls: the one killed, three tries and a probe in the outage, and the hiccup.
    assert len(model.chats) == len(unbroken) + 6
    await run(file)
    assert len(model.chats) == len(unbroken) + 6


async def test_dialogues_fill_the_servers_slots_and_come_out_the_same_after_an_outage(run, design, model):
    await run(design(), "alone")
    assert model.most_active == 1
    usual, gate = model.responder, asyncio.Event()
    model.responder = lambda body: Reply(usual(body), gate=gate)
    slots = {"url": model.url, "name": "scripted", "parallel": 3}
    task = asyncio.create_task(run(design(), model=slots))
    await until(lambda: model.active == 3)
    model.responder = lambda _: Reply(status=500)
    gate.set()
    with pytest.raises(ModelError, match="the same command goes on"):
        await task
    model.responder = usual
    assert (await run(design(), model=slots))["status"] == "finished"
    assert model.most_active == 3
    assert [each["transcripts"] for each in results("out")] == [
        each["transcripts"] for each in results("alone")
    ]


async def test_a_prompt_that_the_server_always_fails_on_does_not_hold_up_the_experiment(run, design, model):
    usual = model.responder
    model.responder = lambda body: (
        Reply(status=500) if body["options"] == model.chats[0]["options"] else usual(body)
    )
    report = await run(design(ONE_PAIR))
    assert [each["problem"] for each in report["runs"]] == [None, None]


@pytest.mark.parametrize(("status", "tries"), [(400, 1), (500, 3)])
async def test_a_server_that_knows_no_patterns_is_asked_without(run, design, model, status, tries):
    usual = model.responder
    model.responder = lambda body: Reply(status=status) if body.get("format") else usual(body)
    model.framing["objection"] = model.framing["drawback"] = model.responder
    report = await run(design(ONE_PAIR), model={"url": model.url, "name": "scripted", "small": True})
    assert [each["problem"] for each in report["runs"]] == [None, None]
    assert (
        sum(bool(chat.get("format")) for chat in (*model.chats, *model.framings)) == 2 * tries
    )  # In each run.


async def test_a_changed_design_config_or_model_is_refused_and_nothing_is_touched(run, design, model):
    await run(design(ONE_PAIR))
    before, calls = Path("out/report.json").read_bytes(), len(model.chats)
    model.models.append("other")
    for changes, sections, said in [
        ([], {}, "design.pairs was 1 and is 2"),
        ([ONE_PAIR, ("measure: words", "measure: stance")], {}, 'design.measure was "words" and is "stance"'),
        ([ONE_PAIR], {"forces": {"G": 1}}, "settings.plain.forces.G was 0.1 and is 1.0"),
        ([ONE_PAIR], {"model": {"url": model.url, "name": "other"}}, 'was "scripted" and is "other"'),
    ]:
        with pytest.raises(SetupError, match=f"{said}.*--out .*out-2"):
            await run(design(*changes), **sections)
    assert Path("out/report.json").read_bytes() == before
    # How the server is reached is no part of the design, and its password no part of the report.
    url = model.url.replace("//", "//ada:secret@")
    report = await run(design(ONE_PAIR), model={"url": url, "name": "scripted", "deadline_seconds": 999})
    assert len(model.chats) == calls and "secret" not in json.dumps(report)


async def test_the_default_folder_keeps_a_finished_experiment_and_guards_an_unfinished_one(
    run, design, model
):
    short = ("turns: 3", "turns: 1")
    await run(design(ONE_PAIR, short), out=None)
    at_call(model, 3, Reply(status=401))
    with pytest.raises(ModelError):
        await run(design(short), out=None)
    listed = {each["id"]: (each["status"], each["pairs"]) for each in archive.list_reports(Path("data"))}
    assert listed == {
        "trial": ("finished", {"planned": 1, "finished": 1}),
        "trial-2": ("unfinished", {"planned": 2, "finished": 1}),
    }
    with pytest.raises(SetupError, match=r"trial-2 was begun differently.*turns was 1 and is 3"):
        await run(design(), out=None)


async def test_a_mistake_that_shows_before_the_first_reply_may_be_mended(run, design):
    more = "settings: {council: {children: 1, max_rounds: 1}}"
    with pytest.raises(SetupError, match="would not fit"):
        await run(design(*COUNCILS, ("own itself?", "own itself? " * 3000), more=more))
    assert (await run(design(*COUNCILS, more=more)))["status"] == "finished"


async def test_a_folder_that_is_in_use_or_holds_something_else_is_refused(run, design):
    Path("out").mkdir()
    with FileLock("out/.lock"), pytest.raises(SetupError, match="An experiment is running"):
        await run(design())
    Path("out/report.md").write_text("Mine.")
    with pytest.raises(SetupError, match=r"report\.md is in the way"):
        await run(design())
    with pytest.raises(SetupError, match="Cannot write to"):
        await run(design(), "out/report.md")


async def test_a_run_that_falls_silent_is_reported_as_missing(run, design, model):
    usual = model.responder
    model.responder = lambda body: "" if body["model"] == "mute" else usual(body)
    model.models.append("mute")
    report = await run(design(ONE_PAIR, more="models: {plain: mute}"), voices={"views": False})
    assert report["comparisons"][0]["differences"] == [None]
    assert "No words in 1 run (1 of “plain”): nobody had a usable reply after turn 0 of 3." in report["notes"]


async def test_missing_models_are_named_and_not_downloaded(run, model):
    model.pullable = {"llama3"}
    file = DesignFile.find("model-diversity").changed(pairs=1, turns=8)
    with pytest.raises(SetupError, match=r"lacks llama3, mistral, .* It has: scripted:latest.* --models"):
        await run(file)
    assert model.models == ["scripted:latest"] and not Path("out").exists()

    model.models.append("second:latest")
    report = await run(file.changed(models="scripted,second"))
    assert {chat["model"] for chat in model.chats} == {"scripted", "second"}
    assert report["comparisons"][0]["verdict"] == "too few turns"


async def test_a_twin_parts_only_through_its_nudge_even_on_a_server_that_never_repeats(run, design, model):
    calls = count()
    model.responder = lambda body: f"Is a {NOUNS[next(calls)]} enough?"
    twins = ("measure: words", "measure: divergence"), (PLAIN, "{forces.G: 3}"), ONE_PAIR
    still = await run(design(*twins, more="nudge: 0"), "still", voices={"views": False})
    assert [each["values"]["divergence"] for each in still["runs"]] == [0, 0]
    assert len(model.chats) == 6 and "own way in 0 of 1 runs of “plain”" in still["notes"][0]

    await run(
        design(*twins, more="nudge: 1\nsettings: {cast.members: [Elowen, Orin]}"),
        "moved",
        voices={"views": False},
    )
    for result in results("moved"):
        dialogue, twin = result["transcripts"]
        together = result["values"]["turns_together"]
        assert dialogue[: together + 1] == twin[: together + 1] and dialogue != twin
        assert result["values"]["divergence"] == pytest.approx(sum(result["distances"]) / 3)
        assert result["distances"][together] > 0


async def test_a_council_is_measured_and_an_outage_is_no_part_of_its_result(run, design, model):
    more = "settings: {council: {children: 2, max_rounds: 2, convergence_threshold: 1}}"
    file = design(*COUNCILS, (PLAIN, "{council.lateral_pressure: integrate}"), more=more)
    report = await run(file, "whole")
    calls = len(model.chats)
    assert list(report["runs"][0]["values"]) == measurable("council") and report["turns"] is None
    stored = json.loads(next(Path("whole").glob("runs/*plain/mca_report.json")).read_bytes())
    analysis = stored["summary_metrics"]["phase_analysis"]
    assert (stored["config"]["seed"], stored["config"]["lateral_pressure"]) == (1, "integrate")
    assert report["runs"][0]["values"]["sibling_shift"] == analysis["final_minus_baseline"] is not None
    assert f"Phases of “plain”: {analysis['phase_classification']} × 1." in report["notes"]

    mend = at_call(model, 4, Reply(status=401))
    with pytest.raises(ModelError, match="the same command goes on"):
        await run(file)
    mend()
    model.say(Reply("Half a", ends="crash"))
    failed = len(model.chats) - calls - 3 + 1
    await run(file)
    assert results("out") == results("whole") and len(model.chats) == 2 * calls + failed

    model.say(*[""] * 3)  # A member who has nothing to say is a result.
    assert (await run(file, "mute"))["runs"][0]["values"]["failed_steps"] == 1


async def test_a_member_whom_the_server_always_fails_does_not_hold_up_the_experiment(run, design, model):
    usual = model.responder
    model.responder = lambda body: Reply(status=500) if "angle: creative" in str(body) else usual(body)
    more = "settings: {council: {children: 2, max_rounds: 1, members: perspectives}}"
    report = await run(design(*COUNCILS, (PLAIN, "{council.children: 1}"), more=more))
    assert [each["values"]["failed_steps"] for each in report["runs"]] == [0, 1]


async def test_a_deadline_in_the_design_may_be_raised_and_like_conditions_are_named_at_once(
    run, design, model, caplog
):
    changes = ONE_PAIR, ("turns: 3", "turns: 1"), (PLAIN, "{council.depth: 3}")
    mend = at_call(model, 2, Reply(status=401))
    with pytest.raises(ModelError):
        await run(design(*changes, more="settings: {model.deadline_seconds: 100}"))
    assert "“traits” and “plain” differ in no setting" in caplog.text
    mend()
    assert (await run(design(*changes, more="settings: {model.deadline_seconds: 200}")))[
        "status"
    ] == "finished"
