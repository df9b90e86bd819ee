"""python -m benchmarks.members WORK [--set tuning] [--url URL] [--seconds N] [--large]

Has a real circle follow each question, and scores its standing. The store in WORK keeps what the model has
read, so a run that stops after N seconds goes on where it was.

The talk is model-written and model-labelled. A blank line ends a day, and each line is `name|label|text`:
+ and - take a side, with the name of a planted point if they make one; m+ and m- change a mind; c is a
compromise; ? is left open; q is answered; o is otherwise on the subject; and a stop is small talk.
"""

import argparse
import asyncio
import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from analysis.digest.standing import write_standing
from benchmarks.analysis_cache import MPNET, RememberingEmbedder
from benchmarks.debate.arms import settings
from bot.circle import Circle
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.experiments.dialogues import EmptyRoom
from bot.locale import say
from bot.rooms.base import Incoming, Person
from bot.services import open_services
from storage import Post

START, HOST = datetime(2026, 3, 2, 9, tzinfo=UTC), Person("talk:host", "Host", moderator=True)


def questions(name):
    """Each with its lines, as (time, name, label, text)."""
    for block in (Path(__file__).parent / f"{name}.txt").read_text(encoding="utf-8").split("# ")[1:]:
        question, _, days = block.strip().partition("\n")
        lines = [
            (START + timedelta(days=day, minutes=5 * row), *line.split("|"))
            for day, said in enumerate(days.split("\n\n"))
            for row, line in enumerate(said.splitlines(), 1)
        ]
        yield question, lines


async def follow(circle, number, question, lines):
    room = EmptyRoom(lambda turns: None)
    room.id, room.direct = f"talk:{number}", False
    coordinator = await circle.join(room, start=False, paced=False)
    await coordinator.update_room(enabled=True)
    if not coordinator.followed:
        await coordinator.follow(Incoming(HOST, question, time=START), circle.clock() + timedelta(days=90))
    for row, (time, name, _, text) in enumerate(lines):
        post = Post(str(row), f"line:{row}")
        await coordinator.hear(Incoming(Person(f"talk:{name}", name), text, post, time), owed=[])
    return coordinator


async def read(circle, coordinator):
    """The lines alone. The circle's own points come last, since they take the model longest."""
    circle.start(coordinator)
    store, followed = circle.store, coordinator.followed
    while not await store.ledgers.get(followed.question.id) or await store.followed.first_unread(followed):
        await asyncio.sleep(0.05)
    await coordinator.update_room(enabled=False)


async def score(circle, coordinator, lines, counts):
    standing = await circle.services.reports.editions.standings.of_followed(
        coordinator.followed, START, circle.clock(), ZoneInfo("UTC")
    )
    note = write_standing(standing, say)
    print(re.sub(r"\(<line:(\d+)>\)", lambda found: f"{{{lines[int(found[1])][2]}}}", note), end="\n\n\n")
    labels = {}
    for row, line in enumerate(lines):
        stored = await circle.store.messages.by_post(coordinator.room.id, str(row))
        labels[stored.id if stored else -row] = line[2]
        counts["lines taken for a person in danger"] += not stored
    side_of = {line: "+-".find(label.lstrip("m")[0]) for line, label in labels.items()}
    counts["lines that take a side"] += sum(side >= 0 for side in side_of.values())
    counts["of those, given one"] += sum(side_of[line] >= 0 for line in standing.sides)
    counts["lines given a side"] += len(standing.sides)
    counts["of those, rightly"] += sum(side_of[line] == side for line, side in standing.sides.items())
    planted = {label for label in labels.values() if re.fullmatch(r"[+-]\w+", label)}
    shown = [each for each in standing.points if f"<{each.quote.link}>" in note]
    counts["planted points"] += len(planted)
    counts["of those, shown"] += len(planted & {labels[each.quote.source] for each in shown})
    sided = {labels[each.quote.source] for each in shown if each.side == side_of[each.quote.source]}
    counts["of those, under their side"] += len(planted & sided)
    for each in shown:
        label, side = labels[each.quote.source], side_of[each.quote.source]
        counts["digest lines"] += 1
        counts["of those, borne out"] += (
            side >= 0 and each.side in (None, side) and {labels[line] for line in each.lines} == {label}
        )
    for name, mark in (("compromises", "c"), ("changes", "m"), ("open_questions", "?")):
        found = [labels[each.quote.source][0] == mark for each in getattr(standing, name)]
        counts["digest lines"] += len(found)
        counts["of those, borne out"] += sum(found)
        counts[f"{name} planted"] += sum(label[0] == mark for label in labels.values())
        counts[f"{name} shown"] += sum(found)
    counts["small talk shown"] += sum(labels[each.source] == "." for each in standing.quotes())
    counts["lines unread"] += standing.unread


async def main(options):
    config = Config.model_validate(settings(options.url, data_dir=options.work))
    config = config.model_copy(update={"model": config.model.model_copy(update={"small": not options.large})})
    opening = open_services(config, assemble_cast(config.cast), RememberingEmbedder(MPNET))
    async with opening as services, Circle(services) as circle:
        talks = [
            (await follow(circle, number, question, lines), lines)
            for number, (question, lines) in enumerate(questions(options.set))
        ]
        with suppress(TimeoutError):
            async with asyncio.timeout(options.seconds):
                for coordinator, _ in talks:
                    await read(circle, coordinator)
                for coordinator, _ in talks:
                    await coordinator.update_room(enabled=True)
                    await coordinator.rested()
        counts = Counter()
        for coordinator, lines in talks:
            await coordinator.update_room(enabled=False)
            await score(circle, coordinator, lines, counts)
    print("\n".join(f"{name}: {count}" for name, count in counts.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--set", default="held_out", choices=("tuning", "held_out"))
    parser.add_argument("--url", default="http://127.0.0.1:8080/v1")
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--large", action="store_true", help="The model is no small one.")
    asyncio.run(main(parser.parse_args()))
