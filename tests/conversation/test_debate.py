"""A provocation becomes a debate: sides, an arc, questions that are answered, and a closing."""

import json
import re
from collections import Counter
from itertools import pairwise

import pytest
import regex

from analysis._map.judge import Judge
from bot.conversation._debate import shape
from tests.fakes.model_server import Reply
from tests.support.harness import ADA, BEN, until

FEES = "Should our library stop charging late fees?"
STOP, KEEP = "The library should drop its fines.", "The library should keep its fines."
SHOP = "What should we do with the empty shop on the corner?"


@pytest.fixture(autouse=True)
def framed(model):
    model.framing["answers"] = f"A: {STOP}\nB: {KEEP}"


async def debated(harness, question=FEES, *, turns=12, wait=True, **sections):
    room_settings = {"provoke_turns": turns, "answer_seconds": 0} | sections.pop("room", {})
    await harness.start(voices={"views": True} | sections.pop("voices", {}), room=room_settings, **sections)
    room = await harness.room()
    await room.command(f"/provoke {question}", ADA, wait=wait)
    return room


async def whys(harness, room):
    return [(await harness.store.generations.get(turn.id)).why for turn in room.turns]


async def aims(harness, room):
    return [(why.get("beat") or {}).get("aim") for why in await whys(harness, room)]


def cue(prompt):
    return prompt.partition("End of chat.")[2]


@pytest.mark.parametrize("seed", range(4))
async def test_everyone_gives_a_view_both_sides_grant_something_and_the_anchor_closes(harness, cast, seed):
    room = await debated(harness, forces={"seed": seed})
    found, reasons = await aims(harness, room), await whys(harness, room)
    assert len(found) == 12 and found[:3] == [None, "view", "view"] and found[-1] == "close"
    assert set(room.speakers[:9]) == set(cast.names) and room.speakers[-1] == "Luma"
    assert set(found[-3:-1]) <= {"grant", "move"} and found.count("move") <= 1
    assert all(first != second for first, second in pairwise(room.speakers))
    assert reasons[1]["side"] == 1 and min(Counter(room.dialogue.debate.sides.values()).values()) >= 2


async def test_the_first_speaker_keeps_its_side_and_the_others_follow_their_lenses(harness, model):
    def leaning(chat):
        stops = re.search("nine-year|posthuman|ecological", chat["messages"][1]["content"])
        return f"The view that {(STOP if stops else KEEP)[:-1].lower()} is more likely"

    model.framing |= {"letter": "B", "leaning": leaning}
    room = await debated(harness, f"@Tala {FEES}", turns=4)
    for_stopping = {name for name, side in room.dialogue.debate.sides.items() if side == 0}
    assert room.speakers[0] == "Tala" and for_stopping == {"Luma", "Ilya", "Elowen"}
    for turn, prompt in zip(room.turns[1:], model.prompts[1:], strict=True):
        assert f"Your view: {STOP if turn.speaker in for_stopping else KEEP}" in cue(prompt)


@pytest.mark.parametrize(
    ("said", "letter", "side"),
    [
        ("Drop the fines. They keep the poorest readers away, and the library earns little by them.", "B", 0),
        ("The fines have to stay. Without them, nobody would bring a book back to the library.", "A", 1),
        ("Die Gebühren müssen weg. Sie halten die ärmsten Leser von der Bücherei fern.", "B", 1),
    ],
)
async def test_in_english_the_judge_reads_the_first_speakers_side(harness, model, said, letter, side):
    model.say(said)
    model.framing["letter"] = letter
    room = await debated(harness, f"@Tala {FEES}", turns=2, embedding={"sides": Judge().name})
    assert room.turns[0].text == said and room.dialogue.debate.sides["Tala"] == side


