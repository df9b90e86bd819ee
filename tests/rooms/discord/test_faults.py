"""Discord misbehaves, or was set up wrongly."""

import logging
import math
import os

import discord
import pytest

from bot.errors import SetupError
from bot.rooms.base import Attachment, Notice
from bot.rooms.discord import DiscordPlatform
from storage import Message
from tests.fakes.discord import Permission


@pytest.mark.parametrize("token", ["not.the.token", "two words", "ünïcode"])
async def test_a_bad_token_names_the_fix(fake, cast, token):
    with pytest.raises(SetupError, match=r"DISCORD_TOKEN\b.*Reset Token") as raised:
        await DiscordPlatform(token, cast).check()
    assert token not in str(raised.value)


async def test_a_personas_bad_or_shared_token_names_its_variable(server, cast):
    for token, problem in (("wrong", "does not accept"), (server.bot.token, "same bot")):
        os.environ["DISCORD_TOKEN_LUMA"] = token
        with pytest.raises(SetupError, match=problem) as raised:
            await DiscordPlatform(server.bot.token, cast).check()
        assert "DISCORD_TOKEN_LUMA" in str(raised.value)


@pytest.mark.fault(26)
async def test_a_missing_intent_names_the_switch(server, harness):
    server.bot.message_content = False
    await harness.start()
    platform = DiscordPlatform(server.bot.token, harness.cast)
    for attempt in (platform.check(), platform.run(harness.circle)):
        with pytest.raises(SetupError, match="switch on Message Content Intent"):
            await attempt


@pytest.mark.parametrize(
    ("bit", "name"),
    [
        (Permission.MANAGE_WEBHOOKS, "Manage Webhooks"),
        (Permission.ATTACH_FILES, "Attach Files"),
        (Permission.VIEW_CHANNEL, "View Channel"),
    ],
)
async def test_enable_names_a_missing_permission_and_leaves_the_room_off(server, fake, bit, name):
    await server.connect()
    fake.overwrite(server.channel, server.bot, deny=bit)
    assert f"lacks {name} in #general" in (await server.command("enable")).content
    assert "**off**" in (await server.command("status")).content


async def test_a_channel_that_was_hidden_from_the_start_is_called_by_its_name(server, fake):
    secret = fake.add_channel(server.guild, "board")
    fake.overwrite(secret, server.bot, deny=Permission.VIEW_CHANNEL)
    await server.connect()
    assert "lacks View Channel in #board" in (await server.command("enable", channel=secret)).content


async def test_a_server_that_added_the_commands_without_the_bot_is_told_to_invite_it(server, fake):
    await server.connect()
    other = fake.add_guild("Other")
    other.commands_only.add(server.bot.id)
    channel, mod = fake.add_channel(other), fake.add_member(other, "max", moderator=True)
    assert "has invited the bot" in (await server.command("enable", by=mod, channel=channel)).content


async def test_a_permission_lost_later_is_named_and_the_turn_is_kept(quiet, fake):
    fake.revoke(quiet.bot, quiet.guild, Permission.MANAGE_WEBHOOKS)
    await quiet.connect()
    asked = await quiet.heard(quiet.say("@Luma hello"))
    [notice] = quiet.notices()
    assert "Manage Webhooks" in notice.content and notice.reference is asked
    assert len(await quiet.harness.stored("persona")) == 1


@pytest.mark.fault(31)
async def test_a_name_that_discord_refuses_is_reported(server, fake):
    fake.faults.refuse_name("Nyra")
    await server.connect()
    assert "refuses the name or avatar of Nyra" in (await server.command("enable")).content


async def test_a_deleted_webhook_is_made_again(quiet, fake):
    fake.delete_webhook(next(hook for hook in fake.webhooks(quiet.channel) if hook.name == "Luma"))
    await quiet.heard(quiet.say("@Luma hello"))
    await quiet.heard(quiet.say("@Luma again"))
    assert quiet.speakers() == ["Luma", "Luma"]
    assert [request.code for request in fake.refused] == [10015]


@pytest.mark.parametrize("fault", ["429", "502", "502 once stored", "dropped", "dropped once stored"])
async def test_a_troubled_send_leaves_exactly_one_message(quiet, fake, fault, caplog):
    after = "stored" in fault
    if fault == "429":
        fake.faults.rate_limit("execute_webhook")
    elif "502" in fault:
        fake.faults.fail("execute_webhook", 502, after=after)
    else:
        fake.faults.drop("execute_webhook", after=after)
    await quiet.heard(quiet.say("@Luma hello"))
    await fake.until(lambda: quiet.speakers() == ["Luma"])
    [stored] = await quiet.harness.stored("persona")
    assert [post.id for post in await quiet.harness.store.messages.posts(stored.id)] == [
        str(quiet.turns()[0].id)
    ]
    assert not any(hook.token in caplog.text for hook in fake.webhooks(quiet.channel))


