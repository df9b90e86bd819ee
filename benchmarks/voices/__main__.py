"""Holds dialogues with today's circle and with the last release, on one server, and prints their figures.

python -m benchmarks.voices --url URL [--model NAME] [--tuning] [--parts ...] [--questions ...] [--out DIR]

Each finished piece is kept in DIR, so a run that was stopped goes on where it was, and two servers can
share the questions. Delete DIR after a change.
"""

import argparse
import asyncio
import json
import os
import shutil
import tempfile
from pathlib import Path

from benchmarks.voices import ours, questions, speed
from tests.support import releases

TURNS = 12
PARTS = ["ours", "release", "speed"]


def hold(arguments, model, asked):
    with tempfile.TemporaryDirectory() as scratch:
        sources = {"ours": releases.ROOT, "release": releases.unpack(releases.RELEASES[-1], Path(scratch))}
        for seed in arguments.questions or asked:
            for part in sources.keys() & arguments.parts:
                store = arguments.out / f"{part}-{seed}"
                if not (kept := store.with_suffix(".json")).exists():
                    shutil.rmtree(store, ignore_errors=True)  # What a stopped run left.
                    wanted = {"model": model, "provocation": asked[seed][1], "turns": TURNS, "seed": seed}
                    kept.write_text(releases.python(sources[part], ours.__file__, store, json.dumps(wanted)))


def held(folder, part, asked):
    files = {seed: folder / f"{part}-{seed}.json" for seed in asked}
    return [
        json.loads(file.read_text()) | {"kind": asked[seed][0]}
        for seed, file in files.items()
        if file.exists()
    ]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--url", help="A running server. Without it, only what DIR holds is reported.")
    parser.add_argument("--model")
    parser.add_argument("--tuning", action="store_true", help="Use the questions that may be tuned on.")
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--questions", nargs="*", type=int)
    parser.add_argument("--out", type=Path, default=Path("data/benchmarks/voices"))
    arguments = parser.parse_args()
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    asked, folder = questions.TUNING if arguments.tuning else questions.HELD_OUT, arguments.out
    model, timed = {"url": arguments.url, "name": arguments.model}, folder / "speed.json"
    folder.mkdir(parents=True, exist_ok=True)
    if arguments.url:
        hold(arguments, model, asked)
        if "speed" in arguments.parts and not timed.exists():
            shutil.rmtree(folder / "speed", ignore_errors=True)
            timing = speed.first_token(folder / "speed", model, held(folder, "ours", asked), 20)
            timed.write_text(json.dumps(asyncio.run(timing)))
    if not arguments.questions:
        from benchmarks.voices.report import report

        results = {part: found for part in ("ours", "release") if (found := held(folder, part, asked))}
        report(results, json.loads(timed.read_text()) if timed.exists() else None, folder)


if __name__ == "__main__":
    main()
