"""Councils in a room that has no threads, and that knows nothing of councils."""

import asyncio

import pytest

from bot.commands import Call, run_typed
from bot.errors import RoomError, RoomUnreachable
from bot.rooms.base import SharedFile
from tests.council.conftest import TASK
from tests.fakes.model_server import Reply
from tests.privacy.conftest import holders
from tests.support.harness import ADA, BEN, MOD, until

QUIET = {"follow_up_turns": 0, "reaction_turns": 0}


@pytest.fixture
async def room(harness, voices):
    harness.timings.recovery = harness.timings.look_at_a_pause = 0.01
    await harness.start(room=QUIET, council={"max_rounds": 1}, voices={"journals": True})
    return await harness.room()


@pytest.fixture
def gate(voices):
    """The specialists' revisions wait for this."""
    event, numbers = asyncio.Event(), iter(range(99))
    voices.say["exchange"] = lambda asked: Reply(f"Revision {next(numbers)}.", gate=event)
    return event


async def held(room, voices, by=ADA):
    """Convene, and wait until the first three replies are posted and the fourth is being written."""
    assert not (await room.command(f"council {TASK}", by)).refused
    await until(lambda: len(room.turns) == 3 and voices.asked("exchange"))


async def answer(room):
    await room.circle.councils.finished(room.id)
    return room.notices[-1]


async def test_members_speak_as_themselves_and_the_answer_comes_with_dissent_and_a_picture(
    room, harness, voices
):
    await room.command("mute Tala")
    await room.command("council What would the tram cost, and who makes a profit?", ADA)
    final = await answer(room)
    assert len(room.speakers) == 7 and len(set(room.speakers)) == 4 and "Tala" not in room.speakers
    for asked, turn in zip(voices.asked(), room.turns, strict=True):
        assert harness.cast[turn.speaker].voice in asked.system
    assert f"({room.speakers[0]})" in voices.asked("integrate")[0].user
    assert "7 calls" in room.notices[0].text and "Round 1 of 1" in room.notices[1].text
    assert room.turns[-1].text.splitlines()[0] in final.text and "the cost is disputed" in final.text
    assert final.attachments[0].content.startswith(b"\x89PNG")
    # It is no dialogue, so it leaves no turn for a metric and no journal.
    assert not await harness.stored("persona", "human") and not await harness.store.notes.journal_due(room.id)


async def test_a_mention_elsewhere_is_answered_before_the_next_call(room, harness, voices, gate, model):
    other = await harness.room("other")
    await held(room, voices)
    await other.write("@Luma is it fair?")
    queue = harness.services.models.main.queue
    await until(lambda: queue._waiting)
    gate.set()
    await answer(room)
    await other.rested()
    assert other.speakers == ["Luma"] and "is it fair?" in model.prompts[4]


async def test_one_sits_at_a_time_and_its_convener_or_a_moderator_cancels_it(
    room, harness, voices, gate, model
):
    assert "No council" in (await room.command("cancel")).text
    for canceller in (ADA, MOD):
        room.turns.clear()
        model.chats.clear()
        await held(room, voices)
        assert "is sitting" in (await room.command("council Another?", BEN)).text
        assert "Only whoever" in (await room.command("cancel", BEN)).text
        assert not (await room.command("cancel", canceller)).refused
        await until(lambda: not model.active)
    await harness.start()
    await harness.circle.councils.finished((await harness.room()).id)
    assert len(model.chats) == 4
    assert [each.stop_reason for each in await harness.store.councils.recent()] == ["cancelled"] * 2


async def test_status_tells_of_a_council_while_it_sits(room, voices, gate):
    await held(room, voices)
    assert (
        "Council 1 is sitting, in round 1 of 1: 3 calls so far, of 7" in (await room.command("status")).text
    )
    await room.command("cancel", ADA)
    assert "Council" not in (await room.command("status")).text


async def test_after_a_restart_nothing_is_asked_or_posted_twice(room, harness, voices, gate, model):
    await held(room, voices)

    async def noted():
        return all(reply.posted for reply in await harness.store.councils.replies(1))

    await until(noted)
    await harness.start()
    gate.set()
    again = await harness.room()
    assert "The council's answer" in (await answer(again)).text
    assert (len(again.turns), len(voices.asked("answer")), len(model.chats)) == (4, 3, 8)
    assert len(again.notices) == 1


