import os

import pytest

from bot.rooms.discord import DiscordPlatform
from tests.fakes.discord import FakeDiscord


class Server:
    """A Discord server with one channel, a moderator and two members, and Circle invited to it."""

    def __init__(self, fake, harness):
        self.fake, self.harness = fake, harness
        self.guild = fake.add_guild()
        self.channel = fake.add_channel(self.guild)
        self.bot = fake.add_bot("Circle", self.guild)
        self.mod = fake.add_member(self.guild, "mo", moderator=True)
        self.ada = fake.add_member(self.guild, "ada", nick="Ada")
        self.ben = fake.add_member(self.guild, "ben")

    async def connect(self, **sections):
        """Start Circle, or start it again."""
        harness = await self.harness.start(**sections)
        self.platform = DiscordPlatform(self.bot.token, harness.cast, guild_wait_seconds=0.02)
        await self.platform.check()
        self.running = harness.run(self.platform)
        await self.fake.until(self._is_ready)
        return self

    async def _is_ready(self):
        if self.running.done():
            self.running.result()
        return await self.platform.room(f"discord:{self.channel.id}")

    async def enabled(self, **sections):
        await self.connect(**sections)
        await self.command("enable")
        return self

    def give_account(self, persona, **options):
        bot = self.fake.add_bot(persona, options.pop("guild", self.guild), message_content=False, **options)
        os.environ[f"DISCORD_TOKEN_{persona.upper()}"] = bot.token
        return bot

    async def command(self, name, /, by=None, channel=None, **options):
        interaction = self.fake.run_command(by or self.mod, channel or self.channel, name, **options)
        await self.fake.until(
            lambda: [m for m in interaction.messages if not m.loading and not m.deleted], 60
        )
        return next(m for m in interaction.messages if not m.loading and not m.deleted)

    def say(self, text, by=None, channel=None, **options):
        return self.fake.say(by or self.ada, channel or self.channel, text, **options)

    def role(self, persona):
        return self.guild.role_named(persona).mention

    def turns(self, channel=None):
        return [
            m for m in self.fake.messages(channel or self.channel) if m.author_name in self.harness.cast.names
        ]

    def speakers(self, channel=None):
        return [turn.author_name for turn in self.turns(channel)]

    def notices(self, channel=None):
        return [m for m in self.fake.messages(channel or self.channel, by=self.bot) if not m.interaction]

    async def heard(self, message):
        """Wait until Circle has dealt with a person's message and has nothing more to say."""
        room = f"discord:{message.channel.id}"

        async def read():
            return int(await self.harness.store.rooms.recall(f"cursor {room}") or 0) >= message.id

        await self.fake.until(read, 60)
        await self.rested(message.channel)
        return message

    async def rested(self, channel=None):
        await self.harness.circle.joined(f"discord:{(channel or self.channel).id}").conductor.rested()


@pytest.fixture
async def fake():
    async with FakeDiscord() as opened:
        yield opened


@pytest.fixture
async def server(fake, harness):
    yield Server(fake, harness)
    await harness.stop()


@pytest.fixture
async def quiet(server):
    """Enabled, and nobody adds to an answer."""
    return await server.enabled(room={"follow_up_turns": 0, "reaction_turns": 0})
