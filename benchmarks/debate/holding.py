"""Puts questions to a real circle, with nobody watching, and saves what it said and how long that took.

python holding.py FOLDER SETTINGS JOBS    (the last two are JSON)

It uses only names that the last release has too, so that it runs on both.
"""

import asyncio
import json
import sys
import time
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.circle import Circle
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.rooms.base import Incoming, Person, Place, SharedFile
from bot.services import open_services

PERSON = Person("benchmark:sam", "Sam", moderator=True)


class SilentRoom:
    command_prefix = "/"
    place = Place()
    surroundings = polls = None
    direct = True

    def __init__(self, name):
        self.id = self.name = name
        self.posts = []

    @asynccontextmanager
    async def composing(self, persona):
        yield lambda draft: None

    def heard(self, message):
        pass

    async def post(self, persona, message, **_):
        self.posts.append((time.perf_counter(), message.id, persona.name, message.text))
        return []

    async def notify(self, notice, **_):
        self.posts.append((time.perf_counter(), None, "Circle", notice.text))


async def hold(circle, job):
    """Each job has a new room."""
    room = SilentRoom(job["name"])
    coordinator = await circle.join(room, paced=False, exact_turns=job.get("turns"))
    files = [Path(job["file"])] if job.get("file") else []
    shared = tuple(SharedFile(each.name, None, partial(asyncio.to_thread, each.read_bytes)) for each in files)
    asked, started = Incoming(PERSON, job["text"], files=shared), time.perf_counter()
    await (coordinator.open_debate(asked) if job["provokes"] else coordinator.hear(asked))
    await coordinator.rested()
    posts = []
    for at, message, speaker, text in room.posts:
        made = message and await circle.services.store.generations.get(message)
        how = {"why": made.why, "attempts": made.attempts} if made else {}
        posts.append({"seconds": at - started, "speaker": speaker, "text": text} | how)
    return job | {"posts": posts}


async def main(folder, settings, jobs):
    with TemporaryDirectory() as scratch:
        config = Config.model_validate({"data_dir": scratch, **settings})
        async with open_services(config, assemble_cast(config.cast)) as services, Circle(services) as circle:
            for job in jobs:
                (folder / f"{job['name']}.json").write_text(json.dumps(await hold(circle, job), indent=1))


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), *map(json.loads, sys.argv[2:])))
