"""The run itself. The seed fixes the order of the faults; where each one lands is up to timing."""

import asyncio
import math
import random
import sqlite3
import time
from collections import Counter
from contextlib import closing

from bot.rooms.discord.room import SEND_ATTEMPTS
from tests.fakes.model_server import NOUNS, Reply
from tests.faults import audit
from tests.faults.stage import CAST, PATIENCE_SECONDS, Stage

AHEAD = 8  # Mentions that may be unanswered before the members wait.
SENDS = ("execute_webhook", "create_message")


class Run:
    """Each method whose name begins with `fault_` is a kind of fault."""

    def __init__(self, stage, seed):
        self.stage, self.bot, self.discord, self.proxy = stage, stage.bot, stage.discord, stage.proxy
        self.mentions = {room: [] for room in stage.rooms}
        self.injected = Counter()
        self.stop_seconds = []
        self.crashes = []  # Exit codes that we did not bring about.
        self._plan = random.Random(f"{seed} plan")
        self._chance = random.Random(f"{seed} faults")
        self._members = random.Random(f"{seed} members")
        self._sent = self._total = self._share = 0  # The share is how many should have been sent by now.

    async def play(self, mentions, rounds, progress=lambda line: None):
        """Every kind of fault comes once a round, in a shuffled order, spread evenly over the mentions."""
        kinds = sorted(name for name in dir(self) if name.startswith("fault_"))
        faults = [kind for _ in range(rounds) for kind in self._plan.sample(kinds, len(kinds))]
        self._total = mentions
        await self._restart_with_a_digest_due()
        for number, kind in enumerate(faults, 1):
            self._share = number * mentions // len(faults)
            await getattr(self, kind)()
            self.injected[kind.removeprefix("fault_").replace("_", " ")] += 1
            await self._ask_the_rest()
            await self._drain(AHEAD)
            progress(f"{self._sent} mentions, {self._unanswered()} unanswered, after {kind}")

    async def settle(self, patience_seconds=PATIENCE_SECONDS):
        """No new faults come. Returns the findings once they are clean, or patience has run out."""
        await self._drain(0, patience_seconds)
        deadline = time.monotonic() + patience_seconds
        while (await self.findings()).faults and time.monotonic() < deadline:
            await self._wait(lambda: False, 2)
        # A last start, in which anything that is still thought unsent would be sent again.
        await self._stop()
        await self.bot.start()
        self._share += len(self.mentions)
        for room in self.mentions:
            await self._ask(room)
        await self._drain(0, patience_seconds)
        await self._stop()
        findings = await self.findings()
        audit.check_store(self._store, findings)
        return findings

    async def findings(self):
        findings = audit.Findings()
        for room, mentions in self.mentions.items():
            shown = await room.shown()
            audit.check_room(
                mentions, self.stage.days, shown, audit.read_store(self._store, room.id), findings
            )
        return findings

    # The process.

    async def fault_sigkill_at_a_random_moment(self):
        await self._ask_some()
        await asyncio.sleep(self._chance.expovariate(4))
        self.bot.kill()
        await self._restart()

    async def fault_sigkill_while_catching_up(self):
        self.bot.kill()
        await self._restart()
        reads = len(self.discord.calls("get_history"))
        await self._wait(lambda: len(self.discord.calls("get_history")) > reads, 60)
        await asyncio.sleep(self._chance.expovariate(3))
        self.bot.kill()
        await self._restart()

    async def fault_sigkill_once_discord_has_a_turn(self):
        held = self.discord.faults.hold("execute_webhook", after=True)
        await self._ask(self.stage.channels[0])
        await self._kill_when(lambda: held.hits)
        held.release()
        await self._restart()

    async def fault_sigkill_once_discord_has_a_notice(self):
        self.stage.bad_replies += [Reply(status=404)] * 2
        held = self.discord.faults.hold("create_message", after=True, when=lambda r: r.bot is self.stage.main)
        for _ in range(2):
            await self._ask(self.stage.channels[0])
        await self._kill_when(lambda: held.hits, 10)
        held.release()
        self._expire_nonces()
        await self._restart()

    async def fault_sigkill_once_synapse_has_a_message(self):
        hit = []

        async def forward_and_hang(forward):
            hit.append(await forward())
            await self.bot.ended()
            return hit[0]

        self.proxy.once("/send/", forward_and_hang)
        await self._ask(self._chance.choice(self.stage.rooms[2:]))
        await self._kill_when(lambda: hit)
        await self._restart()

    async def fault_sigkill_in_the_middle_of_a_digest(self):
        held = self.discord.faults.hold("create_message", after=True, when=lambda request: request.files)
        await self._restart_with_a_digest_due()
        await self._kill_when(lambda: held.hits)
        held.release()
        self._expire_nonces()
        await self._restart()

    async def fault_sigterm(self):
        await self._drain(1)
        await self._ask_some()
        await asyncio.sleep(self._chance.expovariate(4))
        await self._stop()
        await self._restart()

    async def fault_disk_full(self):
        await self._drain(1)
        await self._ask_some()
        log = self._store.with_name("circle.db-wal")
        size = log.stat().st_size if log.exists() else 0
        self.bot.fill_disk(
            self._chance.choice([0, self._chance.randrange(size // 4 + 1)])
        )  # Or a torn write.
        await self._ask_the_rest()
        await asyncio.sleep(self._chance.uniform(1, 4))
        self.bot.free_disk()

    async def fault_disk_full_once_discord_has_a_turn(self):
        held = self.discord.faults.hold("execute_webhook", after=True)
        await self._ask(self.stage.channels[0])
        await self._wait(lambda: held.hits, 60)
        self.bot.fill_disk()
        held.release()
        await self._ask_some()
        await asyncio.sleep(self._chance.uniform(1, 4))
        self.bot.free_disk()

    # Discord.

    async def fault_gateway_dropped(self):
        await self._connected()
        self.discord.gateway.drop()

    async def fault_gateway_invalidated(self):
        await self._connected()
        self.discord.gateway.invalidate(self.stage.main)
        self.discord.faults.fail("get_history", 503)

    async def fault_discord_429(self):
        # Five running are more than discord.py waits out.
        for route in SENDS:
            self.discord.faults.rate_limit(route, 0.05, times=self._chance.choice([1, 2, 6]))

    async def fault_discord_5xx(self):
        for route in SENDS:
            self.discord.faults.fail(route, self._chance.choice([500, 502, 503]))

    async def fault_discord_5xx_once_stored(self):
        for route in SENDS:
            self.discord.faults.fail(route, self._chance.choice([500, 502, 503]), after=True)

    async def fault_discord_hangs_up_once_stored(self):
        for route in SENDS:
            self.discord.faults.drop(route, after=True)

    async def fault_discord_down_when_a_notice_is_due(self):
        down = self.discord.faults.fail("create_message", 503, times=math.inf)
        await self._ask_opted_out()
        await self._wait(lambda: len(down.hits) > SEND_ATTEMPTS, 30)
        if self._chance.random() < 0.5:
            self.bot.kill()
            await self._restart()
        down.release()

    async def fault_webhook_deleted(self):
        if hooks := self.discord.webhooks(self._chance.choice(self.stage.channels).channel):
            self.discord.delete_webhook(self._chance.choice(hooks))

    # Matrix.

    async def fault_matrix_429(self):
        self.proxy.answer("/send/", 429, {"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 300})

    async def fault_matrix_5xx(self):
        for part in ("/send/", "/sync", "/messages"):
            self.proxy.answer(part, 503)

    async def fault_matrix_5xx_once_stored(self):
        for part in ("/send/", "/sync"):
            self.proxy.lose_answer(part)

    # The model.

    async def fault_model_hangs(self):
        self.stage.bad_replies.append(Reply("Well", ends="never"))

    async def fault_model_dies_in_mid_stream(self):
        dying = Reply("Half a", ends=self._chance.choice(["crash", "error"]))
        self.stage.bad_replies += [dying] * self._chance.choice([1, 6])

    # How they are brought about.

    @property
    def _store(self):
        return self.stage.data_dir / "circle.db"

    async def _ask(self, room):
        if self._sent >= max(self._total, self._share):
            return
        self._sent += 1
        persona = self._members.choice(CAST)
        words = f"why is the {self._members.choice(NOUNS)} called number {self._sent}?"
        post = await room.mention(persona, words, self._members)
        self.mentions[room].append(audit.Mention(post, persona, words))

    async def _ask_opted_out(self):
        room, words = self.stage.channels[0], f"what of {self._chance.randrange(10**9)}?"
        post = self.discord.say(self.stage.opted_out, room.channel, f"@Orin {words}")
        self.mentions[room].append(audit.Mention(str(post.id), "Orin", words, opted_out=True))

    async def _ask_some(self, count=4):
        for _ in range(min(count, self._share - self._sent)):
            await self._ask(self._members.choice(self.stage.rooms))

    async def _ask_the_rest(self):
        await self._ask_some(self._share)

    def _unanswered(self):
        """By the store's own account. It only paces the run: the audit does not rely on it."""
        with closing(sqlite3.connect(self._store, timeout=60)) as database:
            [(heard, owed)] = database.execute(
                "SELECT (SELECT count(*) FROM messages WHERE kind = 'human'), "
                "(SELECT count(*) FROM requests) + (SELECT count(*) FROM outbox)"
            )
        return max(self._sent - heard, 0) + owed

    def _expire_nonces(self):
        """As if the restart took some minutes."""
        for message in self.discord.posted:
            message.nonce = None

    async def _wait(self, condition, seconds):
        """A bot that ends by itself is started again, as systemd would, and counted."""
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            if self.bot.exit_code is not None:
                self.crashes.append(self.bot.exit_code)
                await self.bot.start()
            await asyncio.sleep(0.1)

    async def _drain(self, left, patience_seconds=45):
        """Until so few mentions are unanswered, or the bot has stopped making headway."""
        while (before := self._unanswered()) > left:
            await self._wait(lambda before=before: self._unanswered() < before, patience_seconds)
            if self._unanswered() >= before:
                return

    async def _connected(self):
        await self._wait(lambda: self.discord.gateway.connected(self.stage.main), 60)

    async def _kill_when(self, condition, seconds=60):
        await self._wait(condition, seconds)
        self.injected["aimed kills that hit"] += bool(condition())
        self.bot.kill()

    async def _stop(self):
        await self._connected()  # Else it may not yet have run a line of ours.
        code, seconds = await self.bot.terminate()
        self.stop_seconds.append(seconds)
        if code:
            self.crashes.append(code)

    async def _restart(self):
        await self.bot.ended()
        await self._ask_some(2)
        await self.bot.start()

    async def _restart_with_a_digest_due(self):
        self.bot.kill()
        await self.bot.ended()
        await self.stage.add_past_day()
        await self.bot.start()


async def fault_run(
    folder, *, seed, mentions, rounds, deadline_seconds=4, progress=lambda line: None, **waits
):
    """Returns the run and its findings. One more mention for each room comes after the faults."""
    async with Stage(folder, seed, deadline_seconds) as stage:
        run = Run(stage, seed)
        await run.play(mentions - len(stage.rooms), rounds, progress)
        return run, await run.settle(**waits)
