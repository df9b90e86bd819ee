"""Decisions are recorded by hosts or stated outright, and found again. The talk is model-written."""

import asyncio
import json
from pathlib import Path

import pytest

from analysis.map.decisions import CUES, decided
from analysis.turns import Turn
from bot.jobs.nightly import Nightly
from bot.rooms.base import Person
from storage.votes import Vote
from tests.privacy.conftest import holders
from tests.rooms.discord.conftest import Server, fake  # noqa: F401
from tests.support.harness import ADA, BEN, MOD, USERS_VOICES, until

DAY = list(map(json.loads, Path(__file__).with_name("cooperative.jsonl").read_text("utf-8").splitlines()))
QUIET = {"follow_up_turns": 0, "reaction_turns": 0, "mode": "mentions"}


@pytest.fixture
async def room(harness):
    await harness.start(room=QUIET, limits={"enabled": False})
    return await harness.room()


def stated(*lines):
    return [each.words.text for each in decided([Turn(f"p{n}", line, False) for n, line in enumerate(lines)])]


@pytest.mark.parametrize(
    "line",
    [
        "Decided: we buy the van.",
        "OK, we have agreed to buy the van",
        "**Decision:** no van this year",
        "The motion to buy a van was carried 17-5.",
        "Motion carried. The van comes on Friday.",
        "After tonight's meeting we've decided not to buy the van.",
        "The van goes, as agreed at Tuesday's meeting.",
        "The vote is closed: we're selling the van.",
        "Hemos decidido comprar la furgoneta.",
    ],
)
def test_a_decision_that_is_stated_outright_is_quoted(line):
    assert stated("Should we buy a van?", line) == [line] and any(cue in line.lower() for cue in CUES)


@pytest.mark.parametrize(
    "line",
    [
        "I'm against. It takes the reserve down to £55k.",
        "after the grant Brightwell is £66k more than gas boilers, not £90k",
        "Tom will sign by Friday, and Dev will chase the operator.",
        "Agreed: Tom to sign, Dev to chase",
        "Agreed: the van is too dear",
        "Have we decided to buy the van?",
        "I thought we agreed to buy the van",
        "No, we agreed on the van, not the bus",
        "If we decided to buy the van, who drives?",
        "Decided: I'm getting a van",
        "we decided to name the baby Rosa",
        "The council has decided to close our road",
        "> Decided: we buy the van\nsays who",
        '"We have agreed to buy the van", he claims',
        "Decision: pending",
    ],
)
def test_an_opinion_a_correction_or_a_list_of_tasks_is_no_decision(line):
    assert stated("Should we buy a van?", line) == []


def test_each_item_under_a_heading_is_a_decision():
    assert stated("Decided:\n- we buy the van\n- fees stay\nThanks all") == ["we buy the van", "fees stay"]


async def test_a_days_decision_has_its_count_and_is_found_a_month_later(room, harness):
    harness.clock.set("2026-03-13T08:00:00+00:00")
    for number, line in enumerate(DAY):
        await room.say(
            "@Sefi " * (not number) + line["text"], Person(f"test:{line['speaker']}", line["speaker"])
        )
    [heading] = [each for each in (await room.command("recap", ADA)).text.splitlines() if "**Decided" in each]
    assert "“Decided: we accept the Brightwell quote" in heading and "I count 23 for, 6 against" in heading

    harness.clock.advance(days=40)
    turns = len(room.turns)
    await room.say("@Orin what did we decide about the heat pumps?", BEN)
    answer = room.notices[-1].text
    assert "13 March 2026" in answer and "Should we accept the Brightwell quote?" in answer
    assert "23 for, 6 against" in answer and len(room.turns) == turns
    assert (await room.command("decisions acoustic screens", ADA)).text == answer
    await room.say("@Orin what did we decide about the hens?", BEN)
    assert "No decision on that" in room.notices[-1].text and len(room.turns) == turns + 1

    number = answer.split("**")[1].split()[1]
    assert (await room.command(f"decide withdraw {number}", ADA)).refused
    await room.command(f"decide withdraw {number}")
    assert "No decision is on the record" in (await room.command("decisions", ADA)).text
    assert "**Decided" not in (await room.command("digest 2026-03-13")).text


async def test_a_host_records_corrects_and_erases_and_no_other_room_sees_it(room, harness):
    other = await harness.room("other")
    recorded = (await room.command("decide Which day do we meet? On Tuesdays, in the <hall>.")).text
    number = recorded.split("**")[1].split()[1]
    assert "**Asked:** “Which day do we meet?”\n**Decided:** “On Tuesdays, in the \\<hall\\>.”" in recorded
    assert "On Tuesdays" in (await room.command("recap", ADA)).text
    assert (await other.command(f"decide withdraw {number}")).refused
    assert "Tuesdays" not in (await other.command(f"decisions {number}")).text

    corrected = (await room.command(f"decide correct {number} On Fridays.")).text
    assert f"Decision {number}" in corrected and "corrected" in corrected and "Which day" in corrected
    assert not any("Tuesdays" in each.text for each in await harness.stored())
    for day in range(9):
        await room.command(f"decide We plant bed {day}.")
    listed = await room.command("decisions", ADA)
    assert listed.text.count("We plant") == 8 and b"On Fridays" in listed.attachments[0].content
    await room.command("forget", MOD)
    assert "No decision is on the record" in (await room.command("decisions", ADA)).text


