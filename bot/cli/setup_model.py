"""`setup model`."""

import asyncio
from typing import Annotated

import typer

from bot.cli.options import configure


def model(
    context: typer.Context,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="The server's address.")] = None,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="The model.")] = None,
    backend: Annotated[str | None, typer.Option(metavar="KIND", help="ollama, openai or embedded.")] = None,
    api_key_env: Annotated[
        str | None, typer.Option(metavar="VARIABLE", help="The variable that holds the key.")
    ] = None,
) -> None:
    """From nothing to a local or hosted model that answers. It asks for what the options leave open."""
    from bot.cli.model_guide import Guide

    given = {"url": url, "name": name, "backend": backend, "api_key_env": api_key_env}
    guide = Guide(configure(context), {key: value for key, value in given.items() if value})
    with asyncio.Runner() as runner:  # Questions are put outside the loop, where Ctrl-C ends them at once.
        guide.lead(runner)
