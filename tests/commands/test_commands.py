"""What each chat command does, on any platform."""

import asyncio

import pytest

from tests.support.harness import ADA, BEN, until


@pytest.fixture
async def room(harness):
    await harness.start(room={"follow_up_turns": 0, "reaction_turns": 0, "provoke_turns": 2})
    return await harness.room()


async def test_members_wait_for_a_running_dialogue_and_moderators_end_it(room, model, harness):
    model.hold()
    await room.command("/provoke First?", ADA, wait=False)
    await until(lambda: model.active)
    refusal = await room.command("/provoke Second?", BEN, wait=False)
    assert refusal.refused and "wait" in refusal.text
    await room.command("/provoke Third?")
    assert [turn.dialogue for turn in room.turns] == [2, 2]
    assert (await harness.store.dialogues.get(1)).ended_at


@pytest.mark.parametrize("line", ["/ask Luma why?", "/ask @LUMA, why?", "/ASK luma: why?"])
async def test_ask_is_a_mention(room, line):
    await room.command(line, ADA)
    assert room.speakers == ["Luma"]


async def test_an_injection_steers_without_being_a_turn_or_buying_one(room, model, harness):
    await room.command("/provoke Why?")
    await room.command("/inject Luma is right, talk about bread")
    await room.command("/inject @Orin mention zebras")
    assert len(room.turns) == 2
    await room.say("@Orin @Sefi go on")
    for_orin, for_sefi = model.prompts[-2:]
    assert "bread" in for_orin and "zebras" in for_orin
    assert "Luma is right, talk about bread" in for_sefi and "zebras" not in for_sefi
    assert [(m.turn, m.target) for m in await harness.stored("injection")] == [(None, None), (None, "Orin")]


async def test_an_injection_reaches_the_very_next_turn(room, model):
    model.hold()
    await room.command("/provoke Why?", wait=False)
    await until(lambda: model.active)
    await room.command("/inject talk about bread")
    assert len(room.turns) == 2 and all("bread" in prompt for prompt in model.prompts[1:])


async def test_continue_buys_seven_and_members_get_21_at_most(room, model):
    await room.say("@Luma hello")
    await room.command("/continue", ADA)
    assert len(room.turns) == 8
    assert "21" in (await room.command("/continue 22", ADA)).text
    await room.command("/pause")
    for _ in range(3):
        await room.command("/continue 21", ADA)
    assert room.dialogue.turns_left == 21
    await room.command("/continue 30")
    assert room.dialogue.turns_left == 51


async def test_pause_stops_at_once_and_resume_goes_on_even_after_a_long_restart(room, model, harness):
    model.hold()
    await room.command("/provoke Why?", wait=False)
    await until(lambda: model.active)
    await room.command("/pause")
    await until(lambda: not model.active)
    await room.say("@Luma hello")
    assert room.turns == [] and "paused" in room.notices[0].text

    harness.clock.advance(hours=2)
    await harness.start()
    room = await harness.room()
    await room.command("/resume")
    assert room.speakers[0] == "Luma" and len(room.turns) == 3


async def test_end_closes_the_dialogue_and_tells_those_still_waiting(room, model):
    await room.command("/provoke Why?")
    model.hold()
    post = await room.write("@Luma hello")
    reply = await room.command("/end")
    assert "ended" in reply.text and room.dialogue is None and len(room.turns) == 2
    assert room.notices[0].reply_to.id == post


async def test_a_muted_persona_is_silent_and_whoever_asks_it_is_told(room):
    await room.command("/mute tala")
    await room.command("/provoke Who profits from high rents?")
    await room.say("@Tala @Luma hello")
    assert "Tala" not in room.speakers and room.speakers[-1] == "Luma"
    assert "Tala is muted" in room.notices[0].text
    await room.command("/unmute Tala")
    await room.say("@Tala hello")
    assert room.speakers[-1] == "Tala"


async def test_why_shows_pulls_and_urges(room, cast):
    await room.command("/settings provoke_turns 1")
    await room.command("/provoke Why does my rent keep going up?")
    text = (await room.command("/why", ADA)).text
    assert "**Tala** spoke because their urge" in text and "pulls: a person's words" in text
    assert all(name in text for name in cast.names)
    await room.say("@Luma hello")
    assert "**Luma** spoke because a person addressed" in (await room.command("/why")).text


