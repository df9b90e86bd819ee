"""What keeps a large store and many rooms cheap. How cheap is for benchmarks/load to say."""

import asyncio
import gc
import weakref
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from matplotlib.figure import Figure

from bot.models.batches import MOST_TEXTS, Batches
from bot.process import responsiveness
from bot.tasks import AT_ONCE, Turnstile
from storage import Message, RoomRecord, Store
from storage.database import MIGRATIONS, Database
from storage.sketches import SHORTLIST
from storage.store import FILE_NAME
from tests.support.filling import fill
from tests.support.harness import Harness

NOW = datetime(2026, 3, 3, tzinfo=UTC)


class Counting:
    """Embeds a number as itself."""

    def __init__(self):
        self.calls = []

    def embed(self, texts):
        self.calls.append(len(texts))
        return np.array([[float(text)] for text in texts])


async def test_rooms_that_wait_share_a_call_and_each_gets_its_own_vector():
    batches, embedder = Batches(), Counting()
    tasks = [asyncio.create_task(batches.embed(embedder, str(number))) for number in range(MOST_TEXTS + 3)]
    await asyncio.sleep(0)
    tasks.pop(0).cancel()
    assert [vector[0] for vector in await asyncio.gather(*tasks)] == list(range(1, MOST_TEXTS + 3))
    assert embedder.calls == [MOST_TEXTS, 2]


async def test_one_rooms_text_does_not_fail_the_others():
    batches, embedder = Batches(), Counting()
    asked = (batches.embed(embedder, text) for text in ("1", "no number", "3"))
    first, second, third = await asyncio.gather(*asked, return_exceptions=True)
    assert (first[0], type(second), third[0]) == (1, ValueError, 3)
    assert (await batches.embed(embedder, "4"))[0] == 4


async def add(store, vectors, kind="persona", room="a", start=0):
    ids = []
    async with store.transaction():
        await store.rooms.save(RoomRecord(room, room))
        for second, vector in enumerate(vectors, start):
            message = Message(room, None, kind, "Orin", "Words.", NOW + timedelta(seconds=second))
            ids.append((await store.messages.add(message)).id)
            await store.messages.set_embedding(ids[-1], "m", vector)
    return ids


async def test_the_shortlist_follows_the_store(store):
    rng = np.random.default_rng(0)
    noise, wanted = rng.normal(size=(150, 384)), rng.normal(size=384)

    async def near(limit=1000, model="m", without=()):
        return set((await store.messages.near("a", model, limit, wanted, without))[0].tolist())

    assert not await near()
    [old] = await add(store, [wanted + rng.normal(size=384)])
    ids = await add(store, noise, start=1)
    assert old in await near() and len(await near()) == SHORTLIST
    assert old not in await near(limit=150) | await near(without=[old]) and not await near(model="other")

    [far] = await add(store, [-wanted], "human", start=200)
    [new] = await add(store, [wanted], start=201)
    elsewhere = await add(store, [wanted], room="b") + await add(store, [wanted], "injection", start=202)
    assert {old, far, new} <= await near() and not await near() & set(elsewhere)

    await store.people.erase([new])
    assert new not in await near()
    edited = min(set(ids) - await near())
    await store.messages.set_embedding(edited, "m", wanted)
    store.messages.forget_sketches("a")
    assert edited in await near()


@pytest.mark.parametrize("vectors", [True, False])
async def test_a_mention_does_no_more_work_in_a_store_three_times_the_size(
    tmp_path, model, embedder, vectors
):
    """Counted in steps of SQLite's machine, which no busy processor can disturb."""
    steps = []
    for turns in (3_000, 9_000):
        await fill(tmp_path / str(turns), turns, ["test:main"], embedder, each=5, vectors=vectors)
        async with Harness(tmp_path / str(turns), model.url, embedder) as harness:
            await harness.start(voices={"journals": True}, room={"follow_up_turns": 0})
            room, counted = await harness.room(), []
            await harness.store.database._connection.set_progress_handler(lambda c=counted: c.append(0), 100)
            await room.say("@Orin why?")
            assert room.speakers == ["Orin"]
            steps.append(len(counted))
    assert steps[1] < 1.1 * steps[0]


async def test_journals_from_before_the_upgrade_are_found(tmp_path):
    async with Database.open(tmp_path / FILE_NAME, MIGRATIONS[:2]) as old:
        await old.insert("rooms", id="a", name="a")
        await old.insert("dialogues", room="a", seed=0, started_at=NOW.isoformat())
        await old.insert("messages", room="a", dialogue=1, kind="persona", speaker="Orin", text="Hi", time="")
        await old.insert("notes", dialogue=1, through=1, persona="Orin", text="Well.", time=NOW.isoformat())
    async with Store.open(tmp_path) as store:
        assert [note.text for note in await store.notes.journal("a", "Orin", 5)] == ["Well."]
        assert not await store.notes.journal("b", "Orin", 5)


async def test_a_burst_passes_the_turnstile_in_order_with_room_for_others_in_between():
    turnstile, passed, seen = Turnstile(), [], [0]

    async def arrive(number):
        await turnstile.passed()
        passed.append(number)

    burst = asyncio.gather(*map(arrive, range(8 * AT_ONCE)))
    while not burst.done():
        await asyncio.sleep(0)
        seen.append(len(passed))
    assert passed == list(range(8 * AT_ONCE)) and max(np.diff(seen)) <= AT_ONCE


async def test_old_garbage_is_collected_in_a_lull_and_not_before(monkeypatch):
    class Knot:
        def __init__(self):
            self.itself = self

    lull, looks, before = False, asyncio.Queue(), gc.get_threshold()

    async def is_lull():
        looks.put_nowait(lull)
        return lull

    monkeypatch.setattr(responsiveness, "_is_lull", is_lull)
    collecting, knot = asyncio.create_task(responsiveness.collect_in_lulls(0)), Knot()
    await asyncio.sleep(0)
    gc.collect()
    garbage, knot = weakref.ref(knot), None
    for _ in range(before[2] + 1):
        gc.collect(1)
    await looks.get()
    assert garbage()
    lull = True
    while not await looks.get():
        pass
    assert not garbage()
    collecting.cancel()
    await asyncio.wait([collecting])
    assert gc.get_threshold() == before


async def test_a_chart_leaves_nothing_for_a_full_collection(limited):
    def figures():
        return sum(type(each) is Figure for each in gc.get_objects())

    room = await limited()
    await room.command("provoke Can a river own itself?")
    gc.collect()
    before, reply = figures(), await room.command("analyze")
    assert reply.notice.attachments[0].name.endswith(".png")
    assert figures() == before and gc.isenabled()
