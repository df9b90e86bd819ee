"""`run` and `chat`."""

import asyncio
import logging
import sys
from collections.abc import Callable, Coroutine
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.console import Host, Port
from bot.cli.options import Seed, configure
from bot.errors import SetupError
from bot.process import stopping

if TYPE_CHECKING:
    from bot.config import Config
    from bot.rooms.keyboard import Keyboard

app = typer.Typer()


@app.command()
def run(
    context: typer.Context,
    console: Annotated[bool, typer.Option("--console", help="Serve the research console too.")] = False,
    port: Port = None,
    host: Host = None,
) -> None:
    """Join every configured platform, or else open the chat."""
    if not console and (port is not None or host is not None):
        raise SetupError("--port and --host are the console's. Add --console.")
    config = configure(context)
    stopping.listen()
    if not console:
        _start(lambda program, keyboard: program.run(config, keyboard=keyboard), chats=_is_alone(config))
        return
    from bot.app import program
    from bot.console import ConsolePlatform

    stopping.run(program.run(config, beside=[ConsolePlatform(config.console, host, port)]))


@app.command()
def chat(
    context: typer.Context,
    provocation: Annotated[str | None, typer.Argument(help="A question that opens a new dialogue.")] = None,
    turns: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Exactly this many turns after each message.")
    ] = None,
    seed: Seed = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    files: Annotated[
        list[Path] | None,
        typer.Option(
            "--file", metavar="FILE", exists=True, dir_okay=False, help="A document or a picture to debate."
        ),
    ] = None,
) -> None:
    """Talk with the circle in the terminal.

    With standard input piped, each line is a message or a /command, answered before the next is read.
    """
    config = configure(context, seed)
    stopping.listen()
    _show_at_once(provocation, as_json=as_json)
    options = {"turns": turns, "as_json": as_json, "files": files or (), "is_shown": not as_json}
    _start(lambda program, keyboard: program.chat(config, provocation, keyboard=keyboard, **options))


def _show_at_once(provocation: str | None, *, as_json: bool) -> None:
    """The room can show a question only once the models have loaded.

    A line of JSON names the stored dialogue and must wait for that, so a person sees it on standard error.
    """
    from bot.rooms.base import YOU
    from bot.rooms.keyboard import someone_types
    from bot.rooms.markdown import printable

    if provocation and provocation.strip() and (not as_json or sys.stderr.isatty()):
        shown = f"{YOU.name}: {printable(provocation.strip())}\n"
        print(shown, file=sys.stderr if as_json else sys.stdout, flush=True)
    if not someone_types():  # Or else the prompt says so.
        logging.getLogger(__name__).info("Loading the models.")


def _is_alone(config: "Config") -> bool:
    from bot.config.secrets import secret
    from bot.rooms.matrix.saved import Folder

    return not (secret("DISCORD_TOKEN") or Folder(config.data_dir).file.exists())


def _start(
    job: Callable[[ModuleType, "Keyboard | None"], Coroutine[Any, Any, None]], *, chats: bool = True
) -> None:
    """Importing `bot.app.program` alone takes seconds, so a person gets the prompt first."""
    from bot.rooms.keyboard import Keyboard, someone_types

    async def prompt_first() -> None:
        async def load() -> None:
            await job(await asyncio.to_thread(import_module, "bot.app.program"), keyboard)

        keyboard = Keyboard()
        await keyboard.beside(load())

    stopping.run(prompt_first() if chats and someone_types() else job(import_module("bot.app.program"), None))