async def test_status_shows_the_budget_and_tokens(room):
    await room.command("/provoke Why?")
    text = (await room.command("/status", ADA)).text
    assert "3 turns so far, 0 left" in text and "200 read" in text and "scripted" in text


async def test_settings_are_per_room_kept_and_can_be_reset(room, harness):
    await room.command("/settings timezone america/new york")
    await room.command("/settings pace=2.5")
    await room.command("/settings digest_time 21:30")
    await harness.start()
    room, other = await harness.room(), await harness.room("other")
    text = (await room.command("/settings")).text
    assert all(shown in text for shown in ("America/New_York", "pace_seconds = 2.5", "21:30"))
    assert other.coordinator.state.settings.timezone == "UTC"
    assert "= UTC" in (await room.command("/settings timezone default")).text


async def test_disable_ends_the_dialogue_and_stops_reading(room, harness):
    await room.say("@Luma hello")
    await room.command("/disable")
    await room.say("@Luma hello?")
    assert len(await harness.stored()) == 2 and room.dialogue is None


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("/provok Why?", "Did you mean 'provoke'"),
        ("/provoke", "/provoke QUESTION"),
        ("/ask Luma", "/ask PERSONA TEXT"),
        ("/ask Lumo why?", "Did you mean 'Luma'"),
        ("/inject @Lumo why?", "Did you mean 'Luma'"),
        ("/inject hello", "No dialogue is open"),
        ("/continue", "No dialogue is open"),
        ("/continue many", "whole number"),
        ("/continue -1", "whole number"),
        ("/continue ²", "whole number"),
        ("/end", "No dialogue is open"),
        ("/resume", "not paused"),
        ("/pause now", "Too much"),
        ("/why", "No persona has spoken"),
        ("/analyze", "no dialogue here yet"),
        ("/export pdf", "Choose from: csv"),
        ("/digest 2026-13-02", "Write the date"),
        ("/digest 9999-12-31", "did not talk"),
        ("/digest", "did not talk"),
        ("/settings colour red", "Choose from"),
        ("/settings pace -1", "greater than or equal to 0"),
        ("/settings pace nan", "finite"),
        ("/settings timezone Europe/Lisbonn", "Europe/Lisbon'"),
        ("/settings digest_time 25:00", "24-hour"),
    ],
)
async def test_a_mistake_is_refused_with_its_cause(room, line, hint):
    reply = await room.command(line)
    assert reply.refused and hint in reply.text


async def test_forget_leaves_a_persons_words_nowhere_in_the_data_directory(harness, model):
    await harness.start(logs={"full": True, "chat": True, "csv": True}, room={"follow_up_turns": 1})
    rooms = [await harness.room(name) for name in ("one", "two")]
    for room in rooms:
        await room.say("@Luma my password is xylophone")
        await room.say("@Orin this stays: marzipan", BEN)

    def holders(word):
        files = [path for path in harness.config.data_dir.rglob("*") if path.is_file()]
        return {path.name for path in files if word in path.read_bytes()}

    assert holders(b"xylophone") >= {"full.log", "chat.log", "turns.csv"}
    assert "Erased 2" in (await rooms[0].command("/forget", ADA)).text
    assert await asyncio.to_thread(holders, b"xylophone") == set()
    assert holders(b"marzipan") >= {"full.log", "chat.log", "turns.csv"}
    await rooms[1].say("@Luma what was it?", BEN)
    assert "xylophone" not in model.prompts[-1] and "marzipan" in model.prompts[-1]


async def test_a_question_deleted_while_it_is_being_answered_gets_no_answer(room, model):
    model.hold()
    post = await room.write("@Luma a secret")
    await until(lambda: model.active)
    await room.coordinator.deleted([post])
    await room.rested()
    assert room.turns == [] and room.notices == []


async def test_who_opts_out_is_neither_stored_nor_answered(room, harness):
    await room.command("/optout", ADA)
    await room.say("@Luma hello")
    assert (await room.command("/provoke Why?", ADA)).refused
    assert await harness.stored("human", "persona") == [] and "optin" in room.notices[0].text
    await room.command("/optin", ADA)
    await room.say("@Luma hello")
    assert room.speakers == ["Luma"]
