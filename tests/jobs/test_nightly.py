"""One digest per local date, whatever clocks and outages do."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.errors import RoomError
from bot.jobs.nightly import Nightly
from bot.rooms.base import Notice
from storage import Message
from tests.support.harness import until


@pytest.fixture
def dates_only(monkeypatch):
    """For tests of the schedule: a digest is just its dates."""

    async def digest(self, room, first, last, zone, unasked):
        return Notice(f"{first}" if first == last else f"{first} to {last}")

    monkeypatch.setattr("bot.reports.Reports.digest", digest)


async def talked(harness, room, *moments):
    for moment in moments:
        time = datetime.fromisoformat(moment).replace(tzinfo=room.coordinator.state.settings.zone)
        await harness.store.messages.add(Message(room.id, None, "persona", "Luma", "Hi.", time, turn=1))


async def posted_at(harness, room, moment):
    harness.clock.set(moment)
    await Nightly(harness.circle).post_due()
    return [notice.text for notice in room.notices]


@pytest.mark.parametrize(
    ("zone", "at", "change"),
    [
        ("America/New_York", "02:30", "2026-03-08"),
        ("America/New_York", "01:30", "2026-11-01"),
        ("America/Los_Angeles", "00:00", "2022-03-13"),
        ("America/Santiago", "00:00", "2027-09-05"),
        ("America/Santiago", "23:30", "2027-04-03"),
        ("Pacific/Kiritimati", "04:00", "2026-06-01"),
    ],
)
@pytest.mark.fault(38, 39)
async def test_each_date_is_posted_once_and_on_time_across_a_clock_change(
    harness, dates_only, zone, at, change
):
    await harness.start(room={"timezone": zone, "digest_time": at})
    room, settings = await harness.room(), harness.config.room
    days = [(datetime.fromisoformat(change) + timedelta(days=n)).date() for n in range(-2, 2)]
    await talked(harness, room, *(f"{day}T{hour}" for day in days for hour in ("01:10", "23:50")))

    start, seen = datetime.combine(days[0], datetime.min.time(), UTC), {}
    for step in range(7 * 48):
        now = start + timedelta(minutes=30 * step)
        for text in await posted_at(harness, room, now.isoformat()):
            seen.setdefault(text, now.astimezone(settings.zone).replace(tzinfo=None))
    assert [notice.text for notice in room.notices] == [str(day) for day in days]
    for day in days:
        late = seen[str(day)] - datetime.combine(day + timedelta(days=1), settings.digest_time)
        assert timedelta() <= late <= timedelta(hours=1)


@pytest.mark.fault(39)
async def test_missed_days_are_caught_up_and_quiet_ones_post_nothing(harness, dates_only):
    room = await harness.room()
    await talked(harness, room, "2026-01-01T12:00", "2026-01-04T12:00", "2026-01-20T01:00")
    assert await posted_at(harness, room, "2026-01-20T12:00Z") == ["2026-01-01", "2026-01-04"]
    await harness.start()
    assert await posted_at(harness, await harness.room(), "2026-01-20T13:00Z") == []


async def test_days_on_which_it_was_off_are_not_posted_later(harness, dates_only):
    room = await harness.room()
    await room.command("/settings digest off")
    await talked(harness, room, "2026-01-01T12:00", "2026-01-02T12:00")
    assert await posted_at(harness, room, "2026-01-02T12:00Z") == []
    await room.command("/settings digest daily")
    assert await posted_at(harness, room, "2026-01-03T12:00Z") == ["2026-01-02"]


async def test_a_weekly_digest_comes_on_monday_and_may_go_to_another_room(harness, dates_only):
    room, other = await harness.room(), await harness.room("other")
    await room.command("/settings digest weekly")
    await room.command("/settings digest_room other")
    await talked(harness, room, "2026-01-06T12:00", "2026-01-11T12:00")
    assert await posted_at(harness, other, "2026-01-12T03:00Z") == []
    assert await posted_at(harness, other, "2026-01-12T04:01Z") == ["2026-01-05 to 2026-01-11"]
    assert room.notices == []


async def test_a_digest_that_could_not_be_posted_is_tried_again(harness, dates_only):
    broken, working = await harness.room("broken"), await harness.room("working")
    for room in (broken, working):
        await talked(harness, room, "2026-01-01T12:00")
    broken.broken = RoomError
    assert await posted_at(harness, working, "2026-01-02T12:00Z") == ["2026-01-01"]
    broken.broken = False
    assert await posted_at(harness, broken, "2026-01-02T13:00Z") == ["2026-01-01"]


async def test_the_scheduler_posts_a_real_digest_with_a_chart(harness):
    harness.clock.set("2026-01-01T12:00Z")
    await harness.start(room={"provoke_turns": 6})
    room = await harness.room()
    await room.command("/provoke What is a fair share?")
    harness.clock.advance(days=1)
    with Nightly(harness.circle).scheduled(every_seconds=0.05):
        [digest] = await until(lambda: room.notices, 120)
    assert "What is a fair share?" in digest.text and room.speakers[0] in digest.text
    assert digest.attachments[0].content.startswith(b"\x89PNG")


async def test_a_clock_that_was_far_ahead_costs_no_digest(harness, dates_only):
    room = await harness.room()
    await talked(harness, room, "2026-01-01T09:00", "2036-01-01T12:00")
    assert await posted_at(harness, room, "2036-01-03T12:00Z") == ["2026-01-01", "2036-01-01"]
    room.notices.clear()
    await talked(harness, room, "2026-01-01T15:00", "2026-01-02T12:00")
    assert await posted_at(harness, room, "2026-01-01T16:00Z") == []
    assert await posted_at(harness, room, "2026-01-03T12:00Z") == ["2026-01-01", "2026-01-02"]


async def test_a_released_store_with_a_digest_in_the_future_goes_on(harness, dates_only):
    room = await harness.room()
    await talked(harness, room, "2026-01-01T12:00", "2026-01-02T12:00")
    for day in ("2026-01-01", "2036-01-01"):
        await harness.store.rooms.mark_digest(room.id, datetime.fromisoformat(day).date(), done=True)
    assert await posted_at(harness, room, "2026-01-03T12:00Z") == ["2026-01-02"]


async def test_a_clock_that_stays_ahead_of_the_platforms_posts_no_digest_for_each_message(
    harness, dates_only
):
    room = await harness.room()
    for minute in range(5):
        await talked(harness, room, f"2026-01-01T12:0{minute}")
        assert await posted_at(harness, room, f"2027-01-01T12:0{minute}Z") == ["2026-01-01"]


async def test_talk_after_the_time_zone_moved_west_is_digested(harness, dates_only):
    await harness.start(room={"timezone": "Asia/Tokyo"})
    room = await harness.room()
    await talked(harness, room, "2026-01-01T12:00")
    assert await posted_at(harness, room, "2026-01-01T19:01Z") == ["2026-01-01"]
    await room.command("/settings timezone America/Los_Angeles")
    await talked(harness, room, "2026-01-01T15:00")
    assert await posted_at(harness, room, "2026-01-02T11:59Z") == ["2026-01-01"]
    assert await posted_at(harness, room, "2026-01-02T12:01Z") == ["2026-01-01"] * 2
    assert len({notice.key for notice in room.notices}) == 2


@pytest.mark.parametrize("gone", ["unknown", "refusing"])
async def test_a_digest_whose_room_is_gone_comes_home_and_says_so(harness, dates_only, gone):
    room = await harness.room()
    if gone == "refusing":
        (await harness.room("other")).broken = RoomError
    await room.command("/settings digest_room other")
    await talked(harness, room, "2026-01-01T12:00")
    [text] = await posted_at(harness, room, "2026-01-02T12:00Z")
    assert text.startswith("2026-01-01") and "`/settings digest_room`" in text
