"""Does the console's list open as fast with 10,000 dialogues as with ten? And how long does a search take?

    python -m benchmarks.console [--dialogues N] [--repeats N]

Each store is served by a real `circle console --read-only`, and the two are asked in turn.
"""

import argparse
import asyncio
import json
import random
import shutil
import sys
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import aiohttp
from playwright.async_api import async_playwright

from bot.config import Config
from bot.config.loading import assemble_cast
from storage import RoomRecord, Store
from storage.records import timestamp

FEW, TURNS, ROOMS = 10, 22, 5
TEXTS = Path(__file__).parent / "basins" / "tuning"

# From the change of address until the rows are laid out.
OPEN_THE_LIST = """async () => {
    const shown = (selector) => new Promise((resolve) => {
        const observer = new MutationObserver(() => {
            if (document.querySelector(selector)?.offsetHeight) resolve(observer.disconnect());
        });
        observer.observe(document.body, { childList: true, subtree: true });
    });
    location.hash = "#/experiments";
    await shown("[data-title=Experiments]");
    await new Promise((resolve) => setTimeout(resolve, 100));
    const began = performance.now();
    location.hash = "#/dialogues";
    await shown(".row");
    return performance.now() - began;
}"""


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
    process = await asyncio.create_subprocess_exec(sys.executable, *command, stderr=asyncio.subprocess.PIPE)
    try:
        await process.stderr.readuntil(b"The console is at ")
        yield (await process.stderr.readline()).decode().strip("/\n")
    finally:
        process.terminate()
        await process.wait()


async def compare(title, measures, repeats):
    """The fastest of each, which other work on the machine disturbs least."""
    rounds = [[await measure() for measure in measures] for _ in range(repeats)]
    few, many = map(min, zip(*rounds, strict=True))
    print(f"| {title} | {few:.1f} ms | {many:.1f} ms | {many / few:.2f} |", flush=True)


async def main(dialogues, repeats):
    async with AsyncExitStack() as stack:
        folder, urls = Path(stack.enter_context(tempfile.TemporaryDirectory())), []
        for count in (FEW, dialogues):
            await fill(folder / str(count), count)
            urls.append(await stack.enter_async_context(served(folder / str(count))))
        http = await stack.enter_async_context(aiohttp.ClientSession(raise_for_status=True))

        def asking(url):
            async def measure():
                began = time.perf_counter()
                async with http.get(url) as response:
                    await response.read()
                return 1000 * (time.perf_counter() - began)

            return measure

        playwright = await stack.enter_async_context(async_playwright())
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        pages = [await browser.new_page() for _ in urls]
        for page, url in zip(pages, urls, strict=True):
            await page.goto(url)
            await page.wait_for_selector(".row")

        print(f"| Fastest of {repeats} | {FEW} dialogues | {dialogues:,} | Ratio |\n|---|---|---|---|")
        opening = [lambda page=page: page.evaluate(OPEN_THE_LIST) for page in pages]
        await compare("The list opens in Chromium", opening, repeats)
        await browser.close()
        for title, path in (
            ("Its first page, as JSON", "/api/dialogues"),
            ("The oldest ten, as JSON", f"/api/dialogues?before={FEW + 1}"),
            ("A search for a common word", "/api/dialogues?q=river"),
            ("A search that finds nothing", "/api/dialogues?q=marmalade"),
            ("The same, beyond ASCII", "/api/dialogues?q=école"),
        ):
            await compare(title, [asking(url + path) for url in urls], repeats)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--dialogues", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=30)
    asyncio.run(main(**vars(parser.parse_args())))
