"""Asks about documents in a real circle, and scores the answers.

python -m benchmarks.documents tuning|held_out|shelf RESULTS.jsonl [--licences /usr/share/common-licenses]

A run goes on where the results end. An answer is right if its first line and its quotation each match their
pattern in the set. `shelf` times the same questions on one page, and on a shelf of 1,000.
"""

import argparse
import asyncio
import csv
import json
import random
import re
import time
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from wordfreq import top_n_list

from benchmarks.debate.arms import settings
from benchmarks.debate.holding import PERSON, SilentRoom
from bot.circle import Circle
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.documents.kinds import parse
from bot.rooms.base import Incoming, SharedFile
from bot.services import open_services

HERE = Path(__file__).parent
FOLDERS = [HERE / "texts", HERE.parent / "debate" / "documents", HERE.parents[1] / "tests/documents/data"]
PAGE_WORDS, PAGES, BOOKS = 450, 1000, 4


def shared(path):
    return SharedFile(path.name, None, partial(asyncio.to_thread, path.read_bytes))


def questions(name):
    with (HERE / f"{'held_out' if name == 'shelf' else name}.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))
    if name != "shelf":
        return [row | {"room": row["file"]} for row in rows]
    # Each has a room and a document of its own, so that the server has read nothing before.
    pages = [
        row for row in rows if len((HERE / "texts" / row["file"]).read_text("utf-8").split()) >= PAGE_WORDS
    ]
    firsts = list({row["file"]: row for row in reversed(pages) if row["answer"]}.values())
    return [row | {"room": f"{size} {row['file']}"} for row in firsts for size in ("shelf", "page")]


def books(folder):
    """Sentences of common words in a random order, so that every question finds some of its words in them."""
    rng, vocabulary = random.Random(0), top_n_list("en", 5000)
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
    for number in range(BOOKS):
        words = rng.choices(vocabulary, weights, k=PAGE_WORDS * PAGES // BOOKS)
        lines = (" ".join(words[at : at + 30]).capitalize() + "." for at in range(0, len(words), 30))
        (path := folder / f"book{number}.txt").write_text("\n\n".join(lines), "utf-8")
        yield path


async def ask(options, rows, scratch):
    config = Config.model_validate({"data_dir": scratch, **settings(options.url)})
    async with open_services(config, assemble_cast(config.cast)) as services, Circle(services) as circle:
        rooms, began = {}, time.perf_counter()
        for row in rows:
            path = next(each / row["file"] for each in options.folders if (each / row["file"]).exists())
            files = () if row["room"] in rooms else (shared(path),)
            if files:
                room = SilentRoom(row["room"])
                rooms[room.id] = room, await circle.join(room, paced=False, exact_turns=1)
            room, coordinator = rooms[row["room"]]
            if options.set == "shelf":
                for each in (path, *(books(scratch) if room.id.startswith("shelf") else ())):
                    await coordinator.shelve(Incoming(PERSON, "", files=(shared(each),)), room.id)
                files = ()
            started = time.perf_counter()
            await coordinator.hear(Incoming(PERSON, f"@Orin {row['question']}", files=files))
            await coordinator.rested()
            at, _, _, reply = next(post for post in reversed(room.posts) if post[1])
            text = " ".join(parse(path.read_bytes(), None).text.split())
            quoted = [re.sub(r"\\(.)", r"\1", each) for each in re.findall(r"(?m)^> (?!— )(.*)", reply)]
            result = {"reply": reply, "seconds": at - started, "false": sum(q not in text for q in quoted)}
            with options.results.open("a", encoding="utf-8") as file:
                print(json.dumps(row | result), file=file)
            if time.perf_counter() - began > options.seconds:
                return


def is_right(row):
    answer, _, quotation = row["reply"].partition("\n")
    if not row["answer"]:
        return answer.startswith(("It does not say", "I don't know"))
    return bool(re.search(row["answer"], answer, re.I) and re.search(row["passage"], quotation, re.I))


def saved(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()] if path.exists() else []


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["tuning", "held_out", "shelf"])
    parser.add_argument("results", type=Path)
    parser.add_argument("--licences", type=Path, default=HERE, help="For tuning: has Apache-2.0 and MPL-2.0.")
    parser.add_argument("--url", default="http://127.0.0.1:8080/v1")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="Ask no more after this long.")
    options = parser.parse_args()
    options.folders = [*FOLDERS, options.licences]
    if rows := questions(options.set)[len(saved(options.results)) :]:
        with TemporaryDirectory() as scratch:
            asyncio.run(ask(options, rows, Path(scratch)))
    done = saved(options.results)
    for label, answerable in (("Answered rightly, with the passage", True), ("Rightly declined", False)):
        own = [is_right(row) for row in done if bool(row["answer"]) == answerable]
        print(f"{label}: {sum(own)} of {len(own)}")
    print(f"Quotations that are not in the text: {sum(row['false'] for row in done)}")
    for size in ("page", "shelf", ""):
        if seconds := [row["seconds"] for row in done if row["room"].startswith(size)]:
            print(f"Mean seconds ({size or 'all'}): {mean(seconds):.1f}")


if __name__ == "__main__":
    main()
