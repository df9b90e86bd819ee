"""Measures the council against strange-mca's schedule, and calibrates its thresholds on real Ollama.

python -m benchmarks.council schedule [--latency SECONDS]
python -m benchmarks.council ollama --work DIR [--model NAME] [--url URL] [--councils N] [--embedding NAME]

The second goes on from what DIR holds, so with every run there it only counts again.
"""

import argparse
import asyncio
import json
import random
import tempfile
import time
from contextlib import nullcontext
from dataclasses import replace
from itertools import combinations, pairwise
from pathlib import Path
from statistics import fmean, median

import numpy as np

from analysis.embeddings import Embedder
from benchmarks import smollm2
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.council import convene_async, sitting
from bot.council.background import Background
from bot.council.clerk import Clerk
from bot.council.deliberation import Deliberation
from bot.council.prompts import Brief
from bot.council.seating import seats_from
from bot.council.similarity import JACCARD, UNCALIBRATED, Similarity, reverses, thresholds_for
from bot.council.tree import ROOT, Tree
from bot.rooms.base import YOU
from bot.services import open_services
from storage import RoomRecord, Store
from storage.text.words import words
from tests.fakes.model_server import NOUNS, FakeModelServer, Reply
from tests.support import ollama

TASKS = [
    "Should our town ban cars from its centre?",
    "Should our school give up homework for children under twelve?",
    "Our club has 5,000 euros left this year. What should we spend it on?",
    "Should a small company move to a four-day week?",
    "Should the river that runs through our valley have legal rights?",
    "How should our online community deal with members who keep starting quarrels?",
    "Should the library replace its evening staff with machines?",
    "Is it better to repair the old bridge or to build a new one?",
]
# None of the tasks above, so that the thresholds are not tried on the texts that set them.
CALIBRATION_TASKS = [
    "Should voting be compulsory?",
    "Should our village allow a wind farm on the hill?",
    "How should a family decide who cares for an ageing parent?",
    "Should phones be banned from classrooms?",
    "What should our city do about rising rents?",
    "Should museums return objects that were taken from other countries?",
]
SLOTS = 4
SEVEN = {"depth": 3, "children": 2, "max_rounds": 3}


class OriginalSchedule(Deliberation):
    """One call at a time, signals in every round and read by leaves only, and no cap on length."""

    async def _rounds(self):
        for _ in range(self._settings.max_rounds):
            self.outcome.answer = await self._round()
            await self._signal()
        return "round_limit"

    async def _together(self, briefs):
        return {brief.node: (await self._clerk.ask(brief)).text for brief in briefs}

    def _signal_for(self, node):
        return super()._signal_for(node) if node in self._tree.leaves else None

    def _brief(self, *arguments):
        return replace(super()._brief(*arguments), words=500, most_words=10_000)


async def begin(services, task, settings):
    seats = sitting.choose_seats(task, settings, services.cast, services.forces, services.embedder)
    return await sitting.begin(
        services, RoomRecord("benchmark", ""), YOU, task, settings, seats, in_chat=False
    )


async def clerk_for(services, record):
    stored = await services.store.councils.replies(record.id)
    background = await Background.of(record, services)
    return Clerk(
        services,
        record,
        background,
        sitting.settings_of(record),
        stored,
        lambda _: None,
        lambda: asyncio.sleep(0),
    )


def growth(replies):
    """Mean words of the last round's replies over those of the first's. Signals are left out."""
    spoken = [reply for reply in replies if reply.text and reply.step != "signal"]
    first, last = (
        fmean(len(words(reply.text)) for reply in spoken if reply.round == number)
        for number in (1, spoken[-1].round)
    )
    return last / first


def signals_read(replies):
    """How many signals appear in a later prompt, and how many there are."""
    signals = [reply for reply in replies if reply.text and reply.step == "signal"]
    advised = [reply for reply in replies if "Advice from the level above" in reply.prompt]
    read = sum(
        any(
            later.round == each.round + 1 and " ".join(each.text.split()) in later.prompt for later in advised
        )
        for each in signals
    )
    return read, len(signals)


