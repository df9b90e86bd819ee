"""The page, in real Chromium."""

import json
import os

from playwright.async_api import expect

from bot.rooms.base import Person
from storage import Note
from tests.console.conftest import NOON, QUIET, said, store_dialogue, write
from tests.fakes.model_server import Reply

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b> **stars** [link](javascript:1) &amp;'
NEXT_LINE_HANGS = """() => {
    const [request, timeout] = [fetch, AbortSignal.timeout];
    AbortSignal.timeout = () => ((AbortSignal.timeout = timeout), AbortSignal.timeout(1));
    window.fetch = (url, options) => {
        if (url !== "/api/say") return request(url, options);
        window.fetch = request;
        return new Promise((_, reject) => options.signal?.addEventListener("abort", reject));
    };
}"""


async def test_a_dialogue_is_held_by_keyboard_and_survives_reloads_and_lost_connections(
    console, page, model, harness
):
    await console.start(room=QUIET | {"provoke_turns": 2, "continue_turns": 1})
    model.say("Rivers are kin.", Reply("Somebody has to pay for that. ", ends="never"))
    await page.goto(console.url)
    await expect(page.get_by_role("radio", name="Provoke")).to_be_checked()
    await page.keyboard.type("Can rivers sue?\n")
    shown = ["Can rivers sue?", "Rivers are kin."]
    await page.keyboard.type("unsent")
    for _ in range(2):
        await expect(page.locator(".drafting")).to_contain_text("Somebody has")
        await expect(said(page)).to_have_text(shown)
        await expect(page.get_by_label("Message")).to_have_value("unsent")
        await page.reload()

    await page.get_by_role("button", name="Pause").press("Enter")
    await expect(page.locator(".status")).to_have_text("Paused")
    await expect(page.locator(".drafting")).to_be_empty()
    await page.get_by_role("radio", name="Inject").check()
    await write(page, "Think of salmon.")
    model.say("Salmon cannot vote.", "Is that fair?", "It is a loop.")
    await page.get_by_role("button", name="Resume").press("Enter")
    shown += ["Think of salmon.", "Salmon cannot vote."]
    await expect(said(page)).to_have_text(shown)
    assert "Think of salmon." in model.prompts[-1]

    # The line arrives and its answer does not, so the page sends it again.
    async def lose_the_answer(route):
        await route.fetch()
        await route.abort()

    await page.route("**/api/say", lose_the_answer, times=1)
    await page.keyboard.press("/")
    await page.keyboard.type("So @")
    await expect(page.get_by_role("option")).to_have_count(7)
    await page.keyboard.type("lu")
    await page.keyboard.press("Tab")
    await page.keyboard.type("and you?\n")
    shown += ["So @Luma and you?", "Is that fair?"]
    await expect(said(page)).to_have_text(shown)
    await expect(page.locator(".waiting")).to_be_empty()

    await harness.stop()
    await expect(page.locator(".status")).to_have_text("Reconnecting")
    await page.get_by_role("button", name="Call on Orin").press("Enter")
    await page.keyboard.type("meanwhile?\n")
    await console.start()
    await expect(said(page)).to_have_text([*shown, "@Orin meanwhile?", "It is a loop."])
    assert await said(page).all_inner_texts() == [message.text for message in await harness.stored()]

    why = page.get_by_role("button", name="Why Orin spoke").last
    await why.press("Enter")
    await expect(page.get_by_role("dialog")).to_contain_text("Orin spoke because a person addressed them")
    assert await page.locator(".verbatim").last.text_content() == model.chats[-1]["messages"][-1]["content"]
    await page.keyboard.press("Escape")
    await expect(why).to_be_focused()

    await write(page, "/mute Zed")
    await expect(page.get_by_role("alert")).to_contain_text("Nobody here is called Zed")
    await expect(page.get_by_label("Message")).to_have_value("/mute Zed")
    await console.say("/continue 8")
    await page.get_by_role("button", name="Continue").press("Enter")
    await expect(page.locator(".integrity")).to_be_visible()
    panels = await console.get("/api/panels", dialogue=1)
    await expect(page.locator(".verdict")).to_have_text(panels["basin"]["name"])
    await expect(page.locator(".orbit .body")).to_have_count(7)
    await expect(page.locator(".sparkline")).to_have_count(3)
    await expect(said(page).last).to_be_in_viewport()

    await page.get_by_role("button", name="End & Analyze").press("Enter")
    await expect(page.locator(".chart img")).to_be_visible()
    await page.reload()
    await expect(page.locator(".notice")).to_contain_text(["The dialogue has ended."])
    async with page.expect_download() as download:
        await page.get_by_label("Export").press("Enter")
        await page.get_by_role("link", name="CSV").press("Enter")
    assert "Salmon cannot vote." in (await (await download.value).path()).read_text()


