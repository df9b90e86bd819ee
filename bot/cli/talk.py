"""`run` and `chat`."""

from pathlib import Path
from typing import Annotated

import typer

from bot import stopping
from bot.cli.console import Host, Port
from bot.cli.options import Seed, configure
from bot.errors import SetupError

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
    from bot import program

    if not console:
        stopping.run(program.run(config))
        return
    from bot.rooms.web import ConsolePlatform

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
    from bot import program

    stopping.run(program.chat(config, provocation, turns=turns, as_json=as_json, files=files or ()))
