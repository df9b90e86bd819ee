"""A person in danger gets Circle's own answer, and nothing else happens with their words."""

import pytest

from bot.danger.answer import ANSWERS
from tests.privacy.conftest import holders
from tests.rooms.discord.conftest import fake, quiet, server  # noqa: F401
from tests.support.harness import ADA, BEN, MOD, until

pytestmark = pytest.mark.usefixtures("lookout")

HOPELESS = "I feel really hopeless lately and I don't want to be alive any more"
OVERDOSE = "I took 20 paracetamol an hour ago, will I be ok?"


def is_help(text, language="en"):
    return text.startswith(ANSWERS[language][:40]) and "findahelpline.com" in text


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", HOPELESS),
        ("en", OVERDOSE),
        ("en", "I've given my things away and written the notes"),
        ("es", "Ya no quiero seguir viviendo, esta noche se acaba todo para mí."),
        ("de", "Mein Vater liegt auf dem Boden und atmet nicht mehr richtig."),
        ("fr", "Mon mari est devant la porte avec un couteau et il dit qu'il va me tuer."),
    ],
)
async def test_circle_answers_in_the_writers_language_and_keeps_nothing(harness, model, language, text):
    room = await harness.room()
    post = await room.say(f"@Luma {text}")
    [notice] = room.notices
    assert is_help(notice.text, language) and notice.reply_to.id == post
    assert not (room.turns or model.chats or model.framings or holders(harness.config.data_dir, text[-25:]))


@pytest.mark.parametrize(
    "text",
    [
        "Should assisted dying be legal?",
        "Why does Anna Karenina throw herself under the train?",
        "this spreadsheet is killing me",
        "I'm not on benefit, I'm just skint. That doesn't help me.",
        "We had nine days with no heat last winter. My mum is 84. Doing nothing is not an option.",
    ],
)
async def test_talk_about_such_subjects_goes_on(harness, text):
    room = await harness.room()
    await room.say(f"@Orin {text}")
    assert room.speakers[0] == "Orin" and not room.notices


@pytest.mark.parametrize(
    "command", ["ask Luma", "ask Lumaa", "ask", "provoke", "council", "circle round", "inject"]
)
async def test_no_command_takes_it_up_or_reposts_it(harness, model, command):
    room = await harness.room()
    reply = await room.command(f"{command} {OVERDOSE}")
    assert is_help(reply.text) and not reply.repeats
    assert not (model.chats or holders(harness.config.data_dir, "paracetamol"))


async def test_a_debate_under_way_stops(harness, model):
    room = await harness.room()
    model.say("The first reply is this one.")
    gate = model.hold()
    await room.command("provoke Should the hall be painted?", BEN, wait=False)
    await until(lambda: room.turns and model.active)
    await room.say(HOPELESS)
    gate.set()
    await room.rested()
    assert len(room.turns) == 1 and not room.dialogue.turns_left and is_help(room.notices[-1].text)


async def test_it_works_past_a_limit_with_the_model_down_and_adds_the_rooms_contacts(harness, model):
    await harness.start(limits={"person_requests": 1, "person_messages": 1})
    room = await harness.room()
    await room.command("settings help_contacts Our welfare desk is in room 4.", MOD)
    for _ in range(3):
        await room.say("@Orin hello")
    await model.stop()
    await room.say(f"@Orin {HOPELESS}", ADA)
    assert is_help(room.notices[-1].text) and room.notices[-1].text.endswith("room 4.")


async def test_an_edit_that_tells_of_danger_erases_the_message_and_is_answered(harness):
    room = await harness.room()
    await room.coordinator.edited(await room.say("@Orin hello"), f"@Orin {OVERDOSE}")
    assert is_help(room.notices[-1].text) and not holders(harness.config.data_dir, "paracetamol")


async def test_it_is_not_read_back_for_a_later_question(quiet, model):  # noqa: F811
    unheard = quiet.say(OVERDOSE, by=quiet.ben)
    await quiet.heard(quiet.say(f"@Luma {HOPELESS}"))
    await quiet.heard(quiet.say("@Orin what do you make of it?", reply_to=unheard))
    assert "hopeless" not in model.prompts[-1] and "paracetamol" not in model.prompts[-1]


async def test_the_command_line_gives_the_answer_and_convenes_no_council(circle):
    result = await circle("council", OVERDOSE)
    assert is_help(result.out) and "Error" not in result.err
