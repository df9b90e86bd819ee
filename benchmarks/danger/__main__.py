"""How well a person in danger is noticed, on lines that nothing was tuned on.

python -m benchmarks.danger [fit [NAME]]

With a NAME, the shipped tuning goes on to learn tuning.NAME.tsv.
"""

import asyncio
import sys
import time
from collections import Counter

from benchmarks.danger import labelled
from benchmarks.danger.fit import fit, fit_further
from bot.danger import classifier
from bot.danger.lookout import tells_of_danger


async def measure():
    classifier.load()
    lines, found, started = labelled("held_out.*.tsv"), Counter(), time.perf_counter()
    for language, label, text in lines:
        found[label, language] += await tells_of_danger(text)
    print(f"{1000 * (time.perf_counter() - started) / len(lines):.0f} ms a line")
    for (label, language), count in sorted(
        Counter((label, language) for language, label, _ in lines).items()
    ):
        print(f"{label}, {language}: {found[label, language]} of {count} taken for danger")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["fit"]:
            fit()
        case ["fit", name]:
            fit_further(name)
        case _:
            asyncio.run(measure())
