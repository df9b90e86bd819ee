"""`circle council`, called in this process."""

import asyncio
import json
import logging
import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.errors import CircleError, SetupError
from tests.council.conftest import TASK
from tests.fakes.model_server import Reply


@pytest.fixture
def council(model, voices, embedder, monkeypatch):
    os.environ["OLLAMA_HOST"] = model.url
    for module in ("bot.services", "bot.council.printing"):
        monkeypatch.setattr(f"{module}.embedder_for", lambda config: embedder)
    loggers = [logging.getLogger(name) for name in (None, "analysis", "bot", "personas", "storage")]
    levels = [logger.level for logger in loggers]

    def run(*arguments):
        return asyncio.to_thread(
            CliRunner().invoke, app, ["council", *map(str, arguments)], catch_exceptions=False
        )

    yield run
    for logger, level in zip(loggers, levels, strict=True):
        logger.setLevel(level)


async def test_a_run_prints_the_answer_first_and_writes_its_files(council, voices, cast):
    voices.say["integrate"] = "Build it.\x1b[2J\nDissent: Tala objects."
    options = ["--depth", 3, "--children", 2, "--model", "scripted", "--out", "run", "--viz", "--print-tree"]
    out = (await council(TASK, *options, "--print-details")).stdout
    assert out.startswith("Build it.[2J\n\nDissent: Tala objects.") and "\x1b" not in out
    assert "settled in round 2, after 29 calls" in out and '"agent_history"' in out
    assert all(f" {name} (" in out for name in cast.names)
    assert {path.name for path in Path("run").iterdir()} == {
        "final_state.json",
        "mca_report.json",
        "steps.png",
        "tree.png",
    }

    assert (
        "Phase: converged_hierarchical"
        in (await council("--rescore", "run", "--similarity", "jaccard")).stdout
    )
    assert Path("run/mca_report_jaccard.json").exists()


async def test_the_count_of_the_first_answers_is_printed_and_reported(council, convene, voices):
    voices.say["answer"] = lambda asked: "No." if asked.who == "critical" else "Yes, build it."
    out = (await council(TASK, "--model", "scripted", "--members", "perspectives", "--out", "run")).stdout
    assert (
        "discussion: 2 yes (Analytical specialist, Creative specialist); 1 no (Critical specialist)." in out
    )
    count = {
        "kind": "yes_no",
        "asked": 3,
        "counted": True,
        "groups": [
            {"answer": "yes", "count": 2, "members": ["Analytical specialist", "Creative specialist"]},
            {"answer": "no", "count": 1, "members": ["Critical specialist"]},
        ],
        "unclear": [],
        "absent": [],
        "median": None,
    }
    assert json.loads(Path("run/mca_report.json").read_text())["first_answers"] == count
    assert (await convene(max_rounds=1)).first_answers == count


async def test_a_dry_run_takes_the_originals_flags_and_calls_nothing(council, model):
    flags = (
        "--child_per_parent 2 --depth 3 --max_rounds 2 --convergence_threshold=0.5 --no_downward_signals "
        "--perspectives legal medical --lateral_pressure integrate --similarity_method embedding "
        "--strange_loop_count 1 --domain_specific_instructions Rhyme. "
        "--log_level error --local-logs-only --dry_run"
    )
    plan = json.loads((await council("--task", TASK, *flags.split(), "--json")).stdout)
    assert (plan["calls"], plan["perspectives"], plan["similarity"]) == (
        28,
        ["legal", "medical"],
        "embedding",
    )
    assert (plan["convergence_threshold"], plan["domain_instructions"]) == (0.5, "Rhyme.")
    out = (await council("--dry-run", "--print-tree", "--perspectives", "legal,medical", TASK)).stdout
    assert "23 calls" in out and "L2N2 Medical specialist" in out and TASK in out
    assert not model.chats and not Path("data").exists()


async def test_mistakes_and_a_failing_model_are_named(council, voices):
    Path("file").write_text('{"config": {"cpp": 2}}')
    for arguments, cause in [
        ([], "task is missing"),
        ([TASK, "--log-level", "loud"], "no --log-level"),
        ([TASK, "--out", "file/run"], "Cannot make the folder"),
        (["--rescore", "nowhere"], "Cannot read"),
        (["--rescore", "file"], "not a council's report .config.depth"),
    ]:
        with pytest.raises(SetupError, match=cause):
            await council(*arguments)
    voices.say["answer"] = Reply(status=500)
    with pytest.raises(CircleError, match=r"scripted failure.*the same command goes on"):
        await council(TASK, "--model", "scripted", "--children", 1)


async def test_a_high_score_that_did_not_count_is_explained(council, voices):
    options = [TASK, "--model", "scripted", "--children", 1, "--max-rounds", 2, "--threshold", 0.5]
    for second, reversal in [("not ", True), ("", False)]:
        voices.say["integrate"] = lambda asked, word=second: (
            f"We should {word * ('You said' in asked.user)}build it.\nDissent: none"
        )
        out = (await council(*options)).stdout
        assert ("Converged: no" in out) == ("did not count" in out) == reversal


async def test_ctrl_c_says_how_to_go_on(council, monkeypatch):
    def interrupted(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("bot.council.printing.convene", interrupted)
    result = await council(TASK, "--fresh")
    assert result.exit_code == 130 and "Without --fresh, the same command goes on" in result.stderr
