"""How long one awkward message holds up the other rooms, from its arrival to `status` and the next turn."""

import asyncio
import logging
import time

from benchmarks.load.instant import enter, instant_circle
from benchmarks.load.stalls import Stalls
from bot.process import responsiveness
from tests.support.stand_ins import HashingEmbedder, Prose

LENGTHS = (2_000, 4_000, 60_000)  # Discord's limits without and with Nitro, and about Matrix's.
FILLERS = {
    "emoji": "🎉",
    "dots": ".",
    "one word": "a",
    "accents": "é",
    "letters apart": "b ",
    "digits": "1",
    "questions": "?",
    "Chinese": "猫",
    "ligatures": "ﷺ",
    "spaces": " ",
    "lines": "a\n",
    "empty lines": "\n",
    "backticks": "`",
    "asterisks": "*",
    "underscores": "_",
    "brackets": "[(<",
    "quotation marks": '"a',
    "hyphens": "a-",
    "addresses": "a.",
    "mentions": "@Luma ",
    "names": "Orin, ",
    "sentences": "A kid. ",
}


def awkward(length):
    prose = Prose(3)
    yield "prose", " ".join(prose.turn() for _ in range(length // 150))[:length]
    for name, filler in FILLERS.items():
        yield name, f"so {(filler * length)[: length - 4]}a"


async def measure(arguments, folder):
    """With a stand-in for the embedding model, which runs in a thread of its own."""
    logging.getLogger("bot").setLevel(logging.ERROR)  # Each long message is cut for the prompt.
    async with instant_circle(folder, HashingEmbedder(), limits={"enabled": False}) as harness:
        responsiveness.prepare()
        await _visit(harness, "first", "Why is the sky blue?")  # What is loaded once is loaded here.
        usual = await _visit(harness, "usual", "Why is the sea blue?")
        print(f"A short question: longest stall {usual[0]:.0f} ms; all done in {usual[1]:.2f} s")
        for length in LENGTHS:
            found = {name: await _visit(harness, f"{name} {length}", text) for name, text in awkward(length)}
            worst, slowest = (max(found, key=lambda name, at=at: found[name][at]) for at in (0, 1))
            over = [f"{name} {stall:.0f}" for name, (stall, _) in found.items() if stall > 100]
            stall = found[worst][0]
            print(
                f"{len(found)} kinds of {length:,} characters: longest stall {stall:.0f} ms ({worst}), "
                f"{stall / usual[0]:.1f} times a short question's; over 100 ms: {', '.join(over) or 'none'}; "
                f"slowest for its own room {found[slowest][1]:.1f} s ({slowest})"
            )


async def _visit(harness, name, text):
    """The longest stall in milliseconds, and the seconds that it all took."""
    room = await enter(harness, name)
    await room.say("@Orin @Tala @Sefi @Nyra hello")
    async with Stalls().watched() as stalls:
        await asyncio.sleep(0.02)
        started = time.perf_counter()
        await room.say(f"@Orin {text}")
        await room.command("status")
        await room.say("@Luma and you?")
        await asyncio.sleep(0.02)
        return stalls.longest(), time.perf_counter() - started
