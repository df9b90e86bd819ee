"""The patterns that hold a small model to a short turn, and the servers that do not take them."""

import json
import re

import pytest

from bot.debate.speech import a_question, shape
from bot.models.replies import chosen, unwrapped
from tests.fakes.model_server import Reply


@pytest.mark.parametrize(
    ("text", "fits"),
    [
        ("Fees raise 3.5% of it. Keep them.", True),
        ("Gebühren schaden. Über kurz oder lang!", True),
        ("罚款不好。应该取消。", True),
        ("One. Two. Three.", False),
        ("Fine.\nMood: calm.", False),
    ],
)
def test_the_shape_of_a_turn_knows_no_language(text, fits):
    assert bool(re.fullmatch(shape(2), text)) == fits


def test_a_closing_is_one_question():
    pattern = a_question("Which matters more,")
    assert re.fullmatch(pattern, "Which matters more, warm tea or sweet juice?")
    assert not re.fullmatch(pattern, "Which matters more, tea? I like both.")


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ('"Tea. Why?"\n', "Tea. Why?"),
        ('"Tea. Wh', "Tea. Wh"),
        (json.dumps('Zoë said "no".\nWhy?'), 'Zoë said "no".\nWhy?'),
        ('"Zo\\u00', "Zo"),
        ("Tea. Why?", "Tea. Why?"),
        ('```json\n"Tea. Why?"\n```', "Tea. Why?"),
        ('{"reply": "Tea. Why?"}', "Tea. Why?"),
        ('```json\n{\n  "turn": "Tea. Wh', "Tea. Wh"),
        ('{"a": "Tea", "b": "Why?"}', '{"a": "Tea", "b": "Why?"}'),
        ('"Know thyself," said the oracle.', '"Know thyself," said the oracle.'),
    ],
)
def test_a_reply_is_read_whether_or_not_the_server_kept_to_the_pattern(sent, read):
    assert unwrapped(sent) == read


@pytest.mark.parametrize(
    ("reply", "picked"),
    [
        ("B", "B"),
        ("b.", "B"),
        ("**Answer: A**", "A"),
        ("a person like that holds B", "B"),
        ("Not A or B", None),
        ("Hm", None),
    ],
)
def test_a_choice_is_read_from_a_reply_that_no_pattern_held(reply, picked):
    assert chosen(reply, "AB") == picked


async def provoked(harness, turns):
    """A length is asked for, so that a small model must reword its points."""
    room = {"provoke_turns": turns, "reply_words": 30}
    await harness.start(voices={"views": True}, model={"small": True}, room=room)
    room = await harness.room()
    await room.command("/provoke Should boredom be protected?")
    return room


async def test_a_reworded_point_is_held_to_a_shape_and_an_answer_is_free(harness, model):
    room = await provoked(harness, 2)
    assert [chat["format"]["pattern"] for chat in model.chats] == [shape(2)] * 2
    model.say("Use `ls`.")
    await room.say("@Orin how do I list files?")
    assert room.turns[2].text == "Use `ls`." and not model.chats[2].get("format")


async def test_a_server_that_refuses_patterns_is_asked_again_without(harness, model):
    model.responder = lambda chat: Reply(status=400) if chat.get("format") else None
    room = await provoked(harness, 2)
    assert len(room.turns) == 2 and not room.notices


async def test_a_passing_fault_does_not_cost_a_turn_its_pattern(harness, model):
    model.say(Reply(status=503))
    room = await provoked(harness, 1)
    assert len(room.turns) == 1 and [bool(chat.get("format")) for chat in model.chats] == [True] * 2