async def test_a_council_is_convened_followed_and_then_read_by_keyboard(console, page, model, harness):
    await console.start(council={"depth": 2, "children": 3, "max_rounds": 1})
    for _ in range(25):
        await store_dialogue(harness.store, "Why?")
    answer = "Buy it, says [the bank](https://example.org)."
    gate = model.hold()
    model.say(*(f"The mill has {number} wheels, and each needs mending." for number in range(2, 7)))
    model.responder = lambda _: f"{answer}\nDissent: Tala would rent it."
    await page.set_viewport_size({"width": 1300, "height": 500})
    await page.goto(console.url)
    await write(page, "/council Should the village buy the mill?")
    await expect(page.locator(".status")).to_have_text("In council")
    await expect(page.get_by_role("button", name="Cancel council")).to_be_visible()
    await expect(page.get_by_role("link", name="Open the council")).to_have_attribute("href", "#/councils/1")
    await expect(page.locator(".entry").first).to_contain_text("Should the village buy the mill?")
    gate.set()
    await expect(page.locator(".chart img")).to_be_in_viewport()
    await expect(page.locator(".notice").last).to_contain_text(answer)

    await page.locator(".transcript").evaluate("talk => talk.scrollTo(0, 0)")
    await expect(page.get_by_label("Latest")).to_be_visible()
    await page.evaluate(NEXT_LINE_HANGS)
    await write(page, "/status")
    await expect(page.locator(".notice", has_text="Tokens today")).to_be_in_viewport()

    await page.goto(f"{console.url}/#/councils/1")
    await expect(page.locator(".answer")).to_have_text(answer)
    await expect(page.locator(".first-answers")).to_contain_text("First answers of the 3 specialists")
    await expect(page.locator(".speech").first).to_contain_text("stated itTala would rent it.")
    await page.keyboard.press("End")
    await expect(page.locator(".making").last).to_be_in_viewport()

    await page.goto(f"{console.url}/#/dialogues")
    await page.get_by_text("Show more").evaluate("more => more.scrollIntoView()")
    await page.locator(".row").nth(14).press("Enter")
    await page.get_by_label("Export").and_(page.locator(".stage *")).click()
    await page.locator("h1").click()
    await expect(page.locator(".choices")).to_be_hidden()
    await page.go_back()
    await expect(page.locator(".row").nth(14)).to_be_focused()


async def test_on_a_dark_phone_behind_a_token_every_view_fits_and_text_stays_text(
    console, page, model, harness
):
    os.environ["CIRCLE_CONSOLE_TOKEN"] = token = "sixteen-letters-or-more"
    await console.start(room=QUIET, council={"depth": 2, "children": 2, "max_rounds": 1})
    text = f"{MARKUP} {'long' * 30}"
    room, person = await harness.room(MARKUP), Person("test:eve", MARKUP, moderator=True)
    model.say("Use `<script>alert(1)</script>` there.")
    await room.say(f"@Luma {text}", by=person)
    await room.command(f"/council {text}", by=person)
    await harness.circle.councils.finished(room.id)
    await harness.store.notes.add(Note(1, 2, text, NOON, "Luma"))
    for _ in range(11):
        await store_dialogue(harness.store, "Why?")
    folder = harness.config.data_dir / "experiments" / "mine"
    folder.mkdir(parents=True)
    report = dict.fromkeys(("name", "question", "summary", "status"), text)
    counts = {"updated": NOON.isoformat(), "pairs": {"planned": 2, "finished": 1}, "turns": 6}
    small = {"conditions": [{"name": "calm", "n": 2, "mean": -0.0004, "sd": None}]}
    (folder / "report.json").write_text(json.dumps(report | counts | {"notes": [text]} | small))

    async def shows(selector, wanted=text):
        await expect(page.locator(selector).first).to_contain_text(wanted)
        await expect(page.locator("img[src=x], script:not([src]), a[href^=javascript]")).to_have_count(0)
        too_wide = "all => all.filter(each => each.scrollWidth > each.clientWidth).length"
        assert not await page.locator("html, .document, .transcript, .content").evaluate_all(too_wide), (
            page.url
        )

    async def go(name):
        await page.get_by_label("Menu").click()
        await page.get_by_role("navigation").get_by_role("link", name=name).click()

    await page.set_viewport_size({"width": 360, "height": 700})
    await page.emulate_media(color_scheme="dark")
    await page.goto(console.url)
    await page.get_by_label("Token").fill("wrong")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("not this console's token")
    await page.get_by_label("Token").fill(token)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("button", name="Send")).to_be_in_viewport(ratio=1)
    await expect(page.locator("body")).to_have_css("background-color", "rgb(18, 19, 31)")

    await go(MARKUP)
    await shows(".human .text")
    await shows(".human .name", MARKUP)
    await shows(".persona .text", "<script>alert(1)</script>")
    await page.get_by_role("button", name="Why Luma spoke").click()
    await shows("dialog", MARKUP)
    await page.get_by_label("Close").click()
    await page.get_by_role("radio", name="Instruments").check()
    await expect(page.locator(".orbit")).to_be_in_viewport(ratio=1)

    await go("Dialogues")
    await expect(page.locator(".row")).to_have_count(10)
    await page.locator(".document").evaluate("list => list.scrollTo(0, list.scrollHeight)")
    await expect(page.locator(".row")).to_have_count(12)
    await page.get_by_label("Search dialogues").fill("<SCRIPT>")
    await expect(page.locator("mark")).to_have_text(["<script>"])
    await page.locator(".row").click()
    await expect(page.locator(".persona")).to_be_focused()
    for section, whole in (("Councils", "h1"), ("Experiments", ".answer"), ("Digests", ".prose")):
        await go(section)
        await expect(page.locator("h1")).to_have_text(section)
        await shows(".row")
        await page.locator(".row").first.click()
        await shows(whole, MARKUP[:50])
        if section == "Councils":
            phase = (await harness.store.councils.get(1)).report["summary_metrics"]["phase_analysis"]
            await shows(".facts", f"Phase{phase['phase_classification'].replace('_', ' ')}")
        if section == "Experiments":
            await shows(".data >> nth=1", "calm2\u22120.0004")
    await go("Journals")
    await shows(".rows .text")

    await page.get_by_label("Menu").click()
    await page.get_by_role("button", name="Light or dark").click()
    await page.reload()
    await expect(page.locator("body")).to_have_css("background-color", "rgb(251, 249, 245)")
