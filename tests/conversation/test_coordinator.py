"""Who speaks, when, and how often: the table "When personas speak" in docs/talking.md."""

from itertools import pairwise

import pytest

from bot.rooms.base import Person
from storage import Post
from tests.support.harness import ADA, BEN, until


@pytest.fixture
async def room(harness):
    return await harness.room()


@pytest.fixture
async def quiet(harness):
    await harness.start(room={"follow_up_turns": 0, "reaction_turns": 0})
    return await harness.room()


async def test_a_provocation_buys_12_turns_and_nobody_speaks_twice_running(room, cast):
    await room.command("/provoke What do we owe the future?", ADA)
    assert len(room.turns) == 12 and set(room.speakers) == set(cast.names)
    assert all(first != second for first, second in pairwise(room.speakers))


async def test_each_persona_addressed_answers_once_in_order_and_sees_the_answer_before(room, model):
    model.say("Prices never lie.", "That is not fair.")
    post = await room.say("@Tala @Luma @tala your views?")
    assert room.speakers[:2] == ["Tala", "Luma"] and room.answered[:2] == [post, post]
    assert "(Tala) Prices never lie." in model.prompts[1]
    [added] = room.speakers[2:]
    assert added not in ("Tala", "Luma")


async def test_a_reply_addresses_its_target_and_a_person_lifts_the_bar_on_speaking_twice(quiet):
    await quiet.say("@Ilya hello")
    await quiet.say("but why?", reply_to=quiet.posts[quiet.turns[0].id])
    assert quiet.speakers == ["Ilya", "Ilya"]


async def test_a_mention_goes_ahead_of_the_circles_own_talk(harness, model):
    await harness.start(room={"provoke_turns": 3})
    room = await harness.room()
    model.hold("This draft is dropped.")
    await room.command("/provoke Why?", wait=False)
    await until(lambda: model.active)
    await room.say("@Luma quick, what is two and two?")
    assert room.speakers[0] == "Luma" and len(room.turns) == 4
    assert "This draft is dropped." not in [turn.text for turn in room.turns]


async def test_mentions_from_several_people_are_all_answered_in_order(quiet, model):
    gate = model.hold()
    posts = [
        await quiet.write(f"@{name} hello", by) for name, by in [("Orin", ADA), ("Orin", BEN), ("Sefi", ADA)]
    ]
    gate.set()
    await quiet.rested()
    assert (quiet.speakers, quiet.answered) == (["Orin", "Orin", "Sefi"], posts)
    assert len(model.chats) == 3


async def test_other_talk_is_neither_answered_nor_stored_while_no_dialogue_is_open(room, harness):
    await room.say("lovely weather")
    assert (room.turns, await harness.stored()) == ([], [])


async def test_other_talk_in_a_dialogue_gets_two_turns_led_by_the_fitting_persona(room):
    await room.say("@Ilya hello")
    room.turns.clear()
    await room.say("my landlord put the rent up again, where does all that money go?")
    assert len(room.turns) == 2 and room.speakers[0] == "Tala"


async def test_the_circle_waits_until_people_stop_typing(room, harness, model):
    await room.say("@Ilya hello")
    room.turns.clear()
    room.coordinator.typing(BEN.id)
    await room.write("my landlord put the rent up again, where does all that money go?")
    await room.waiting()
    assert room.turns == []
    harness.clock.advance(seconds=11)
    room.coordinator.conductor.wake()
    await room.rested()
    assert len(room.turns) == 2


async def test_the_circle_keeps_out_of_peoples_own_exchange(harness):
    await harness.start(room={"settle_seconds": 60, "follow_up_turns": 0})
    room = await harness.room()
    await room.say("@Ilya hello")
    for text, by in [("lunch?", ADA), ("sure", BEN), ("noon then", ADA), ("fine", BEN)]:
        await room.write(text, by)
    await room.rested()
    await room.say("@Luma are you there?")
    await room.say("did you see that?", to_people=True)
    await room.say("ha, yes", BEN)
    assert room.speakers == ["Ilya", "Luma"]


async def test_turns_are_paced_but_answers_are_not(harness, model):
    await harness.start(room={"pace_seconds": 600, "provoke_turns": 2, "follow_up_turns": 0})
    room = await harness.room()
    await room.command("/provoke Why?", wait=False)
    await until(lambda: len(model.chats) == 2)  # The second turn is drafted during the pause.
    await room.write("@Luma hello")
    await until(lambda: len(model.chats) == 4)
    await room.waiting()
    assert len(room.turns) == 2 and room.speakers[1] == "Luma"
    harness.clock.advance(seconds=601)
    room.coordinator.conductor.wake()
    await room.rested()
    assert len(room.turns) == 3 and len(model.chats) == 4


async def test_in_mentions_mode_personas_speak_only_when_addressed_or_provoked(harness):
    await harness.start(room={"mode": "mentions", "provoke_turns": 2})
    room = await harness.room()
    await room.say("@Luma hello")
    await room.say("and the rest of you?")
    assert room.speakers == ["Luma"]
    await room.command("/provoke Why?")
    assert len(room.turns) == 3


