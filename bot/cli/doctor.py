"""`circle doctor`."""

import typer

app = typer.Typer()
