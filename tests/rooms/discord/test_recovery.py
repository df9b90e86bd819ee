"""Each way in which a message was lost or doubled on Discord."""

import logging
import math
import os
import re
import threading
import time

import discord
import pytest

from bot.errors import SetupError
from bot.jobs.nightly import Nightly
from bot.rooms.base import Attachment, Notice
from bot.rooms.discord import DiscordPlatform, audit, client, reader
from bot.tasks import Backoff
from storage import Message
from tests.fakes.discord import Permission
from tests.fakes.model_server import Reply


@pytest.fixture(autouse=True)
def short_pauses(harness, monkeypatch):
    async def no_wait(*_, **__):
        pass

    monkeypatch.setattr(discord.Client, "before_identify_hook", no_wait)
    harness.timings.recovery = 0.05
    harness.timings.discord_retry = 0.01
    monkeypatch.setattr(reader, "Backoff", lambda: Backoff(0.05, 0.05))


async def set_writable(server, writable):
    await server.harness.store.database.rows(f"PRAGMA query_only = {not writable}")


async def stored(server):
    return [message.text for message in await server.harness.stored("human")]


async def test_a_mention_that_cannot_be_stored_waits_and_its_asker_is_told_once(quiet, fake, harness, caplog):
    harness.timings.excuse = 0
    await set_writable(quiet, False)
    asked, later = quiet.say("@Luma hello"), quiet.say("@Orin hello")
    await fake.until(lambda: caplog.text.count("Trying again") >= 3, 60)
    await set_writable(quiet, True)
    await quiet.heard(later)
    assert quiet.speakers() == ["Luma", "Orin"]
    assert [(notice.reference, "cannot save" in notice.content) for notice in quiet.notices()] == [
        (asked, True)
    ]


async def test_a_turn_whose_post_cannot_be_recorded_is_not_posted_again(quiet, fake, caplog):
    held = fake.faults.hold("execute_webhook", after=True)
    asked = quiet.say("@Luma hello")
    await fake.until(lambda: held.hits, 60)
    await set_writable(quiet, False)
    held.release()
    await fake.until(lambda: caplog.text.count("Cannot use the store") >= 2)
    await set_writable(quiet, True)
    await quiet.heard(asked)
    await quiet.heard(quiet.say("@Orin hello"))
    await fake.until(lambda: quiet.speakers()[-1] == "Orin", 60)
    assert quiet.speakers() == ["Luma", "Orin"]


async def test_a_server_error_after_the_message_was_stored_never_shows_it_twice(quiet, fake):
    fake.faults.fail("execute_webhook", 502, after=True)
    await quiet.heard(quiet.say("@Luma hello"))
    assert [message.author_name for message in fake.posted].count("Luma") == 1


async def test_a_failed_send_that_shows_up_late_is_deleted(quiet, fake):
    await quiet.heard(quiet.say("@Luma hello"))
    [turn] = quiet.turns()
    quiet.say(turn.content, by=turn.author)
    await fake.until(lambda: quiet.turns() == [turn])


async def test_a_long_turn_goes_on_at_the_part_that_failed(quiet, fake, model):
    model.say("Like this:\n```python\n" + "\n".join(f"print({n}, 'abc')" for n in range(200)) + "\n```")
    fake.faults.rate_limit("execute_webhook", times=16, when=lambda sent: "199" in sent.body["content"])
    quiet.say("@Orin show me")
    await fake.until(lambda: any("199" in turn.content for turn in quiet.turns()), 60)
    assert quiet.speakers() == ["Orin", "Orin"] and quiet.notices() == []