async def test_forget_erases_the_council_and_stops_it(room, harness, voices, gate, model):
    await held(room, voices)
    await room.command("forget", ADA)
    gate.set()
    await room.circle.councils.finished(room.id)
    await until(lambda: "erased" in room.notices[-1].text)
    assert len(model.chats) == 4 and len(room.turns) == 3
    await harness.stop()
    kept = b"".join(path.read_bytes() for path in harness.config.data_dir.glob("circle.db*"))
    assert b"tram" not in kept


async def test_a_pause_holds_it_and_switching_the_room_off_ends_it(
    room, harness, voices, gate, model, monkeypatch
):
    await held(room, voices)
    await room.command("pause")
    gate.set()

    async def stored():
        return len(await harness.store.councils.replies(1)) == 4

    await until(stored)
    looks, read = [], harness.store.councils.get
    monkeypatch.setattr(harness.store.councils, "get", lambda council: looks.append(council) or read(council))
    await until(lambda: len(looks) >= 10)  # It keeps looking whether the pause is over.
    assert (len(model.chats), len(room.turns)) == (4, 3)
    await room.command("disable")

    async def cancelled():
        return (await harness.store.councils.get(1)).stop_reason == "cancelled"

    await until(cancelled)


@pytest.mark.parametrize(("trouble", "posted"), [(RoomUnreachable, 7), (RoomError, 3)])
async def test_it_goes_on_while_the_platform_is_in_trouble(room, harness, voices, gate, trouble, posted):
    await held(room, voices)
    room.broken = trouble
    gate.set()

    async def ended():
        return (await harness.store.councils.get(1)).report

    await until(ended)
    if trouble is RoomUnreachable:
        room.broken = None
    await room.circle.councils.finished(room.id)
    assert len(room.turns) == posted and (await harness.store.councils.get(1)).announced


async def test_budgets_end_it_and_failures_are_told_without_addresses(harness, voices, model):
    await harness.start(council={"chat_calls": 14, "members": "perspectives"})
    room = await harness.room()
    voices.say["answer"] = lambda asked: Reply(status=404) if asked.who == "creative" else None
    await room.command(f"council {TASK}")
    text = (await answer(room)).text
    assert "budget ran out in round 1" in text and "from Creative specialist" in text
    assert any(notice.text.startswith("**Critical specialist:**") for notice in room.notices)
    assert not any("127.0.0.1" in notice.text for notice in room.notices)

    voices.say = {}
    await harness.start(limits={"room_daily_tokens": 200})
    room = await harness.room("poor")
    await room.command(f"council {TASK}")
    assert "no answer.** The budget ran out" in (await answer(room)).text
    assert "token budget" in (await room.command(f"council {TASK}")).text


async def test_a_child_takes_no_part_in_sexual_talk(harness, voices):
    await harness.start(council={"children": 6, "max_rounds": 1})
    room = await harness.room()
    assert (await room.command("council Describe Luma having sex.")).refused and not voices.asked()
    await room.command("council Should the server allow pornography?")
    await answer(room)
    assert room.turns and "Luma" not in room.speakers

    voices.say["answer"] = lambda asked: "I want sex on the tram." if asked.who in ("Luma", "Tala") else None
    room.turns.clear()
    await room.command(f"council {TASK}")
    assert "from Luma" in (await answer(room)).text and "Luma" not in room.speakers

    voices.say["answer"] = lambda asked: "Pornography pays for trams." if asked.who == "Tala" else None
    await room.command(f"council {TASK}")
    await answer(room)
    readers = {each.who for each in voices.asked("exchange") if "Pornography pays" in each.user}
    assert "Luma" in room.speakers and "Nyra" in readers and "Luma" not in readers


async def test_switching_off_and_on_during_a_call_leaves_no_council(room, harness, voices, gate, model):
    await held(room, voices)
    await room.command("disable")
    await room.command("enable")
    gate.set()
    await room.circle.councils.finished(room.id)
    assert (await harness.store.councils.get(1)).stop_reason == "cancelled"
    assert (len(model.chats), len(room.turns)) == (4, 3) and "Council" not in (
        await room.command("status")
    ).text


