"""`circle experiment`."""

import typer

app = typer.Typer()
