"""The form of the circle's own turns, and the first words that speakers are given."""

import json
import re

import numpy as np
import pytest

from bot.conversation._writing import form
from tests.conversation.test_steering import VARIED
from tests.fakes.model_server import Reply


@pytest.mark.parametrize(
    ("text", "fits"),
    [
        ("My mum says no. Why not?", True),
        ("My mum says it costs 3.50, which is a lot! Dad agrees. Who pays?", True),
        ("My mum says why? What if it rains?", True),
        ("Your mum says no. Why not?", False),
        ("My mum says no. That is all.", False),
        ("My mum says no. Dad too. Gran too. Why?", False),
        ("My mum says no. What do you think?", False),
        ("My mum says no.\nBo: Why not?", False),
    ],
)
def test_a_turn_has_its_first_words_a_few_sentences_and_a_question(text, fits):
    assert bool(re.fullmatch(form.pattern("My mum says", 130), text)) == fits


def test_a_larger_budget_allows_more_sentences():
    assert re.fullmatch(form.pattern(None, 300), "One. Two. Three. Four. Five. Why so many?")


@pytest.mark.parametrize("first", ["Dr. (No)? A+ $5 {x}|*", 'Say "hi"', "A\\d [b]"])
def test_first_words_stay_text_in_the_pattern(first):
    pattern = form.pattern(first, 130)
    plain = "[A-Z]" in pattern
    assert re.fullmatch(pattern, f"{'Tea' if plain else first} is best. Why not?")
    assert plain == (not first.startswith("Dr"))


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
    assert form.unwrapped(sent) == read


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
    assert form.chosen(reply, "AB") == picked


def test_no_opener_comes_twice_until_all_are_used(cast):
    said, rng, tala = [], np.random.default_rng(0), cast["Tala"]
    for move in ["challenge", "build"] * (len(tala.openers) // 2):
        said.append(form.opening(tala, move, "Orin", said, rng, in_voice=True))
    assert all(sum(opener.lower() in text.lower() for text in said) == 1 for opener in tala.openers)
    assert all(text.startswith(form.OBJECTIONS) and ", Orin. " in text for text in said[::2])


async def test_the_cue_names_a_thing_to_take_up_and_the_store_only_refers_to_it(harness, model):
    model.say("Nobody counts the hidden cost of silence. Who minds the rising price of bread?")
    await harness.start(cast={"members": ["Orin", "Tala"]})
    room = await provoked(harness)
    assert "speaking of the hidden cost of silence," in model.prompts[1]
    prompt, exact = await harness.store.generations.prompt(room.turns[1].id)
    assert exact and not any("silence" in part for part in prompt.user if isinstance(part, str))


async def provoked(harness, question="Is boredom worth protecting?", turns=2, **voices):
    await harness.start(voices={"form": True} | voices, room={"provoke_turns": turns, "follow_up_turns": 0})
    room = await harness.room()
    await room.command(f"/provoke {question}")
    return room


def first_words(chat):
    return "".join(re.findall(r'Begin "(.*)"$', chat["messages"][1]["content"]))


async def test_the_prompt_and_the_pattern_agree_and_an_answer_is_free(harness, model):
    model.responder = lambda chat: json.dumps(f"{first_words(chat)} wins. Who lost {len(model.chats)}?")
    room = await provoked(harness)
    for chat, turn in zip(model.chats, room.turns, strict=True):
        assert re.fullmatch(chat["format"]["pattern"], turn.text)
        assert any(opener.lower() in turn.text.lower() for opener in harness.cast[turn.speaker].openers)
    model.say("Use `ls`.")
    await room.say("@Orin how do I list files?")
    assert not model.chats[-1].get("format") and not first_words(model.chats[-1])


async def test_first_words_are_given_only_while_the_voices_need_them(harness, model):
    def in_voice(chat):
        name = re.findall(r"You are (\w+)", chat["messages"][1]["content"])[-1]
        topics = harness.cast[name].topics[len(model.chats) :][:3]
        return VARIED[0] if len(model.chats) == 6 else f"{', '.join(topics).capitalize()}. Why so?"

    model.responder = in_voice
    await provoked(harness, turns=8)
    assert [bool(first_words(chat)) for chat in model.chats] == [True] * 3 + [False] * 3 + [True] * 2


@pytest.mark.parametrize("question", ["Стоит ли беречь скуку?", "¿Por qué no es bueno el aburrimiento?"])
async def test_talk_in_another_language_has_no_form(harness, model, question):
    await provoked(harness, question)
    assert not any(chat.get("format") or first_words(chat) for chat in model.chats)


async def test_the_switch_and_a_hosts_note_lift_the_form(harness, model):
    await provoked(harness, form=False)
    assert not any(chat.get("format") for chat in model.chats)
    room = await provoked(harness, form=True)
    assert model.chats[-1]["format"]
    await room.command("/inject Answer in one word.")
    await room.command("/continue 1")
    assert not model.chats[-1].get("format")


async def test_a_server_that_refuses_patterns_is_asked_again_without(harness, model):
    model.responder = lambda chat: Reply(status=400) if chat.get("format") else None
    room = await provoked(harness)
    assert len(room.turns) == 2 and not room.notices


async def test_a_passing_fault_costs_a_turn_none_of_its_form(harness, model, monkeypatch):
    monkeypatch.setattr("bot.conversation._writing.writer.RETRY_SECONDS", 0)
    model.say(Reply(status=503), Reply("Half", ends="crash"))
    room = await provoked(harness, turns=1)
    assert len(room.turns) == 1 and [bool(chat.get("format")) for chat in model.chats] == [True] * 3


@pytest.mark.parametrize("scrap", ["Look into it, and end by asking why.", "Begin 'Orin, the rain' and ask."])
async def test_a_scrap_of_the_task_is_not_posted(harness, model, scrap):
    model.say(f"{VARIED[0]} {scrap}")
    room = await provoked(harness, turns=1)
    assert room.turns[0].text == VARIED[0]
