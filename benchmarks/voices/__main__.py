"""Runs the dialogues and prints our figures beside the baselines'.

python -m benchmarks.voices [--tier quick|full] [--model NAME] [--url URL] [--parts ...] [--out DIR]

Each finished piece is kept in DIR, so a run that was stopped goes on where it was. Delete DIR after a change.
"""

import argparse
import asyncio
import json
import os
import re
import shutil
import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.voices import baselines, ours, smollm2, speed
from bot.config import Config
from bot.config.loading import assemble_cast
from tests.support import ollama

PROVOCATIONS = [
    "Should a town be allowed to say no to a data centre?",
    "What do we lose when nothing is ever forgotten?",
    "Would you want to live to be two hundred?",
    "Who should own the things that nobody made?",
    "Is boredom worth protecting?",
]
TIERS = {"quick": (2, 10), "full": (5, 21)}  # Provocations, and turns for each.
PARTS = ["ours", "unsteered", "autogen", "speed"]


TOKENS_A_WORD = 1.3


async def run(arguments, url, served):
    provocations, turns = TIERS[arguments.tier]
    model, cast = {"url": url, "name": served}, assemble_cast(Config().cast)
    folder = arguments.out / re.sub(r"\W+", "-", f"{arguments.model} {arguments.tier}")
    folder.mkdir(parents=True, exist_ok=True)

    async def kept(name, make):
        path = folder / f"{name}.json"
        if not path.exists() and name.split("-")[0] in arguments.parts:
            print(f"Running {name}...", flush=True)
            shutil.rmtree(folder / name, ignore_errors=True)  # What a stopped run left of its store.
            path.write_text(json.dumps(await make(folder / name), indent=1, ensure_ascii=False), "utf-8")
        return json.loads(path.read_text("utf-8")) if path.exists() else None

    async def dialogues(part):
        found = [
            await kept(
                f"{part}-{seed}",
                lambda at, seed=seed: ours.dialogue(
                    at, model, PROVOCATIONS[seed], turns, seed, steering=part == "ours"
                ),
            )
            for seed in range(provocations)
        ]
        return [each for each in found if each]

    results = {"ours": await dialogues("ours"), "unsteered": await dialogues("unsteered")}

    def rival(at):
        words = statistics.mean(len(t["text"].split()) for each in results["ours"] for t in each["turns"])
        return baselines.autogen_dialogue(
            url, served, cast, PROVOCATIONS[0], turns, round(words * TOKENS_A_WORD)
        )

    autogen = await kept("autogen", rival)
    results["autogen"] = [autogen] if autogen else []
    server = "openai" if url.endswith("/v1") else "ollama"
    first_token = {
        depth: await kept(
            f"speed-{server}-{depth}",
            lambda at, depth=depth: speed.first_token(
                at, model, results["ours"], depth, card_first=depth == 20
            ),
        )
        for depth in ((20, 200) if arguments.tier == "full" else (20,))
    }
    return cast, results, first_token, folder


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--tier", choices=TIERS, default="quick")
    parser.add_argument("--model", default="smollm2:360m")
    parser.add_argument("--url", help="A running server. Without it, Ollama is started and SmolLM2 imported.")
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--out", type=Path, default=Path("data/benchmarks"))
    arguments = parser.parse_args()
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = arguments.url or stack.enter_context(ollama.serve(scratch / "ollama.log"))
        imported = arguments.model in ollama.SMOLLM2 and not arguments.url
        served = smollm2.install(url, arguments.model) if imported else arguments.model
        outcome = asyncio.run(run(arguments, url, served))
    from benchmarks.voices.report import report

    report(*outcome)


if __name__ == "__main__":
    main()
