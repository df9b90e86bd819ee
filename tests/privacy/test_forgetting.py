"""What `forget` and an edit must take, and what they must leave."""

import asyncio

import pytest

from bot.rooms.base import AT_THE_CONSOLE, YOU, Person
from storage import Note
from tests.privacy.conftest import holders
from tests.privacy.test_erasure import NOW, Talk
from tests.support.harness import ADA, BEN, until


@pytest.fixture
async def talk(store):
    return await Talk(store).begin()


@pytest.mark.parametrize(
    ("forgotten", "answer"),
    [
        (
            "Was ist der Grund, warum man die Frage nicht mit Geld löst?",
            "Die Frage ist ein System, der Grund, warum man mit Kosten umgeht.",
        ),
        (
            "¿Por qué la gente no quiere hablar de los problemas del país?",
            "La gente del pueblo quiere los ríos.",
        ),
        (
            "Pourquoi les gens ne sont pas dans une ville avec nous ?",
            "Les arbres sont dans une forêt, avec des gens.",
        ),
        ("Почему люди не могут это делать?", "Люди могут всё, но это трудно."),
        ("我们为什么没有时间？", "我们没有别的办法，时间很紧。"),
        ("good morning", "Good morning, and a good one it is."),
        ("sounds great", "That sounds like a great river."),
        ("Danke", "Danke, das ist eine gute Frage."),
        ("It doesn't work, does it?", "It doesn't flow, and it does not work."),
    ],
)
async def test_everyday_words_stay_in_an_answer_to_someone_else(talk, store, forgotten, answer):
    said = await talk.person(forgotten, "Zebedee")
    await talk.person("?", "Ben")
    turn = await talk.persona(answer)
    await store.people.erase([said.id])
    assert await talk.text(turn) == answer


@pytest.mark.parametrize(
    ("name", "forgotten", "answer"),
    [
        ("Zed", "Ich habe Angst vor dem Zahnarzt Quirin.", "Der Zahnarzt ist Quirin."),
        ("Zed", "Yesterday I met John in London.", "So John is in London."),
        ("Will", "why?", "It will pass, Will."),
        ("Zed", "I have cancer and am pregnant", "Cancer, and pregnant too."),
        ("Zed", "no quiero estar en esta casa", "Dijo: no quiero estar en esta casa."),
    ],
)
async def test_one_that_repeats_rare_words_a_name_or_a_run_goes(talk, store, name, forgotten, answer):
    said = await talk.person(forgotten, name)
    await talk.person("?", "Ben")
    turn = await talk.persona(answer)
    await store.people.erase([said.id])
    assert await talk.text(turn) is None


async def test_a_person_called_you_takes_no_turn_that_says_you(talk, store):
    said = await talk.person("why?", "You")
    turn = await talk.persona("You may be right. You never know.", answering=await talk.person("?", "Ben"))
    await store.people.erase([said.id])
    assert await talk.text(turn) == turn.text


async def test_a_long_licence_takes_no_answer_that_merely_shares_its_subject(talk, store):
    clause = "This written contract protects you: the owner grants a licence, and accepts no liability. "
    said = await talk.person(clause * 40)
    asked = await talk.person("Do I need something on paper?", "Ben")
    turn = await talk.persona("A written contract protects both: ask the owner for one.", answering=asked)
    await store.people.erase([said.id])
    assert await talk.text(turn) == turn.text


async def test_words_go_though_a_voice_has_them_too_and_personas_names_stay(harness, model, talk, store):
    await talk.persona("Hello.", "You are Orin, and love your xylophone.")
    said = await talk.person("I stole a xylophone.")
    turn = await talk.persona("A xylophone!")
    await store.people.erase([said.id])
    assert await talk.text(turn) is None

    room = await harness.room(exact_turns=1)
    model.say("Perhaps she is.", "Better ask Nyra.")
    await room.say("@Orin is Nyra right?")
    await room.say("@Orin who knows?", BEN)
    await room.command("forget", ADA)
    assert (await harness.stored("persona"))[-1].text == "Better ask Nyra."


@pytest.mark.parametrize(
    ("edited", "left"),
    [
        ("Is the zoo on Tuesday not a bad idea?", {"plain", "repeats"}),
        ("Is teh zoo on Friday not a bad idea?", {"plain"}),
        ("never mind", {"plain"}),
    ],
)
async def test_an_edit_takes_the_summary_and_only_the_journals_that_repeat_what_it_removed(
    talk, store, edited, left
):
    said = await talk.person("Is teh zoo on Tuesday not a bad idea?")
    notes = {
        name: await store.notes.add(Note(talk.dialogue, said.id, text, NOW, persona))
        for name, text, persona in (
            ("plain", "I still wonder about the cages, and not the gates.", "Orin"),
            ("repeats", "Tuesday stays with me.", "Luma"),
            ("summary", "The zoo is not liked.", None),
        )
    }
    await store.people.edit(said.id, edited)
    assert {name for name, note in notes.items() if await store.notes.get(note.id)} == left


async def test_a_message_on_its_way_in_elsewhere_is_forgotten_too_and_a_later_one_is_kept(harness):
    here, there = await harness.room(), await harness.room("other")
    written = harness.clock()
    await asyncio.gather(there.write("@Orin my xylophone"), here.command("forget", ADA))
    await there.say("@Orin my zither", time=written)
    assert not holders(harness.config.data_dir, "xylophone", "zither", ADA.id)
    await there.say("@Orin my marzipan")
    harness.clock.advance(hours=-1)
    await there.say("@Orin my nougat")
    assert [each.text for each in await harness.stored("human")] == ["@Orin my marzipan", "@Orin my nougat"]


@pytest.mark.parametrize("views", [False, True])
async def test_a_forgotten_question_ends_its_talk_and_no_reply_takes_its_place(harness, model, views):
    await harness.start(voices={"views": views})
    room = await harness.room()
    model.say("The first reply is this one?", "The second is here.")
    model.hold()
    await room.command("provoke Should Quillfeather sell the xylophone?", ADA, wait=False)
    await until(lambda: len(room.turns) == 2 and model.active)
    await room.command("forget", ADA)
    assert len(room.turns) == 2 and room.dialogue.turns_left == 0
    assert "has been erased" in (await room.command("continue", BEN)).text
    digest = (await room.command("digest")).text
    assert "Asked" not in digest and "Opened with" not in digest


@pytest.mark.parametrize("asker", [YOU, Person(AT_THE_CONSOLE, "You")])
async def test_the_terminal_and_the_console_are_one_person(harness, asker):
    room = await harness.room()
    await room.say("@Orin my xylophone", YOU)
    await room.say("@Orin my zither", Person(AT_THE_CONSOLE, "You"))
    assert "Erased 2 " in (await room.command("forget", asker)).text
    await room.command("optout", asker)
    for person in (YOU, Person(AT_THE_CONSOLE, "You")):
        await room.say("@Orin my xylophone", person)
    assert not holders(harness.config.data_dir, "xylophone", "zither")
