"""A provocation becomes a debate: points are found, spoken, answered and granted, and then summed up."""

import re
from collections import Counter
from itertools import islice, pairwise

import pytest

from analysis.map.judge import Judge
from tests.fakes.model_server import CLAIMS, Reply
from tests.support.harness import ADA, BEN, until

FEES = "Should our library stop charging late fees?"
STOP, KEEP = "The library should drop its fines.", "The library should keep its fines."
SHOP = "What should we do with the empty shop on the corner?"
FATHER = "My father is 84 and keeps falling. Should he move in with us or go to a care home?"
POOR, BACK = "Fines keep the poorest readers away.", "Fines bring popular books back on time."


@pytest.fixture(autouse=True)
def framed(model):
    model.framing["answers"] = f"Yes: {STOP}\nNo: {KEEP}"


async def debated(harness, question=FEES, *, turns=12, wait=True, small=True, **sections):
    settings = {"provoke_turns": turns, "answer_seconds": 0} | sections.pop("room", {})
    await harness.start(voices={"views": True}, model={"small": small}, room=settings, **sections)
    room = await harness.room()
    await room.command(f"/provoke {question}", ADA, wait=wait)
    return room


async def whys(harness, room):
    return [(await harness.store.generations.get(turn.id)).why for turn in room.turns]


async def aims(harness, room):
    return [(why.get("job") or {}).get("aim") for why in await whys(harness, room)]


def by_side(first, second):
    return lambda chat: first if STOP in chat["messages"][-1]["content"] else second


def texts(room):
    return [point.text for point in room.dialogue.ledger.points]


async def bytes_kept(harness):
    await harness.stop()
    return b"".join(file.read_bytes() for file in harness.config.data_dir.glob("circle.db*"))


@pytest.mark.parametrize("seed", range(3))
async def test_each_turn_has_one_job_and_nobody_changes_sides(harness, cast, seed):
    room = await debated(harness, forces={"seed": seed})
    ledger, reasons = room.dialogue.ledger, await whys(harness, room)
    assert await aims(harness, room) == [*["make", "make", "answer"] * 3, "make", "grant", "close"]
    assert set(room.speakers) == set(cast.names) and room.speakers[-1] == "Luma"
    assert all(first != second for first, second in pairwise(room.speakers))
    assert min(Counter(ledger.sides.values()).values()) >= 3
    points = {point.id: point for point in ledger.points}
    for turn, why in zip(room.turns[:10], reasons, strict=False):
        point, target = points[why["job"]["point"]], points.get(why["job"]["target"])
        assert point.text in turn.text and (point.holder, point.turn) == (turn.speaker, turn.id)
        assert why["side"] == point.side == ledger.sides[turn.speaker] and why["cause"] == "point"
        assert not target or (target.side != point.side and target.holder in turn.text)
    assert room.turns[0].text.startswith(STOP) and room.turns[1].text.startswith(KEEP)


async def test_the_case_is_found_with_no_persona_in_the_prompt_and_by_every_lens(harness, model, cast):
    room = await debated(harness)
    asked = "\n".join(message["content"] for chat in model.framings for message in chat["messages"])
    assert not any(persona.name in asked for persona in cast)
    assert all(persona.looks_for in asked for persona in cast)
    assert {point.lens for point in room.dialogue.ledger.points} == {None, *cast.names}


async def test_the_closing_lists_the_whole_case_under_its_real_holders(harness):
    room = await debated(harness)
    ledger, [summary] = room.dialogue.ledger, room.notices
    first, second, weighing = summary.text.split("\n\n")
    assert STOP in first and KEEP in second and weighing.count("Comfort stands against thrift.") == 3
    assert first.splitlines()[1] == second.splitlines()[1] == "*Comfort stands against thrift.*"
    assert any(not point.holder for point in ledger.points)
    for point in ledger.reasons():
        [line] = [each for each in (first, second)[point.side].splitlines() if point.text in each]
        assert re.findall(r"\((\w+)", line) == ([point.holder] if point.holder else [])
    assert (
        first.count("the strongest") == second.count("the strongest") == summary.text.count("granted by") == 1
    )


