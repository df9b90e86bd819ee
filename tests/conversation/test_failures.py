"""When no answer can be had, the asker is told, and nothing is lost."""

import asyncio

import pytest

from bot.drafting.writer import ATTEMPTS
from bot.errors import RoomError, RoomUnreachable
from tests.fakes.model_server import Reply
from tests.support.harness import until


@pytest.fixture
async def room(harness):
    await harness.start(room={"follow_up_turns": 0, "provoke_turns": 4})
    return await harness.room()


@pytest.mark.parametrize(
    "bad",
    [
        Reply(""),
        Reply("<think>Hi there"),
        Reply("Orin: I agree."),
        Reply("Half a", ends="crash"),
        Reply("Half a", ends="error"),
        Reply(status=503),
    ],
)
@pytest.mark.fault(2, 7)
async def test_a_bad_draft_is_tried_again_and_then_the_asker_is_told(room, model, harness, bad):
    model.say(bad, "Second time lucky.")
    await room.say("@Luma hello")
    assert [turn.text for turn in room.turns] == ["Second time lucky."]

    model.responder = lambda chat: bad
    post = await room.say("@Luma again")
    [notice] = room.notices
    assert "Luma could not answer" in notice.text and notice.reply_to.id == post
    assert 5 <= len(model.chats) <= 2 + ATTEMPTS and len(room.turns) == 1

    model.responder = None
    await room.say("@Luma once more")
    assert len(room.turns) == 2 and "could not answer" not in model.prompts[-1]
    assert len(await harness.stored("human")) == 3


@pytest.mark.fault(8)
async def test_thinking_that_used_up_the_budget_gets_more_and_is_never_posted(room, model):
    model.say(Reply("", thinking="hm", ends="length"), "Hi")
    await room.say("@Luma hello")
    first, second = (chat["options"]["num_predict"] for chat in model.chats)
    assert second > first and model.chats[0]["think"] is False
    assert room.turns[0].text == "Hi"


async def test_reasoning_in_the_reply_gets_room_to_end(room, model):
    def think(chat):
        enough = chat["options"]["num_predict"] > 700
        return "◁think▷Hm.◁/think▷Hi" if enough else Reply("◁think▷Hm, so", ends="length")

    model.responder = think
    await room.say("@Luma hello")
    assert [turn.text for turn in room.turns] == ["Hi"] and len(model.chats) == 2


async def test_a_moderated_prompt_is_not_sent_again_and_the_next_is_answered(room, model):
    model.say(Reply(status=403, error={"error": {"message": "Your input was flagged"}}))
    await room.say("@Luma @Orin hello")
    assert (
        "refused the prompt" in room.notices[0].text and room.speakers == ["Orin"] and len(model.chats) == 2
    )


@pytest.mark.fault(10)
async def test_an_endless_loop_is_cut_and_its_stream_closed(room, model):
    model.say(Reply("Tea is the very best drink in the world. ", ends="loop"))
    await room.say("@Luma hello")
    assert room.turns[0].text == "Tea is the very best drink in the world."
    await until(lambda: model.active == 0)


async def test_a_model_that_hangs_is_given_up_at_the_deadline(harness, model):
    await harness.start(model={"deadline_seconds": 0.3})
    room = await harness.room()
    model.say(Reply("Well", ends="never"))
    await room.say("@Luma hello")
    assert "took too long" in room.notices[0].text and room.turns == []
    await until(lambda: model.active == 0)


async def test_a_dead_server_gets_one_notice_without_its_address_and_talk_goes_on_later(room, model, caplog):
    await model.stop()
    await room.command("/provoke Why?")
    [notice] = room.notices
    assert "/continue" in notice.text and model.url not in notice.text
    assert f"Cannot reach Ollama at {model.url}" in caplog.text
    async with model:
        await room.command("/continue 2")
    assert len(room.turns) == 2


