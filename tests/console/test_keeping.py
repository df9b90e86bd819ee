"""In real Chromium: what a researcher types is kept as typed, and what they look for is found."""

import re
from base64 import b64encode

from playwright.async_api import expect

from storage import Message
from storage.importing import read_transcript
from tests.console.conftest import NOON, QUIET, said, store_dialogue, write
from tests.console.test_researching import button
from tests.reports.test_following import DAY, QUOTE, room, talk  # noqa: F401

LONG_NAME = "minutes-of-the-extraordinary-general-meeting-on-the-boilers-final-v2.txt"
FILE = {"name": LONG_NAME, "mimeType": "text/plain", "buffer": b"The otters of Tarn pay no fees."}


async def add(console, name):
    fields = {"name": name, "lens": "justice", "voice": "You speak of justice.", "topics": "law"}
    assert (await console.request("POST", "/api/personas", json=fields))[0].status == 200


async def test_the_box_keeps_its_words_its_file_and_its_mode(console, page, harness, tmp_path):
    await console.start(room=QUIET | {"continue_turns": 22, "provoke_turns": 12})
    await page.goto(console.url)
    box = page.get_by_label("Message")
    await expect(page.get_by_role("radio", name="Provoke")).to_be_checked()
    await write(page, "/stauts")
    await expect(page.get_by_role("alert")).to_contain_text("no command")
    await box.fill("")
    await button(page, "Call on Luma").last.dblclick()
    await page.keyboard.type("just one question")
    await page.locator("input[type=file]").set_input_files(FILE)
    await expect(page.locator(".attached")).to_have_text(LONG_NAME)
    await page.get_by_role("link", name="Journals").click()
    await page.get_by_role("link", name="Console").click()
    await page.reload()
    await expect(box).to_have_value("@Luma just one question")
    await expect(page.locator(".attached")).to_have_text(LONG_NAME)
    await box.press("Enter")
    await expect(page.locator(".entries .name")).to_have_text(["You", "Luma"])
    await console.coordinator.rested()
    assert console.coordinator.dialogue.turn_count == 2

    await console.say("/inject @Orin think of cake")
    for format in ("csv", "chat", "full", "jsonl"):
        exported = await console.get("/api/export", format=format)
        assert all(each in exported.decode() for each in ("think of cake", "otters of Tarn", LONG_NAME))
        assert b"injection for Orin" in exported or b'"target": "Orin"' in exported
        (path := tmp_path / f"talk.{format}").write_bytes(exported)
        lines = list(read_transcript(path))
        assert [each.speaker for each in lines if each.is_turn] == ["You", "Luma"]
        assert [each.speaker for each in lines if each.kind == "injection"] == ["You"]

    await console.say("/continue")
    await expect(page.locator(".entries .persona")).to_have_count(23)
    await box.focus()
    for _ in range(6):
        await page.keyboard.press("Shift+Tab")
    await expect(button(page, "Pause")).to_be_focused()
    await page.locator(".why").last.press("ArrowUp")
    await expect(page.locator(".why").nth(21)).to_be_focused()

    await page.set_viewport_size({"width": 360, "height": 720})
    for name in harness.cast.names:
        await expect(page.locator(".faces").get_by_label(name)).to_be_in_viewport(ratio=1)
    assert (await page.locator(".shared").bounding_box())["height"] < 120

    await console.say("/host cast Orin")
    await write(page, "@Tala what do you say?")
    await expect(page.locator(".notice").last).to_contain_text("Tala is muted or has left the cast")
    await console.coordinator.rested()
    assert len(await harness.stored("persona")) == 23
    await write(page, "/provoke Is one voice a debate?")
    await expect(page.locator(".notice").last).to_contain_text("no persona takes two turns running")
    await expect(page.locator(".status")).to_have_text("Resting")


