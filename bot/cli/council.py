"""`circle council`."""

import typer

app = typer.Typer()
