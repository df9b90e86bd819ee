"""No source, no figure: in a council too."""

import pytest
from playwright.async_api import expect

from bot.council.minutes import outcome
from bot.errors import SetupError
from tests.console.conftest import console, page  # noqa: F401


@pytest.mark.parametrize(
    ("task", "added", "stands"),
    [
        ("Should the town build a tram line?", "A Danish study found that trams pay.", False),
        ("Should the town build a tram line?", "It would cost €40 million.", False),
        ("The quote is €40 million. Should the town build a tram line?", "It would cost €40 million.", True),
        ("How much would two trams cost at €300 each?", "That makes €600.", True),
    ],
)
async def test_only_what_the_task_gave_or_asked_for_is_answered(convene, voices, task, added, stands):
    voices.say = dict.fromkeys(("answer", "exchange", "observe", "integrate"), f"Build the tram. {added}")
    answer = (await convene(task)).answer
    assert answer.startswith("Build the tram.") and (added in answer) == stands


GIVEN = (
    "The reserve holds £125,000. The roof will cost £90,000, and the grant pays £60,000. The warranty on the "
    "pumps lasts 7 years. We have 38 flats. Should we buy the pumps?"
)


@pytest.mark.parametrize(
    ("said", "stands", "against"),
    [
        ("The reserve holds £125k.", True, None),
        ("The reserve holds about £120,000.", True, None),
        ("After the roof, £35,000 is left.", True, None),
        ("The roof takes 72% of the reserve.", True, None),
        ("Look at it again in 3 years.", True, None),
        ("Bills would fall by 23%.", False, None),
        ("The reserve holds £140,000.", False, "The reserve holds £125,000"),
        ("The roof is £1.2m.", False, "The roof will cost £90,000"),
        ("The reserve holds £90,000.", True, "The reserve holds £125,000"),
        ("The pumps have a warranty of twenty years.", True, "The warranty on the pumps lasts 7 years"),
    ],
)
async def test_figures_are_checked_against_the_tasks(convene, voices, said, stands, against):
    voices.say = dict.fromkeys(("answer", "integrate"), f"Buy the pumps. {said}")
    result = await convene(GIVEN, max_rounds=1, children=2)
    assert (said in result.answer) == stands
    assert [each["given"] for each in result.report["figures"]] == ([against] if against else [])


async def test_a_sum_that_does_not_follow_is_marked_where_a_quantity_is_asked(convene, voices):
    voices.say = {"integrate": "That makes €700.\nDissent: none"}
    told = outcome((await convene("How much would two trams cost at €300 each?", max_rounds=1)).report)
    assert "**Check this figure:** “That makes €700”" in told and "That proves nothing" in told


async def test_a_file_is_read_and_its_figures_are_held_against_the_members(convene, voices, tmp_path):
    (plan := tmp_path / "plan.md").write_text("# Plan\n\nThe reserve holds £125,000.", encoding="utf-16")
    voices.say = {"answer": "Yes. The reserve holds £140,000."}
    told = outcome((await convene("Should we accept the plan?", files=[plan], max_rounds=1)).report)
    assert {"£125,000" in each.user and "140" not in each.user for each in voices.asked()} == {True}
    assert "said “The reserve holds £140,000”, but plan.md says “The reserve holds £125,000”" in told


async def test_members_and_asker_are_told_of_a_file_that_was_read_in_part(convene, voices, tmp_path):
    (plan := tmp_path / "plan.txt").write_text("The tram runs along the river to the old mill. " * 150)
    told = outcome((await convene(files=[plan], max_rounds=1)).report)
    assert "(a part of plan.txt)" in voices.asked()[0].user and "9 of the 14 passages of plan.txt" in told


async def test_no_council_sits_without_its_file(convene, voices, tmp_path):
    (plan := tmp_path / "plan.pdf").write_bytes(b"%PDF-1.7 torn")
    with pytest.raises(SetupError, match=r"plan\.pdf: .*damaged"):
        await convene(files=[plan])
    assert not voices.asked()


async def test_the_cautions_are_translated_and_in_the_console(harness, embedder, voices, console, page):  # noqa: F811
    voices.say = {"answer": "Yes. The reserve holds £140,000.", "integrate": "Buy them.\nDissent: none"}
    await console.start(council={"max_rounds": 1, "children": 2}, embedding={"multilingual": embedder.name})
    room = await harness.room()
    await room.command("settings language es")
    await room.command(f"council {GIVEN}")
    await harness.circle.councils.finished(room.id)
    told = room.notices[-1].text
    assert "**Una cifra no coincide:**" in told and "pero la tarea dice" in told and "no prueba nada" in told
    await page.goto(f"{console.url}/#/councils/1")
    await expect(page.locator(".caution")).to_contain_text(
        ["but the task says “The reserve holds £125,000”", "That proves nothing"]
    )
