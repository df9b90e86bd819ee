"""The map of the argument and the orbits in real Chromium, live and as they were stored."""

import json

from playwright.async_api import expect

from analysis.map.judge import DEFAULT
from storage import Message, RoomRecord
from tests.console.conftest import NOON, QUIET, store_dialogue, write
from tests.console.test_researching import panel
from tests.support.harness import USERS_VOICES


async def test_the_ledger_is_a_live_map_whose_points_lead_to_turns_sources_and_orbits(
    console, page, model, harness
):
    await console.start(room={"provoke_turns": 7, "answer_seconds": 0}, voices=USERS_VOICES)
    await page.goto(console.url)
    await write(page, "Should rivers have rights?")
    await expect(page.locator(".ledger .question")).to_have_text("Should rivers have rights?")
    await console.coordinator.rested()
    ledger = console.coordinator.dialogue.ledger
    for row, answer in enumerate(ledger.answers):
        side, points = page.locator(".side", has_text=answer.text), ledger.reasons(row)
        made = [each for each in points if each.turn]
        await expect(side.locator("li > .held .name")).to_have_text([each.holder for each in made])
        standing = {"said": "Unanswered", "answered": "Answered", "granted": "Granted"}
        await expect(side.locator(".standing")).to_contain_text(
            [standing[ledger.state_of(each)] for each in made]
        )
        await expect(side.locator(".unsaid .claim")).to_have_text(
            [each.text for each in points if not each.turn]
        )
    objection = next(each for each in ledger.points if each.against and each.turn)
    await page.locator(f"li:has([data-point='{objection.against}']) .objection .claim").click()
    turn = await harness.store.messages.get(objection.turn)
    await expect(page.locator(".entry:focus .text")).to_have_text(turn.text)
    talk, middle, right = [
        await page.locator(each).bounding_box() for each in (".talk", ".argument", ".orbit")
    ]
    assert talk["x"] < middle["x"] < right["x"] and middle["width"] > talk["width"] > right["width"]

    # The turn that has the focus was pulled by the point that it answers.
    await expect(page.locator(".point.lit")).to_have_attribute("data-point", str(objection.against))
    await expect(page.locator(".orbit figcaption")).to_contain_text(f"This pulled {turn.speaker}")

    async with console.coordinator.state.changing():
        text = "🌊 Otters fish here. The weir blocks salmon. The end."
        file = Message("console", 1, "material", "weir.txt", text, NOON, source="file")
        objection.passage = ((await harness.store.messages.add(file)).id, 20, 43)
    await page.reload()
    await page.locator(".objection .source").click()
    await expect(page.locator("dialog mark")).to_have_text("The weir blocks salmon.")


async def test_an_ended_dialogue_is_shown_from_the_store_with_its_own_cast(
    console, page, harness, monkeypatch
):
    await console.start(room=QUIET | {"provoke_turns": 7})
    await console.say("/provoke Should rivers have rights?")
    await console.say("/host cast Orin, Tala, Luma")
    await console.say("/continue 6")
    await store_dialogue(harness.store, "An import?", "Yes.")
    await console.say("/end")
    spoke = {each.speaker for each in await harness.stored("persona")}
    editions = harness.services.reports.editions
    assert spoke <= (await editions.of_dialogue(1, harness.config.room.zone)).orbits.keys() and len(spoke) > 3
    routes = "/api/panels?dialogue=1", "/api/dialogues/1/map", "/api/dialogues/1/analysis"
    first = [(await console.request("GET", each))[1] for each in routes]
    kept = json.dumps([tuple(row) for row in await harness.store.database.rows("SELECT * FROM readings")])
    assert first[1]["points"] and all(each["quote"]["text"] not in kept for each in first[1]["points"])

    for work in ("bot.reports.editions.tell", "bot.console.panels._readings"):
        monkeypatch.setattr(work, None)
    assert [(await console.request("GET", each))[1] for each in routes] == first
    await console.start()
    await console.say("/host cast Luma")
    await page.goto(f"{console.url}/#/dialogues/1")
    await expect(page.locator(".orbit .body text")).to_have_text(harness.cast.names)
    await expect(page.locator(".trail")).to_have_count(7)

    # Each figure is the report's own.
    report = first[2]["markdown"]
    for row in await page.locator(".voices tbody tr").all():
        name, share = await row.locator(".name").text_content(), await row.locator("td").last.text_content()
        assert f"{name.replace('People', 'people')} {share}" in report or share == "0%"
    confidence = (await panel(page, "Basin").locator("header .meta").text_content()).split()[-2]
    assert f"with a confidence of {confidence}" in report
    monkeypatch.undo()
    await page.goto(f"{console.url}/#/dialogues/2")
    await expect(page.locator(".voices")).to_contain_text("Luma")
    await expect(page.locator(".orbit")).to_be_hidden()

    await harness.circle.erase("console", [3, 4])
    left = len(await harness.store.messages.turns(1))
    await page.goto(f"{console.url}/#/dialogues/1")
    await expect(page.locator(".above")).to_contain_text(f"{left} turns")
    await expect(page.locator(".voices")).to_contain_text(f"Share of {left} turns")
    await page.goto(f"{console.url}/#/dialogues/2?show=analysis")
    await expect(page.locator(".folded h2").first).to_contain_text("Dialogue 2:")


ROAD = [
    ("Ann", "Should the council close the high street to cars on Sundays?"),
    ("Bo", "I want the road closed"),
    ("Cy", "Closing it would push all the traffic onto Hill Street."),
    ("Di", "A car-free high street would be safer for children on Sundays."),
    ("Ed", "Yes we should meet"),
    ("Flo", "No we should not meet"),
    ("Orin", "Agreed, Nyra."),
    ("Gus", "Keep the street open to cars, since ambulances need that route."),
]


async def test_an_open_dialogues_map_is_its_digests_and_gives_the_right_side_or_none(console, page, harness):
    await console.start(embedding={"sides": DEFAULT})
    await harness.store.rooms.save(RoomRecord("terminal", "terminal"))
    left_open = await harness.store.dialogues.start("terminal", 1, NOON)
    for number, (speaker, text) in enumerate(ROAD, 1):
        kind = "persona" if speaker == "Orin" else "human"
        await harness.store.messages.add(Message("terminal", left_open.id, kind, speaker, text, NOON, number))
    await page.goto(f"{console.url}/#/dialogues/{left_open.id}")
    against = page.locator(".points", has_text="Against").locator(".claim")
    await expect(against.first).to_be_visible()
    drawn = (await harness.services.reports.editions.of_dialogue(1, harness.config.room.zone)).main.map
    await expect(against).to_have_text(
        [f"“{each.quote.text}”" for each in drawn.shown_points() if each.side == -1]
    )
    assert drawn.sides[1] != -1 and drawn.sides[4:7] == [None] * 3 and drawn.sides[2] == drawn.sides[7] == -1
    assert not {2, 5, 6, 7} & drawn.point_of_turns().keys()
