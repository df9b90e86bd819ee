"""Does the console's list open as fast with 10,000 dialogues as with ten? And how long does a search take?

    python -m benchmarks.console [--dialogues N] [--repeats N]

Each store is served by a real `circle console --read-only`, and the two are asked in turn. The figures are
processor time, which other work on the machine disturbs least. Reading the server's needs Linux.
"""

import argparse
import asyncio
import json
import os
import random
import secrets
import shutil
import sys
import tempfile
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

import aiohttp
from playwright.async_api import async_playwright

from bot.config import Config
from bot.config.loading import assemble_cast
from storage import RoomRecord, Store
from storage.records import timestamp
from tests.support import corpus

TOKEN = secrets.token_hex(16)
FEW, TURNS, ROOMS = 10, 22, 5
TEXTS = corpus.FOLDER / "tuning"

# Resolves once the view is laid out. Playwright would wait for ever for one that shows an error instead.
GO_TO = """([hash, selector]) => new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`${hash} shows: ${document.body.innerText}`)), 60_000);
    const observer = new MutationObserver(() => {
        if (!document.querySelector(selector)?.offsetHeight) return;
        clearTimeout(timer);
        resolve(observer.disconnect());
    });
    observer.observe(document.body, { childList: true, subtree: true });
    location.hash = hash;
})"""


@dataclass(frozen=True)
class Server:
    url: str
    pid: int

    def seconds(self):
        threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


async def fill(data_dir, dialogues):
    rng, names = random.Random(0), assemble_cast(Config().cast).names
    lines = [
        line for path in sorted(TEXTS.glob("persona-*")) for line in path.read_text("utf-8").splitlines()
    ]
    texts = [line.partition(": ")[2] for line in lines if ": " in line]
    async with Store.open(data_dir) as store, store.transaction():
        for number in range(ROOMS):
            await store.rooms.save(RoomRecord(f"discord:{number}", f"room-{number}", enabled=True))
        for number in range(dialogues):
            room = f"discord:{number % ROOMS}"
            began = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=number)
            record = await store.dialogues.start(room, 0, began)
            await store.dialogues.end(record.id, began)
            turns = [[rng.choice(names) if turn else "Ada", rng.choice(texts)] for turn in range(TURNS)]
            await store.database.write(
                "INSERT INTO messages (room, dialogue, kind, speaker, text, time, turn) "
                "SELECT ?, ?, iif(key, 'persona', 'human'), json_extract(value, '$[0]'), "
                "json_extract(value, '$[1]'), ?, key + 1 FROM json_each(?)",
                *(room, record.id, timestamp(began), json.dumps(turns)),
            )


@asynccontextmanager
async def served(data_dir):
    command = ["-m", "bot", "--data-dir", data_dir, "console", "--read-only", "--port", "0"]
    os.environ["CIRCLE_CONSOLE_TOKEN"] = TOKEN
    process = await asyncio.create_subprocess_exec(sys.executable, *command, stderr=asyncio.subprocess.PIPE)
    try:
        await asyncio.wait_for(process.stderr.readuntil(b"The console is at "), 300)
        yield Server((await process.stderr.readline()).decode().strip("/\n"), process.pid)
    finally:
        if process.returncode is None:
            process.terminate()
        sys.stderr.buffer.write((await process.communicate())[1])


async def opening(browser, server):
    """A measure of the server's and the page's time, from a change of address until the rows are there."""
    page = await browser.new_page()
    await page.goto(f"{server.url}/?token={TOKEN}")
    await page.wait_for_selector(".row")
    tools = await page.context.new_cdp_session(page)
    await tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    async def seconds():
        metrics = (await tools.send("Performance.getMetrics"))["metrics"]
        return server.seconds() + next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    async def measure():
        await page.evaluate(GO_TO, ["#/experiments", "[data-title=Experiments]"])
        before = await seconds()
        await page.evaluate(GO_TO, ["#/dialogues", ".row"])
        return await seconds() - before

    return measure


def asking(http, server, path):
    async def measure():
        before = server.seconds()
        async with http.get(server.url + path) as response:
            await response.read()
        return server.seconds() - before

    return measure


async def compare(title, measures, repeats):
    rounds = [[1000 * await measure() for measure in measures] for _ in range(repeats)]
    few, many = map(median, zip(*rounds, strict=True))
    print(f"| {title} | {few:.1f} ms | {many:.1f} ms | {many / few:.2f} |", flush=True)


async def main(dialogues, repeats):
    async with AsyncExitStack() as stack:
        folder, servers = Path(stack.enter_context(tempfile.TemporaryDirectory())), []
        for count in (FEW, dialogues):
            print(f"Storing {count:,} dialogues…", file=sys.stderr, flush=True)
            await fill(folder / str(count), count)
            servers.append(await stack.enter_async_context(served(folder / str(count))))
        http = await stack.enter_async_context(
            aiohttp.ClientSession(raise_for_status=True, headers={"Authorization": f"Bearer {TOKEN}"})
        )

        print(f"| Median of {repeats} | {FEW} dialogues | {dialogues:,} | Ratio |\n|---|---|---|---|")
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
            measures = [await opening(browser, server) for server in servers]
            await compare("The list opens in Chromium", measures, repeats)
            await browser.close()
        for title, path in (
            ("Its first page, as JSON", "/api/dialogues"),
            ("The oldest ten, as JSON", f"/api/dialogues?before={FEW + 1}"),
            ("A search for a common word", "/api/dialogues?q=river"),
            ("A search that finds nothing", "/api/dialogues?q=marmalade"),
            ("The same, beyond ASCII", "/api/dialogues?q=école"),
        ):
            await compare(title, [asking(http, server, path) for server in servers], repeats)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--dialogues", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=30)
    asyncio.run(main(**vars(parser.parse_args())))
