"""How long commands keep a person waiting, each as a process of its own, with an instant model.

python -m benchmarks.waiting --release DIR --arguments FILE [analyze] [question] [store]

DIR holds the source of the release to compare with. FILE has ArgKP's arguments, which are not part of Circle.
"""

import argparse
import asyncio
import json
import os
import random
import sys
import tempfile
import time
from collections import Counter
from datetime import timedelta
from pathlib import Path

from analysis.embeddings import Embedder
from benchmarks.analysis_cache import MPNET
from bot.rooms.base import TERMINAL
from tests.fakes.model_server import FakeModelServer
from tests.support.filling import BEGINNING, fill

HERE = Path(__file__).parents[1]
STORED, A_DAY = 100_000, 1000


async def seconds(source, *arguments, first_line=False):
    environment = os.environ | {"PYTHONPATH": str(source), "PYTHONSAFEPATH": "1"}
    started, nothing = time.monotonic(), asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bot", *arguments),
        env=environment,
        stdin=nothing,
        stdout=asyncio.subprocess.PIPE if first_line else nothing,
        stderr=nothing,
    )
    await (process.stdout.readline() if first_line else process.wait())
    taken = time.monotonic() - started
    await process.communicate()
    assert process.returncode == 0, arguments
    return taken


async def compare(options, what, *arguments, **how):
    before, now = [
        await seconds(source, "--data-dir", name, *arguments, **how)
        for name, source in (("before", options.release), ("now", HERE))
    ]
    print(f"{what}: {now:.1f} s, against {before:.1f} s ({before / now:.2f} times as fast)", flush=True)


async def analyze(options):
    """One motion's arguments. Where it has too few, each is given again with a few words of another."""
    rows = [json.loads(line) for line in options.arguments.read_text("utf-8").splitlines()]
    [(motion, _)] = Counter(row["motion"] for row in rows).most_common(1)
    texts, rng = [row["text"] for row in rows if row["motion"] == motion], random.Random(0)
    rng.shuffle(texts)
    more = [f"{rng.choice(texts)} {' '.join(rng.choice(rows)['text'].split()[:5])}" for _ in range(2000)]
    for count in (20, 200, 2000):
        said = enumerate([motion, *texts, *more][:count])
        lines = (json.dumps({"speaker": f"p{number % 9}", "text": text}) for number, text in said)
        Path("talk.jsonl").write_text("\n".join(lines))
        await compare(options, f"analyze, {count} turns", "analyze", "talk.jsonl", "--json")


async def question(options):
    await compare(options, "The question", "chat", "Should we meet weekly?", "--turns", "0", first_line=True)


async def store(options):
    await fill(Path("large"), STORED, [TERMINAL], Embedder(MPNET), apart=timedelta(days=1) / A_DAY)
    day = str((BEGINNING + timedelta(days=STORED // A_DAY - 1)).date())
    for command in ("chat", "export", "export --format full", "backup", f"digest --date {day}"):
        print(f"{command}: {await seconds(HERE, '--data-dir', 'large', *command.split()):.1f} s", flush=True)


async def main(options):
    async with FakeModelServer() as model:
        Path("config.yaml").write_text(f"model: {{url: '{model.url}', name: scripted}}")
        for part in (analyze, question, store):
            if part.__name__ in options.parts:
                await part(options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=("analyze", "question", "store"))
    parser.add_argument("--release", type=lambda path: Path(path).resolve())
    parser.add_argument("--arguments", type=lambda path: Path(path).resolve())
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        asyncio.run(main(chosen))