async def test_a_turn_in_doubt_is_found_behind_much_talk_though_its_webhook_is_gone(quiet, fake):
    held = fake.faults.hold("execute_webhook", after=True)
    quiet.say("@Luma hello")
    await fake.until(lambda: held.hits, 60)
    await quiet.harness.stop()
    held.release()
    fake.delete_webhook(quiet.turns()[0].author)
    other = fake.add_bot("Other", quiet.guild)
    for number in range(150):
        quiet.say(f"chatter {number}", by=other)
    await quiet.connect()
    await quiet.heard(quiet.say("bye"))
    assert quiet.speakers() == ["Luma"]


@pytest.mark.parametrize("got_through", [True, False])
async def test_each_asker_is_told_why_not_once_across_a_stop(quiet, fake, model, got_through):
    model.responder = lambda chat: Reply(status=404)
    first = await quiet.heard(quiet.say("@Luma one"))
    if got_through:
        fault = fake.faults.hold("create_message", after=True)
    else:
        fault = fake.faults.fail("create_message", 503, times=math.inf)
    second = quiet.say("@Luma two")
    await fake.until(lambda: fault.hits, 60)
    await quiet.harness.stop()
    fault.release()
    for notice in quiet.notices():
        notice.nonce = None  # Some minutes pass.
    await quiet.connect()
    await quiet.heard(quiet.say("bye"))
    assert [notice.reference for notice in quiet.notices()] == [first, second]


async def test_a_digest_in_doubt_is_known_by_its_title_and_files(quiet, fake, monkeypatch):
    async def digest(*_, **__):
        return Notice(f"**Friday**\n{next(wordings)}", (Attachment("digest.md", b"x"),))

    wordings = iter(["As it was.", "After someone had their words erased."])
    monkeypatch.setattr("bot.reports.Reports.digest", digest)
    harness, here = quiet.harness, f"discord:{quiet.channel.id}"
    await harness.store.messages.add(Message(here, None, "persona", "Luma", "Hi.", harness.clock(), turn=1))
    harness.clock.advance(days=2)
    await Nightly(harness.circle).post_due()
    await harness.store.rooms.mark_digest(here, (await harness.store.rooms.last_digest(here))[0], done=False)
    quiet.notices()[0].nonce = None
    for number in range(150):
        quiet.say(f"chatter {number}", deliver=False)
    await Nightly(harness.circle).post_due()
    assert len(quiet.notices()) == 1 and next(wordings, None) is None


async def test_history_that_cannot_be_read_at_first_is_read_later(quiet, fake):
    await quiet.harness.stop()
    quiet.say("@Luma hello")
    fake.faults.fail("get_history", 503, times=3)
    await quiet.connect()
    await quiet.heard(quiet.say("@Orin hello"))
    assert quiet.speakers() == ["Luma", "Orin"]


async def test_an_event_that_never_comes_is_made_up_for(server, fake, harness):
    harness.timings.discord_sweep = 0.2
    await server.enabled(room={"mode": "mentions"})
    server.say("@Luma hello", deliver=False)
    server.say("@Orin hello")
    await fake.until(lambda: len(server.turns()) == 2, 60)
    reads = len(fake.calls("get_history"))
    await fake.until(lambda: len(fake.calls("get_history")) > reads + 1)
    assert sorted(server.speakers()) == ["Luma", "Orin"]


async def test_no_recent_mention_is_lost_behind_a_flood(quiet, monkeypatch):
    monkeypatch.setattr(reader, "MOST_LATE", 5)
    await quiet.harness.stop()
    for number in range(12):
        quiet.say(f"chatter {number}")
    quiet.say("@Luma hello")
    await quiet.connect()
    await quiet.heard(quiet.say("bye"))
    assert quiet.speakers() == ["Luma"]


async def test_who_asked_too_long_ago_is_told_once(quiet):
    await quiet.harness.stop()
    quiet.say("only chatter", by=quiet.mod)
    first, _, second = quiet.say("@Luma one"), quiet.say("@Luma two"), quiet.say("@Orin three", by=quiet.ben)
    quiet.harness.clock.advance(hours=2)
    for _ in range(2):
        await quiet.connect()
        await quiet.command("status")
    assert [notice.reference for notice in quiet.notices()] == [first, second]
    assert "Please ask again" in quiet.notices()[0].content and quiet.turns() == []


