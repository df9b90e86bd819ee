"""Everything that a run needs around the bot: Discord, Synapse behind a proxy, the model, and past days."""

import json
import random
from contextlib import AsyncExitStack
from datetime import UTC, datetime, time, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

from storage import Message, RoomRecord, Store
from tests.fakes.discord import FakeDiscord
from tests.fakes.model_server import NOUNS, FakeModelServer, Reply
from tests.faults.process import Bot
from tests.faults.rooms import CAST, DiscordChannel, MatrixRoom
from tests.rooms.matrix.conftest import Home
from tests.rooms.matrix.member import eventually
from tests.rooms.matrix.proxy import Proxy
from tests.support.synapse import NO_RATE_LIMITS, QUICK, Synapse

EMBEDDING = "sentence-transformers/all-MiniLM-L6-v2"
PATIENCE_SECONDS = 300
FIRST_DAY = 400  # Days ago.


def write_config(folder, model_url, *, deadline_seconds=180, timezone="UTC"):
    """Each mention buys exactly one answer, so every turn can be traced to its question."""
    config = {
        "model": {"url": model_url, "name": "scripted", "deadline_seconds": deadline_seconds, "parallel": 4},
        "cast": {"members": CAST},
        "room": {"mode": "mentions", "timezone": timezone},
        "voices": {"soft_retries": False},
        "limits": {"enabled": False},
        "embedding": {"model": EMBEDDING},
    }
    (folder / "config.yaml").write_text(json.dumps(config))


async def enable(fake, moderator, channel):
    asked = fake.run_command(moderator, channel, "enable")
    await fake.until(lambda: [each for each in asked.messages if not each.loading], PATIENCE_SECONDS)


def sentence(rng):
    a, b, c, d, e, f = rng.sample(NOUNS, 6)
    return f"The {a} needs a {b} and part P{rng.randrange(10**6)} of a {c}. Is a {d} like a {e} or a {f}?"


async def add_past_day(data_dir, rooms, day, zone, rng, turns=6):
    """A dialogue on that day in each room, so that its digest is due."""
    noon = datetime.combine(day, time(12), zone)
    async with Store.open(data_dir) as store, store.transaction():
        for room in rooms:
            if not await store.rooms.get(room):
                await store.rooms.save(RoomRecord(room, room, enabled=True))
            # Ended from the start, since the room may have an open one.
            dialogue = await store.database.insert(
                "dialogues", room=room, seed=1, started_at=noon.isoformat(), ended_at=noon.isoformat()
            )
            for turn in range(1, turns + 1):
                name = CAST[turn % len(CAST)]
                await store.messages.add(Message(room, dialogue, "persona", name, sentence(rng), noon, turn))


class Stage:
    """Two Discord channels (Luma has her own account in one), and a plain and an encrypted Matrix room."""

    def __init__(self, folder, seed, deadline_seconds):
        self.folder, self.data_dir = folder, folder / "data"
        self.days = []
        self.bad_replies = []  # The model gives these next.
        self._rng = random.Random(f"{seed} words")
        self._deadline_seconds = deadline_seconds
        self._stack = AsyncExitStack()
        # It is about noon there, so no real midnight falls in the run.
        self._zone = ZoneInfo(f"Etc/GMT{datetime.now(UTC).hour - 12:+d}")

    async def __aenter__(self):
        try:
            await self._build()
        except BaseException:
            await self._stack.aclose()
            raise
        return self

    async def __aexit__(self, *error):
        await self._stack.__aexit__(*error)

    async def add_past_day(self):
        day = datetime.now(self._zone).date() - timedelta(days=FIRST_DAY - len(self.days))
        await add_past_day(self.data_dir, [room.id for room in self.rooms], day, self._zone, self._rng)
        self.days.append(day)

    async def _build(self):
        enter = self._stack.enter_async_context
        self.model = await enter(FakeModelServer())
        self.model.responder = self._reply
        write_config(
            self.folder, self.model.url, deadline_seconds=self._deadline_seconds, timezone=self._zone.key
        )
        (self.folder / "synapse").mkdir()
        synapse = self._stack.enter_context(Synapse(self.folder / "synapse", **NO_RATE_LIMITS, **QUICK))
        self.proxy = await enter(Proxy(synapse.url))
        home = Home(synapse, SimpleNamespace(stop=self._stop_bot), self.data_dir)
        home.address = self.proxy.url
        self._stack.push_async_callback(home.close)
        self.bot = None
        await home.set_up(encrypted=True, cast=CAST)

        self.discord = fake = await enter(FakeDiscord())
        fake.interaction_deadline_s = PATIENCE_SECONDS
        guilds = [fake.add_guild(name) for name in ("Webhooks", "Mixed")]
        self.main, luma = fake.add_bot("Circle"), fake.add_bot("Luma", guilds[1], message_content=False)
        self.channels, moderators = [], []
        for guild in guilds:
            fake.invite(self.main, guild)
            people = [fake.add_member(guild, f"member{n}", moderator=not n) for n in range(5)]
            self.channels.append(DiscordChannel(fake, fake.add_channel(guild), self.main, people))
            moderators.append(people[0])

        self.opted_out = fake.add_member(guilds[0], "reticent")
        async with Store.open(self.data_dir) as store:
            await store.people.set_opted_out(f"discord:{self.opted_out.id}", True)

        self.bot = Bot(self.folder, fake, DISCORD_TOKEN=self.main.token, DISCORD_TOKEN_LUMA=luma.token)
        self._stack.push_async_callback(self._stop_bot)
        await self.bot.start()
        await fake.until(self._is_connected, PATIENCE_SECONDS)
        for channel, moderator in zip(self.channels, moderators, strict=True):
            await enable(fake, moderator, channel.channel)
        plain = home.mod.call("POST", "createRoom", body={"invite": [home.circle_id]})["room_id"]
        self.rooms = [*self.channels, *(MatrixRoom(home, each, home.mod) for each in (home.room, plain))]
        for room in self.rooms[2:]:
            await eventually(room.shown, PATIENCE_SECONDS)  # Its greeting.

    def _is_connected(self):
        assert self.bot.exit_code is None, self.bot.log.read_text()
        return "Connected to Discord" in (self.bot.log.read_text() if self.bot.log.exists() else "")

    async def _stop_bot(self):
        if self.bot:
            self.bot.kill()
            await self.bot.ended()

    def _reply(self, chat):
        if self.bad_replies:
            return self.bad_replies.pop(0)
        if self._rng.random() < 0.02:  # Too long for one Discord message.
            code = "\n".join(f"count({self._rng.randrange(10**12)})" for _ in range(110))
            return Reply(f"{sentence(self._rng)}\n```python\n{code}\n```")
        return Reply(sentence(self._rng))