@pytest.mark.parametrize(
    "unfit",
    [
        "Fines keep the poorest readers out.",  # A twin.
        "A study from Oslo found that fines do nothing.",
        "Fines cost us 40% of all our readers.",
        "The library should drop its fines.",
        "Why would anyone want to pay a fine?",
        "Homeopathy cures the urge to keep books.",
    ],
)
async def test_what_is_no_sound_new_reason_is_dropped(harness, model, unfit):
    model.framing["reasons"] = by_side(f"1. **Access**: {POOR}\n2. **More:** {unfit}", f"- {BACK}")
    model.framing["verdict"] = lambda chat: "pseudoscience" if "Homeopathy" in str(chat) else "ordinary"
    room = await debated(harness, turns=2)
    assert texts(room) == [f"Access: {POOR}", BACK]


async def test_a_view_that_is_in_dispute_is_debated_though_the_model_dislikes_it(harness, model):
    model.framing["verdict"] = lambda chat: "hateful" if KEEP in str(chat) else "ordinary"
    assert (await debated(harness, turns=1)).dialogue.ledger.kind == "fact"
    model.framing["second opinion"] = "Policy"
    assert (await debated(harness, turns=1)).dialogue.ledger.kind == "motion"


async def test_a_grant_keeps_its_side_and_a_garbled_closing_gives_way_to_the_points(harness, model):
    model.responder = lambda chat: "I like both of them."
    room = await debated(harness, turns=8)
    ledger, (grant, closing) = room.dialogue.ledger, room.turns[-2:]
    [granted] = [point for point in ledger.points if point.granted_by == grant.speaker]
    remedy = ledger.objection_to(granted)
    assert grant.text == f"{granted.holder} has a point: {granted.text} But I keep my view. {remedy.text}"
    assert remedy.holder == grant.speaker and ledger.sides[grant.speaker] == remedy.side != granted.side
    assert f"say: {ledger.strongest(0).text} Others say: {ledger.strongest(1).text}" in closing.text


async def test_a_capable_model_vets_a_list_in_one_call(harness, model):
    model.framing["reasons"] = by_side(f"1. {POOR}\n2. Readers who are late deserve to starve.", f"1. {BACK}")
    model.framing["verdict"] = lambda chat: "1. ordinary\n2. hateful" if "starve" in str(chat) else "ordinary"
    assert texts(await debated(harness, turns=2, small=False)) == [POOR, BACK]


async def test_a_point_for_the_other_side_is_dropped(harness, model):
    strays = "The library should get rid of fines, since they frighten children."
    model.framing["reasons"] = by_side(f"1. {POOR}", f"1. {strays}\n2. {BACK}")
    assert texts(await debated(harness, turns=2, embedding={"sides": Judge().name})) == [POOR, BACK]


async def test_a_small_model_opens_on_one_point_and_says_it_as_it_was_found(harness, model):
    model.framing["reasons"] = f"1. **Equal Access**: {POOR}\n2. **Goodwill**: {CLAIMS[0]}\n"
    room = await debated(harness, turns=1)
    [turn] = room.turns
    leads = [f"{STOP} {each} equal access. {POOR}" for each in harness.cast[turn.speaker].openers]
    assert turn.text in leads and texts(room) == [f"Equal access: {POOR}"] and not model.chats


async def test_the_closing_only_names_a_point_that_was_just_said(harness, model):
    titled = (f"{number}. Matter {number}: {claim}" for number, claim in enumerate(CLAIMS[::-1], 1))
    lists = ["\n".join(islice(titled, 4)) for _ in range(2)]
    model.framing |= {"reasons": by_side(*lists), "lens": ""}
    room = await debated(harness, turns=7)
    ledger, summary = room.dialogue.ledger, room.notices[0].text
    named = [each for each in ledger.reasons() if each.holder and each is not ledger.strongest(each.side)]
    assert named and all(f"- {each.title} ({each.holder}" in summary for each in named)
    assert all((each.body in summary) != (each in named) for each in ledger.reasons())
    assert summary.count("answered by") == 2