async def test_when_automod_blocks_an_answer_the_asker_is_told(quiet, fake):
    fake.faults.fail("execute_webhook", 400, code=200000, times=math.inf)
    await quiet.heard(quiet.say("@Luma hello"))
    assert "AutoMod" in quiet.notices()[0].content


async def test_an_event_that_comes_twice_is_answered_once(quiet, fake):
    fake.deliver(await quiet.heard(quiet.say("@Luma hello")))
    await quiet.heard(quiet.say("bye"))
    assert quiet.speakers() == ["Luma"]


async def test_a_mention_during_a_dropped_connection_is_answered_once(quiet, fake):
    fake.gateway.drop(quiet.bot)
    await quiet.heard(quiet.say("@Luma hello"))
    assert quiet.speakers() == ["Luma"]


async def test_a_mention_lost_with_its_session_is_fetched(quiet, fake, monkeypatch):
    async def no_wait(*_, **__):
        pass

    monkeypatch.setattr(discord.Client, "before_identify_hook", no_wait)
    asked = quiet.say("@Luma hello", deliver=False)
    fake.gateway.invalidate(quiet.bot)
    await quiet.heard(asked)
    assert quiet.speakers() == ["Luma"]


async def test_what_happened_while_the_bot_was_down_is_caught_up(quiet, fake):
    edited, deleted = [await quiet.heard(quiet.say(f"@Orin {word}")) for word in ("one", "two")]
    await quiet.command("end")
    await quiet.harness.stop()
    fake.edit(edited, "@Orin three")
    fake.delete(deleted)
    for number in range(120):
        quiet.say(f"chatter {number}", by=quiet.ben)
    asked = quiet.say("@Luma are you there?")

    await quiet.connect()
    await quiet.heard(asked)
    assert quiet.speakers() == ["Orin", "Orin", "Luma"]
    assert [m.text for m in await quiet.harness.stored("human")] == ["@Orin three", "@Luma are you there?"]


async def test_a_mention_missed_long_ago_is_let_go(quiet):
    await quiet.harness.stop()
    quiet.say("@Luma hello")
    quiet.harness.clock.advance(hours=2)
    await quiet.connect()
    await quiet.heard(quiet.say("good morning"))
    assert quiet.turns() == []


@pytest.mark.parametrize("got_through", [True, False])
async def test_a_stop_in_the_middle_of_a_send_neither_loses_nor_doubles_it(quiet, fake, got_through):
    held = fake.faults.hold("execute_webhook", after=True)
    if not got_through:
        held.release()
        held = fake.faults.drop("execute_webhook", after=False, times=math.inf)
    quiet.say("@Luma hello")
    await fake.until(lambda: held.hits)
    await quiet.harness.stop()
    held.release()
    assert len(quiet.turns()) == got_through

    await quiet.connect()
    await quiet.heard(quiet.say("bye"))
    assert quiet.speakers() == ["Luma"]


async def test_two_equal_turns_are_both_posted(quiet):
    room = await quiet.platform.room(f"discord:{quiet.channel.id}")
    for number in (1, 2):
        message = Message(room.id, 1, "persona", "Luma", "Yes.", quiet.harness.clock(), id=number)
        await room.post(quiet.harness.cast["Luma"], message, again=True)
    await quiet.heard(quiet.say("bye"))
    assert quiet.speakers() == ["Luma", "Luma"]


@pytest.mark.fault(40)
async def test_a_long_notice_is_split_and_an_oversized_file_left_out(quiet):
    room = await quiet.platform.room(f"discord:{quiet.channel.id}")
    files = (Attachment("small.txt", b"x"), Attachment("huge.txt", bytes(11 * 2**20)))
    await room.notify(Notice("word " * 1201, files))
    assert len(quiet.notices()) == 4
    last = quiet.notices()[-1]
    assert [file.filename for file in last.files] == ["small.txt"] and "over 10 MB" in last.content


async def test_a_failed_first_handshake_is_tried_again(server, fake, caplog):
    fake.gateway.refuse_handshake()
    with caplog.at_level(logging.WARNING):
        await server.enabled()
    assert "Trying again" in caplog.text


async def test_an_archived_thread_goes_on_after_a_restart(quiet, fake):
    thread = fake.add_thread(quiet.channel)
    await quiet.command("enable", channel=thread)
    await quiet.harness.stop()
    asked = quiet.say("@Luma hello", channel=thread)
    fake.archive(thread)
    await quiet.connect()
    await quiet.heard(asked)
    assert quiet.speakers(thread) == ["Luma"]
