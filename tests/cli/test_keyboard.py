"""The prompt, before there is a circle to hear it."""

import asyncio
import io
import sys

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output.plain_text import PlainTextOutput
from rich.console import Console
from rich.progress import Progress
from tqdm import tqdm

from bot.rooms.keyboard import LOADING, Keyboard
from tests.support.harness import until


@pytest.fixture
def terminal():
    screen = io.StringIO()
    with create_pipe_input() as keys, create_app_session(keys, PlainTextOutput(screen)):
        yield keys, screen


async def test_lines_typed_while_the_models_load_are_shown_and_then_sent_in_order(terminal):
    async def say(line):
        said.append(line)

    async def load():
        await until(lambda: LOADING in screen.getvalue())
        keys.send_text("first\r\r/second\r")
        await until(lambda: "> first" in screen.getvalue().rpartition(LOADING)[2])
        keys.send_text("\x04")
        await keyboard.pass_on(say, list, [])

    (keys, screen), keyboard, said = terminal, Keyboard(), []
    await keyboard.beside(load())
    assert said == ["first", "/second"]


@pytest.mark.parametrize("typed", ["\x04", "/quit\r", "never sent\r\x03"])
async def test_one_can_leave_while_they_load(terminal, typed):
    terminal[0].send_text(typed)
    loading = asyncio.Future()

    async def load():
        await loading

    await Keyboard().beside(load())
    assert loading.cancelled()


async def test_downloads_show_their_progress_above_the_prompt(terminal):
    def shown(text):
        return until(lambda: text in screen.getvalue())

    async def load():
        with tqdm(total=100, initial=37, leave=False):
            await shown("37/100")
        with Progress(console=Console(stderr=True, force_terminal=True, width=70)) as progress:
            progress.add_task("a-model", total=100, completed=42)
            await shown("42%")
        print("Loaded.", file=sys.stderr)
        await shown("Loaded.")

    screen = terminal[1]
    await Keyboard().beside(load())
    assert "\x1b" not in screen.getvalue()
