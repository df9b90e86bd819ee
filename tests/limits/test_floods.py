import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from bot.limits.rates import Rates
from bot.rooms.base import Person
from storage import Post, StoreError
from tests.support.harness import ADA, BEN, MOD, until

ASK = "@Orin why?"


async def test_a_flood_costs_one_notice_and_the_next_person_is_answered_second(harness, model, limited):
    room, gate = await limited(), model.hold()
    posts = [await room.write(ASK) for _ in range(200)]
    await until(lambda: model.chats)
    bens = await room.write("@Luma why?", BEN)
    gate.set()
    await room.rested()
    assert room.answered == [posts[0], bens, *posts[1:5]]
    assert [notice.reply_to.id for notice in room.notices] == [posts[5]]
    assert len(await harness.stored("human")) == 6


async def test_the_answers_to_one_message_stay_together(model, limited):
    room, gate = await limited(), model.hold()
    await room.write("@Orin @Sefi why?")
    await room.write("@Luma why?", BEN)
    gate.set()
    await room.rested()
    assert room.speakers == ["Orin", "Sefi", "Luma"]


async def test_a_persons_line_spans_rooms_but_not_paused_ones(harness, model, limited):
    first, second = await limited(person_waiting=1), await harness.room("second")
    model.hold()
    await first.write(ASK)
    await until(lambda: model.chats)
    await second.write(ASK)
    assert "answers that you are owed" in second.notices[0].text and not second.dialogue
    await first.command("pause")
    await second.say(ASK)
    assert second.speakers == ["Orin"]


async def test_asking_in_many_rooms_in_one_instant_gains_nothing(harness, model, limited):
    rooms = [await limited(person_waiting=2), *[await harness.room(str(number)) for number in range(5)]]
    gate = model.hold()
    await asyncio.gather(*(room.write(ASK) for room in rooms))
    gate.set()
    for room in rooms:
        await room.rested()
    assert sum(len(room.turns) for room in rooms) == 2 and not harness.services.limits.lines


@pytest.mark.parametrize(("limit", "elsewhere"), [("room_waiting", True), ("total_waiting", False)])
async def test_a_crowd_cannot_make_the_line_endless(harness, model, limited, limit, elsewhere):
    room, other = await limited(**{limit: 3}), await harness.room("other")
    model.hold()
    for number in range(10):
        await room.write(ASK, Person(f"test:{number}", "Guest"))
    await other.write(ASK)
    assert len(room.dialogue.requests) == 3 and len(room.notices) == 1
    assert bool(other.dialogue) == elsewhere


async def test_a_rate_holds_for_one_person_and_lifts_with_time(harness, limited):
    room = await limited(person_requests=2)
    for _ in range(5):
        await room.say(ASK)
    await room.say(ASK, BEN)
    assert len(room.turns) == 3
    [notice] = room.notices
    assert "in 5 minutes" in notice.text
    harness.clock.advance(minutes=5)
    for _ in range(4):
        await room.say(ASK)
    assert len(room.turns) == 5 and len(room.notices) == 2


async def test_a_flood_that_goes_on_for_an_hour_is_still_told_once(harness, limited):
    room = await limited(person_requests=1)
    for _ in range(15):
        await room.say(ASK)
        await room.say(ASK)
        harness.clock.advance(minutes=4)
    assert len(room.turns) == 8 and len(room.notices) == 1


async def test_a_rooms_rate_spares_other_rooms(harness, limited):
    room, other = await limited(room_requests=1), await harness.room("other")
    for person in (ADA, BEN, MOD):
        await room.say(ASK, person)
    await other.say(ASK)
    assert (len(room.turns), len(room.notices), len(other.turns)) == (1, 1, 1)


@pytest.mark.parametrize("line", ["ask Orin why?", "provoke Why?", "continue", "analyze"])
async def test_costly_commands_count_as_requests(limited, line):
    room = await limited(person_requests=1)
    await room.say(ASK)
    first, second = await room.command(line, ADA), await room.command(line, ADA)
    assert first.refused and "asking faster" in first.text and not first.repeated
    assert second.refused and second.repeated
    assert len(room.turns) == 1 and not room.notices


async def test_someone_over_every_limit_can_still_stop_the_circle_and_be_forgotten(harness, limited):
    room = await limited(person_requests=1, person_messages=1)
    await room.say(ASK, MOD)
    assert not (await room.command("help")).refused
    for line in ("help", "nonsense", "why not"):
        assert "writing faster" in (await room.command(line)).text
    for line in ("pause", "forget", "optout"):
        assert not (await room.command(line)).refused
    assert not await harness.stored("human")


async def test_chatter_and_edits_are_bounded_too(harness, limited):
    room = await limited(person_messages=2)
    post = await room.say(ASK)
    for _ in range(5):
        await room.say("And so on.")
    await room.coordinator.edited(post, "Something else.")
    assert [message.text for message in await harness.stored("human")] == ["And so on."] * 2
    assert len(room.notices) == 1


async def test_a_message_tried_again_after_a_failure_counts_once(harness, limited, monkeypatch):
    room = await limited(person_requests=1)

    async def full(*_):
        raise StoreError("The disk is full.")

    with monkeypatch.context() as patched, pytest.raises(StoreError):
        patched.setattr(harness.store.messages, "set_embedding", full)
        await room.write(ASK, post=Post("again"))
    await room.say(ASK, post=Post("again"))
    assert room.answered == ["again"] and not room.notices


async def test_the_defaults_leave_a_lively_room_alone(harness, limited):
    """Four people for ten minutes: each asks every 12 seconds, and says two other things in between."""
    room = await limited()
    people = [Person(f"test:{number}", "Guest") for number in range(4)]
    allowance = room.coordinator.state.allowance
    for _ in range(50):
        for person in people:
            allowance.admit(person, answer=True)
            allowance.admit_message(person.id)
            allowance.admit_message(person.id)
            allowance.pay(person.id, 2 * 4096)
        harness.clock.advance(seconds=12)
    await room.say(ASK, people[0])
    assert room.speakers == ["Orin"] and not room.notices


@pytest.mark.parametrize(("paced", "enabled"), [(False, True), (True, False)])
async def test_pipes_and_lifted_limits_refuse_nothing(harness, limited, paced, enabled):
    await limited(enabled=enabled, person_requests=1, daily_tokens=0)
    room = await harness.room("free", paced=paced)
    await room.say(ASK)
    await room.say(ASK)
    assert len(room.turns) == 2 and not room.notices


def test_people_who_have_gone_quiet_are_forgotten():
    rates, now, span = Rates(), datetime(2026, 1, 1, tzinfo=UTC), timedelta(minutes=5)
    for person in range(1000):
        rates.count(person, 3, now + timedelta(minutes=person), span)
    assert len(rates) == 5