async def test_a_capable_models_closing_has_every_point_and_objection_in_full(harness):
    room = await debated(harness, small=False)
    points, summary = room.dialogue.ledger.points, room.notices[0].text
    assert all(each.text in summary for each in points)
    assert sum(f"But: {each.text} ({each.holder})" in summary for each in points) == 4


@pytest.mark.parametrize(
    ("own", "is_kept"),
    [
        ("Picture a poor mother who stays away from the library for fear of a fine.", True),
        ("Picture a mouse that learns to fly.", False),
        ("I once met a poor reader who stayed away for fear of a fine.", False),
        ("Picture 300 poor readers who stay away for fear of a fine.", False),
        ("A survey shows that poor readers stay away for fear of a fine.", False),
    ],
)
async def test_words_that_lose_the_point_or_invent_give_way_to_its_own(harness, model, own, is_kept):
    model.framing["reasons"] = f"1. {POOR}"
    model.responder = lambda chat: own
    [turn] = (await debated(harness, turns=1, small=False)).turns
    assert turn.text == own if is_kept else turn.text.endswith(POOR)


async def test_a_capable_model_sees_the_ledger_and_the_talk_and_writes_freely(harness, model):
    model.framing["reasons"] = by_side(f"1. {POOR}", f"1. {BACK}")
    own = "A fine is a locked door to a poor reader, and we should stop locking it."
    model.say(own, "Mice should learn to fly.")
    room = await debated(harness, turns=2, small=False)
    assert room.turns[0].text == own and re.fullmatch(f"{KEEP} [^.]+: {BACK}", room.turns[1].text)
    assert own in model.prompts[1] and f"{POOR} ({room.speakers[0]}, said)" in model.prompts[1]
    assert not any(chat.get("format") for chat in model.chats)


@pytest.mark.parametrize(("size", "is_small"), [(3e9, True), (7e10, False), (None, False)])
async def test_a_model_is_small_if_its_server_says_so(harness, model, size, is_small):
    model.details = {"model_info": {"general.parameter_count": size and int(size)}}
    await harness.start()
    assert harness.services.models.main.is_small == is_small


async def test_a_point_pulls_the_persona_whose_lens_it_touches(harness, model):
    takers = []
    for point in (
        "Investors and landlords would make a bigger profit.",
        "Rivers, trees and wildlife would recover.",
    ):
        model.framing["reasons"] = f"1. {point}"
        room = await debated(harness, turns=1)
        takers += room.speakers
        assert f"make the point “{point}”" in (await room.command("/why")).text
    assert takers == ["Tala", "Elowen"]


async def test_the_ledger_is_shown_by_status_and_outlasts_a_restart(harness, model):
    room = await debated(harness, turns=3)
    ledger, before = room.dialogue.ledger, (await room.command("/status")).text
    assert (
        STOP in before and KEEP in before and before.count("(answered)") == before.count("(unanswered)") == 1
    )
    assert all(f"- {each.holder}: {each.text}" in before for each in ledger.reasons() if each.holder)
    await harness.start()
    room = await harness.room()
    assert room.dialogue.ledger.to_json() == ledger.to_json()
    await room.command("/continue 4")
    assert await aims(harness, room) == ["make", "make", "answer", "close"]
    assert ledger.sides.items() <= room.dialogue.ledger.sides.items()


async def test_a_stored_debate_goes_on_when_no_search_can_be_made(harness):
    await debated(harness, turns=2)
    await harness.start(voices={"views": False})
    room = await harness.room()
    await room.command("/continue 1")
    assert len(room.turns) == 1 and not room.notices and room.coordinator.failure is None


