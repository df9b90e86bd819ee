"""The other side of the rooms benchmark: Discord, its people and the model, in a process of their own."""

import asyncio
import gc
import os
import time

from tests.fakes.discord import FakeDiscord
from tests.fakes.model_server import FakeModelServer
from tests.support.filling import NAMES
from tests.support.stand_ins import Prose

ROOMS_PER_SERVER = 10
PROVOKE_TURNS = 3
REPORTING_ROOMS = 10  # Each report draws a chart, which takes most of a second.
PATIENCE_SECONDS = 900


def _circles_cpu_seconds():
    return time.clock_gettime(~os.getppid() << 3 | 2)  # Linux's id for the CPU clock of a process.


def serve(pipe, rooms):
    gc.disable()  # Its pauses would count as Circle's.
    asyncio.run(_serve(pipe, rooms))


async def _serve(pipe, count):
    prose = Prose()
    async with FakeDiscord() as fake, FakeModelServer() as model:
        model.responder = lambda body: prose.turn()
        fake.interaction_deadline_s = PATIENCE_SECONDS  # A late one is measured, not refused.
        community = Community(fake, count, prose)
        pipe.send((fake.api_url, fake.gateway_url, community.bot.token, model.url))
        await community.until(lambda: community.bot.commands and fake.gateway.connected(community.bot))
        await asyncio.sleep(3)  # discord.py waits for guilds.
        pipe.send(("start-up", []))
        async for wave in community.waves():
            pipe.send(wave)
        pipe.send(None)
        await asyncio.to_thread(pipe.recv)


class Community:
    def __init__(self, fake, count, prose):
        self.fake, self.prose, self.bot, self.rooms = fake, prose, fake.add_bot("Circle"), []
        for number in range(count):
            if number % ROOMS_PER_SERVER == 0:
                guild = fake.add_guild(f"Server {number}")
                fake.invite(self.bot, guild)
            moderator = fake.add_member(guild, f"person{number}", moderator=True)
            self.rooms.append((moderator, fake.add_channel(guild, f"room-{number}")))
        # The fake looks for a fault as each request arrives, which is the moment to time.
        self._acknowledged, take = {}, fake.faults.take

        def timed(request):
            if interaction := fake.interactions.get(request.params.get("interaction_token")):
                self._acknowledged.setdefault(interaction.token, (interaction.age_s, _circles_cpu_seconds()))
            return take(request)

        fake.faults.take = timed

    async def waves(self):
        """Each wave reaches every room in the same instant. Yields its name and its acknowledgements."""
        yield "enable", await self._all("enable")
        yield "provoke", await self._all("provoke", question=self.prose.question)
        yield "status, while all talk", await self._all("status")
        asked = [self.fake.say(*room, f"@Luma {self.prose.question()}") for room in self.rooms]
        yield "help, just behind a mention", await self._all("help")
        await self.until(lambda: all(self._answered(message, "Luma") for message in asked))
        yield "why", await self._all("why")
        yield "ask", await self._all("ask", persona=lambda: "Orin", text=self.prose.question)
        reports = asyncio.create_task(self._all("analyze", self.rooms[:REPORTING_ROOMS]))
        await asyncio.sleep(1)
        yield (
            f"continue, while {REPORTING_ROOMS} rooms are analysed",
            await self._all("continue", turns=lambda: 1),
        )
        yield "analyze", await reports
        yield "pause", await self._all("pause")
        turns = sum(message.author_name in NAMES for message in self.fake.posted)
        yield f"in all, {turns} turns were posted and every mention was answered", []

    async def until(self, predicate):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not predicate():
                await asyncio.sleep(0.1)

    async def _all(self, command, rooms=None, **options):
        before = _circles_cpu_seconds()
        sent = [
            self.fake.run_command(*room, command, **{name: make() for name, make in options.items()})
            for room in rooms or self.rooms
        ]
        await self.until(lambda: all(interaction.messages for interaction in sent))
        for interaction in sent:  # A refusal, or a failure, replaces the first response.
            text = interaction.messages[0].content
            assert not interaction.original.deleted and "did not work" not in text, text
        times = [self._acknowledged[interaction.token] for interaction in sent]
        return [(seconds, cpu - before) for seconds, cpu in times]

    def _answered(self, question, persona):
        return any(m.id > question.id for m in self.fake.messages(question.channel, by=persona))