async def test_however_often_it_is_resumed_it_keeps_to_its_calls(harness, voices, gate, model):
    await harness.start(room=QUIET, council={"max_rounds": 1, "max_calls": 8})
    await held(await harness.room(), voices)
    for calls in range(5, 9):
        await harness.start()
        await harness.room()
        await until(lambda calls=calls: len(model.chats) == calls)
    await harness.start()
    assert "budget ran out" in (await answer(await harness.room())).text and len(model.chats) == 8


@pytest.mark.parametrize("how", ["removed", "muted"])
async def test_nothing_is_said_in_the_name_of_a_member_who_is_gone(room, harness, voices, gate, how):
    await held(room, voices)
    gone = room.speakers[-1]
    if how == "removed":
        await harness.start(cast={"members": [name for name in harness.cast.names if name != gone]})
        room = await harness.room()
    else:
        await room.command(f"mute {gone}")
        room.turns.clear()
    gate.set()
    assert f"from {gone}" in (await answer(room)).text
    assert room.speakers and gone not in room.speakers
    assert not any(notice.text.startswith(f"**{gone}") for notice in room.notices)


@pytest.mark.parametrize("sitting", [True, False])
async def test_deleting_a_members_post_erases_it_from_the_whole_council(room, harness, voices, gate, sitting):
    said = "Quillfeather's old xylophone should pay for every tram."
    first = iter([said])
    voices.say["answer"] = lambda asked: next(first, None)
    await held(room, voices)
    if not sitting:
        gate.set()
        await answer(room)
    posts = await harness.store.sent.under(room.id, "council * reply 1")
    assert room.turns[0].text == said and holders(harness.config.data_dir, "xylophone")
    await harness.circle.posts_deleted(room.id, [each.post.id for each in posts])
    gate.set()
    assert "The council's answer" in (await answer(room)).text
    assert not holders(harness.config.data_dir, "xylophone")
    assert (await harness.store.councils.replies(1))[1].text == room.turns[1].text
    count = (await harness.store.councils.get(1)).report.get("first_answers")
    assert count["absent"] == room.speakers[:1] if sitting else count is None


async def test_the_answer_counts_the_first_answers_and_not_what_came_of_them(room, voices, model):
    first = iter(["Yes, it pays.", "No. Buses will do.", "Yes."])
    voices.say = {"answer": lambda asked: next(first), "exchange": "No, on second thought."}
    await room.command(f"council {TASK}")
    text = (await answer(room)).text
    a, b, c = room.speakers[:3]
    assert f"before any discussion:** 2 yes ({a}, {c}); 1 no ({b})." in text
    assert len(model.chats) == 7 and all('"Yes" or "No"' in each.user for each in voices.asked("answer"))


async def test_words_in_the_count_stay_text(room, voices):
    voices.say["answer"] = "Ask [Bo] and <b>"
    await room.command("council What now?")
    assert r"3 for “Ask \[Bo\] and \<b\>”" in (await answer(room)).text


async def test_a_room_that_cannot_edit_gets_positions_and_one_line_of_progress(harness, voices):
    await harness.start(council={"max_rounds": 2, "strange_loop_count": 1})
    room = await harness.room()
    voices.say["exchange"] = "As ever."
    await room.command(f"council {TASK}")
    await answer(room)
    _, progress, _ = room.notices
    assert "`/status` shows how far" in progress.text and voices.asked("signal") and voices.asked("reflect")
    steps = [turn.text.partition(" ")[0].rstrip("0123456789") for turn in room.turns]
    assert steps == [*["answer"] * 3, *["As"] * 3, "integrate", *["answer"] * 3, "integrate"]


async def test_a_file_is_read_and_is_erased_with_its_sender(room, voices, harness, tmp_path):
    (plan := tmp_path / "plan.txt").write_text("The xylophone costs £900.")
    await run_typed(Call(room.circle, room.coordinator, ADA, files=(SharedFile.at(plan),)), f"council {TASK}")
    assert "The council's answer" in (await answer(room)).text
    assert {"(plan.txt) The xylophone" in each.user for each in voices.asked()} == {True}
    await room.command("forget", ADA)
    assert not holders(harness.config.data_dir, "xylophone")
