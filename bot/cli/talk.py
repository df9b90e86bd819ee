"""`run` and `chat`."""

import asyncio
from typing import Annotated

import typer

from bot.cli.options import Seed, configure

app = typer.Typer()


@app.command()
def run(context: typer.Context) -> None:
    """Join every configured platform, or else open the chat."""
    config = configure(context)
    from bot import program

    asyncio.run(program.run(config))


@app.command()
def chat(
    context: typer.Context,
    provocation: Annotated[str | None, typer.Argument(help="A question that opens a new dialogue.")] = None,
    turns: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Exactly this many turns after each message.")
    ] = None,
    seed: Seed = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Talk with the circle in the terminal.

    With standard input piped, each line is a message or a /command, answered before the next is read.
    """
    config = configure(context, seed)
    from bot import program

    asyncio.run(program.chat(config, provocation, turns=turns, as_json=as_json))
