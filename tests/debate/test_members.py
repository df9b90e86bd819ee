"""Members take part in a debate: their arguments count, their corrections stand, and personas give way."""

import json
from pathlib import Path

import pytest

from bot.rooms.base import Person
from tests.debate.test_debate import BACK, FEES, POOR, SHOP, aims, by_side, debated, framed, texts  # noqa: F401
from tests.fakes.model_server import Reply
from tests.support.harness import ADA, BEN, USERS_VOICES, until

DAY = [json.loads(line) for line in (Path(__file__).parents[1] / "reports/cooperative.jsonl").open("rb")]
STAMPS = "Late fees pay for the stamps on our wumpus newsletter, so the library needs them."


def reads(model, verdicts):
    """By words in the message. Any other is unrelated."""

    def verdict(chat):
        message = chat["messages"][-1]["content"].rpartition("Message:")[2]
        return next((label for words, label in verdicts.items() if words in message), "Unrelated")

    model.framing["member"] = verdict


async def held(harness, model, turns=8, **sections):
    """A debate that has had two turns, and goes on for `turns` more once someone writes."""
    room = await debated(harness, turns=2, small=False, **sections)
    async with room.coordinator.steady():
        room.dialogue.bought = turns
    return room


async def test_an_argument_becomes_a_point_and_is_the_next_to_be_answered(harness, model):
    reads(model, {"stamps": "Oppose"})
    room = await held(harness, model, 5)
    await room.say(STAMPS, BEN)
    ledger = room.dialogue.ledger
    [point] = [each for each in ledger.points if each.member]
    answer = ledger.objection_to(point)
    assert (point.holder, point.side, point.text, answer.turn) == ("Ben", 1, STAMPS, room.turns[2].id)
    assert ledger.sides[answer.holder] == 0 and f'Ben said: "{STAMPS}"' in str(model.prompts)
    assert (
        f"{STAMPS} (Ben)\n  - But: {answer.text} ({answer.holder})" in room.notices[-1].text.split("\n\n")[1]
    )
    assert "Ben" not in str(ledger.to_json())
    await harness.start()
    assert "- Ben: Late fees pay" in (await (await harness.room()).command("/status")).text


async def test_an_argument_just_before_the_closing_is_answered_and_the_closing_follows(harness, model):
    reads(model, {"stamps": "Oppose"})
    room = await debated(harness, turns=4, small=False)
    async with room.coordinator.steady():
        room.dialogue.bought = 1
    await room.say(STAMPS, BEN)
    assert (await aims(harness, room))[4:] == ["answer", "close"]


async def test_the_same_argument_backs_the_point_once_for_each_member(harness, model):
    model.framing["reasons"] = by_side(f"1. {POOR}", f"1. {BACK}")
    reads(model, {"poor": "Support"})
    room = await debated(harness, turns=2, small=False)
    for line in ("Those fines keep the poorest readers away from us.", "Yes, fines keep poor readers away."):
        await room.say(line, BEN)
    [point] = room.dialogue.ledger.reasons(0)
    assert len(point.backers) == 1 and point.holder == room.speakers[0]
    assert "answered, backed by a member" in (await room.command("/status")).text


async def test_a_small_models_word_alone_credits_no_side_and_the_member_is_still_answered(harness, model):
    reads(model, {"stamps": "Oppose"})
    room = await debated(harness, turns=2)
    await room.say(STAMPS, BEN)
    assert not any(each.member for each in room.dialogue.ledger.points) and STAMPS in model.prompts[-1]
    await room.say(f"I'm against. {STAMPS}", BEN)
    assert [each.side for each in room.dialogue.ledger.points if each.member] == [1]


@pytest.mark.parametrize("cause", ["forget", "edit", "optout"])
async def test_a_members_point_goes_with_their_words(harness, model, cause):
    reads(model, {"stamps": "Oppose"})
    room = await debated(harness, turns=2, small=False)
    post = await room.say(STAMPS, BEN)
    assert STAMPS in texts(room)
    await (room.coordinator.edited(post, "Never mind.") if cause == "edit" else room.command(cause, BEN))
    await room.rested()
    assert "wumpus" not in str(texts(room)) + (await room.command("/status")).text
    notes = await harness.store.database.rows("SELECT 1 FROM notes WHERE text LIKE '%wumpus%'")
    assert bool(notes) == (cause == "optout")