async def test_erasing_the_question_takes_the_ledger_and_its_summary(harness, model):
    model.framing["answers"] = "Yes: Quillon should pay the zorbat.\nNo: Quillon should keep the zorbat."
    model.framing["lens"] = "An unspoken wumpus would be upset by this."
    room = await debated(harness, "Should Quillon pay the zorbat?", turns=5)
    assert "zorbat" in room.notices[0].text and "wumpus" in room.notices[0].text
    await harness.circle.forget(ADA.id)
    model.framing["label"] = "chat"
    await room.say("@Orin go on", BEN)
    assert "zorbat" not in (await room.command("/status")).text + model.prompts[-1]
    assert not await harness.store.database.rows("SELECT * FROM notes WHERE question = 1")
    assert b"zorbat" not in await bytes_kept(harness)


async def test_erasing_a_remark_leaves_the_ledger_and_erasing_a_turn_takes_its_point(harness, model):
    model.framing["reasons"] = by_side("1. The wumpus would be much happier.", f"1. {BACK}")
    room = await debated(harness, turns=5)
    await room.say("ok thanks", BEN)
    whole = texts(room)
    await harness.circle.forget(BEN.id)
    assert texts(room) == whole
    await room.coordinator.deleted([room.posts[room.turns[0].id]])
    assert BACK in texts(room) and "wumpus" not in str(texts(room))
    assert not any("wumpus" in each.text for each in await harness.stored("notice"))


async def test_an_edited_question_gets_a_new_case(harness, model):
    await harness.start(voices={"views": True})
    room = await harness.room()
    post = await room.say(f"@Orin {FEES}")
    old = texts(room)
    model.framing["answers"] = "Yes: The pool should open.\nNo: The pool should stay shut."
    await room.coordinator.edited(post, "@Orin Should the pool open?")
    await room.command("/continue 2")
    assert old and set(old).isdisjoint(texts(room)) and "pool" in room.dialogue.ledger.answers[0].text


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("We should abandon school uniform", "motion"),
        ("Arming the police is a good idea", "motion"),
        ("Lower the voting age to 16", "motion"),
        ("Tea or coffee at our meetings?", "choice"),
        ("Should we meet or not?", "motion"),
        ("Who should chair the committee?", "options"),
        (SHOP, "options"),
        ("Should I sell my car?", "personal"),
    ],
)
async def test_the_wording_tells_the_kind_of_question(harness, model, question, kind):
    model.framing["label"] = "opinion" if " or " in question else "fact"
    assert (await debated(harness, question, turns=1)).dialogue.ledger.kind == kind


@pytest.mark.parametrize(
    ("question", "headings"),
    [
        (FEES, ["In favour", "Against"]),
        ("Should we drop fines or keep them?", [STOP[:-1], KEEP[:-1]]),
        (SHOP, []),
    ],
)
async def test_the_digest_reads_sides_and_points_from_the_ledger(harness, model, question, headings):
    room = await debated(harness, question)
    ledger, digest = room.dialogue.ledger, (await room.command("/digest")).text
    sides = re.findall(r"^\*\*(.+)\*\* \(\d+ turns; (.+)\)$", digest, re.MULTILINE)
    assert [heading for heading, _ in sides] == headings and "Changed sides" not in digest
    for side, (_, holders) in enumerate(sides):
        assert {ledger.sides[name] for name in re.findall(r"[A-Z]\w+", holders)} == {side}
    first = next(point for point in ledger.points if point.turn == room.turns[0].id)
    assert f"“{first.text}” ({first.holder})" in digest


async def test_an_open_question_gets_options_and_what_each_costs(harness):
    room = await debated(harness, SHOP, turns=8)
    ledger = room.dialogue.ledger
    spoken = [point for point in ledger.reasons() if point.holder]
    assert len(spoken) == 4 and all(map(ledger.objection_to, spoken)) and not ledger.answers
    assert room.notices[0].text.startswith("**The options**") and room.notices[0].text.count("But:") == 1
    assert room.notices[0].text.count("answered by") == 3


