"""A researcher's work in real Chromium: steering, reading figures, searching, and changing the cast."""

import json
import os
import re
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from playwright.async_api import expect

from analysis.basins.names import BASIN_COLOURS
from analysis.digest import chart
from bot.console import ConsolePlatform
from bot.experiments.design import DesignFile
from bot.experiments.runner import run_experiment
from bot.reports.editions import Editions
from storage import Message, Note
from tests.console.conftest import NOON, QUIET, said, store_dialogue, write
from tests.support.harness import BEN, USERS_VOICES, until

TWINS = """\
question: Do twins part?
measure: turns_together
pairs: 2
turns: 2
provocations: ["Can a river own itself?"]
conditions: {plain: {cast.personality: false}, traits: }
"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def panel(page, title):
    return page.locator(".panel", has=page.get_by_role("heading", name=title, exact=True))


async def slow_double_click(page, name, meanwhile):
    """The second click comes once the page has changed under the pointer."""
    await button(page, name).click()
    await meanwhile
    await page.mouse.down(click_count=2)
    await page.mouse.up(click_count=2)


async def test_what_is_typed_and_pressed_does_what_was_meant_and_once(console, page, model, harness):
    await console.start(room=QUIET | {"continue_turns": 1}, council={"depth": 2, "children": 2})
    box, status, sent = page.get_by_label("Message"), page.locator(".status"), []
    page.on("request", lambda each: each.url.endswith("/say") and sent.append(each.post_data_json["text"]))
    await page.goto(console.url)
    await expect(page.get_by_role("radio", name="Provoke")).to_be_checked()
    await box.press_sequentially("@ily")
    await box.press("Tab")
    await box.press_sequentially("why?\n")
    await expect(page.locator(".entries .name")).to_have_text(["You", "Ilya"])

    for typed, caret, completed in (("@Luma hi", 3, "@Luma hi"), ("So @Lum, hi", 6, "So @Luma, hi")):
        await box.fill(typed)
        await box.evaluate("(box, at) => (box.setSelectionRange(at, at), box.click())", caret)
        await box.press("Tab")
        await expect(box).to_have_value(completed)

    notes = ["Luma, Orin and Tala should disagree more", "@Luma @Orin be brief", "@Luma's idea is good"]
    for note in notes:
        await page.get_by_role("radio", name="Inject").check()
        await write(page, note)
    await expect(page.locator(".injection .text")).to_have_text(notes)
    whom = [f"You steered {each}" for each in ("the circle", "Luma, Orin", "the circle")]
    await expect(page.locator(".injection b")).to_have_text(whom)
    read = {name: len(console.coordinator.dialogue.injections_for(name)) for name in ("Luma", "Orin", "Tala")}
    assert read == {"Luma": 3, "Orin": 3, "Tala": 2}

    await slow_double_click(page, "Continue", expect(page.locator(".entries .persona")).to_have_count(2))
    model.responder = lambda _: model.hold() and "The mill has wheels, and each needs mending."
    await write(page, "/council Buy the mill?")
    await expect(page.locator(".council .chip")).to_have_text(["to the council", "in council"])
    for name in ("Pause", "Continue", "End & Analyze", "Cancel council"):
        await expect(button(page, name).locator("span")).to_be_in_viewport(ratio=1)
    await slow_double_click(page, "Cancel council", expect(status).to_have_text("Resting"))
    await slow_double_click(page, "Pause", expect(status).to_have_text("Paused"))
    await button(page, "End & Analyze").press("Enter")
    await expect(status).to_have_text("Ended")
    await expect(box).to_be_focused()
    await expect(panel(page, "Basin")).to_contain_text("Too short: this takes 12 turns, and it had 3.")
    assert [sent[0], *sent[4:]] == [
        "@Ilya why?",
        "/continue",
        "/council Buy the mill?",
        "/cancel",
        "/pause",
        "/end",
    ]

    await page.locator(".notice .quotation", has_text="why?").click()
    await expect(page.locator(".entry:focus .text")).to_have_text("@Ilya why?")
    await console.start()
    await page.goto(console.url)
    analysis = page.get_by_role("link", name="Analysis")
    await expect(analysis).to_have_attribute("href", "#/dialogues/1?show=analysis")

    model.hold()
    await console.send("/provoke @Elowen well?")
    await expect(page.locator(".drafting")).to_contain_text("Elowenis writing")
    for width, height in ((844, 390), (667, 375)):
        await page.set_viewport_size({"width": width, "height": height})
        assert (await page.locator(".transcript").bounding_box())["height"] > 0.6 * height
        await expect(button(page, "Send")).to_be_in_viewport(ratio=1)
    await harness.stop()
    await expect(status).to_have_text("Reconnecting")
    await expect(page.locator(".drafting")).to_be_empty()


async def test_a_debate_on_a_file_shows_its_views_and_ends_with_the_reports_figures(
    console, page, model, harness
):
    await console.start(room={"provoke_turns": 17}, voices=USERS_VOICES)
    await page.goto(console.url)
    text = "The **otters** of <b>Tarn</b> pay no fees. " * 20
    file = {"name": "otters.txt", "mimeType": "text/plain", "buffer": text.encode()}
    await page.locator("input[type=file]").set_input_files(file)
    await expect(page.locator(".attached")).to_have_text("otters.txt")
    await write(page, "Should rivers have rights?")
    await expect(page.locator(".shared")).to_contain_text("The **otters** of <b>Tarn</b>")
    await console.coordinator.rested()
    assert "Tarn" in model.prompts[0]
    await panel(page, "Documents").get_by_role("button", name="otters.txt").click()
    await expect(page.locator("dialog .text")).to_have_text(text)
    await page.keyboard.press("Escape")

    debate, last = console.coordinator.dialogue.ledger, console.coordinator.dialogue.turn_count
    await expect(panel(page, "Ψ vector")).to_contain_text(f"turns {last - 11}–{last}")
    for side, answer in enumerate(debate.answers):
        holders = [name for name, own in debate.sides.items() if own == side]
        await expect(page.locator(".side", has_text=answer.text).locator(".note")).to_have_text(
            ", ".join(holders)
        )

    await button(page, "End & Analyze").click()
    await expect(panel(page, "Ψ vector")).to_contain_text(f"mean over turns 1–{last}")
    editions = Editions(harness.store, harness.cast, harness.embedder, judge=None)
    digest = await editions.of_dialogue(1, harness.config.room.zone)
    analysis = digest.main.analysis
    psi = [f"{value:.2f}".replace("-", "\u2212") for value in vars(analysis.metrics.psi).values()]
    await expect(page.locator(".psi b")).to_have_text(psi)
    integrity = f"turns 1–{last} · {analysis.metrics.trajectory.integrity:.2f}"
    await expect(panel(page, "Integrity")).to_contain_text(integrity)
    await expect(page.locator(".verdict")).to_have_text(analysis.basin)

    points, shown = digest.main.map.shown_points(), (await console.get("/api/dialogues/1/map"))["points"]
    assert [each["quote"]["text"] for each in shown] == [each.quote.text for each in points] != []
    assert [[link["turn"] for link in each["turns"]] for each in shown] == [each.turns for each in points]

    colours = "async names => names.map((await import('/static/js/panels/readings.js')).basinColour)"
    assert await page.evaluate(colours, list(BASIN_COLOURS)) == list(BASIN_COLOURS.values())
    chart._orbits(axes := Figure().add_subplot(), digest)
    charted = np.vstack([each.get_offsets() for each in axes.collections[1::2]])
    bodies = {
        each["name"]: each for each in (await console.get("/api/panels", dialogue=1))["orbit"]["bodies"]
    }
    drawn = np.array([bodies[name]["trail"][-1] for name in digest.orbits])
    assert [np.corrcoef(charted[:, axis], drawn[:, axis])[0, 1] for axis in (0, 1)] == pytest.approx(
        [1, 1], abs=1e-4
    )
    highest = max(bodies.values(), key=lambda body: body["at"][1])["name"]
    tops = "all => all.sort((a, b) => a.getCTM().f - b.getCTM().f)[0].textContent"
    assert await page.locator(".orbit .body").evaluate_all(tops) == highest

    await write(page, "/forget")
    await expect(page.locator(".side, .documents, .shared")).to_have_count(0)


async def test_the_library_keeps_its_search_and_follows_erasures_and_new_rooms(console, page, harness):
    await console.start()
    store, rows = harness.store, page.locator(".row")
    await store_dialogue(store, "Is İstanbul a city?", "It is a marmalade of a city.")
    await store.messages.add(Message("test:main", 1, "persona", "Orin", "Istanbul!", NOON + timedelta(1), 3))
    await store.notes.add(Note(1, 2, "I liked the marmalade.", NOON, "Luma"))
    await store_dialogue(store, "An old question?", time=NOON - timedelta(400))
    await page.goto(f"{console.url}/#/dialogues")
    await expect(page.locator(".row .title")).to_have_text(["Is İstanbul a city?", "An old question?"])

    await page.get_by_label("Search dialogues").fill("istanbul")
    await expect(page.locator("mark")).to_have_text(["İstanbul"])
    async with page.expect_download() as download:
        await page.get_by_label("Export").click()
        await expect(page.locator(".choices")).to_contain_text("The dialogues that match")
        await page.get_by_role("link", name="JSON Lines").click()
    lines = (await (await download.value).path()).read_text().splitlines()
    assert [json.loads(line)["dialogue"] for line in lines] == [1, 1, 1]
    await rows.click()
    await page.locator(".back").click()
    await expect(page.get_by_label("Search dialogues")).to_have_value("istanbul")
    await page.route("**/api/dialogues?*", lambda route: route.abort(), times=1)
    await page.get_by_label("Search dialogues").fill("old")
    await expect(page.locator(".outcome")).to_contain_text("cannot be reached")
    await expect(rows).to_have_count(0)

    await page.goto(f"{console.url}/#/digests?q=istanbul")
    await expect(page.locator("mark")).to_have_text(["Istanbul", "İstanbul"])
    await rows.last.click()
    await expect(page.locator(".report")).to_contain_text("times are in UTC")
    await page.locator(".report .quotation", has_text="İstanbul").click()
    await expect(page.locator(".human")).to_be_focused()

    async def opened(address, shown):
        other = await page.context.new_page()
        await other.goto(f"{console.url}/#/{address}")
        await expect(other.locator("main")).to_contain_text(shown)
        return other

    pages = [
        page,
        await opened("journals", "marmalade"),
        await opened("dialogues/1?show=analysis", "İstanbul"),
    ]
    await page.get_by_role("button", name="Why Luma spoke").click()
    await expect(page.get_by_role("dialog")).to_contain_text("marmalade")
    await harness.circle.erase("test:main", [1, 2])
    await store_dialogue(store, "Anyone?", room="test:newcomer")
    for each in pages:
        await expect(each.get_by_role("link", name="newcomer")).to_be_attached()
        await expect(each.locator("body")).not_to_contain_text(re.compile("marmalade|İstanbul"))
    await expect(said(page)).to_have_text(["Istanbul!"])


async def test_the_map_of_peoples_talk_leads_to_its_turns_and_follows_an_erasure(console, page, harness):
    await console.start(room=QUIET | {"mode": "mentions"})
    room, decision = await harness.room(), "OK, we have decided: we will read <b>Solaris</b> on Thursday."
    await room.say("@Orin which novel should the club read next?")
    await room.say("@Orin would Solaris be too long for the club?", BEN)
    await room.say(f"@Orin {decision}", BEN)
    await page.goto(f"{console.url}/#/dialogues/1")
    decided = page.locator(".points", has_text="Decided").get_by_role("button")
    await expect(decided).to_contain_text("we will read <b>Solaris</b>")
    await decided.click()
    await expect(page.locator(".entry:focus .text")).to_contain_text(decision)
    assert "Ben" not in json.dumps(await console.get("/api/dialogues/1/map"))
    await room.command("/forget", BEN)
    await expect(page.locator(".points", has_text="Solaris")).to_have_count(0)


async def test_two_consoles_on_one_host_stay_signed_in(console, page, harness):
    await console.start()
    urls = []
    for token in ("the-first-long-token", "the-second-long-token"):
        os.environ["CIRCLE_CONSOLE_TOKEN"] = token
        harness.run(platform := ConsolePlatform(harness.config.console, port=0))
        urls.append(await until(lambda platform=platform: platform.url))
        await page.goto(urls[-1])
        await page.get_by_label("Token").fill(token)
        await page.keyboard.press("Enter")
        await expect(page.get_by_label("Message")).to_be_visible()
    await page.goto(urls[0])
    await expect(page.get_by_label("Message")).to_be_visible()


async def test_an_experiments_runs_open_alone_and_side_by_side_with_their_reasons(
    console, page, harness, monkeypatch
):
    await console.start()
    monkeypatch.setattr("bot.experiments.report.draw_charts", lambda report: [])
    Path("twins.yaml").write_text(TWINS)
    folder, report = await run_experiment(
        DesignFile.find("twins.yaml"), harness.config, Path("trial"), harness.embedder
    )
    results = [folder / run["folder"] / "result.json" for run in report["runs"][2:]]
    talks = [talk for each in results for talk in json.loads(each.read_text())["transcripts"]]

    await page.goto(f"{console.url}/#/experiments")
    await page.get_by_role("link", name="Do twins part?").click()
    await page.get_by_role("link", name="traits").last.click()
    await expect(page.locator(".runs h2")).to_have_text(["traits", "traits: its twin"])
    await page.get_by_role("link", name="Side by side").click()
    await expect(page.locator(".runs .text")).to_have_text([turn["text"] for talk in talks for turn in talk])
    boxes = [await each.bounding_box() for each in await page.locator(".runs .speech:last-child").all()]
    assert len({box["y"] for box in boxes}) == 1 and len({box["x"] for box in boxes}) == 4
    await page.set_viewport_size({"width": 800, "height": 800})
    for heading in await page.locator(".runs h2").all():
        assert (box := await heading.bounding_box())["x"] + box["width"] <= 800
    await page.locator(".why").last.click()
    await expect(page.get_by_role("dialog")).to_contain_text(f"{talks[-1][-1]['speaker']} spoke because")
    await expect(page.locator("dialog .verbatim").first).to_have_text(talks[-1][-1]["text"])

    results[0].parent.rename(folder / "elsewhere")
    assert "folder is gone" in (await console.get("/api/experiments/trial/runs/2", 404))["error"]
    assert "no run 4" in (await console.get("/api/experiments/trial/runs/4", 404))["error"]


async def test_the_cast_and_brief_are_set_and_a_persona_is_tried_saved_and_removed(
    console, page, model, harness
):
    await console.start(room=QUIET)
    await page.goto(f"{console.url}/#/cast")
    for name in ("Elowen", "Ilya", "Nyra", "Sefi"):
        await page.get_by_role("checkbox", name=name).uncheck()
    await button(page, "Save the cast").click()
    await expect(page.get_by_text("Taking part: Luma, Orin, Tala.")).to_be_visible()
    await page.get_by_label("Brief", exact=True).fill("We are reading Solaris.")
    await button(page, "Save the brief").click()
    await expect(page.get_by_text("Every persona is told this")).to_be_visible()

    model.say("Name: Ruth\nLens: precedent\nVoice: You are Ruth, a judge.\nTopics: courts, law", "Fees bind.")
    await page.get_by_label("In one line").fill("A retired judge")
    await button(page, "Add").click()
    await expect(page.get_by_label("Voice")).to_have_value("You are Ruth, a judge.")
    await page.get_by_label("Voice").fill("You are Ruth Vale. You quote old cases.")
    await page.get_by_label("Name").fill("Luma")
    await button(page, "Try a reply").click()
    await expect(page.get_by_role("alert").last).to_contain_text("already answers to Luma")
    await page.get_by_label("Name").fill("Ruth Vale")
    await button(page, "Try a reply").click()
    await expect(page.locator(".trials .text")).to_have_text(["Fees bind."])
    assert all(each in model.prompts[-1] for each in ("You quote old cases.", "Solaris", "late fees"))
    assert not await harness.stored("human", "persona") and console.coordinator.cast.find("Ruth")

    await button(page, "Save").click()
    await expect(page.get_by_role("checkbox", name="Ruth Vale")).to_be_checked()
    assert console.coordinator.cast["Ruth Vale"].voice == "You are Ruth Vale. You quote old cases."
    await page.get_by_role("link", name="Console").click()
    await expect(button(page, "Call on Ruth Vale")).to_be_visible()
    await expect(panel(page, "Brief")).to_contain_text("We are reading Solaris.")
    await page.go_back()
    await page.get_by_role("link", name="Edit Ruth Vale").click()
    page.once("dialog", lambda question: question.accept())
    await button(page, "Remove").click()
    await expect(page.get_by_role("checkbox")).to_have_count(7)
    assert console.coordinator.cast.names == ["Luma", "Orin", "Tala"]


async def test_a_copy_of_a_child_stays_a_child_and_is_not_tried_on_adult_talk(console, model):
    await console.start()
    copy = {"from": "Luma", "name": "Pia", "lens": "play", "voice": "You are Pia."}
    response, refusal = await console.request(
        "POST", "/api/personas/trial", json=copy | {"question": "Describe your favourite sex position."}
    )
    assert response.status == 422 and "Pia" in refusal["error"] and not model.chats
    response, refusal = await console.request("POST", "/api/personas", json=copy | {"colour": "red"})
    assert response.status == 422 and "hexadecimal" in refusal["error"]
    await console.request("POST", "/api/personas", json=copy)
    assert console.coordinator.cast["Pia"].child