async def test_the_cast_page_keeps_what_is_typed_and_undoes_no_other_tabs_work(console, page, model, harness):
    await console.start(room=QUIET)
    await page.goto(f"{console.url}/#/cast")
    await page.get_by_label("Brief", exact=True).fill("None")
    await page.get_by_role("link", name="Write one yourself").click()
    typed = {
        "Name": "Martin King, Jr.",
        "Lens": "justice",
        "Voice": "You preach.",
        "Topics": "war, and peace",
    }
    for label, text in (typed | {"Aliases": "a1, a2, a3, a4, a5, a6"}).items():
        await page.get_by_label(label).fill(text)
    await page.reload()
    await button(page, "Save").click()
    await expect(page.get_by_role("alert").first).to_contain_text("5 aliases at most")
    await page.get_by_label("Aliases").fill("MLK")
    await button(page, "Save").click()
    await expect(page.get_by_label("Brief", exact=True)).to_have_value("None")
    await button(page, "Save the brief").click()
    await expect(page.get_by_text("Every persona is told this")).to_be_visible()
    assert (await console.get("/api/cast"))["brief"] == "None"
    assert console.coordinator.cast["Martin King, Jr."].topics == ("war, and peace",)

    await add(console, "Ruth")  # As from another tab.
    await page.get_by_role("checkbox", name="Ilya").uncheck()
    await button(page, "Save the cast").click()
    await expect(page.get_by_text("Taking part:")).to_contain_text("Tala, Martin King, Jr., Ruth.")
    await console.say("/host cast Martin King, Jr., Ruth and Orin")

    for line in ("@Ruth hello", "/inject @Ruth think of cake", "/mute Ruth"):
        await console.say(line)
    await page.goto(f"{console.url}/#/cast?edit=Ruth")
    await page.get_by_label("Name").fill("Ruth Vale")
    await button(page, "Save").click()
    await expect(page.get_by_role("checkbox", name="Ruth Vale")).to_be_checked()
    assert console.coordinator.record.muted == ("Ruth Vale",)
    assert console.coordinator.dialogue.injections_for("Ruth Vale")
    await page.get_by_role("link", name="Console").click()
    await expect(page.locator(".voices tr", has_text="Ruth")).to_have_text(re.compile("Ruth Vale muted.*50%"))


async def test_the_library_finds_what_is_asked_for_and_follows_what_is_new(console, page, harness):
    await console.start(room=QUIET)
    store = harness.store
    await store_dialogue(store, f"{'Well, now. ' * 40}Is Łódź a city of\nmany  mills?", "It is.")
    await store.messages.add(
        Message("test:main", 1, "material", "census.pdf", "Otters: 9", NOON, source="file")
    )
    await page.goto(f"{console.url}/#/dialogues")
    for query, marked in (("lodz", "Łódź"), ('"of many mills"', "of many mills"), ("otters", "Otters")):
        await page.get_by_label("Search dialogues").fill(query)
        await expect(page.locator(".excerpt mark")).to_have_text([marked])
    await page.get_by_label("Search dialogues").fill("census.pdf")
    await expect(page.locator("mark")).to_have_text(["census.pdf"])
    await page.get_by_label("Search dialogues").fill("")
    await expect(page.locator("mark")).to_have_count(0)

    club = await harness.room("club")
    await club.say("@Orin should we buy the van?")
    await expect(page.locator(".row .title")).to_contain_text(["should we buy the van?", "Well, now."])
    await page.locator(".row").first.click()
    await expect(said(page)).to_have_count(2)
    await club.say("@Orin Decided: we buy the <b>van</b>.")
    await expect(said(page)).to_have_count(4)
    await expect(page.locator(".above")).to_contain_text("4 turns")
    await page.get_by_role("link", name="Go to its room").click()
    await expect(page.locator(".watching")).to_contain_text("club")

    await club.command("decide We paint the hall.")
    await page.get_by_role("link", name="Decisions").click()
    await expect(page.locator(".decision h2")).to_contain_text(
        ["We paint the hall.", "we buy the <b>van</b>"]
    )
    await page.get_by_label("Search decisions").fill("van")
    await expect(page.locator(".decision")).to_contain_text(["should we buy the van?"])
    await page.locator(".decision h2 a").click()
    await expect(page.locator(".entry:focus")).to_contain_text("Decided: we buy")


async def test_a_document_on_the_shelf_is_found_by_its_words(console, page):
    await console.start(room=QUIET)
    await console.send("/host shelve", name="rules.txt", file=b64encode(b"Rule 14: no hens.").decode())
    await page.goto(f"{console.url}/#/shelf?q=hens")
    await page.locator(".row", has=page.locator("mark")).click()
    await expect(page.locator("dialog .text")).to_have_text("Rule 14: no hens.")
    assert not (await console.get("/api/shelf", q="ducks"))["items"]


async def test_a_followed_question_is_found_by_its_talk_and_its_points_join_the_decision(
    room,  # noqa: F811
    console,
    page,
    harness,
):
    await talk(harness, room, DAY[1:8])
    recorded = (await room.command("/decide We accept the Brightwell quote.")).text
    assert QUOTE in recorded and "£60k grant" in recorded and "reserve down to £55k" in recorded
    await console.attach()
    await page.goto(f"{console.url}/#/questions?q=bedroom")
    await page.locator(".row", has=page.locator("mark")).click()
    await page.locator("[data-side='0']").get_by_role("link", name="£60k grant").click()
    await expect(page.locator(".entry:focus")).to_contain_text("£60k grant")
    assert not (await console.get("/api/questions", q="ducks"))["items"]
