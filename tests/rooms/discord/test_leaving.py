"""Rooms that go away, a Discord that is down at the start, and `forget` while a channel lags."""

import asyncio
import math

import pytest

from bot.errors import SetupError
from bot.jobs.upkeep import Upkeep
from bot.rooms.discord import DiscordPlatform
from bot.rooms.discord.response import Response
from tests.fakes.discord import Permission
from tests.privacy.conftest import holders
from tests.support.harness import until


async def kept_after(server, **span):
    """Whether the words are still there once that much time has passed."""
    server.harness.clock.advance(**span)
    await Upkeep(server.harness.circle).do_due()
    return bool(holders(server.harness.config.data_dir, "xylophone"))


async def talked_in(server, channel):
    await server.command("enable", channel=channel)
    await server.heard(server.say("@Orin my xylophone", channel=channel))


async def out_of_the_cache(server, channel):
    await until(lambda: not server.platform._client.get_channel(channel.id))


@pytest.mark.parametrize("while_down", [False, True])
@pytest.mark.parametrize("what", ["channel", "thread", "the thread's channel", "server"])
async def test_what_is_deleted_or_left_is_erased_after_the_grace_period(quiet, fake, what, while_down):
    fake.invite(quiet.bot, guild := fake.add_guild("Other"))
    quiet.mod = quiet.ada = fake.add_member(guild, "eve", moderator=True)
    parent = fake.add_channel(guild)
    channel = fake.add_thread(parent) if "thread" in what else parent
    await until(lambda: quiet.platform._client.get_channel(channel.id))
    await talked_in(quiet, channel)
    if while_down:
        await quiet.harness.stop()
    fake.kick(quiet.bot, guild) if what == "server" else fake.delete_channel(
        channel if what == "thread" else parent
    )
    await (quiet.connect() if while_down else out_of_the_cache(quiet, channel))
    assert await kept_after(quiet, days=0) and await kept_after(quiet, days=6.9)
    assert not await kept_after(quiet, days=0.2)
    assert not (await quiet.harness.store.rooms.get(f"discord:{channel.id}")).enabled


@pytest.mark.parametrize("what", ["an outage", "Discord failing", "hidden", "archived", "invited back"])
async def test_nothing_else_is_a_removal(quiet, fake, what):
    thread = fake.add_thread(quiet.channel)
    await talked_in(quiet, thread)
    fake.archive(thread)
    await out_of_the_cache(quiet, thread)
    if what == "an outage":
        fake.outage(quiet.bot, quiet.guild)
        fake.faults.fail("get_channel", code=10003, times=math.inf)
        await until(lambda: quiet.platform._client.get_guild(quiet.guild.id).unavailable)
    elif what == "Discord failing":
        fake.faults.fail("get_channel", 503, times=math.inf)
    elif what == "hidden":
        fake.overwrite(quiet.channel, quiet.bot, deny=Permission.VIEW_CHANNEL)
    elif what == "invited back":
        fake.kick(quiet.bot, quiet.guild)
        await out_of_the_cache(quiet, quiet.channel)
        assert await kept_after(quiet, days=0)
        fake.invite(quiet.bot, quiet.guild)
    assert await kept_after(quiet, days=8) and await kept_after(quiet, days=8)


async def test_forget_reaches_a_message_that_waits_in_another_channel(quiet, fake):
    other = fake.add_channel(quiet.guild, "other")
    await quiet.command("enable", channel=other)
    lag = asyncio.Event()
    quiet.platform._listener._readers[other.id].add(lag.wait)
    waiting = quiet.say("@Orin my xylophone", channel=other)
    await quiet.command("forget", by=quiet.ada)
    lag.set()
    await quiet.heard(waiting)
    await quiet.heard(quiet.say("@Orin my marzipan", channel=other))
    assert [each.text for each in await quiet.harness.stored("human")] == ["@Orin my marzipan"]


@pytest.mark.parametrize(("status", "after"), [(502, True), (500, True), (503, False)])
@pytest.mark.parametrize("command", ["help", "resume"])  # A long private reply, and a refusal.
async def test_a_failing_follow_up_is_shown_once(quiet, fake, command, status, after, monkeypatch):
    monkeypatch.setattr("bot.commands.help.ABOUT", "Words. " * 230)
    fault = fake.faults.fail("follow_up", status, after=after)
    finished, send = [], Response.send

    async def watched(response, again):
        finished.append(await send(response, again))
        return finished[-1]

    monkeypatch.setattr(Response, "send", watched)
    interaction = fake.run_command(quiet.mod, quiet.channel, command)
    await until(lambda: finished)  # All retries are over, discord.py's and ours.
    assert fault.hits and len(interaction.followups) == 1


async def test_a_reply_waits_for_discord_and_a_public_ones_id_is_kept(quiet, fake):
    fake.faults.drop("edit_original", after=False, times=3)
    shown = await quiet.command("pause")
    await until(lambda: quiet.harness.store.sent.at(f"discord:{quiet.channel.id}", str(shown.id)))


@pytest.mark.parametrize("token_is_right", [True, False])
async def test_a_discord_that_is_down_at_the_start_is_waited_for(
    server, fake, harness, caplog, token_is_right
):
    down = fake.faults.fail("get_me", 503, times=math.inf)
    await harness.start()
    platform = DiscordPlatform(server.bot.token, harness.cast, 0.02)
    await platform.check()
    running = harness.run(platform)
    assert "keep trying" in caplog.text
    server.bot.token += "" if token_is_right else "reset"
    down.release()
    if token_is_right:
        await until(lambda: platform.room(f"discord:{server.channel.id}"))
    else:
        with pytest.raises(SetupError, match="does not accept"):
            await running
