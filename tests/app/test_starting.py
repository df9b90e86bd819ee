"""Starting while the model server is down, or with another embedding model than last time."""

import asyncio

import numpy as np
import pytest

from analysis.embeddings import Embedder
from bot.errors import ModelUnavailable
from tests.support.harness import BEN, until


@pytest.mark.parametrize("server", ["ollama", "openai, with no name"])
async def test_commands_work_and_questions_wait_until_the_model_is_up(harness, model, caplog, server):
    await model.stop()
    settings = {} if server == "ollama" else {"url": f"{model.url}/v1", "name": None}
    await harness.start(patient=True, model=settings, room={"follow_up_turns": 0})
    waiting = asyncio.create_task(harness.circle.wait_for_models())
    room = await harness.room()
    question = await room.say("@Luma hello")
    assert "not up yet" in (await room.command("status")).text
    assert (await room.command("council Why?")).refused
    assert [notice.reply_to.id for notice in room.notices] == [question] and "Circle waits" in caplog.text
    async with model:
        await waiting
        await until(lambda: room.turns)
    assert room.speakers == ["Luma"] and len(room.notices) == 1


async def test_personas_on_a_server_that_is_up_speak_meanwhile(harness, model):
    down = {"url": f"http://127.0.0.1:{model.port}/v1", "name": "scripted"}
    await model.stop()
    async with type(model)() as up:
        await harness.start(
            patient=True,
            model={"url": up.url},
            cast={"personas": {"Luma": {"model": down}}},
            room={"follow_up_turns": 0},
        )
        room = await harness.room()
        await room.say("@Luma hello")
        await room.say("@Orin hello", BEN)
        assert room.speakers == ["Orin"] and [each.persona for each in room.dialogue.requests] == ["Luma"]


async def test_a_wrong_model_name_is_not_waited_for(harness, model):
    with pytest.raises(ModelUnavailable, match="has no model"):
        await harness.start(patient=True, model={"url": f"{model.url}/v1", "name": "nonesuch"})


async def test_an_ollama_that_was_used_is_waited_for_and_not_replaced_by_a_download(
    harness, model, monkeypatch
):
    await (await harness.room()).say("@Luma hello")
    await model.stop()
    monkeypatch.setattr("bot.models.ollama.LOCAL_SERVER", model.url)
    await harness.start(patient=True, model={"url": None, "name": None})
    assert {each.backend.kind for each in harness.services.models.assignments.values()} == {"ollama"}


class Changed(Embedder):
    """Another model, which knows as much: the real one's vectors, turned or made wider."""

    def __init__(self, real, name, wider, folder):
        super().__init__(name, folder)
        self._real, self._wider = real, wider

    def load(self):
        pass

    def embed(self, texts):
        vectors = self._real.embed_cached(texts) if len(texts) > 8 else self._real.embed(texts)
        return np.pad(vectors, ((0, 0), (8, 0))) if self._wider else np.roll(vectors, 1, axis=1)


@pytest.mark.parametrize(("name", "wider"), [("another", False), ("first", True), ("first", False)])
async def test_with_another_embedding_model_recall_status_and_digests_go_on(
    harness, model, embedder, tmp_path, caplog, name, wider
):
    harness.embedder = Changed(embedder, "first", False, tmp_path / "topics")
    harness.embedder.embed = lambda texts: np.roll(Changed.embed(harness.embedder, texts), 1, axis=1)
    await harness.start(room={"follow_up_turns": 0}, cast={"members": ["Orin", "Luma", "Tala"]})
    room = await harness.room()
    await room.say("@Orin my dog is called Biscuit.")
    await room.coordinator.end()
    await room.say("@Orin @Luma @Tala what is fair?")

    harness.embedder = Changed(embedder, name, wider, tmp_path / "topics")
    await harness.start()
    room = await harness.room()
    await room.rested()
    assert "are being embedded" in caplog.text
    await room.say("@Orin what did I say my dog is called?")
    assert "Biscuit" in model.prompts[-1]
    assert not any([(await room.command(each)).refused for each in ("status", "digest")])
