"""python -m benchmarks.faults.stopping: how long SIGTERM takes while `circle run` is busy."""

import asyncio
import random
import tempfile
import time
from contextlib import asynccontextmanager
from datetime import UTC, date
from pathlib import Path

from benchmarks.faults.process import Bot
from benchmarks.faults.stage import PATIENCE_SECONDS, add_past_day, enable, sentence, write_config
from tests.fakes.discord import FakeDiscord
from tests.fakes.model_server import FakeModelServer, Reply
from tests.support.launcher import launch

REPEATS = 3


class Scene:
    """One Discord channel. Each `while_` method leaves the bot in the middle of something."""

    def __init__(self, folder, fake, model):
        self.folder, self.fake, self.model = folder, fake, model
        guild = fake.add_guild()
        self.channel, self.main = fake.add_channel(guild), fake.add_bot("Circle", guild)
        self.member = fake.add_member(guild, "mo", moderator=True)
        self.bot = Bot(folder, fake, DISCORD_TOKEN=self.main.token)
        fake.interaction_deadline_s = PATIENCE_SECONDS
        write_config(folder, model.url)

    async def until(self, condition):
        return await self.fake.until(condition, PATIENCE_SECONDS)

    async def start(self):
        self.bot.log.write_text("")
        await self.bot.start()
        await self.until(lambda: "Connected to Discord" in self.bot.log.read_text())
        await enable(self.fake, self.member, self.channel)

    async def while_loading_the_models(self):
        checks = len(self.fake.calls("get_application"))
        await self.bot.start()
        await self.until(lambda: len(self.fake.calls("get_application")) > checks)
        await asyncio.sleep(0.1)

    async def while_the_model_hangs(self):
        await self.start()
        self.model.say(Reply("Well", ends="never"))
        self.fake.say(self.member, self.channel, "@Luma hello")
        await self.until(lambda: not self.model.script)

    async def while_discord_hangs(self):
        await self.start()
        held = self.fake.faults.hold("execute_webhook")
        self.fake.say(self.member, self.channel, "@Luma hello")
        await self.until(lambda: held.hits)

    async def while_embedding(self):
        await self.start()
        rng = random.Random(1)  # Far longer than Discord allows, so that it takes many seconds.
        self.fake.say(self.member, self.channel, "@Luma " + " ".join(sentence(rng) for _ in range(5000)))
        await asyncio.sleep(2)

    async def while_making_a_digest(self):
        room, rng = f"discord:{self.channel.id}", random.Random(1)
        await add_past_day(self.folder / "data", [room], date(2025, 1, 1), UTC, rng, turns=6000)
        await self.start()
        await asyncio.sleep(12)  # The first look for digests comes after ten.
        assert not any(message.files for message in self.fake.posted), "The digest was done too soon."


@asynccontextmanager
async def scene(folder):
    async with FakeDiscord() as fake, FakeModelServer() as model:
        opened = Scene(folder, fake, model)
        try:
            yield opened
        finally:
            opened.bot.kill()


async def cold_start(opened, after_seconds):
    """A process of its own from the first import, since a fork has made its imports already."""
    arguments = ("--config", opened.folder / "config.yaml", "--data-dir", opened.folder / "data", "run")
    process = await launch(*arguments, discord=opened.fake, DISCORD_TOKEN=opened.main.token)
    await asyncio.sleep(after_seconds)
    began = time.monotonic()
    process.terminate()
    log = (await process.communicate())[1].decode()
    return process.returncode, time.monotonic() - began, log


async def measure(name, repeat):
    with tempfile.TemporaryDirectory() as folder:
        async with scene(Path(folder)) as opened:
            if name == "while_importing":
                return await cold_start(opened, 4 + 2 * repeat)
            await getattr(opened, name)()
            return *await opened.bot.terminate(), opened.bot.log.read_text()


async def main():
    for name in ("while_importing", *(name for name in vars(Scene) if name.startswith("while_"))):
        codes, seconds, logs = zip(*[await measure(name, repeat) for repeat in range(REPEATS)], strict=True)
        unclean = sum("Traceback" in log or "without waiting" in log for log in logs)
        print(f"{name.replace('_', ' '):28} {max(seconds):5.2f} s at most; exits {codes}; {unclean} unclean")


if __name__ == "__main__":
    asyncio.run(main())
