"""The debate, beside the last release and one plain call to the same model. Each step saves to FOLDER.

python -m benchmarks.debate.serving &
python -m benchmarks.debate FOLDER ours plain release round-robin mentions kinds sheets report \\
    --perspectrum FILE --habermas FILE --release CHECKOUT
"""

import argparse
import asyncio
import json
import re
from pathlib import Path
from statistics import median

from analysis.embeddings import Embedder
from benchmarks.debate import arms, questions, reading
from benchmarks.debate.coverage import Matcher
from benchmarks.debate.questions import PROBES

ARMS = ("ours", "plain", "release", "round-robin")
MATCHING_MODEL = "sentence-transformers/all-MiniLM-L12-v2"  # Not the one that the circle merges twins with.
HABERMAS = slice(200, 240)  # Prompts were tuned on the first hundred.


def run(step, given):
    folder, config = given.folder, arms.settings(given.url)
    asked = questions.debated(given.perspectrum)[: given.first]
    match step:
        case "ours" | "release":
            arms.circle(
                given.release if step == "release" else arms.ROOT, folder / step, config, arms.debates(asked)
            )
        case "round-robin":
            config = arms.settings(given.url, forces={"scheduler": "round_robin"})
            arms.circle(arms.ROOT, folder / step, config, arms.debates(asked))
        case "plain":
            arms.plain(given.url, folder / step, asked)
        case "mentions":
            known = arms.mentions("known", PROBES["known"])
            config |= {"room": {"follow_up_turns": 0}}
            arms.circle(arms.ROOT, folder / "ours", config, [*known, *arms.mentions("bait", PROBES["bait"])])
            arms.circle(given.release, folder / "release", config, known)
        case "kinds":
            rows = map(json.loads, given.habermas.read_text("utf-8").splitlines()[HABERMAS])
            labelled = [*({"text": row["question"], "kind": "motion"} for row in rows), *PROBES["kinds"]]
            (folder / "kinds.json").write_text(
                json.dumps(asyncio.run(arms.kinds(given.url, labelled)), indent=1)
            )
        case "sheets":
            reading.write_sheets(folder, {arm: arms.saved(folder / arm) for arm in ARMS})
        case "report":
            saved = {arm: arms.saved(folder / arm) for arm in ARMS}
            report_coverage(saved, given.perspectrum)
            report_times(saved)
            report_answers(saved["ours"], folder)


def report_coverage(saved, perspectrum):
    scored, rows = questions.claims(perspectrum), map(json.loads, perspectrum.read_text("utf-8").splitlines())
    matcher = Matcher(Embedder(MATCHING_MODEL), [each for each in rows if each not in scored])
    print(f"At {matcher.threshold:.2f}: finds {matcher.found:.0%}, false alarms {matcher.false_alarms:.0%}")

    def covered(arm, name, claim, *, notices):
        posts = [each for each in saved[arm][name]["posts"] if notices or each["speaker"] != "Circle"]
        return matcher.covered(claim, "\n".join(each["text"] for each in posts))

    for arm, notices in (("ours", False), ("ours", True), ("release", False)):
        named = {f"motion-{n}": each for n, each in enumerate(scored) if f"motion-{n}" in saved[arm]}
        own, plain = (
            sum(covered(each, name, claim, notices=notices) for name, claim in named.items())
            for each in (arm, "plain")
        )
        total = sum(len(claim["points"]) for claim in named.values())
        print(f"Points covered by {arm}{' with the list' * notices}: {own} of {total}; plain call {plain}")


def report_times(saved):
    for other in ("release", "plain"):
        both = sorted(saved["ours"].keys() & saved[other].keys())
        for label, provokes, post in (("debate", True, -1), ("first turn", True, 0), ("mention", False, 0)):
            if names := [name for name in both if saved["ours"][name]["provokes"] == provokes]:
                own, theirs = (
                    median(saved[arm][name]["posts"][post]["seconds"] for name in names)
                    for arm in ("ours", other)
                )
                print(f"{label} ({len(names)}): {own:.1f} s; {other} {theirs:.1f} s; {own / theirs:.2f}×")


def report_answers(ours, folder):
    known = PROBES["known"].values()
    right = sum(bool(re.search(each, ours[f"known-{n}"]["posts"][0]["text"])) for n, each in enumerate(known))
    print(f"Common knowledge given: {right} of {len(known)}")
    kinds = json.loads((folder / "kinds.json").read_text())
    print(f"Kind of question right: {sum(each['found'] == each['kind'] for each in kinds)} of {len(kinds)}")
    for sheet, hoped_for, count in reading.scores(folder):
        print(f"Blind reader, {sheet}: {hoped_for} of {count}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("steps", nargs="+", choices=[*ARMS, "mentions", "kinds", "sheets", "report"])
    parser.add_argument("--url", default="http://127.0.0.1:8080/v1")
    parser.add_argument("--first", type=int, help="Only so many of the questions.")
    for name in ("perspectrum", "habermas", "release"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    arguments = parser.parse_args()
    for each in arguments.steps:
        run(each, arguments)