async def test_thirty_minutes_of_silence_end_a_dialogue(quiet, harness):
    await quiet.say("@Luma hello")
    harness.clock.advance(minutes=29)
    await quiet.say("still here")
    harness.clock.advance(minutes=31)
    quiet.coordinator.conductor.wake()
    await until(lambda: quiet.dialogue is None)
    await quiet.say("not stored")
    await quiet.say("@Luma hello again")
    assert [(m.text, m.dialogue) for m in await harness.stored("human")] == [
        ("@Luma hello", 1),
        ("still here", 1),
        ("@Luma hello again", 2),
    ]


@pytest.mark.fault(12)
async def test_personas_who_name_each_other_buy_no_turns(room, model):
    model.responder = lambda body: f"@Orin and @Tala, number {len(model.chats)}?"
    await room.say("@Orin hello")
    assert len(room.turns) == 2


@pytest.mark.fault(16)
async def test_a_persona_with_no_talkativeness_speaks_only_when_addressed(harness):
    await harness.start(cast={"personas": {"Tala": {"talkativeness": 0}}}, room={"provoke_turns": 14})
    room = await harness.room()
    await room.command("/provoke Who profits from high rents?")
    assert "Tala" not in room.speakers
    await room.say("@Tala you?")
    assert room.speakers[14] == "Tala"


async def test_a_cast_of_one_answers_and_does_not_talk_to_itself(harness):
    await harness.start(cast={"members": ["Luma"]})
    room = await harness.room()
    await room.command("/provoke Why?")
    await room.say("go on")
    assert room.speakers == ["Luma", "Luma"]
    assert "Why not" in (await room.command("/provoke Why not?", ADA)).text


@pytest.mark.parametrize("members", [["Luma"], ["Luma", "Orin"], []])
async def test_exact_turns_follow_every_message_and_everyone_addressed_answers(harness, members):
    await harness.start(cast={"members": members})
    room = await harness.room(exact_turns=3)
    counts = []
    for act in (room.command("/provoke Why?"), room.say("hm"), room.say("@Luma you?"), room.command("/why")):
        await act
        counts.append(len(room.turns))
    assert counts == [3, 6, 9, 9]


async def test_more_personas_than_exact_turns_all_answer(harness):
    room = await harness.room(exact_turns=1)
    await room.say("@Luma @Orin @Sefi hello")
    assert room.speakers == ["Luma", "Orin", "Sefi"]


async def test_a_message_seen_twice_is_stored_and_answered_once(quiet):
    for _ in range(2):
        await quiet.say("@Luma hello", post=Post("same"))
    assert quiet.speakers == ["Luma"]


async def test_rooms_share_the_model_in_turn_and_nothing_else(harness, model):
    await harness.start(room={"provoke_turns": 4})
    rooms = [await harness.room(name) for name in ("apples", "bricks", "clouds")]
    gate = model.hold()
    for room in rooms:
        await room.command(f"/provoke What about {room.name}?", wait=False)
    gate.set()
    for room in rooms:
        await room.rested()
    order = [[room.name for room in rooms if room.name in prompt] for prompt in model.prompts]
    assert all(len(names) == 1 for names in order) and model.most_active == 1
    assert len({names[0] for names in order[:3]}) == 3
    assert [len(room.turns) for room in rooms] == [4, 4, 4]


async def test_a_restart_changes_nothing_in_a_seeded_dialogue(harness, model):
    model.responder = lambda body: f"I draw number {body['options']['seed']}. And you?"

    async def dialogue(name, restart):
        room = await harness.room(name)
        await room.command("/provoke What is fair?")
        await room.command("/inject Luma: think of cake")
        if restart:
            await harness.start()
            room = await harness.room(name)
        await room.command("/continue 5")
        turns = [m for m in await harness.stored("persona") if m.room == room.id]
        return [(t.speaker, t.text, t.topic_interest, t.tone) for t in turns], model.prompts[-1]

    await harness.start(room={"provoke_turns": 4})
    assert await dialogue("straight", restart=False) == await dialogue("broken", restart=True)


async def test_answers_and_turns_still_owed_come_after_a_restart(harness, model):
    await harness.start(room={"provoke_turns": 4})
    room = await harness.room()
    model.hold()
    await room.command("/provoke @Sefi @Luma what now?", wait=False)
    await until(lambda: model.active)
    await harness.start()
    room = await harness.room()
    await room.rested()
    assert room.speakers[:2] == ["Sefi", "Luma"] and len(room.turns) == 4


async def test_after_a_long_outage_the_owed_answer_comes_and_the_old_talk_does_not(harness, model):
    room = await harness.room()
    model.hold()
    await room.command("/provoke @Sefi what now?", wait=False)
    await until(lambda: model.active)
    await harness.stop()
    harness.clock.advance(hours=5)
    room = await harness.room()
    await room.rested()
    assert room.speakers == ["Sefi"]


async def test_a_dialogue_survives_a_change_of_cast(quiet, harness, model):
    await quiet.say("@Luma hello")
    model.hold()
    await quiet.write("@Tala hello")
    await until(lambda: model.active)
    await harness.start(cast={"members": ["Luma", "Orin"]})
    room = await harness.room()
    await room.say("@Orin hello")
    assert (room.speakers, room.dialogue.id) == (["Orin"], 1)
    assert "Tala" in room.notices[0].text


async def test_a_person_with_a_personas_name_is_not_taken_for_it(quiet, model):
    await quiet.say("@Luma hello", Person("test:fake", "orin"))
    assert "(orin (human)) @Luma hello" in model.prompts[0]
