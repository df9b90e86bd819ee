"""Does the embedded model read and write as fast as llama.cpp's own server does on the same file?

    python -m benchmarks.engine FILE.gguf --url http://127.0.0.1:8080/v1

Start `llama-server -m FILE.gguf -c 4096 -np 1` first, with as many threads as OMP_NUM_THREADS gives Circle.
The two take turns, and both are timed from Circle's side.
"""

import argparse
import asyncio
import time
from collections import defaultdict
from statistics import median

from bot.config import Config, ModelSettings
from bot.config.loading import assemble_cast
from bot.models import Models, Priority
from personas import Sampling

ROUNDS, REPLY_TOKENS = 3, 48


async def speeds(model, text):
    """Tokens a second, read and written."""
    times, chat = [], [{"role": "user", "content": text}]
    started = time.perf_counter()
    done = await model.complete(
        chat, Sampling(0.7, 0.9, REPLY_TOKENS, 1), Priority.TALK, lambda _: times.append(time.perf_counter())
    )
    return done.finish.prompt_tokens / (times[0] - started), (done.finish.reply_tokens - 1) / (
        times[-1] - times[0]
    )


async def compare(file, url):
    cast, found = assemble_cast(Config().cast), defaultdict(list)
    async with (
        Models.open(ModelSettings(backend="embedded", name=file), cast) as embedded,
        Models.open(ModelSettings(url=url), cast) as server,
    ):
        await embedded.prepare()
        await server.prepare()
        for persona in list(cast)[:ROUNDS]:  # A new text each round, so that no cache helps.
            text = f"{', '.join(persona.topics[:30])}. Write a long story about all that."
            for name, models in (("embedded", embedded), ("server", server)):
                found[name].append(await speeds(models.main, text))
    for column, work in enumerate(("Reading", "Writing")):
        ours, theirs = (median(each[column] for each in found[name]) for name in ("embedded", "server"))
        print(f"{work}: {ours:.1f} tokens a second against {theirs:.1f}, {ours / theirs:.2f} times")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file")
    parser.add_argument("--url", required=True)
    arguments = parser.parse_args()
    asyncio.run(compare(arguments.file, arguments.url))