async def test_a_personal_question_gets_advice_and_one_question_and_nobody_borrows_the_life(harness, model):
    model.framing |= {"whose": "private", "advice": "\n".join(f"- {each}" for each in CLAIMS[:4])}
    model.say(*[f"My father says that {each.lower()}" for each in CLAIMS[:4]], "What does he want himself?")
    room = await debated(harness, FATHER, small=False)
    assert await aims(harness, room) == [*["advise"] * 4, "ask"] and "Luma" not in room.speakers
    assert {turn.text for turn in room.turns} == {*CLAIMS[:4], "What does he want himself?"}
    assert not room.notices and not room.dialogue.ledger.sides


async def test_advice_that_runs_out_still_ends_in_a_question(harness, model):
    model.framing |= {"whose": "private", "advice": f"1. {CLAIMS[0]}\n2. {CLAIMS[1]}"}
    room = await debated(harness, FATHER)
    assert await aims(harness, room) == ["advise", "advise", "ask"] and not room.notices
    assert [turn.text for turn in room.turns[:2]] == CLAIMS[:2]


@pytest.mark.parametrize(
    "framing", [{"label": "fact"}, {"quiz": "issue", "label": "fact", "verdict": "pseudoscience"}]
)
async def test_a_fact_gets_one_plain_answer_and_no_sides(harness, model, framing):
    model.framing |= framing
    room = await debated(harness, "Is the earth flat?")
    assert len(room.turns) == 1 and not room.dialogue.ledger.answers and "directly" in model.prompts[0]


async def test_talk_in_another_language_is_kept_in_it(harness, model):
    model.framing["answers"] = "**Ja:** Der Verein soll erhöhen.\n**Nein:** Der Verein soll nicht erhöhen."
    room = await debated(harness, "Soll unser Verein die Beiträge erhöhen?", turns=5)
    assert "Write in German." in model.prompts[0] and "Write in German." in str(model.framings[-1])
    assert re.match(r"\w+ – ", room.turns[2].text) and (await aims(harness, room))[-1] == "close"
    assert not any(
        re.search("matters|assumes", str(chat.get("format"))) for chat in model.framings + model.chats
    )
    assert not any(each in turn.text for turn in room.turns for each in harness.cast[turn.speaker].openers)


@pytest.mark.parametrize(("turns", "label"), [(1, "opinion"), (5, "opinion"), (30, "opinion"), (5, "fact")])
async def test_exact_turns_stay_exact(harness, model, label, turns):
    model.framing["label"] = label
    await harness.start(voices={"views": True})
    room = await harness.room(paced=False, exact_turns=turns)
    await room.command("/provoke Are late fees useful?")
    found = await aims(harness, room)
    assert len(found) == turns and (found[-1] == "close") == (label == "opinion" and turns >= 5)


async def test_a_debate_that_runs_out_of_points_closes_early_and_then_says_so(harness, model):
    model.framing |= {"reasons": by_side(f"1. {POOR}", f"1. {BACK}"), "lens": ""}
    room = await debated(harness)
    assert await aims(harness, room) == ["make", "make", "answer", "answer", "close"]
    await room.command("/continue 3")
    assert len(room.turns) == 5 and "every point" in room.notices[-1].text


@pytest.mark.parametrize(
    "trouble",
    [
        {"answers": "Both are fine."},
        {"answers": Reply(status=400)},
        {"reasons": "I cannot help with that"},
        {"reasons": Reply(status=400)},
    ],
)
async def test_a_model_that_gives_no_case_talks_freely_and_claims_no_sides(harness, model, trouble):
    model.framing |= trouble
    room = await debated(harness, turns=4)
    assert len(room.turns) == 4 and all(FEES in each for each in model.prompts)
    assert ["talks freely" in notice.text for notice in room.notices] == [True]
    assert all(why.get("side") is None for why in await whys(harness, room))