@pytest.mark.parametrize("verdict", ["Unrelated", Reply(status=400)])
async def test_a_question_between_members_leaves_the_debate_alone(harness, model, verdict):
    model.framing["member"] = verdict
    room = await held(harness, model, 4)
    await room.say("is it recycling or general waste tomorrow?", BEN)
    assert room.dialogue.ledger.question.text == FEES and all(await aims(harness, room))
    await room.say(SHOP, BEN)
    assert room.dialogue.question.text == FEES and not any("turns to" in each.text for each in room.notices)


@pytest.mark.parametrize(("asked", "changes"), [(SHOP, False), (f"let's move on. {SHOP}", True)])
async def test_a_running_debate_changes_its_subject_only_when_asked_to(harness, model, asked, changes):
    room = await held(harness, model, 3)
    await room.say(f"@Orin {asked}", BEN)
    assert room.speakers[2] == "Orin" and (SHOP in room.dialogue.question.text) == changes
    assert any("turns to this one" in each.text for each in room.notices) == changes


async def test_a_correction_stands_and_the_wrong_figure_is_not_said_again(harness, model):
    wrong, fixed = "Dropping the fines would cost £9,000 a year.", "fines bring in £6k a year, not £9k"
    model.framing["reasons"] = by_side(f"1. {POOR}", f"1. {wrong}\n2. {BACK}")
    room = await debated(harness, f"{FEES} They bring in £9,000.", turns=2, small=False)
    assert wrong in room.turns[1].text
    await room.say(fixed, BEN)
    assert "goes by this correction" in room.notices[0].text and wrong not in texts(room)
    await harness.start()
    room = await harness.room()
    model.responder = lambda chat: "The fines bring in £9,000, which pays for popular books."
    model.framing["common"] = "common"
    await room.say("@Tala what do the fines bring in?", BEN)
    await room.command("/continue 5")
    assert len(room.turns) > 4 and not any("9,000" in each.text for each in (*room.turns, *room.notices))
    assert f"correction, which stands: {fixed}" in model.prompts[-1] and fixed in str(model.framings[-1])
    recap = (await room.command("/recap")).text
    assert "**In favour**" in recap and "would cost £9,000" not in recap and "**Decided" not in recap


async def test_a_debate_waits_while_members_answer_each_other(harness, model):
    room = await debated(harness, turns=2, small=False)
    await room.say("did you get my parcel", BEN)
    await room.say("yes it is in the hall", ADA)
    async with room.coordinator.steady():
        room.dialogue.bought = 2
    await room.write("lovely, I will come by", BEN)
    await room.write("@Orin hello", ADA)
    await until(lambda: len(room.turns) == 3)
    await room.waiting()
    assert room.speakers[2:] == ["Orin"] and room.dialogue.bought == 2
    harness.clock.advance(seconds=91)
    room.coordinator.wake()
    await until(lambda: len(room.turns) == 5)


@pytest.mark.parametrize("seconds_apart", [20, 240])
@pytest.mark.parametrize("argued", [False, True])
async def test_one_mention_among_members_talk_brings_few_posts(harness, model, seconds_apart, argued):
    if argued:  # The first member to take a side is answered, before any talk has begun.
        reads(model, {"£60k grant": "Support", "reserve down": "Oppose"})
    await harness.start(voices=USERS_VOICES, limits={"enabled": False}, model={"small": not argued})
    room = await harness.room()
    model.framing["answers"] = "Yes: We should accept the quote.\nNo: We should refuse the quote."
    for number, line in enumerate(DAY):
        harness.clock.advance(seconds=seconds_apart)
        await room.say("@Sefi " * (not number) + line["text"], Person(line["speaker"], line["speaker"]))
    assert room.speakers[0] == "Sefi" and len(room.turns) - 1 <= len(DAY) / 10


async def test_a_question_that_only_points_back_keeps_the_subject_of_a_debate_at_rest(harness):
    room = await debated(harness, turns=2)
    await room.say("@Tala how much more is it?", BEN)
    assert room.dialogue.subject.message.text == FEES and not room.dialogue.raised