async def test_old_deletions_made_while_the_bot_was_down_are_found_in_time(quiet, fake, harness, monkeypatch):
    asked = [await quiet.heard(quiet.say(f"@Luma number {n}")) for n in range(4)]
    await quiet.harness.stop()
    monkeypatch.setattr(audit, "PAGE", 2)
    monkeypatch.setattr(reader, "PAGES_AT_ONCE", 1)
    harness.timings.discord_sweep = 0.1
    fake.delete(asked[0])
    fake.edit(asked[1], "changed")
    await quiet.connect()

    async def mirrored():
        return await stored(quiet) == ["changed", "@Luma number 2", "@Luma number 3"]

    await fake.until(mirrored, 60)


async def test_history_that_may_not_be_read_does_not_pass_for_a_wiped_channel(quiet, fake):
    await quiet.heard(quiet.say("@Luma hello"))
    fake.overwrite(quiet.channel, quiet.bot, deny=Permission.READ_MESSAGE_HISTORY)
    await quiet.connect()
    await quiet.heard(quiet.say("bye"))
    assert await stored(quiet) == ["@Luma hello", "bye"]


@pytest.mark.fault(27)
@pytest.mark.parametrize("answered_first", [False, True])
@pytest.mark.parametrize("deleted_first", [False, True])
async def test_a_proxied_line_counts_once_and_stays_its_authors(
    quiet, fake, model, deleted_first, answered_first
):
    proxy, gate = fake.add_webhook(quiet.channel, "Robin"), model.hold("Green, I think.")
    if answered_first:
        gate.set()
    original = quiet.say("r: @Luma which colour?")
    await fake.until(quiet.turns if answered_first else lambda: model.chats, 60)
    if deleted_first:
        fake.delete(original)
    repeat = quiet.say("@Luma which colour?", by=proxy)
    if not deleted_first:
        fake.delete(original)
    await fake.delivered()
    await quiet.command("status")
    await quiet.rested()
    [line] = await quiet.harness.stored("human")
    assert (line.speaker, line.text, line.author) == (
        "Robin",
        "@Luma which colour?",
        f"discord:{quiet.ada.id}",
    )
    assert quiet.speakers() == ["Luma"]

    fake.delete(repeat)
    await quiet.heard(quiet.say("bye"))
    assert await stored(quiet) == ["bye"]


async def test_a_webhook_that_only_quotes_a_person_is_ignored(quiet, fake):
    await quiet.heard(quiet.say("@Luma hello"))
    quiet.say("@Luma hello", by=fake.add_webhook(quiet.channel, "Mirror"))
    await quiet.heard(quiet.say("bye"))
    assert await stored(quiet) == ["@Luma hello", "bye"] and quiet.speakers() == ["Luma"]


async def test_a_command_whose_acknowledgement_seems_to_fail_is_still_run(quiet, fake):
    fake.faults.fail("interaction_callback", 502, after=True)
    assert "muted" in (await quiet.command("mute", persona="Luma")).content


async def test_the_rest_of_a_long_reply_is_shown_once_after_a_5xx(quiet, fake):
    def rests():
        return [each for each in fake.messages(quiet.channel) if each.content.endswith("the end")]

    fake.faults.fail("create_message", 502, after=True)
    await quiet.command("ask", persona="Luma", text="*** " * 350 + "the end")
    await fake.until(rests)
    store = quiet.harness.store

    async def finished():  # The command's post is noted after its last part has been sent.
        return await store.messages.by_post(f"discord:{quiet.channel.id}", str(asked.id))

    [asked] = [each for each in fake.messages(quiet.channel) if "asks Luma" in each.content]
    await fake.until(finished)
    assert len(rests()) == 1