async def test_a_decision_on_a_debate_has_the_main_points_of_each_side(harness):
    await harness.start(voices=USERS_VOICES, room={"provoke_turns": 4, "answer_seconds": 0})
    room = await harness.room()
    await room.command("provoke Should our library stop charging late fees?", ADA)
    ledger, recorded = room.dialogue.ledger, (await room.command("decide The library drops late fees.")).text
    for side in (0, 1):
        assert f"**{ledger.answers[side].text}**\n- {ledger.strongest(side).text}" in recorded
    assert "Asked" not in (await room.command("decide The library buys a kettle.")).text


async def test_a_councils_answer_reaches_the_recap_as_advice(room, harness, model):
    await harness.edit(council={"depth": 2, "children": 2, "max_rounds": 1})
    model.responder = lambda chat: "Buy the mill, and mend its wheel first."
    await room.command("council Should we buy the mill?")
    await harness.circle.councils.finished(room.id)
    for command in ("recap", "digest"):
        text = (await room.command(command)).text
        assert (
            "**A council's advice:** Should we buy the mill? → “Buy the mill" in text
            and "Decided" not in text
        )


async def test_on_discord_a_message_is_recorded_from_its_menu_and_follows_its_edits(fake, harness):  # noqa: F811
    server = await Server(fake, harness).enabled(room=QUIET)
    said = await server.heard(server.say("Thai it is, Friday at eight"))
    chosen = fake.use_menu(server.mod, said, "Record as a decision")
    [shown] = await until(lambda: [each for each in chosen.messages if not each.loading])
    assert "“Thai it is, Friday at eight”" in shown.content and f"/{said.id}>" in shown.content

    async def listed(words):
        return words in (await server.command("decisions", by=server.ben)).content

    thread = fake.add_thread(server.channel, "Plans", private=True)
    await server.command("enable", channel=thread)
    await server.command("decide", channel=thread, decision="We expel Zed.")
    assert not await listed("Zed") and "Thai" in (await server.command("decisions", channel=thread)).content
    fake.edit(said, "Pizza it is")
    await until(lambda: listed("edited since a host recorded it"))
    fake.delete(said)
    await until(lambda: listed("No decision is on the record"))


@pytest.mark.parametrize("label", ["Decided", "Vote", "A council's advice"])
async def test_a_day_with_an_outcome_and_no_talk_has_a_digest(room, harness, model, circle, label):
    harness.clock.set("2026-03-10T12:00Z")
    motion = await room.coordinator.keep(MOD, "Should we buy the wumpus mill?", "motion", None)
    harness.clock.set("2026-03-13T12:00Z")
    if label == "Decided":
        await room.command("decide We buy the wumpus mill.")
    elif label == "Vote":
        await harness.store.votes.add(
            Vote([], 90, motion.id, totals=[[2, 1, 0]], state="done", ended_at=harness.clock())
        )
    else:
        await harness.edit(council={"depth": 2, "children": 2, "max_rounds": 1})
        await room.command(f"council {motion.text}")
        await harness.circle.councils.finished(room.id)
    room.notices.clear()
    for _ in range(3):
        harness.clock.advance(days=1)
        await Nightly(harness.circle).post_due()
    [digest] = room.notices
    assert digest.text.startswith(f"**main, Friday 13 March 2026**\n\n**{label}:**")

    data = harness.config.data_dir
    printed = await asyncio.to_thread(circle, "--data-dir", data, "digest", "--date", "2026-03-13")
    [saved] = data.glob("digests/*.json")
    assert f"**{label}:**" in printed and "wumpus mill" in printed
    assert [each["label"] for each in json.loads(saved.read_bytes())["outcomes"]] == [label]
    await room.command("forget")
    assert holders(data, "wumpus") == set()


async def test_a_decision_that_is_recorded_or_corrected_days_later_is_that_days_news(room, harness):
    async def next_digests():
        room.notices.clear()
        harness.clock.advance(days=2)
        await Nightly(harness.circle).post_due()
        return [each.text for each in room.notices]

    post = await room.say("@Orin Thai it is, then")
    assert "**Decided" not in (await next_digests())[0]
    number = (await harness.store.messages.by_post(room.id, post)).id
    await harness.store.decisions.record(number, number, harness.clock())
    assert ["Thai it is" in each for each in await next_digests()] == [True]
    await room.command(f"decide correct {number} We have pizza.")
    assert ["We have pizza" in each for each in await next_digests()] == [True]
    assert await next_digests() == []
