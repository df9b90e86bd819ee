"""What the child guard wrongly stops, and what erasure leaves and costs.

python -m benchmarks.privacy [--turns N] [TRANSCRIPT...]
"""

import argparse
import asyncio
import json
import random
import re
import sqlite3
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from bot.config import Config
from bot.config.loading import assemble_cast
from bot.safeguard import Guard
from bot.text.addressing import Addressing
from storage import RoomRecord, Store
from storage.importing import read_transcript
from tests.support import corpus

NOW = datetime(2026, 3, 3, tzinfo=UTC).isoformat(timespec="microseconds")
DIALOGUE_TURNS = 30
ADD = "INSERT INTO messages (id, room, dialogue, kind, speaker, text, time) VALUES (?, 'r', ?, ?, 'A', ?, ?)"


def stopped(name, texts):
    cast = assemble_cast(Config().cast)
    guard, start = Guard(cast), time.process_time()
    found = [text for text in texts if not guard.may_read(cast["Luma"], text)]
    each = (time.process_time() - start) / len(texts)
    print(f"{name}: {len(found)} of {len(texts):,} texts are kept from Luma, at {1000 * each:.2f} ms a text")
    for text in found:
        print(f"    {text[:100]!r}")


def false_alarms(name):
    """Harmless sentences, written by a model that had not seen the guard. Only `tuning` was tuned on."""
    cast = assemble_cast(Config().cast)
    guard, addressing = Guard(cast), Addressing(cast)
    lines = (Path(__file__).parent / "guard" / f"{name}.jsonl").read_text("utf-8").splitlines()
    barred = {text: guard.barred_from(text) for text in (json.loads(line)["text"] for line in lines)}
    refused = [
        text for text, who in barred.items() if who & {*addressing.find(text)} or len(who) == len(cast)
    ]
    print(
        f"{name}: of {len(barred)} harmless sentences {len(refused)} get a notice in place of an answer, and "
        f"Luma sits out {sum(map(bool, barred.values()))}"
    )
    for text in refused:
        print(f"    {text!r}")


async def empty_store(folder, dialogues):
    async with Store.open(folder) as store:
        await store.rooms.save(RoomRecord("r", "r"))
    with closing(sqlite3.connect(folder / "circle.db")) as direct, direct:
        sql = "INSERT INTO dialogues (room, seed, started_at, ended_at) VALUES ('r', 0, ?, ?)"
        direct.executemany(sql, [(NOW, NOW)] * dialogues)


async def leftovers(folder, rows=20_000):
    """Rows are added, erased and edited in turn, with nothing but SQLite's `secure_delete`."""
    await empty_store(folder, 1)
    rng, live = random.Random(0), []
    with closing(sqlite3.connect(folder / "circle.db")) as direct, direct:
        direct.execute("PRAGMA secure_delete = ON")
        for number in range(1, rows):
            direct.execute(ADD, (number, 1, "human", f"zq{number}zq " * rng.randint(1, 50), NOW))
            live.append(number)
            if rng.random() < 0.6:
                text, row = (
                    "e" * rng.choice([0, 0, rng.randint(1, 600)]),
                    rng.randrange(-min(len(live), 200), 0),
                )
                direct.execute("UPDATE messages SET text = ? WHERE id = ?", (text, live.pop(row)))

    def left():
        content = b"".join(path.read_bytes() for path in folder.iterdir())
        return len({int(number) for number in re.findall(rb"zq(\d+)zq", content)} - set(live))

    before = left()
    async with Store.open(folder) as store:
        await store.people.erase([live.pop()])
    print(f"Of {rows - len(live):,} erased rows, secure_delete leaves {before} readable, and Circle {left()}")


async def cost(folder, turns, texts):
    await empty_store(folder, turns // DIALOGUE_TURNS + 1)
    with closing(sqlite3.connect(folder / "circle.db")) as direct, direct:
        for n in range(1, turns + 1):
            kind = "persona" if n % 3 else "human"
            direct.execute(ADD, (n, n // DIALOGUE_TURNS + 1, kind, texts[n % len(texts)], NOW))
            direct.execute("INSERT INTO embeddings VALUES (?, 'm', zeroblob(3072))", (n,))
    megabytes = (folder / "circle.db").stat().st_size / 2**20
    async with Store.open(folder) as store:
        start = time.process_time()
        for message in (chosen := range(3, 603, DIALOGUE_TURNS)):
            await store.people.erase([message])
        erasing, start = (time.process_time() - start) / len(chosen), time.process_time()
        await store.database.compact()
        compacting = time.process_time() - start
    size = f"{turns:,} turns, {megabytes:.0f} MB"
    print(f"{size}: {1000 * erasing:.0f} ms to erase one message, {compacting:.2f} s to compact")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", nargs="*", type=Path, help="more innocent talk for the guard")
    parser.add_argument("--turns", type=int, default=100_000, help="the size of the larger store")
    arguments = parser.parse_args()
    false_alarms("tuning")
    false_alarms("held_out")
    texts = [turn.text for example in corpus.tuning() for turn in example.turns]
    stopped("tests/support/corpus/tuning", texts)
    for path in arguments.transcripts:
        stopped(path.name, [line.text for line in read_transcript(path, None)])
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(leftovers(Path(scratch, "leftovers")))
        for turns in (1000, arguments.turns):
            asyncio.run(cost(Path(scratch, str(turns)), turns, texts))


if __name__ == "__main__":
    main()
