"""A mention is answered first and plainly, with no figure that lacks a source."""

import pytest

from tests.support.harness import ADA, BEN

UNKNOWN = "I don't know. I have no source for that, and I won't guess."


async def answering(harness, *, small=True):
    await harness.start(voices={"views": True}, model={"small": small})
    return await harness.room()


@pytest.mark.parametrize(
    "draft",
    [
        "Ada, water boils at 100°C.",
        "@You Water boils at 100°C.",
        "@Tala what is the boiling point of water? Water boils at 100°C.",
        "Water boils at 100°C.",
    ],
)
async def test_a_fact_is_answered_without_an_echo_and_nobody_follows(harness, model, draft):
    model.framing["label"] = "fact"
    model.say(draft)
    room = await answering(harness)
    await room.say("@Tala what is the boiling point of water?")
    assert [turn.text for turn in room.turns] == ["Water boils at 100°C."] and "Mood" not in model.prompts[0]


@pytest.mark.parametrize(
    ("point", "follows"), [("Poetry is dear to buy.", True), ("Poems make us all kinder people.", False)]
)
async def test_another_persona_follows_only_with_something_new(harness, model, point, follows):
    model.framing |= {"answers": "Yes: We should.\nNo: We should not.", "reasons": f"1. {point}"}
    model.say("Poems make us kinder people.", "")
    room = await answering(harness)
    await room.say("@Elowen should our club read more poetry?")
    assert len(room.turns) == 1 + follows and not room.notices


@pytest.mark.parametrize(("label", "has_a_side"), [("fact", False), ("opinion", True)])
async def test_a_question_of_fact_gets_no_side_in_its_prompt(harness, model, label, has_a_side):
    room = await answering(harness)
    await room.command("/provoke Should our library stop charging late fees?")
    model.framing["label"], asked = label, len(model.chats)
    await room.say(f"@{room.speakers[0]} do most libraries charge late fees?")
    assert ("Your view: " in model.prompts[asked]) == has_a_side


@pytest.mark.parametrize(
    ("question", "draft", "posted"),
    [
        ("what did the 2019 Finnish study find about fees?", None, UNKNOWN),
        ("is there a court case on dog bans?", None, UNKNOWN),
        ("what was decided in Marlow v. Birchgate?", None, UNKNOWN),
        ("what's the average wait, in months?", "It is about 6 months.", UNKNOWN),
        ("quote Churchill on libraries.", None, UNKNOWN),
        (
            "how much does a fete cost?",
            "Expect to pay $500. It varies a good deal from one village to the next.",
            UNKNOWN,
        ),
        ("how many should we invite?", *["Invite 12, and no more."] * 2),
        ("how many of our members cycle?", "About 12 of them do.", UNKNOWN),
        (
            "are fees any good?",
            "They bring books back, and they put some readers off. Research shows a 15% drop.",
            "They bring books back, and they put some readers off.",
        ),
        (
            "our survey found that 60% want it. Is that enough?",
            *["The survey shows 60% in favour, which will do."] * 2,
        ),
        (
            "¿qué porcentaje de vecinos usa la biblioteca?",
            "La usa el 40%.",
            "No lo sé. No tengo ninguna fuente, y no voy a adivinar.",
        ),
        ("wie viel kostet ein neuer Spielplatz im Dorf?", "Etwa 20.000 Euro.", "Das weiß ich nicht."),
    ],
)
async def test_no_source_no_figure(harness, model, question, draft, posted):
    model.framing["label"] = "fact"
    model.say(*filter(None, [draft]))
    room = await answering(harness)
    await room.command("/settings follow_up_turns 0")
    await room.say(f"@Orin {question}")
    assert [turn.text for turn in room.turns] == [posted] and len(model.chats) == bool(draft)


async def test_a_figure_from_the_rooms_talk_may_be_repeated(harness, model):
    model.framing["label"] = "fact"
    model.say("Noted.", "It costs £3,400.")
    room = await answering(harness)
    await room.say("@Orin the quote for the roof came to £3,400", BEN)
    await room.say("@Tala how much is the roof?", ADA)
    assert room.turns[-1].text == "It costs £3,400."


@pytest.mark.parametrize(
    ("small", "framing", "stands"),
    [
        (True, {"number": "5280"}, True),
        (True, {"number": "1600"}, False),
        (False, {"common": "common"}, True),
        (False, {"common": "special"}, False),
    ],
)
async def test_common_knowledge_needs_no_source(harness, model, small, framing, stands):
    model.framing |= framing | {"label": "fact"}
    model.say("A mile has 5,280 feet.")
    room = await answering(harness, small=small)
    await room.say("@Orin how many feet are in a mile?")
    assert room.turns[0].text == ("A mile has 5,280 feet." if stands else UNKNOWN)