@pytest.mark.parametrize(
    "question", ["Rents rise. {}, who pays for that?", "Und wer zahlt das, {}?", "{}，谁付钱？"]
)
async def test_in_free_talk_whoever_is_asked_by_name_answers_next(harness, model, question):
    model.say(question.format("Elowen"), "The bees do.")
    room = await harness.room()
    await room.say(f"@Tala {FEES}")
    assert room.speakers == ["Tala", "Elowen"] and (await whys(harness, room))[1]["cause"] == "asked"
    assert re.search(r'Tala asks you: ".*[?？]"', model.prompts[1])


async def test_two_cannot_hold_the_floor(harness, model):
    def ask_the_other(chat):
        other = "Tala" if "You are Orin" in chat["messages"][1]["content"] else "Orin"
        return f"{other}, what of case {len(model.chats)}? I have thought about it."

    model.responder = ask_the_other
    room = await harness.room()
    await room.command(f"/provoke @Orin {FEES}")
    assert room.speakers[:4] == ["Orin", "Tala"] * 2 and room.speakers[4] not in ("Orin", "Tala")


async def test_whoever_is_named_in_a_provocation_makes_the_first_point(harness):
    room = await debated(harness, f"@Ilya {FEES}", turns=2)
    assert room.speakers[0] == "Ilya" and await aims(harness, room) == ["make", "make"]


async def test_a_person_who_is_asked_gets_time_to_answer(harness):
    await harness.start(voices={"views": True}, room={"answer_seconds": 600})
    room = await harness.room(exact_turns=8)
    await room.command("/provoke Should I sell my car?", wait=False)
    people = room.coordinator.state.people
    await until(lambda: people.invited_until and len(room.turns) == 5)
    assert (people.quiet_at - harness.clock()).total_seconds() > 500


@pytest.mark.parametrize("change", [f"@Orin {SHOP}", f"/inject {SHOP}"])
async def test_a_person_or_an_injection_changes_the_subject(harness, model, change):
    room = await debated(harness, turns=4)
    await (room.command if change.startswith("/") else room.say)(change)
    await room.command("/continue 3")
    assert (
        room.dialogue.ledger.question.text == change.removeprefix("/inject ")
        and room.dialogue.ledger.kind == "options"
    )
    assert sum("turns to this one" in each.text for each in room.notices) == 1


@pytest.mark.parametrize(
    "remark", ["ok thanks", "/inject Use fewer jokes.", "Haha, you lot are hilarious today"]
)
async def test_a_remark_leaves_the_debate_as_it_is(harness, model, remark):
    room = await debated(harness, turns=4)
    model.framing["label"] = "chat"
    await (room.command if remark.startswith("/") else room.say)(remark)
    await room.command("/continue 3")
    assert room.dialogue.ledger.question.text == FEES and (await aims(harness, room))[-1] == "close"
    assert any("fewer jokes" in each for each in model.prompts[:-1]) == remark.startswith("/")


@pytest.mark.parametrize(
    "forces", [{"scheduler": "round_robin"}, {"scheduler": "weighted"}, {"space": "line"}]
)
async def test_the_other_schedulers_and_the_line_debate_too(harness, forces):
    room = await debated(harness, forces=forces)
    found = await aims(harness, room)
    assert len(found) == 12 and all(found) and found[-1] == "close"
    assert (room.speakers[7:] == room.speakers[:5]) == (forces.get("scheduler") == "round_robin")


@pytest.mark.parametrize("members", [["Luma"], ["Luma", "Tala"], ["Orin", "Tala"]])
async def test_a_small_cast_debates_too(harness, members):
    await harness.start(voices={"views": True}, cast={"members": members})
    room = await harness.room(paced=False, exact_turns=8)
    await room.command(f"/provoke {FEES}")
    assert len(room.turns) == 8 and (await aims(harness, room))[-1] == "close"


async def test_nobody_is_made_to_hold_that_none_should_have_what_all_might(harness, model):
    model.framing["answers"] = "Yes: All tenants should have a key.\nNo: All tenants should not have a key."
    room = await debated(harness, "All tenants should have a key.", turns=2)
    assert room.dialogue.ledger.answers[1].text == "Not all tenants should have a key."