@pytest.mark.fault(15)
async def test_a_persona_without_words_is_passed_over_but_the_last_speaker_stays_barred(harness, model):
    await harness.start(cast={"members": ["Luma", "Orin"]})
    room = await harness.room()
    model.say("I go first.", *[""] * ATTEMPTS)
    await room.command("/provoke Why?")
    assert len(room.turns) == 1 and len(model.chats) == 1 + ATTEMPTS
    assert "rests" in room.notices[0].text


async def test_another_persona_takes_a_turn_that_one_could_not(room, model):
    model.say(*[""] * ATTEMPTS)
    await room.command("/provoke Why?")
    assert len(room.turns) == 4 and room.notices == []


async def test_a_room_that_takes_nothing_stops_the_talk_and_loses_nothing(room, harness, model):
    room.broken = RoomError
    await room.command("/provoke Why?")
    assert len(model.chats) == len(await harness.stored("persona")) == 1


async def test_a_full_disk_loses_no_request(room, harness, model, caplog):
    harness.timings.recovery = 0.05
    fills_a_page = " ".join(f"Box {n} holds {n * 37} pebbles." for n in range(200))
    database, gate = harness.store.database, model.hold(fills_a_page)
    await room.write("@Luma hello")
    await database.rows(f"PRAGMA max_page_count = {await database.value('PRAGMA page_count')}")
    gate.set()
    await until(lambda: "Free some disk space" in caplog.text)
    assert room.turns == []
    await database.rows("PRAGMA max_page_count = 1000000")
    await until(lambda: room.turns)
    await room.rested()
    assert room.speakers == ["Luma"] and [m.turn for m in await harness.stored()] == [1, 2]


@pytest.mark.parametrize("musing", ["Let me look at the chat.", "Tea, then."])
async def test_a_stream_is_not_stopped_in_reasoning_that_has_no_opening_tag(room, model, musing):
    model.say(
        "plan</think>Hi" if musing == "Tea, then." else "Hi",
        f"{musing}\nAda: asked.\nBe brief.</think>Tea is best.",
    )
    await room.say("@Luma @Orin hello")
    assert [turn.text for turn in room.turns] == ["Hi", "Tea is best."]


async def test_neither_the_cast_list_nor_the_cue_is_posted(room, model):
    def echo(chat):
        system, user = (message["content"] for message in chat["messages"])
        return ["\n".join(system.splitlines()[1:8]), system, user.splitlines()[-1], "Hi", "Hi"][
            len(model.chats) - 1
        ]

    model.responder = echo
    await room.say("@Luma hello")
    assert [turn.text for turn in room.turns] == ["Hi"]


async def test_an_answer_outlasts_an_outage_of_the_platform(room, harness, caplog):
    harness.timings.recovery = 0.05
    room.broken = RoomUnreachable
    await room.write("@Luma hello")
    await until(lambda: "broken" in caplog.text)
    room.broken = False
    await until(lambda: room.turns)
    assert room.speakers == ["Luma"] and room.notices == []


async def test_exact_turns_are_made_up_for_an_answer_that_cannot_be_had(harness):
    room = await harness.room(exact_turns=3)
    await room.command("/mute Luma")
    await room.say("@Luma @Orin hello")
    assert len(room.turns) == 3 and room.speakers[0] == "Orin"


async def test_a_message_on_its_way_in_starts_no_talk_in_a_room_being_disabled(room, model):
    model.hold()
    await asyncio.gather(room.write("@Luma hello"), room.command("/disable"))
    await room.rested()
    assert room.turns == [] and room.dialogue is None


@pytest.mark.fault(13)
async def test_a_notice_starts_no_turn_and_enters_no_prompt(harness, model):
    await harness.start(room={"follow_up_turns": 2})
    room = await harness.room()
    model.say(*[""] * 5)
    await room.say("@Luma hello")
    assert len(room.notices) == 1 and len(model.chats) == 5
    await room.say("@Orin hello")
    assert room.turns and not any("could not answer" in prompt for prompt in model.prompts)


async def test_a_message_past_the_limit_is_refused_and_its_writer_told(room, harness):
    for _ in range(2):
        await room.say("@Luma " + "a" * 100_000)
    assert ["100,000 characters" in notice.text for notice in room.notices] == [True, True]
    assert not await harness.stored("human")
