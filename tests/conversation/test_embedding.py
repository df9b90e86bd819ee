"""Each text is embedded once, and an answer only after it is posted."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from analysis import embeddings
from bot.config import Config
from bot.services import embedder_for
from tests.support.harness import until

ANSWER = "Sharing is when both of us get some cake."


@pytest.fixture
async def room(harness, model):
    await harness.start(room={"follow_up_turns": 0, "reaction_turns": 0})
    model.say(ANSWER)
    return await harness.room()


@pytest.fixture
def answer_held(room, harness, monkeypatch):
    """The answer's embedding does not end while in this. Other texts pass."""
    embed, begun, finish = harness.services.embed, asyncio.Event(), asyncio.Event()

    async def slowly(text):
        if text == ANSWER and not finish.is_set():
            begun.set()
            await finish.wait()
        return await embed(text)

    @asynccontextmanager
    async def held():
        monkeypatch.setattr(room.coordinator.services, "embed", slowly)
        await room.write("@Luma what is sharing?")
        await until(begun.is_set)
        yield
        finish.set()

    return held


async def vectors(harness):
    ids = [turn.id for turn in await harness.stored("persona")]
    return await harness.store.messages.embeddings(ids, harness.embedder.name)


def bodies(room):
    return [body.speaker for body in room.dialogue.messages]


async def test_an_answer_is_posted_first_and_takes_its_place_before_what_was_written_since(
    room, harness, answer_held
):
    async with answer_held():
        assert [turn.text for turn in room.turns] == [ANSWER] and not await vectors(harness)
        await room.write("That sounds right to me.")
    await room.rested()
    [turn] = room.turns
    assert bodies(room) == [None, "Luma", None]
    assert (await vectors(harness))[turn.id] == pytest.approx(harness.embedder.embed([ANSWER])[0], abs=1e-5)
    assert turn.id in room.dialogue.vectors
    assert 0 < (await harness.store.generations.get(turn.id)).why["distance"] < 1


@pytest.mark.parametrize("then", [None, "/end"])
async def test_after_a_crash_in_between_it_is_mended_at_load_and_only_once(room, harness, answer_held, then):
    async with answer_held():
        if then:
            await room.command(then, wait=False)
        await harness.stop()
    for _ in range(2):
        await harness.start()
        again = await harness.room(start=False)
        assert len(await vectors(harness)) == 1 and not await again.coordinator.state.unposted()
        assert not again.dialogue if then else bodies(again) == [None, "Luma"]


async def test_an_answer_that_is_erased_meanwhile_leaves_no_vector(room, harness, answer_held):
    async with answer_held():
        [turn] = room.turns
        await room.coordinator.erase([turn.id])
    await room.rested()
    assert not await harness.store.messages.embeddings([turn.id], harness.embedder.name)
    assert bodies(room) == [None]


async def test_an_answer_that_cannot_be_embedded_does_not_stall_the_room(room, harness, monkeypatch, caplog):
    async def failing(text):
        if text == ANSWER:
            raise RuntimeError("Out of memory.")
        return await embed(text)

    embed = harness.services.embed
    monkeypatch.setattr(room.coordinator.services, "embed", failing)
    await room.say("@Luma what is sharing?")
    await room.say("@Orin and you?")
    assert room.speakers == ["Luma", "Orin"] and "goes without its embedding" in caplog.text


async def test_no_text_reaches_the_model_twice(harness, monkeypatch):
    def counting(texts, *how):
        encoded.extend(texts)
        return encode(texts, *how)

    harness.embedder = embedder_for(Config())
    await harness.start(room={"follow_up_turns": 1})
    room, encode, encoded = await harness.room(), embeddings._encode, []
    monkeypatch.setattr(embeddings, "_encode", counting)
    for _ in range(2):
        await room.say("@Luma what is sharing?")
    said = [turn.text for turn in await harness.stored("persona")]
    harness.embedder.embed(said)  # As the console or a digest may, before a vector is stored.
    assert len(said) == 4 and sorted(encoded) == sorted(["what is sharing?", *said])
