"""After `pause`, `mute`, `end` and `disable` no turn is posted, and a clock set back holds up nothing."""

import asyncio

import pytest

from bot.errors import RoomUnreachable
from bot.rooms.base import Notice
from tests.support.harness import ADA, BEN, until


@pytest.fixture
async def room(harness):
    harness.timings.recovery = 0.02
    harness.timings.finishing = 0.05
    await harness.start(room={"follow_up_turns": 0}, voices={"journals": True})
    return await harness.room()


@pytest.fixture(params=["between tries", "in a send that hangs"])
async def waiting(request, room):
    """Luma's answer is stored and not posted. Gives the question's post, and what ends the outage."""
    tried, up, post = asyncio.Event(), asyncio.Event(), room.post

    async def when_up(*arguments, **options):
        tried.set()
        if not up.is_set() and request.param == "between tries":
            raise RoomUnreachable("Down.")
        await up.wait()
        return await post(*arguments, **options)

    room.post = when_up
    question = await room.write("@Luma hello")
    await tried.wait()
    return question, up.set


@pytest.mark.parametrize(
    ("stop", "back"), [("disable", "enable"), ("mute Luma", "unmute Luma"), ("end", "status")]
)
async def test_a_waiting_turn_is_withdrawn_and_its_asker_told(room, harness, waiting, stop, back):
    question, platform_returns = waiting
    await room.command(stop, wait=False)
    platform_returns()
    await room.command(back)
    await room.write("@Orin hello", BEN)
    await until(lambda: room.turns)
    assert room.speakers == [turn.speaker for turn in await harness.stored("persona")] == ["Orin"]
    assert [notice.reply_to.id for notice in room.notices] == [question]


async def test_a_pause_holds_a_waiting_turn_until_resume(room, waiting):
    await room.command("pause", wait=False)
    waiting[1]()
    await room.write("@Orin hello", BEN)
    await room.command("status")
    assert room.turns == [] and "paused" in room.notices[0].text
    await room.command("resume")
    await until(lambda: len(room.turns) == 2)
    assert room.speakers == ["Luma", "Orin"]


async def test_a_room_that_is_off_calls_no_model(room, model):
    await room.say("@Luma @Orin hello")
    await room.command("disable")
    assert len(model.chats) == 2
    await room.command("enable")
    assert len(model.chats) == 4  # Their journals.


async def test_two_ends_at_once_give_one_report(room):
    await room.say("@Luma hello")
    replies = await asyncio.gather(room.command("end"), room.command("end"))
    assert sorted(reply.refused for reply in replies) == [False, True]


@pytest.mark.parametrize("restart", [False, True])
async def test_a_notice_waits_for_a_platform_that_is_down(room, harness, restart):
    await room.command("optout", ADA)
    room.broken = RoomUnreachable
    question = await room.write("@Luma hello")
    if restart:
        await harness.start()
        room = await harness.room()
    room.broken = None
    [notice] = await until(lambda: room.notices)
    await room.rested()
    assert notice.reply_to.id == question and "opted out" in notice.text
    assert await harness.store.messages.posts((await harness.stored("notice"))[0].id)


async def test_a_reply_that_is_not_stored_waits_too_and_its_id_is_kept(room, harness, caplog):
    room.broken = RoomUnreachable
    sending = asyncio.create_task(
        room.coordinator.outbox.notify(Notice("Ada said xylophone.", key="a reply"))
    )
    await until(lambda: "Trying again" in caplog.text)
    room.broken = None
    assert await sending == [each.post for each in await harness.store.sent.under(room.id, "a reply")] != []
    assert len(room.notices) == 1 and not await harness.stored()


async def test_with_the_clock_set_back_nothing_waits_the_longer(harness):
    await harness.start(
        room={"pace_seconds": 0.05, "settle_seconds": 0.05, "provoke_turns": 2},
        limits={"person_requests": 2, "minutes": 1},
    )
    room = await harness.room()
    await room.command("provoke Why?", ADA)
    await room.say("Nice.", BEN)
    harness.clock.advance(hours=-1)
    await room.command("continue 2", ADA, wait=False)
    await until(lambda: len(room.turns) == 4)
    await room.rested()
    assert room.speakers[-1] in (await room.command("why")).text.splitlines()[0]
    assert "in a minute" in (await room.command("provoke How?", ADA)).text
    harness.clock.advance(minutes=1)
    assert not (await room.command("provoke How?", ADA)).refused


async def test_after_the_clock_was_far_ahead_dialogues_end_and_each_day_has_its_tokens(harness):
    await harness.start(room={"follow_up_turns": 0}, limits={"room_daily_tokens": 1})
    room = await harness.room()
    for days in (400, -400, 1):
        harness.clock.advance(days=days)
        await room.say("@Luma hello")
    assert len(room.turns) == 3 and room.turns[-1].dialogue != room.turns[-2].dialogue
