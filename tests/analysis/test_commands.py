import json
import re
from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data"


@pytest.fixture
def bare(written):
    turns, _ = written("chat", "Sycophantic")
    path = Path("bare.jsonl")
    path.write_text("\n".join(json.dumps({"speaker": turn.speaker, "text": turn.text}) for turn in turns))
    return path


def test_analyze_prints_one_object_a_file_in_order_and_stores_nothing(circle, bare):
    long, short = map(json.loads, circle("analyze", bare, DATA / "turns.jsonl", "--json").splitlines())
    assert (long["file"], long["basin"], len(long["turns"])) == ("bare.jsonl", "Sycophantic Convergence", 12)
    assert isinstance(long["metrics"]["uptake_z"], float)
    assert short["basin"] is short["metrics"]["uptake_z"] is None
    assert [turn["speaker"] for turn in short["turns"]] == ["Zoë", "Tala"]
    assert short["turns"][1]["stance"] < 0 < long["turns"][1]["stance"]
    assert not Path("data/circle.db").exists()


def test_analyze_writes_three_files_for_each_even_if_their_names_clash(circle):
    printed = circle("analyze", DATA / "turns.csv", DATA / "turns.jsonl", "--out", "out")
    assert len(list(Path("out").iterdir())) == 6
    assert Path("out/turns-analysis-2.md").read_text(encoding="utf-8") in printed
    assert "**Injection** after turn 1: “Think of the cost.”" in printed


def test_import_then_digest(circle):
    assert "3 turns, 2 dialogues, dated 2026-03-13" in circle("import", DATA / "discord.json")
    assert circle("import", DATA / "discord.json") == "Nothing new to import. Already in the store: 3.\n"
    circle("import", DATA / "turns.csv")

    printed = circle("digest", "--date", "2026-03-13")
    assert re.findall("^# (.*), Friday 13 March 2026", printed, re.M) == [
        "plots (imported)",
        "turns (imported)",
    ]
    assert sorted(path.suffix for path in Path("data/digests").iterdir()) == sorted(
        [".json", ".md", ".png"] * 2
    )

    note = circle(
        "digest", "--date", "2026-03-15", "--week", "--room", "import:turns", "--out", "out", "--brief"
    )
    assert note.startswith("**turns (imported), 9 March to 15 March 2026**")
    saved = json.loads(next(Path("out").glob("*.json")).read_text())
    assert saved["shares"] == pytest.approx({"Elowen": 1 / 2, "Tala": 1 / 2})  # Zoë's line came from Discord.
    assert circle("digest", "--date", "2026-03-14") == "No digest: there was no talk on 2026-03-14.\n"


def test_a_file_without_times_is_in_todays_digest(circle, bare):
    circle("import", bare)
    assert "Sycophantic Convergence" in circle("digest", "--brief")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyze", DATA / "turns.csv", "gone.csv"], "Cannot read gone.csv"),
        (["analyze", DATA / "mase_reference.json"], 'line 1: "speaker" is missing'),
        (["import", DATA], "Cannot read"),
        (["import", DATA / "turns.csv", "--encoding", "klingon"], "no encoding 'klingon'"),
        (["digest", "--date", "soon"], "--date cannot be 'soon'"),
        (["digest", "--room", "nowhere"], "no room 'nowhere'"),
    ],
)
def test_a_mistake_is_explained(circle, arguments, message):
    assert message in circle(*arguments, status=1)


def test_the_documented_api_runs(bare, capsys):
    manual = (Path(__file__).parents[2] / "docs/analysis.md").read_text(encoding="utf-8")
    bare.rename("talk.jsonl")
    exec(re.search("```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("Sycophantic Convergence")
