"""A host has a question followed, from its start to its end, on each platform's own way in."""

import io

import pytest
from playwright.async_api import expect
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output.plain_text import PlainTextOutput

from bot.jobs.nightly import Nightly
from tests.console.conftest import page, write  # noqa: F401
from tests.privacy.conftest import holders
from tests.reports.test_following import DAY, QUOTE, script
from tests.rooms.matrix.conftest import in_thread
from tests.support.harness import USERS_VOICES

GRANT, RESERVE, NOISE = (DAY[number]["text"] for number in (1, 2, 5))
SETTINGS = {"voices": USERS_VOICES, "model": {"small": False}}


@pytest.fixture(autouse=True)
async def scripted(harness, model):
    script(model)
    await harness.start(**SETTINGS)


async def notices(place):
    await place.coordinator.rested()
    return await place.notices()


async def nightly(place, harness):
    await place.coordinator.rested()
    harness.clock.advance(days=1, hours=5)
    await Nightly(harness.circle).post_due()
    return (await notices(place))[-1]


async def test_on_matrix_members_are_heard_in_threads_and_outages_until_they_opt_out(matrix, harness):
    await matrix.open()
    home = matrix.home
    ada, ben = await home.member("Ada"), await home.member("Ben")
    assert "moderators" in await home.command(f"!follow {QUOTE}", ada)
    asked = await home.say(f"!follow {QUOTE} for 2 weeks")
    assert "listening here until" in (await notices(matrix))[-1]
    assert QUOTE in await home.command("!status", ada)
    await home.say(GRANT, ada, **in_thread(asked))
    await harness.stop()
    missed = await home.write(RESERVE, ben)
    harness.clock.advance(hours=1)
    await matrix.restart()
    await home.heard(missed)
    for shown in (await home.command("!recap", ada), await nightly(matrix, harness)):
        favour, _, against = shown.partition("**Against**")
        assert "£60k grant" in favour and "reserve down" in against and missed[1:] in against
    assert b"reserve down" in b"".join((await matrix.files()).values())

    await home.command("!optout", ben)
    await home.say(NOISE, ben)
    await home.command("!forget", ada)
    recap = await home.command("!recap", ada)
    assert QUOTE in recap and "a member" not in recap
    assert holders(harness.config.data_dir, "£60k grant", "my bedroom") == set()
    assert "no longer followed" in await home.command("!follow off")
    await home.say("Nobody hears this.", ada)
    assert "Nobody hears this." not in await home.stored() and not await home.turns()


async def test_in_the_console_the_page_says_so_and_a_line_starts_no_debate(console, page, harness):  # noqa: F811
    await console.open()
    await page.goto(console.url)
    await write(page, f"/follow {QUOTE} for 2 weeks")
    await expect(page.locator(".notice").last).to_contain_text("listening here until")
    for line in (GRANT, RESERVE):
        await expect(page.locator(".status")).to_have_text("Following")
        await write(page, line)
        await expect(page.locator(".entries")).to_contain_text(line)
        await console.restart()
    await write(page, "/recap")
    await expect(page.locator(".notice").last).to_contain_text("Against")
    await expect(page.locator("h1")).to_have_text(QUOTE)
    assert "£60k grant" in await nightly(console, harness) and not await harness.stored("persona")
    await page.get_by_role("link", name="Where the question stands").click()
    await expect(page.locator("[data-side='0']")).to_contain_text("£60k grant")
    await page.go_back()
    await write(page, "/follow off")
    await expect(page.locator(".status")).to_have_text("Ended")
    await write(page, "/forget")
    await expect(page.locator(".notice").last).to_contain_text("Erased 3")
    assert holders(harness.config.data_dir, "Brightwell", "£60k grant") == set()


async def test_in_the_terminal_the_greeting_says_so_and_opting_out_ends_it(terminal, harness):
    await terminal.open()
    assert "listening here until" in await terminal.command("follow", question=f"{QUOTE} for 2 weeks")
    for line in (GRANT, RESERVE):
        await terminal.say(line)
    await terminal.restart()
    screen = io.StringIO()
    with create_pipe_input() as keys, create_app_session(keys, PlainTextOutput(screen)):
        keys.send_text("/recap\r\x04")
        await terminal._chat.read_keyboard()
    greeting, _, recap = screen.getvalue().partition("**Where it stands")
    assert QUOTE in greeting and "reserve down" in recap.partition("**Against**")[2]
    assert "Saved" in await nightly(terminal, harness) and not await terminal.turns()

    terminal.coordinator.wake()  # It sees the day's silence, and ends the dialogue.
    await terminal.coordinator.rested()
    await terminal.act("optout")
    assert "stopped following" in "".join((await notices(terminal))[-2:])
    assert QUOTE not in await terminal.command("status")
    await terminal.act("forget")
    assert holders(harness.config.data_dir, "Brightwell", "£60k grant") == set()
