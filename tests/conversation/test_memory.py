"""Recall, journals, and what the model is spared from reading."""

from itertools import pairwise

import pytest

from tests.conversation.test_steering import VARIED
from tests.support.harness import ADA, BEN, until

FACT = "By the way, my dog is called Biscuit and she is afraid of ladders."
QUESTION = "@Luma what did I say my dog is called?"


@pytest.fixture
async def room(harness):
    await harness.start(voices={"journals": True}, room={"follow_up_turns": 0, "reaction_turns": 0})
    return await harness.room()


def is_journal(prompt):
    return "alone with your journal" in prompt


async def test_what_was_said_200_turns_ago_is_recalled_and_little_is_read_anew(harness, room, model):
    def respond(chat):
        count = len(model.chats)
        return " ".join(f"{VARIED[count * step % 12][:-1]}, case {count}." for step in (1, 5, 7)) + " Why?"

    model.responder = lambda chat: respond(chat).replace(" the ", f" the {len(model.chats)} ")
    await room.command("/provoke @Orin hello")
    await room.say(FACT)
    await room.say("What makes a harbour town thrive?")  # Or the fact would stay the subject.
    await room.command("/continue 200")
    assert len(room.turns) >= 212 and "Biscuit" not in model.prompts[-1]
    # What a server that keeps the last prompt has to read.
    unread = sum(
        len(each) - next((at for at, pair in enumerate(zip(last, each, strict=False)) if len({*pair}) > 1), 0)
        for last, each in pairwise(["", *model.prompts])
    )
    assert unread / len(room.turns) < 2500

    await room.say(QUESTION)
    assert f"(Ada) {FACT}" in model.prompts[-1]
    await room.say("@Luma do you like maths?")
    assert "some time ago" not in model.prompts[-1]


async def test_yesterday_is_recalled_in_its_own_room_only_and_not_once_forgotten(harness, room, model):
    await room.say(f"@Orin {FACT}")
    harness.clock.advance(days=1)
    await harness.start(voices={"journals": False})
    room, other = await harness.room(), await harness.room("other")
    await other.say(QUESTION)
    assert "Biscuit" not in model.prompts[-1]
    await room.say(QUESTION, BEN)
    assert "Biscuit" in model.prompts[-1]
    await room.command("/forget", ADA)
    await room.say(QUESTION, BEN)
    assert "Biscuit" not in model.prompts[-1]


async def test_those_who_spoke_reflect_and_draw_on_it_in_that_room_only(harness, room, model):
    await room.say("@Luma @Orin hello")
    model.responder = lambda chat: "I still wonder about swings." if is_journal(model.prompts[-1]) else None
    await room.command("/end")
    assert sum(map(is_journal, model.prompts)) == 2 and len(room.turns) == 2
    assert "swings" in (await room.command("/journal luma", ADA)).text
    assert "nothing" in (await room.command("/journal Tala", ADA)).text

    other = await harness.room("other")
    await other.say("@Luma hello")
    assert "swings" not in model.prompts[-1] and "nothing" in (await other.command("/journal Luma")).text
    await room.say("@Luma hello again")
    assert "From your journal: I still wonder about swings." in model.prompts[-1]

    await room.command("/forget", ADA)
    assert "nothing" in (await room.command("/journal Luma")).text


@pytest.mark.parametrize("where", ["main", "other"])
async def test_a_journal_gives_way_to_a_person_in_any_room_and_is_written_later(harness, room, model, where):
    asked = await harness.room(where) if where == "other" else room
    await room.say("@Luma hello")
    model.hold()
    await room.command("/end", wait=False)
    await until(lambda: model.active)
    await asked.say("@Orin quick question")
    await room.rested()
    assert (
        asked.speakers[-1] == "Orin" and "From Luma's journal" in (await room.command("/journal Luma")).text
    )


async def test_journals_still_due_are_written_after_a_restart(harness, room, model):
    await room.say("@Luma hello")
    await model.stop()
    await room.command("/end")
    async with model:
        await harness.start()
        room = await harness.room()
        await room.rested()
        assert "From Luma's journal" in (await room.command("/journal Luma")).text


async def test_an_idle_room_warms_the_cache_once_with_the_start_of_the_next_prompt(room, model):
    await room.say("@Luma hello")
    await room.command("/status")
    [warm_up] = model.warm_ups
    await room.say("@Orin and you?")
    system, user = model.chats[-1]["messages"]
    assert warm_up["messages"][0] == system and room.turns[0].text in warm_up["messages"][1]["content"]
    assert user["content"].startswith(warm_up["messages"][1]["content"].removesuffix("\nEnd of chat.\n\n"))