async def test_a_gateway_that_keeps_closing_gets_growing_pauses(quiet, fake, caplog):
    quiet.harness.timings.discord_steady = 600
    caplog.set_level(logging.DEBUG, client.__name__)
    for _ in range(3):
        fake.gateway.drop()
        await fake.until(lambda: fake.gateway.connected(quiet.bot))
    first, second, third = (record.args[0] for record in caplog.records if record.name == client.__name__)
    assert 0 < first < second < third
    await quiet.heard(quiet.say("@Luma hello"))
    assert quiet.speakers() == ["Luma"]


async def test_sessions_are_rationed_across_restarts(quiet, fake, caplog):
    assert client.SESSIONS_AT_ONCE + 24 * 3600 / client.SECONDS_PER_SESSION < 1000
    rooms, key = quiet.harness.store.rooms, f"discord sessions {quiet.bot.id}"
    assert float(await rooms.recall(key)) > time.time()
    await rooms.remember(key, str(time.time() + (client.SESSIONS_AT_ONCE + 1) * client.SECONDS_PER_SESSION))
    await quiet.harness.start()
    quiet.harness.run(DiscordPlatform(quiet.bot.token, quiet.harness.cast))
    await fake.until(lambda: re.search(r"very often. It waits \d\d+ s", caplog.text))
    assert len(fake.gateway.identifies) == 1


async def test_shards_serve_each_server_and_catch_up_on_their_own(server, fake):
    os.environ["DISCORD_SHARDS"] = "2"
    while (other := fake.add_guild()).id >> 22 & 1 == server.guild.id >> 22 & 1:
        pass
    far, member = fake.add_channel(other), fake.add_member(other, "cy", moderator=True)
    fake.invite(server.bot, other)
    await server.enabled(room={"mode": "mentions"})
    await server.command("enable", member, far)
    assert sorted(session.shard for session in fake.gateway.sessions) == [(0, 2), (1, 2)]
    fake.gateway.invalidate()
    for asked in [server.say("@Luma hello"), server.say("@Orin hello", member, far)]:
        await server.heard(asked)
    assert (server.speakers(), server.speakers(far)) == (["Luma"], ["Orin"])


def test_a_bad_number_of_shards_is_named(cast):
    os.environ["DISCORD_SHARDS"] = "many"
    with pytest.raises(SetupError, match="DISCORD_SHARDS is 'many'"):
        DiscordPlatform("token", cast)


@pytest.mark.fault(33)
async def test_heartbeats_and_commands_go_on_while_a_model_blocks(quiet, fake, monkeypatch):
    def blocking(texts):
        begun.set()
        outlasted.append(finish.wait(60))
        return embed(texts)

    other = fake.add_channel(quiet.guild, "other")
    embed, begun, finish, outlasted = quiet.harness.embedder.embed, threading.Event(), threading.Event(), []
    monkeypatch.setattr(quiet.harness.embedder, "embed", blocking)
    asked = quiet.say("@Luma hello")
    await fake.until(begun.is_set, 60)
    await fake.delivered()  # It asks for a heartbeat.
    assert "**off**" in (await quiet.command("status", channel=other)).content
    finish.set()
    await quiet.heard(asked)
    assert all(outlasted) and quiet.speakers() == ["Luma"] and not fake.gateway.resumes


async def test_an_edit_gives_a_new_persona_its_role_and_opens_a_command(server, fake):
    await server.enabled(cast={"members": ["Luma"]}, room={"mode": "mentions"})
    await server.harness.edit(cast={"members": ["Luma", "Orin"]}, commands={"open_to_members": ["mute"]})
    await fake.until(lambda: any(role.name == "Orin" for role in server.guild.roles.values()))
    await server.heard(server.say(f"{server.role('Orin')} hello"))
    assert server.speakers() == ["Orin"]
    assert "muted" in (await server.command("mute", server.ada, persona="Luma")).content
