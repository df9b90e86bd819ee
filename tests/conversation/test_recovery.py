"""The conductor goes on after what nobody foresaw, and says so to whoever was waiting."""

import asyncio
import threading

import pytest

from bot.errors import RoomUnreachable
from bot.jobs.nightly import Nightly
from storage import Message, StoreError
from tests.fakes.model_server import Reply
from tests.support.harness import until


@pytest.fixture
async def room(harness):
    harness.timings.recovery = 0.02
    await harness.start(room={"follow_up_turns": 0, "provoke_turns": 1})
    return await harness.room()


def told(room):
    return [notice.reply_to and notice.reply_to.id for notice in room.notices]


async def test_being_told_why_not_outlasts_an_outage_of_the_platform(room, model, caplog):
    model.say(Reply(status=404))
    room.broken = RoomUnreachable
    post = await room.write("@Luma hello")
    await until(lambda: caplog.text.count("broken") >= 2)
    room.broken = None
    await until(lambda: room.notices)
    await room.say("@Orin hello")
    assert told(room) == [post] and len(await room.circle.services.store.messages.unposted(room.id)) == 0


@pytest.mark.parametrize("step", ["composing", "post"])
async def test_an_error_of_our_own_that_keeps_coming_holds_up_nobody_else(room, step):
    def not_for_luma(persona, *arguments, **options):
        if persona.name == "Luma":
            raise KeyError("a bug")
        return working(persona, *arguments, **options)

    working = getattr(room, step)
    setattr(room, step, not_for_luma)
    post = await room.write("@Luma @Orin hello")
    await until(lambda: room.turns)
    assert room.speakers == ["Orin"] and told(room) == [post]


async def test_an_answer_that_cannot_be_stored_waits_and_the_asker_is_told_once(room, harness, model, caplog):
    harness.timings.excuse = 0
    gate, post = model.hold(), await room.write("@Luma hello")
    await until(lambda: model.chats)
    await harness.store.database.rows("PRAGMA query_only = ON")
    gate.set()
    await until(lambda: caplog.text.count("Cannot use the store") >= 3)
    await harness.store.database.rows("PRAGMA query_only = OFF")
    await until(lambda: room.turns)
    assert told(room) == [post] and room.speakers == ["Luma"]


async def test_a_turn_interrupted_while_it_is_embedded_leaves_no_trace(room, harness, model, monkeypatch):
    def slowly(texts):
        if "Never to be seen." in texts:
            begun.set()
            finish.wait(60)
        return embed(texts)

    embed, begun, finish = harness.embedder.embed, threading.Event(), threading.Event()
    monkeypatch.setattr(harness.embedder, "embed", slowly)
    await harness.edit(voices={"views": True})
    model.framing["reasons"] = "1. Something was said after the pause."
    model.say("Never to be seen.", "Said after the pause.")
    await room.command("/provoke Is it fair?", wait=False)  # An answer would be posted first.
    await until(begun.is_set)
    await room.command("/pause")
    finish.set()
    await room.command("/resume")
    assert [turn.text for turn in room.turns] == ["Said after the pause."]
    assert [message.turn for message in await harness.stored("human", "persona")] == [1, 2]


async def test_nothing_is_written_after_sqlite_has_rolled_back_by_itself(store):
    with pytest.raises(StoreError, match="rolled back"):
        async with store.transaction():
            await store.rooms.remember("first", "1")
            await store.database.rows("ROLLBACK")
            await store.rooms.remember("second", "2")
    assert [await store.rooms.recall(key) for key in ("first", "second")] == [None, None]


async def test_stopping_in_the_middle_of_a_digest_is_no_error(room, harness, monkeypatch, caplog):
    async def for_ever(*_, **__):
        tasks.append(asyncio.current_task())
        await asyncio.Future()

    tasks = []
    monkeypatch.setattr("bot.reports.Reports.digest", for_ever)
    await harness.store.messages.add(
        Message(room.id, None, "persona", "Luma", "Hi.", harness.clock(), turn=1)
    )
    harness.clock.advance(days=2)
    with Nightly(harness.circle).scheduled(every_seconds=0.01):
        await until(lambda: tasks)
    await asyncio.wait(tasks)
    assert "Traceback" not in caplog.text
