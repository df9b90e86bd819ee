"""Reports of planted results, the command line, and progress."""

import json
import logging
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from matplotlib.image import imread

from bot.experiments import archive
from bot.experiments.design import BUILT_IN, DesignFile
from bot.experiments.folder import Folder
from bot.experiments.progress import Meter
from bot.experiments.report import build_report, write_report
from bot.experiments.runs import Outcome
from tests.support import ollama


def planted(file, *columns):
    """A folder whose runs have these values, a column for each condition."""
    names = list(file.design.conditions)
    protocol = {
        "name": file.name,
        "design": file.design.model_dump(mode="json"),
        "settings": {name: {"forces": {"G": place}} for place, name in enumerate(names)},
        "models": {name: {"Luma": {"backend": "ollama", "name": "small"}} for name in names},
        "versions": {"circle": "0"},
    }
    with Folder.claim(Path("data/experiments") / file.name, protocol) as folder:
        for name, column in zip(names, columns, strict=True):
            for pair, value in enumerate(column, 1):
                folder.run(pair, name).mkdir(parents=True)
                values = {file.design.measure: value, "turns_together": 0 if value else file.design.turns}
                distances = [value] * file.design.turns if file.design.kind == "twins" else []
                folder.save(pair, name, Outcome(values, "Dissociation", distances=distances))
    return folder


def test_a_report_pairs_by_pair_leaves_out_what_is_missing_and_says_so(circle):
    base = [5.0, 1, 9, 3, 7, 2, 8, 4]
    forces = [value + gain for value, gain in zip(base, [1, 1.2, 0.8, 1.1, 0.9, 1.3, 1, 1], strict=True)]
    weighted = [value + noise for value, noise in zip(forces, [1, -1] * 4, strict=True)]
    folder = planted(DesignFile.find("scheduler").changed(pairs=8), forces, [None, *base[1:]], weighted)
    printed = circle("experiment", "report", folder.path)

    report = archive.read_report(Path("data"), "scheduler")
    found, null = report["comparisons"]
    assert (found["verdict"], found["n"], found["missing"]) == ("higher", 7, 1)
    assert found["mean"] == pytest.approx(7.3 / 7) and found["p_adjusted"] == pytest.approx(2 * found["p"])
    assert (null["verdict"], null["n"]) == ("no clear difference", 8)
    assert "“forces” gave higher uptake than “round robin”." in printed
    assert "No clear difference in uptake between “forces” and “weighted”." in printed
    assert "No uptake in 1 run (1 of “round robin”)" in printed
    note = (folder.path / "report.md").read_text(encoding="utf-8")
    assert "| 2 | 2 | What do we owe to people who are not born yet? | 2.2 | 1 | 1.2 | 1.2 | 1 |" in note
    assert "| forces.G | 0 | 1 | 2 |" in note
    for chart in report["charts"]:
        assert f"({chart['file']})" in note
        assert imread(archive.report_file(Path("data"), "scheduler", chart["file"])).std() > 0.02
    assert f"scheduler (8 of 8 pairs)\n  {report['summary']}" in circle("experiment", "list")


def test_an_unfinished_report_counts_whole_pairs_only_and_gives_no_verdict():
    report = build_report(planted(DesignFile.find("steering"), [0.5] * 8, [0.1, 0.12, 0.11] * 2 + [0.1]))
    assert (report["status"], report["pairs"]["finished"]) == ("unfinished", 7)
    assert [each["n"] for each in report["conditions"]] == [7, 7]
    assert report["comparisons"][0]["p"] < 0.001 and "too early to tell" in report["summary"]


def test_an_undeclared_measure_is_said_to_need_more_turns_too(design):
    report = build_report(
        planted(design(("[novelty]", "[alpha]"), ("turns: 3", "turns: 21")), [1, 2], [3, 5])
    )
    assert "alpha needs 100 turns or more; these had 21." in report["notes"]


def test_names_stay_text_in_the_markdown_and_the_charts(design):
    odd = "_$\\oops{$ | <b>日本</b> [x](y) ../.."
    changes = ("measure: words", "measure: divergence"), ("  traits:", f"  '{odd}':"), ("Do traits", "<i>Do")
    folder = planted(design(*changes), [0.0, 0.0], [0.4, 0.6])
    assert "twins.png" in [chart["file"] for chart in write_report(folder)["charts"]]
    page = MarkdownIt().enable("table").render((folder.path / "report.md").read_text(encoding="utf-8"))
    assert "<td>_$\\oops{$ | &lt;b&gt;日本&lt;/b&gt; [x](y) ../..</td>" in page
    assert "<b>" not in page and "<i>" not in page
    assert folder.run(1, odd).name == "001-2-oops-b-b-x-y"


def test_the_archive_passes_over_damaged_reports_and_serves_nothing_else():
    data = Path("data")
    assert archive.list_reports(data) == []
    for name, content in {"torn": '{"name"', "other": "[]"}.items():
        (data / "experiments" / name).mkdir(parents=True)
        (data / "experiments" / name / "report.json").write_text(content)
    (data / "secret.json").write_text("{}")
    assert archive.list_reports(data) == [] and archive.read_report(data, "torn") is None
    assert archive.report_file(data, "torn", "report.json")
    assert not archive.report_file(data, "..", "secret.json")
    assert not archive.report_file(data, "torn", "../../secret.json")


def test_list_show_and_mistakes_on_the_command_line(circle):
    assert [line.split()[0] for line in circle("experiment", "list").splitlines()] == list(BUILT_IN)
    Path("mine.yaml").write_text(circle("experiment", "show", "butterfly"), encoding="utf-8")
    assert DesignFile.find("mine.yaml").design == DesignFile.find("butterfly").design
    assert "Did you mean 'topology'" in circle("experiment", "run", "topolgy", status=1)
    assert "--pairs" in circle("experiment", "run", "steering", "--pairs", 0, status=2)
    for wrong in (".", "mine.yaml"):
        assert "holds no experiment" in circle("experiment", "report", wrong, status=1)


def test_time_left_comes_from_the_work_done_and_not_from_replays(caplog):
    now = [0]
    with caplog.at_level(logging.INFO, "bot"), Meter(total=10, done=2, clock=lambda: now[0]) as meter:
        for now[0], done, live in [(5, 2.5, False), (6, 2.9, False), (60, 3, True), (1260, 4, True)]:
            meter.reach(done, "Pair 2", live=live)
    assert caplog.messages == [
        "Pair 2: 25% done, time left not known yet",
        "Pair 2: 40% done, about 2 h 0 min left",
    ]


def test_the_command_runs_on_a_real_ollama_and_records_its_version(circle, real_ollama):
    model = {"url": real_ollama, "name": ollama.TEST_MODEL, "reply_tokens": 32, "deadline_seconds": 280}
    Path("config.yaml").write_text(json.dumps({"model": model}))
    printed = circle("experiment", "run", "personality", "--pairs", 1, "--turns", 1, "--out", "out")
    assert "Too few turns to tell" in printed
    report = json.loads(Path("out/report.json").read_bytes())
    assert [run["values"]["words"] > 0 for run in report["runs"]] == [True, True]
    assert {"digest", "ollama"} <= set(report["protocol"]["models"]["traits"]["Luma"])
    assert Path("out/pairs.png").exists()
