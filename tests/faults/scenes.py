"""`circle run`, brought to the middle of something so that it can be stopped there."""

import asyncio
import random
from contextlib import asynccontextmanager
from datetime import UTC, date

from tests.fakes.discord import FakeDiscord
from tests.fakes.model_server import FakeModelServer, Reply
from tests.faults.process import Bot
from tests.faults.stage import PATIENCE_SECONDS, add_past_day, enable, sentence, write_config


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