def long_winded(latency):
    """Serves any number of calls at once, each in the same time, and writes more the more it is shown."""
    rng = random.Random(0)

    def respond(body):
        wanted, most = 12 + len(body["messages"][-1]["content"].split()) // 4, body["options"]["num_predict"]
        text = " ".join(f"The {' '.join(rng.sample(NOUNS, 5))}." for _ in range(min(wanted, most) // 6))
        gate = asyncio.Event()
        asyncio.get_running_loop().call_later(latency, gate.set)
        return Reply(text, ends="length" if wanted > most else "stop", gate=gate)

    return respond


async def schedule(latency):
    async with FakeModelServer() as server:
        server.responder = long_winded(latency)
        with tempfile.TemporaryDirectory() as folder:
            model = {"url": server.url, "name": "scripted", "parallel": SLOTS, "context_tokens": 8192}
            config = Config.model_validate({"data_dir": folder, "model": model})
            async with open_services(config, assemble_cast(config.cast)) as services:
                settings, seconds = config.council.with_changes(**SEVEN, seed=0), {}
                print(f"Depth 3 x 2, three rounds, {latency:g} s a call")
                for name in ("original", "circle"):
                    record = await begin(services, TASKS[0], settings)
                    before, started = len(server.chats), time.perf_counter()
                    if name == "circle":
                        await sitting.sit(services, record)
                    else:
                        clerk = await clerk_for(services, record)
                        await OriginalSchedule(settings, seats_from(record.seats), clerk, None, 1).run()
                    seconds[name] = time.perf_counter() - started
                    replies = await services.store.councils.replies(record.id)
                    print(
                        f"{name:9} {len(server.chats) - before} calls, {seconds[name]:.1f} s, "
                        "{} of {} signals read, ".format(*signals_read(replies))
                        + f"last round {growth(replies):.2f} times as long as the first"
                    )
                print(f"{seconds['original'] / seconds['circle']:.2f} times faster")


async def poll(config, embedder):
    """For each calibration task, what every persona answers before it has heard anyone."""
    path = config.data_dir / "poll.json"
    answers = json.loads(path.read_text()) if path.exists() else {}
    settings = config.council.with_changes(depth=2, children=6, seed=0)
    for task in (task for task in CALIBRATION_TASKS if task not in answers):
        async with open_services(config, assemble_cast(config.cast), embedder) as services:
            clerk = await clerk_for(services, await begin(services, task, settings))
            briefs = [
                Brief(1, node, "answer", settings.words, 2 * settings.words) for node in Tree(2, 6).leaves
            ]
            answers[task] = [
                reply.text for reply in await asyncio.gather(*map(clerk.ask, briefs)) if reply.text
            ]
        path.write_text(json.dumps(answers))
    return answers


async def hold_councils(config, embedder, count):
    """The first is 3 x 2 and the others the default 2 x 3. Only an unchanged answer stops one early."""
    reports = []
    for number, task in enumerate(TASKS[:count]):
        out = config.data_dir / f"run-{number}"
        if not (out / "mca_report.json").exists():
            shape = SEVEN if number == 0 else {}
            await convene_async(
                task, config=config, embedder=embedder, out=out, seed=number, convergence_threshold=1, **shape
            )
        reports.append(json.loads((out / "mca_report.json").read_text()))
    return reports


def stops(reports, similarity, threshold):
    """The councils that would have stopped before the limit, and those that would have settled by it."""
    settled = []
    for report in reports:
        answers = [each["agents"][ROOT]["response"] for each in report["rounds"]]
        passed = [similarity(a, b) >= threshold and not reverses(a, b) for a, b in pairwise(answers)]
        settled.append(passed.index(True) + 2 if any(passed) else None)
    early = sum(number is not None and number < 3 for number in settled)
    return f"{early} of {len(reports)} stop before the limit, {sum(map(bool, settled))} settle by it"


async def on_ollama(url, arguments):
    model = {"url": url, "name": arguments.model, "parallel": SLOTS, "deadline_seconds": 1800}
    config = Config.model_validate({"data_dir": arguments.work, "model": model})
    embedder = Embedder(config.embedding.model, config.data_dir / "cache")
    reports = await hold_councils(config, embedder, arguments.councils)
    answers = await poll(config, embedder)

    async with Store.open(config.data_dir) as store:
        for record in reversed([each for each in await store.councils.recent() if each.report]):
            replies, metrics = await store.councils.replies(record.id), record.report["summary_metrics"]
            print(
                f"{record.settings['depth']} x {record.settings['children']}: {len(replies)} steps, "
                f"{metrics['total_llm_calls']} calls, {len(record.report['failures'])} failed, "
                "{} of {} signals read, ".format(*signals_read(replies))
                + f"growth {growth(replies):.2f}, "
                f"dissent stated: {any(each['stated'] for each in record.report['dissent'])}"
            )
    print(
        f"jaccard at {JACCARD.convergence}:",
        stops(reports, Similarity("jaccard", embedder), JACCARD.convergence),
    )
    for name in arguments.embedding or [config.embedding.model]:
        similarity = Similarity("embedding", Embedder(name))
        independent = [similarity(*pair) for texts in answers.values() for pair in combinations(texts, 2)]
        upper, highest = np.percentile(independent, [95, 99]).round(2)
        print(
            f"{name}: {len(independent)} pairs of independent answers, median {median(independent):.2f}. "
            f"Calibrated: mush {highest}, stability and convergence {upper}"
        )
        for threshold in dict.fromkeys(
            [upper, thresholds_for("embedding", name).convergence, UNCALIBRATED.convergence]
        ):
            print(f"  at {threshold}:", stops(reports, similarity, threshold))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parts = parser.add_subparsers(dest="part", required=True)
    parts.add_parser("schedule").add_argument("--latency", type=float, default=1.0)
    real = parts.add_parser("ollama")
    real.add_argument("--work", type=Path, required=True)
    real.add_argument("--model", default="smollm2:360m")
    real.add_argument("--url", help="A running Ollama. Without it one is started, and SmolLM2 imported.")
    real.add_argument("--councils", type=int, default=len(TASKS))
    real.add_argument("--embedding", nargs="+")
    arguments = parser.parse_args()
    if arguments.part == "schedule":
        asyncio.run(schedule(arguments.latency))
        return
    arguments.work.mkdir(parents=True, exist_ok=True)
    server = ollama.serve(arguments.work / "ollama.log", OLLAMA_NUM_PARALLEL=str(SLOTS))
    with nullcontext(arguments.url) if arguments.url else server as url:
        if not arguments.url:
            arguments.model = smollm2.install(url, arguments.model)
        asyncio.run(on_ollama(url, arguments))


if __name__ == "__main__":
    main()
