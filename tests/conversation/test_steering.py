"""Moves, rescues and soft faults."""

import itertools

import numpy as np
import pytest

from bot.conversation.write.cue import MOVES
from bot.conversation.write.quality import Standard, reading_grade

VARIED = [
    "Rents rise when landlords own the whole street.",
    "A heron stood in the marsh all winter.",
    "The thermostat overshoots since the boiler is slow.",
    "My brother hid my crayons under his bed.",
    "The council voted to close the old bridge.",
    "Imagine a shop that sells used dreams.",
    "A mirror keeps no face for long.",
    "Bakers get up at three to light the ovens.",
    "Two ships passed the lighthouse in the fog.",
    "Chess players sweat more than you would guess.",
    "Violins are glued with hide so they can be opened.",
    "Glaciers carry boulders across whole countries.",
]
ABSTRACT = [
    "The ontology of emergence presupposes a relational epistemology of complexity.",
    "Sovereignty is the legitimation of institutional normativity and its contestation.",
    "Valuation reflects the commodification of temporality in the financial paradigm.",
    "Consciousness is the transcendence of embodiment in the intersubjectivity of language.",
]


async def steered(harness, model, replies, turns, **options):
    await harness.start(voices={"steering": True}, room={"provoke_turns": turns})
    model.say(*replies)
    room = await harness.room(**options)
    await room.command("/provoke What matters most?")
    return room, [(await harness.store.generations.get(turn.id)).why for turn in room.turns]


async def test_each_turn_gets_a_move_that_reaches_the_prompt_and_why(harness, model):
    room, reasons = await steered(harness, model, VARIED, 12)
    moves = [why["steer"]["move"] for why in reasons[1:]]
    assert len(set(moves)) >= 3 and all(first != second for first, second in itertools.pairwise(moves))
    assert all(MOVES[move][1] in prompt for move, prompt in zip(moves, model.prompts[1:], strict=True))
    assert {why["cause"] for why in reasons} == {"urge"}
    assert reasons[-1]["steer"]["reason"] in (await room.command("/why")).text


async def test_flattery_calls_a_challenge_from_the_most_distant_persona(harness, model):
    praise = [f"Yes, exactly, what a brilliant point! {text}" for text in VARIED[:3]]
    room, _ = await steered(harness, model, praise, 3)
    dialogue = room.dialogue
    distances = np.linalg.norm(dialogue.bodies.position - dialogue.messages[-1].position, axis=1)
    await room.command("/continue 1")
    assert room.speakers[-1] == harness.cast.names[distances.argmax()]
    assert "challenge, since the talk has turned to flattery" in (await room.command("/why")).text


async def test_when_the_talk_grows_abstract_luma_asks_and_the_next_explains(harness, model):
    room, reasons = await steered(harness, model, ABSTRACT + VARIED, 7)
    moves = [why["steer"] and why["steer"]["move"] for why in reasons]
    asked = moves.index("puzzle")
    assert (room.speakers[asked], moves[asked + 1]) == ("Luma", "explain")


@pytest.mark.parametrize("exact", [None, 21])
@pytest.mark.fault(14)
async def test_talk_that_goes_in_circles_is_challenged_and_then_rests(harness, model, exact):
    thanks = [f"Thank you all so much, friends, number {number}." for number in range(21)]
    room, reasons = await steered(harness, model, thanks, 21, exact_turns=exact)
    assert any(why["steer"] and "circles" in why["steer"]["reason"] for why in reasons)
    if exact:
        assert len(room.turns) == 21 and room.notices == []
    else:
        assert len(room.turns) < 14 and "going in circles" in room.notices[0].text
        spoken = len(room.turns)
        await room.command("/continue 2")
        assert len(room.turns) == spoken + 2


async def test_steering_can_be_switched_off(harness, model):
    await harness.start(room={"provoke_turns": 6})
    model.responder = lambda chat: f"Yes, exactly, brilliant, number {len(model.chats)}!"
    room = await harness.room()
    await room.command("/provoke Why?")
    assert [(await harness.store.generations.get(turn.id)).why["steer"] for turn in room.turns] == [None] * 6


@pytest.fixture
async def room(harness):
    settings = {"provoke_turns": 2, "follow_up_turns": 0}
    await harness.start(
        voices={"soft_retries": True},
        cast={"members": ["Elowen", "Luma", "Tala"]},
        room=settings,
    )
    return await harness.room()


GOOD, STOCK_QUESTION, OFF_LENS = (
    "Landlords profit. Who pays the rent?",
    "Landlords profit from rent. What do you think?",
    "Herons wade.",
)


@pytest.mark.parametrize(
    ("drafts", "posted"),
    [
        ([GOOD], GOOD),
        ([STOCK_QUESTION, GOOD], GOOD),
        ([STOCK_QUESTION, OFF_LENS], STOCK_QUESTION),
        ([OFF_LENS, ""], OFF_LENS),
    ],
)
async def test_a_soft_fault_earns_one_retry_and_the_best_draft_is_posted(room, model, drafts, posted):
    await room.command("/mute Luma")
    model.say("I begin.", *drafts)
    await room.command("/provoke @Elowen why?")
    assert (room.speakers[1], room.turns[1].text, len(model.chats)) == ("Tala", posted, 1 + len(drafts))


async def test_a_direct_answer_needs_no_question_but_luma_must_be_plain(room, model):
    model.say("Four.", ABSTRACT[0], "It is not fair.")
    await room.say("@Tala @Luma what is two and two?")
    assert [turn.text for turn in room.turns] == ["Four.", "It is not fair."]


async def test_a_ramble_stops_at_the_question_that_completes_the_turn(harness, model):
    turn = f"{' '.join(VARIED[:4])} Who would have guessed?"
    room, _ = await steered(harness, model, ["Let us begin.", f"{turn} {' '.join(VARIED[4:])}"], 2)
    made = await harness.store.generations.get(room.turns[1].id)
    assert room.turns[1].text == turn and VARIED[5] not in made.raw
    assert made.estimated and 80 < made.prompt_tokens < 120 and made.reply_tokens == len(made.raw.split())


async def test_a_move_said_back_in_the_first_person_is_a_leak(harness, model):
    def echo(chat):
        task = chat["messages"][1]["content"].splitlines()[-1]
        return (
            f"Well, {task[0].lower()}{task[1:].partition('.')[0]}, I think."
            if len(model.chats) == 2
            else None
        )

    model.responder = echo
    room, _ = await steered(harness, model, [], 2)
    assert len(model.chats) == 3 and not room.turns[1].text.startswith("Well")


def test_lifted_sentences_are_a_fault_and_can_be_dropped():
    standard = Standard([VARIED[0]], own_talk=True, anchor=False)
    draft = f"{VARIED[0]} {VARIED[1]} Why?"
    assert standard.faults(draft, on_lens=True) == ["repeats", "same opening"]
    assert standard.without_repeats(draft) == f"{VARIED[1]} Why?"


def test_the_reading_grade_follows_the_formula():
    # 6 words, 1 sentence, 6 syllables
    assert reading_grade("The cat sat on the mat.") == pytest.approx(0.39 * 6 + 11.8 - 15.59)