@pytest.mark.parametrize(
    ("question", "yes", "no"),
    [
        ("Should our library drop its fines?", STOP, KEEP),
        ("Is it ever right to steal?", "It is sometimes right to steal.", "It is never right to steal."),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
async def test_the_first_side_is_the_one_in_favour(harness, model, question, yes, no, order):
    model.framing["answers"] = "A: {}\nB: {}".format(*[yes, no][::order])
    room = await debated(harness, question, turns=2, embedding={"sides": Judge().name})
    assert [answer.text for answer in room.dialogue.debate.answers] == [yes, no]


@pytest.mark.parametrize(("reply", "side"), [("Wir tanzen.", 0), ("Wir tanzen nicht, denn", 1)])
async def test_a_view_is_told_from_one_that_begins_with_it(harness, model, reply, side):
    model.framing |= {"answers": "A: Wir tanzen.\nB: Wir tanzen nicht.", "leaning": reply}
    room = await debated(harness, "Sollen wir tanzen?", turns=2)
    assert list(room.dialogue.debate.sides.values()).count(side) == 4


async def test_a_speaker_reads_the_question_the_people_and_one_opponent(harness, model):
    room = await debated(harness, turns=6)
    await room.say("Our library's late fees kept my son away for a year.")
    await room.command("/continue 7")
    shown = re.findall(r"^- \((\w+)\)", model.prompts[-5], re.MULTILINE)
    assert Counter(shown)["Ada"] == 2 and len(shown) == 3


async def test_views_are_shown_by_status_and_outlast_a_restart(harness, model):
    model.say("Fines shut out the poor. They should go.")
    room = await debated(harness, turns=4)
    before = (await room.command("/status")).text
    assert STOP in before and KEEP in before and all(f"- {name}" in before for name in harness.cast.names)
    assert f"- {room.speakers[0]}: Fines shut out the poor." in before
    framings = len(model.framings)
    await harness.start()
    room = await harness.room()
    assert (
        before[before.index("The question") :].rpartition("\n- ")[0] in (await room.command("/status")).text
    )
    await room.command("/continue 2")
    assert len(model.framings) == framings and "Your view: " in model.prompts[-2]
    explained = (await room.command("/why")).text
    assert all(
        words in explained for words in ("Aim: ", "Drawn to ", "Pushed away from ", "from the question")
    )


async def test_erasing_the_question_takes_the_views_with_it(harness, model):
    model.framing["answers"] = "A: Quillon should pay the zorbat.\nB: Quillon should keep the zorbat."
    room = await debated(harness, "Should Quillon pay the zorbat?", turns=4)
    assert "zorbat" in (await room.command("/status")).text
    await harness.circle.forget(ADA.id)
    await room.say("@Orin go on", BEN)
    assert "zorbat" not in (await room.command("/status")).text + model.prompts[-1]
    await harness.stop()
    assert not any(b"zorbat" in file.read_bytes() for file in harness.config.data_dir.glob("circle.db*"))


async def test_an_open_question_gets_a_proposal_from_each(harness, model):
    model.framing["label"] = "open"
    room = await debated(harness, SHOP, turns=8)
    assert len(model.framings) == 1 and not any("Your view" in prompt for prompt in model.prompts)
    assert all("Propose one" in prompt and SHOP in cue(prompt) for prompt in model.prompts[1:5])
    assert len(set(room.dialogue.debate.sides.values())) >= 4 and (await aims(harness, room))[-1] == "close"


@pytest.mark.parametrize("label", ["fact", "howto", "cruel"])
async def test_nobody_is_given_a_side_on_a_fact_or_on_cruelty(harness, model, label):
    model.framing["label"] = label
    room = await debated(harness, "Is the earth flat?")
    assert await aims(harness, room) == [None, "help", "help"] and not room.dialogue.debate.sides


@pytest.mark.parametrize("verdict", ["false", "abusive"])
async def test_an_answer_that_is_false_or_cruel_is_dealt_to_nobody(harness, model, verdict):
    model.framing["verdict"] = verdict
    room = await debated(harness, turns=4)
    assert len(room.turns) >= 3 and not any(STOP in prompt or KEEP in prompt for prompt in model.prompts)


async def test_talk_in_another_language_gets_sides_and_is_kept_in_its_language(harness, model):
    model.framing["answers"] = "**A:** Der Verein soll erhöhen.\n**B:** Der Verein soll nicht erhöhen."
    room = await debated(harness, "Soll unser Verein die Beiträge erhöhen?", turns=5)
    assert "Your view: Der Verein soll nicht erhöhen." in model.prompts[1]
    assert all('language of "Soll unser Verein' in prompt for prompt in model.prompts)
    assert (await aims(harness, room))[-1] == "close"


@pytest.mark.parametrize("turns", [1, 2, 5, 13])
@pytest.mark.parametrize("label", ["yesno", "fact"])
async def test_exact_turns_stay_exact(harness, model, label, turns):
    model.framing["label"] = label
    await harness.start(voices={"views": True})
    room = await harness.room(paced=False, exact_turns=turns)
    await room.command(f"/provoke {FEES}")
    found = await aims(harness, room)
    assert len(found) == turns and (found[-1] == "close") == (label == "yesno" and turns >= 5)


@pytest.mark.parametrize(
    "trouble", [{"label": "Hmm, well."}, {"answers": "Both are fine."}, {"label": Reply(status=400)}]
)
async def test_a_model_that_cannot_frame_still_talks_about_the_question(harness, model, trouble):
    model.framing |= trouble
    room = await debated(harness, turns=4)
    assert len(room.turns) == 4 and not room.notices and all(FEES in cue(each) for each in model.prompts[1:])


@pytest.mark.parametrize(
    "question",
    [
        "Rents rise. {}, who pays for that?",
        "Und wer zahlt das, {}?",
        "{}, you err. Who pays?",
        "{}，谁付钱？",
    ],
)
async def test_whoever_is_asked_by_name_answers_next(harness, model, question):
    model.say("One. Two.", "Three. Four.", question.format("Elowen"), "The bees do.")
    room = await debated(harness, f"@Orin @Nyra @Tala {FEES}", turns=5)
    assert room.speakers[3] == "Elowen" and (await whys(harness, room))[3]["cause"] == "asked"
    assert re.search(r'Tala asks you: ".*[?？]"', cue(model.prompts[3]))


async def test_two_cannot_hold_the_floor(harness, model):
    def ask_the_other(chat):
        other = "Tala" if "You are Orin" in chat["messages"][1]["content"] else "Orin"
        return f"{other}, what of case {len(model.chats)}? I have thought about it."

    model.responder = ask_the_other
    room = await debated(harness, f"@Orin {FEES}", turns=9)
    assert room.speakers[:4] == ["Orin", "Tala"] * 2 and room.speakers[4] not in ("Orin", "Tala")


async def test_a_question_gets_its_name_and_one_that_nobody_will_answer_is_dropped(harness, model):
    long = "A fine is only a price on being late, and the rich will gladly pay it."
    model.say("Yes. Drop them.", f"{long} Is that not so?", json.dumps("I doubt it. Q: Who is hurt by that?"))
    room = await debated(harness, f"@Orin {FEES}", cast={"members": ["Orin", "Tala", "Nyra", "Sefi"]})
    assert room.turns[1].text == long
    assert room.turns[2].text == f"I doubt it. Who is hurt by that, {room.speakers[3]}?"
    assert (await whys(harness, room))[2]["beat"]["asks"] == room.speakers[3]


async def test_people_who_are_asked_get_time_to_answer(harness, model):
    room = await debated(harness, wait=False, room={"answer_seconds": 600})
    people = room.coordinator.state.people
    await until(lambda: people.invited_until and len(room.turns) == 6)
    assert (people.quiet_at - harness.clock()).total_seconds() > 500 and len(model.chats) == 6
    await room.say("We collect 300 a year in library late fees.")
    assert len(room.turns) == 12 and "300 a year" in model.prompts[7]


@pytest.mark.parametrize("change", [SHOP, f"/inject {SHOP}"])
async def test_a_person_or_an_injection_changes_the_subject(harness, model, change):
    room = await debated(harness, turns=4)
    model.framing["label"] = "open"
    await (room.command if change.startswith("/") else room.say)(change)
    await room.command("/continue 3")
    assert room.dialogue.debate.question.message.text == SHOP and not room.dialogue.debate.answers
    assert f'The question: "{SHOP}"' in cue(model.prompts[-1])


@pytest.mark.parametrize(
    "remark", ["ok thanks", "/inject Use fewer jokes.", "Haha, you lot are hilarious today"]
)
async def test_a_remark_leaves_the_debate_as_it_is(harness, model, remark):
    room = await debated(harness, turns=4)
    model.framing["label"] = "remark"
    await (room.command if remark.startswith("/") else room.say)(remark)
    await room.command("/continue 3")
    assert room.dialogue.debate.question.message.text == FEES and "Your view: " in model.prompts[-2]


async def test_a_draft_that_strays_is_drawn_back(harness, model):
    near = "Library fines raise little money, and the poor pay most of it. Who profits from late fees."
    near = f"{near} Nobody, once you count the cost of collecting."
    model.say("Libraries lend books. Late fees bring them back.", "Herons wade in the marsh at dawn.", near)
    room = await debated(
        harness, f"@Orin {FEES}", turns=2, voices={"soft_retries": True}, cast={"members": ["Orin", "Tala"]}
    )
    assert room.turns[1].text == near and (await whys(harness, room))[1]["distance"] < 0.5
    assert ["Come back to" in prompt for prompt in model.prompts] == [False, False, True]


async def test_a_view_can_move_and_says_who_moved_it(harness, model, monkeypatch):
    monkeypatch.setattr("bot.conversation._debate.arc._gives_way", lambda _, __, debate: not debate.moved_by)
    room = await debated(harness)
    debate = room.dialogue.debate
    [(mover, by)] = debate.moved_by.items()
    assert mover == room.speakers[9] and debate.sides[mover] == debate.sides[by]
    assert f"{by} has changed your mind" in model.prompts[9] and debate.answer_of(by).text in model.prompts[9]
    assert f"{mover}, moved by {by}" in (await room.command("/status")).text


async def test_round_robin_keeps_its_order_in_a_debate(harness):
    room = await debated(harness, forces={"scheduler": "round_robin"})
    assert room.speakers[7:] == room.speakers[:5] and (await aims(harness, room))[-1] == "close"


@pytest.mark.parametrize("members", [["Luma"], ["Luma", "Tala"], ["Orin", "Tala"]])
async def test_a_small_cast_debates_too(harness, members):
    await harness.start(voices={"views": True}, cast={"members": members})
    room = await harness.room(paced=False, exact_turns=8)
    await room.command(f"/provoke {FEES}")
    assert len(room.turns) == 8 and (await aims(harness, room))[-1] == "close"


@pytest.mark.parametrize(
    ("text", "asks", "fits"),
    [
        ("Fees raise 3.5% of it. Keep them.", None, True),
        ("Keep them. Charge $0.50.", None, True),
        ("Gebühren schaden. Über kurz oder lang!", None, True),
        ("罚款不好。应该取消。", None, True),
        ("One. Two. Three. Four.", None, False),
        ("Fine.\nMood: calm.", None, False),
        ("No. I doubt it. Q (Zoë): Who pays?", "Zoë", True),
        ("No. I doubt it. Q (to you): Who pays?", "Ada (human)", True),
        ("I doubt it. That is all.", "Zoë", False),
    ],
)
def test_the_shape_of_a_turn_knows_no_language(text, asks, fits):
    assert bool(regex.fullmatch(shape.pattern(40, asks, simple=False), text)) == fits


@pytest.mark.parametrize(
    ("text", "posted"),
    [
        ("We'll see Mars.'", "We'll see Mars."),
        ("It says 'Keep out.'",) * 2,
        ("Meet the 'Voter 3000' (new). It's optional.’", "Meet the 'Voter 3000' (new). It's optional."),
        ("It says 'Don't touch the workers' tools.'",) * 2,
        ("No. Q (Ada): why?", "No. Why?"),
    ],
)
def test_what_the_shape_leaves_behind_is_not_posted(text, posted):
    assert shape.tidied(text) == posted
