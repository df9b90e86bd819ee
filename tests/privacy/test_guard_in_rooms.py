"""The guard in a running room, with a model that says whatever the test wants."""

from contextlib import asynccontextmanager

import pytest

from tests.privacy.conftest import holders
from tests.support.harness import BEN, until

ADULT_TOPIC = "Is sex important in a marriage?"
ADULT_REPLY = "Many couples find that sex matters. Would you agree with them?"


@pytest.fixture
async def room(harness):
    await harness.start(room={"follow_up_turns": 0, "reaction_turns": 0})
    return await harness.room()


def prompts_of_luma(model):
    return [prompt for prompt in model.prompts if "You are Luma" in prompt]


async def test_she_is_not_asked_and_later_does_not_read_it(room, model):
    await room.say(f"@Luma {ADULT_TOPIC}")
    assert not model.chats and "involves a child" in room.notices[0].text
    await room.say("@Luma well?")
    assert not model.chats and "Luma is a child" in room.notices[1].text
    await room.say("@Orin @Tala @Sefi what is a good game?", BEN)
    await room.say("@Luma and yours?", BEN)
    assert room.speakers[-1] == "Luma" and prompts_of_luma(model)
    assert not any("marriage" in prompt for prompt in model.prompts)


async def test_adults_talk_on_without_her(room, model):
    await room.coordinator.update_room(
        muted=("Elowen", "Ilya", "Nyra", "Sefi"), settings={"provoke_turns": 5}
    )
    model.say(ADULT_REPLY)
    await room.command(f"/provoke {ADULT_TOPIC}")
    assert set(room.speakers) == {"Orin", "Tala"} and room.turns[0].text == ADULT_REPLY


async def test_an_edit_and_an_injection_count_too(room, model):
    model.hold()
    post = await room.write("@Luma what is a good game?")
    await until(lambda: model.active)
    await room.coordinator.edited(post, ADULT_TOPIC)
    await room.rested()
    await room.command("/end")
    await room.say("@Orin hello")
    await room.command(f"/inject {ADULT_TOPIC}")
    await room.say("@Luma hello", BEN)
    assert room.speakers == ["Orin"] and len(prompts_of_luma(model)) == 1


async def test_a_recalled_turn_does_not_reach_her(room, model):
    await room.say(f"@Tala {ADULT_TOPIC}")
    await room.command("/end")
    question = "what did I say earlier about what is important in a marriage?"
    await room.say(f"@Luma {question}")
    await room.say(f"@Orin {question}")
    assert ADULT_TOPIC not in prompts_of_luma(model)[0] and ADULT_TOPIC in model.prompts[-1]


@pytest.mark.parametrize(("persona", "draft"), [("Luma", ADULT_REPLY), ("Tala", f"{ADULT_REPLY} Ask Luma.")])
async def test_such_a_draft_is_never_shown_posted_or_stored(harness, room, model, persona, draft):
    shown = []

    @asynccontextmanager
    async def composing(persona):
        yield shown.append

    room.composing = composing
    model.say(draft, "Tag is the best game. Which one do you like?")
    await room.say(f"@{persona} what is a good game?")
    assert [turn.text for turn in room.turns] == ["Tag is the best game. Which one do you like?"]
    assert not any("sex" in each or (each and persona == "Luma") for each in shown)
    assert not holders(harness.config.data_dir, "many couples")


async def test_nor_does_it_enter_her_journal(harness, model):
    await harness.start(room={"follow_up_turns": 0}, voices={"journals": True})
    room = await harness.room()
    await room.say("@Luma what is a good game?")
    model.responder = lambda chat: ADULT_REPLY
    await room.coordinator.end()
    await room.rested()
    assert len(model.chats) > 1 and not await harness.store.notes.journal(room.id, "Luma", 1)


async def test_a_doubtful_command_is_refused_to_the_asker_alone_and_is_not_stored(room, harness):
    for line in (f"/ask Luma {ADULT_TOPIC}", f"/provoke Luma, {ADULT_TOPIC}"):
        reply = await room.command(line)
        assert reply.refused and "can be wrong" in reply.text
    assert not room.notices and not await harness.stored()


async def test_a_harmless_question_beside_her_name_is_answered(room):
    await room.say("Luma, what are you wearing to the Halloween party?")
    await room.say("@Orin do you agree with Luma about The Second Sex?")
    assert room.speakers == ["Luma", "Orin"] and not room.notices
