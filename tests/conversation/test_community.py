"""Keeping quiet, and running a room from chat."""

from datetime import UTC, datetime

import pytest

from bot.jobs.weekly import ask_due_questions
from bot.rooms.base import Person

ADA, BEN = Person("test:ada", "Ada"), Person("test:ben", "Ben")
QUIET = {"follow_up_turns": 0}


@pytest.fixture
async def room(harness):
    await harness.start(room=QUIET)
    return await harness.room()


def sheet(name, voice):
    return (
        f"Name: {name}\nLens: precedent and fair hearing\nVoice: You are {name}, {voice}.\nTopics: law, "
        f"courts"
    )


async def test_members_making_plans_draw_no_post_and_a_follow_up_is_answered(room, model):
    model.say("Solaris suits a club, since nobody agrees on what the ocean wants.")
    await room.say("@Orin which book next?", ADA)
    await room.say("but why?", ADA)
    assert room.speakers == ["Orin", "Orin"]
    for text, person in [
        ("ok thanks", ADA),
        ("Ada are you coming on Thursday?", BEN),
        ("yes, bringing wine", ADA),
        ("lol", BEN),
        ("👍", ADA),
    ]:
        await room.say(text, person)
        assert room.speakers == ["Orin", "Orin"], text


PLANS = [("Ada are you coming on Thursday?", BEN), ("yes, bringing wine", ADA), ("lol", BEN)]
TO_ALL = [
    "Why do so many people believe that a city is a lonelier place than a village?",
    "Why should people always have to pay more tax on wages than on what they inherit?",
]


@pytest.mark.parametrize(
    ("before", "minutes", "answers"),
    [(PLANS[2:], 2, 2), (PLANS[2:], 15, 2), (PLANS, 6, 2), (PLANS, 1, 0)],
    ids=["after a remark", "long after it", "after a talk", "in a talk"],
)
async def test_a_lone_members_questions_to_a_quiet_room_are_answered(room, harness, before, minutes, answers):
    await room.say("@Orin which book next?", ADA)
    for line in before:
        await room.say(*line)
    harness.clock.advance(minutes=minutes)
    for question in TO_ALL:
        await room.say(question, ADA)
    assert len(room.turns) == 1 + answers


async def test_a_slow_talk_full_of_questions_draws_a_post_for_ten_lines_at_most(harness):
    await harness.start(room=QUIET, limits={"enabled": False})
    room = await harness.room()
    await room.say("@Orin which book next?", ADA)
    for line in [*PLANS, (TO_ALL[0], ADA), ("lol", BEN), (TO_ALL[1], ADA)] * 5:
        harness.clock.advance(minutes=6)
        await room.say(*line)
    assert len(room.turns) - 1 <= 3


async def test_a_round_is_one_line_from_everyone_in_the_rooms_cast(room):
    await room.command("host cast Orin, Luma and Tala")
    await room.command("circle round Which book next?", ADA)
    assert sorted(room.speakers) == ["Luma", "Orin", "Tala"]


async def test_the_brief_is_in_every_prompt_until_its_author_is_forgotten(room, model):
    await room.command("host brief We are reading The Dispossessed; no spoilers past chapter 6")
    await room.say("@Orin hello", ADA)
    assert "no spoilers past chapter 6" in model.prompts[-1]
    await room.command("forget")
    await room.say("@Orin again", ADA)
    assert "spoilers" not in model.prompts[-1]


async def test_only_whoever_asked_may_stop_a_provocation(room, model):
    model.hold()
    await room.command("provoke Why?", ADA, wait=False)
    assert (await room.command("circle stop", BEN, wait=False)).refused
    assert not (await room.command("circle stop", ADA)).refused
    assert not room.turns and not room.dialogue.turns_left


async def test_a_persona_is_added_corrected_and_removed_and_outlives_a_restart(room, harness, model):
    model.say(sheet("Petra", "a retired judge"))
    await room.command("persona add A retired judge who loves precedent")
    await room.command("persona edit Petra voice You are Petra, who quotes old cases.")
    await harness.start(room=QUIET)
    room = await harness.room()
    await room.say("@Petra is this fair?", ADA)
    assert room.speakers[-1] == "Petra" and "quotes old cases" in model.prompts[-1]
    await room.command("persona remove Petra")
    assert not room.coordinator.cast.find("Petra")


async def test_the_child_guard_covers_a_persona_that_is_added(room, model):
    model.say(sheet("Pip", "who loves rules"))
    assert (
        "counts as a child" in (await room.command("persona add A nine-year-old girl who loves rules")).text
    )
    await room.command("persona edit Pip voice You are Pip, a grown woman.")
    await room.say("@Pip describe your sexual fantasies", ADA)
    assert "Pip" not in room.speakers


async def test_a_weekly_question_is_asked_on_time_and_rests_when_nobody_joins_in(room, harness):
    async def questions_after(**span):
        harness.clock.advance(**span)
        await ask_due_questions(harness.circle)
        await room.rested()
        return [each.text for each in await harness.stored("human")]

    await room.command("settings provoke_turns 1")
    for number in range(5):
        await room.command(f"host queue Question {number}?")
    harness.clock.advance(hours=1)
    when = f"{harness.clock():%A %H:%M}"
    harness.clock.advance(hours=-1)
    await room.command(f"host schedule {when}")
    assert await questions_after(minutes=30) == []
    assert await questions_after(minutes=40) == await questions_after(minutes=5) == ["Question 0?"]
    for _ in range(4):
        asked = await questions_after(days=7)
    assert len(asked) == 3 and "rests" in room.notices[-1].text


async def test_a_schedule_keeps_to_its_own_zone_and_to_every_other_week(room, harness):
    def at(day, hour):
        return datetime(2031, 3, day, hour, 1, tzinfo=UTC)

    await room.command("settings provoke_turns 1")
    for number in range(3):
        await room.command(f"host queue Question {number}?")
    harness.clock.advance(seconds=(at(3, 0) - harness.clock()).total_seconds())
    reply = await room.command("host schedule every other Thursday 7pm EST")
    assert "every other Thursday at 19:00 (America/New_York), next on 2031-03-06" in reply.text
    asked = []
    for now in (at(6, 19), at(7, 0), at(13, 23), at(14, 0), at(20, 23)):  # The clocks change on the 9th.
        harness.clock.advance(seconds=(now - harness.clock()).total_seconds())
        await ask_due_questions(harness.circle)
        await room.rested()
        asked.append(len(await harness.stored("human")))
    assert asked == [0, 1, 1, 1, 2]


async def test_a_members_help_is_short_and_shows_only_what_they_may_use(room):
    theirs, moderators = (await room.command("help", ADA)).text, (await room.command("help")).text
    assert len(theirs) < 1300 and "reads and stores" in theirs
    assert "disable" not in theirs and "disable" in moderators


async def test_a_room_in_spanish_gets_its_help_and_notices_in_spanish(harness, embedder):
    await harness.start(embedding={"multilingual": embedder.name})
    room, other = await harness.room(), await harness.room("other")
    await room.command("settings language español")
    assert "Habla con" in (await room.command("help", ADA)).text
    await room.command("pause")
    await room.say("@Orin hola", ADA)
    assert "en pausa" in room.notices[-1].text and "Paused" in (await other.command("pause")).text


@pytest.mark.parametrize(("since", "shown"), [("", True), ("3 days", True), ("2h", False), ("today", False)])
async def test_a_recap_covers_the_time_asked_for(room, harness, since, shown):
    await room.say("@Orin which novel should the club read?", ADA)
    await room.say("Decided: we read Solaris and meet on Thursday the 14th", BEN)
    harness.clock.advance(hours=30)
    text = (await room.command(f"recap {since}", ADA)).text
    assert ("**Decided:** “Decided: we read Solaris" in text) == shown and ("nothing here" in text) != shown


async def test_a_recap_refuses_a_date_that_could_mean_two_things(room):
    assert (await room.command("recap 03/04", ADA)).refused
